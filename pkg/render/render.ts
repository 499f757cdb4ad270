import { setImmediate } from 'node:timers/promises';
import { Facts } from '../arm/facts.ts';
import type { DeploymentContext } from '../arm/enclosing-scope.ts';
import { checkDelegable } from '../arm/checks/support.ts';
import { TemplateError } from '../arm/template-error.ts';
import { Unknown } from '../arm/value.ts';
import { foldId, isEnvironmentId } from '../radius/ids.ts';
import { asFailure, Failure } from '../base/failure.ts';
import { limitExceeded, LIMITS, type Limits } from '../base/limits.ts';
import { describePlace, type Place, type Source, type SourceFile } from '../base/source/tree.ts';
import {
  bind,
  checkReleaseValues,
  nearMisses,
  nearMissesInBase,
  refuseEmptyTargets,
  type ReleaseValue,
} from './values/bind.ts';
import { checkValues } from './values/check-values.ts';
import { type CompiledFile, compileFile, type CompileOptions } from './compile/compile-file.ts';
import { createDeployment, type Deployment } from './deployment.ts';
import { unnamedObjectWarnings } from './delegated-objects.ts';
import { discover, type Selection } from './compile/discover.ts';
import { type Declaration, disagreement } from './duplicates.ts';
import type { EngineChoice } from './delegation.ts';
import { ReleaseMemory } from './compile/release-memory.ts';
import { concealDerivedSecrets } from './values/derived-secrets.ts';
import { forgetHiddenVariables } from './values/hidden-variables.ts';
import { declaredIds, deploymentName, type Seed, type Sketch, sketchOf } from './seed.ts';
import { NameCheck } from './targets/refused-names.ts';
import { type Evaluated, evaluateWithoutTargets, evaluateWithTargets } from './targets/target-parameters.ts';
import { TargetChooser, type TargetRequest, type Targets } from './targets/targets.ts';
import { locateUnsupported, templateFailure } from './template-failure.ts';
import { refuseUnknownTypes } from './compile/unknown-types.ts';

export interface RenderRequest extends Selection, CompileOptions, TargetRequest {
  source: Source;
  /** Weakest first. */
  values: ReleaseValue[];
  /** See `DeploymentContext`. Without them, `newGuid()` and `utcNow()` are unknown. */
  newGuid?: (label: string) => string;
  /** Defaults to the file's path, in no release. */
  seedOf?: (path: string) => Seed;
  now?: Date;
  /** Defaults to `Auto`. */
  engine?: EngineChoice;
  limits?: Limits;
}

/** A selected file, with a deployment or with the reason that it has none. */
export interface RenderedFile {
  path: string;
  template?: Place;
  warnings: string[];
  deployment?: Deployment;
  /** Why Radius's engine deploys it, if it does. */
  delegationReason?: string;
  failure?: Failure;
  /** The folded IDs that are known without Radius. */
  ids?: string[];
  /** Evaluates the file again, with another seed. */
  sketch?: (seed: Seed) => Sketch;
  callsNewGuid?: boolean;
  /** The archives of the extensions that its template loads. */
  extensions?: SourceFile[];
}

export interface Rendering {
  files: RenderedFile[];
  /** Those of the files that rendered, and the one that makes the release's application. */
  deployments: Deployment[];
  /** What the deployments evaluate against. It starts empty. */
  facts: Facts;
  chosen: Targets;
  warnings: string[];
}

/** A file on its way through the stages. */
interface Work extends Evaluated {
  file: RenderedFile;
}

/** Discovers, compiles and binds. It throws only for what concerns every file; each other failure stays with its file. */
export async function render(request: RenderRequest): Promise<Rendering> {
  const { paths, emptyBecause, warnings } = await discover(request.source, request);
  const facts = new Facts();
  const files: RenderedFile[] = [];
  const compiled = new Map<RenderedFile, CompiledFile>();
  const options = { registryAccess: { credentials: [], modules: new Map() }, ...request };
  const memory = new ReleaseMemory(request.limits ?? LIMITS);
  for (const path of paths) {
    const file: RenderedFile = { path, warnings: [] };
    try {
      const result = await compileFile(
        { source: request.source, path },
        options,
        (place) => (file.template = place),
      );
      if (result === undefined) continue;
      await refuseUnknownTypes(result, request.resourceTypes);
      file.warnings = result.warnings;
      file.extensions = result.reached
        .filter(({ name }) => name.endsWith('.tgz'))
        .map(({ content }) => content);
      compiled.set(file, result);
    } catch (error) {
      request.signal.throwIfAborted();
      file.failure = asFailure(error);
    }
    files.push(file);
    memory.add(compiled.get(file));
  }
  // A template that did not compile may be the one that declares a value.
  const isWhole = files.length > 0 && compiled.size === files.length;
  if (isWhole) checkReleaseValues([...compiled.values()], request.values);
  const misspelt = isWhole ? nearMisses([...compiled.values()], request.values) : [];

  // First with the environment and application unknown, to learn which ones the release declares.
  const works = [...compiled].map(([file, result]): Work => ({
    file,
    compiled: result,
    bound: new Map(),
    wanted: [],
    steps: [],
    stepsWithout: () => [],
  }));
  await eachUnfailed(
    works,
    async (work) => {
      work.bound = bind(work.compiled, request.values);
      concealDerivedSecrets(work.compiled, work.bound, request.secretVariables ?? new Set());
      if (request.lacksVariables) forgetHiddenVariables(work.compiled, work.bound, request);
      refuseEmptyTargets(work.bound, request.named);
      evaluateWithoutTargets(work, request, () => evaluate(work, request, facts));
      work.file.warnings = [
        ...work.file.warnings,
        ...nearMissesInBase(work.compiled, work.bound),
        ...(await checkValues(work.compiled, work.bound, options)),
      ];
    },
    request.limits,
  );
  request.signal.throwIfAborted();
  const declared = works.flatMap(({ steps }) => steps);
  const [chooser, names] = [new TargetChooser(request, declared), new NameCheck(declared, request.observer)];
  await eachUnfailed(
    works,
    async (work) => {
      await evaluateWithTargets(work, chooser, request, () => evaluate(work, request, facts));
      if (work.file.deployment) await names.check(work.file.deployment, work.steps);
      const { implicitApplication } = chooser;
      if (implicitApplication && work.wanted.includes('application'))
        await names.check(implicitApplication, implicitApplication.expand());
      const delegation = work.file.deployment?.delegation;
      if (delegation === undefined) return;
      delegation.environment = await cloudEnvironment(work, chooser, request);
      work.file.warnings = [
        ...work.file.warnings,
        ...unnamedObjectWarnings(work.file.deployment, work.steps),
      ];
    },
    request.limits,
  );
  request.signal.throwIfAborted();
  failDuplicates(works);

  for (const file of files) if (file.failure) delete file.deployment;
  const needsApplication = works.some(
    ({ file, wanted }) => file.deployment && wanted.includes('application'),
  );
  const deployments = [
    needsApplication ? chooser.implicitApplication : undefined,
    ...files.map((file) => file.deployment),
  ];
  return {
    files,
    deployments: deployments.filter((deployment) => deployment !== undefined),
    facts,
    // A file that failed could not ask, so what it would have held on to is kept for it.
    chosen: files.some(({ failure }) => failure) ? { ...request.chosen, ...chooser.chosen } : chooser.chosen,
    warnings: [...(files.length === 0 ? [emptyBecause] : misspelt), ...warnings],
  };
}

/** It stops at the file that takes the release past its limit, so that the rest costs nothing. */
async function eachUnfailed(
  works: Work[],
  stage: (work: Work) => Promise<void> | void,
  limits = LIMITS,
): Promise<void> {
  let resources = 0;
  for (const work of works.filter(({ file }) => file.failure === undefined)) {
    try {
      await stage(work);
      resources += work.steps.filter((step) => step.kind !== 'order' || step.foreign).length;
    } catch (error) {
      work.file.failure = templateFailure(work.compiled, work.bound, error);
    }
    if (resources > limits.resources) {
      const what = `${describePlace(work.compiled.selected)}: with this file, the release`;
      throw limitExceeded(what, limits, 'resources', 'split it into several releases');
    }
    // Evaluation does not wait for anything, and other releases need their turn.
    await setImmediate();
  }
}

/** The environment that a handed-off file is given or declares, or else the release's. */
async function cloudEnvironment(
  { bound, steps }: Work,
  chooser: TargetChooser,
  { named }: RenderRequest,
): Promise<string | undefined> {
  const given = bound.get('environment')?.value;
  if (typeof given === 'string' && isEnvironmentId(given)) return given;
  const declared = steps.flatMap((step) =>
    step.kind === 'resource' && isEnvironmentId(step.id) ? step.id : [],
  );
  if (named.environment === undefined && declared.length === 1) return declared[0];
  const chosen = await chooser.environment().catch((error: unknown) => {
    // The template may need no cloud, so it does not wait for an environment that nobody named.
    if (named.environment !== undefined || asFailure(error).reason !== 'DependencyNotReady') throw error;
  });
  return typeof chosen === 'string' ? chosen : undefined;
}

/** Chooses the engine by trying the Direct one. */
function evaluate(work: Work, request: RenderRequest, facts: Facts): void {
  const { engine = 'Auto' } = request;
  if (engine === 'Radius') work.file.delegationReason = "the release's engine is Radius";
  try {
    evaluateSteps(work, request, facts);
  } catch (error) {
    if (engine !== 'Auto' || !(error instanceof TemplateError) || error.problem !== 'unsupported')
      throw error;
    checkDelegable(work.compiled.template);
    work.file.delegationReason = `${locateUnsupported(work.compiled, work.bound, error.origin)} uses ${error.message}`;
    evaluateSteps(work, request, facts);
  }
}

/** Evaluates all that can be known without Radius, so that a mistake is found before any write. */
function evaluateSteps(work: Work, request: RenderRequest, facts: Facts): void {
  const { group, now, newGuid, limits, seedOf } = request;
  const { file } = work;
  const deploymentWith = (seed: Seed, known: Facts, bound = work.bound): Deployment => {
    const context: DeploymentContext = {
      group,
      facts: known,
      limits,
      now,
      newGuid(label) {
        file.callsNewGuid = true;
        return newGuid?.(`${seed.release} ${seed.path} ${label}`) ?? new Unknown();
      },
    };
    return createDeployment(work.compiled, bound, context, deploymentName(seed), file.delegationReason);
  };
  const ownSeed = seedOf?.(file.path) ?? { release: '', path: file.path };
  file.deployment = deploymentWith(ownSeed, facts);
  work.stepsWithout = (parameter) => {
    const bound = new Map(work.bound).set(parameter, { value: new Unknown(), origin: () => parameter });
    return deploymentWith(ownSeed, new Facts(), bound).expand();
  };
  file.sketch = (seed) => {
    try {
      return sketchOf(deploymentWith(seed, new Facts()).expand());
    } catch (error) {
      // A template may refuse a generated value, and then it declares nothing under that seed.
      if (error instanceof TemplateError || error instanceof Failure) return sketchOf([]);
      throw error;
    }
  };
  work.steps = file.deployment.expand();
  file.ids = declaredIds(work.steps);
  for (const step of work.steps) {
    if (step.kind === 'resource') step.body();
    else if (step.kind === 'order') step.foreign?.body();
  }
  file.deployment.checkGuards?.();
}

function failDuplicates(works: Work[]): void {
  const declared = new Map<string, (Declaration & { file: RenderedFile })[]>();
  for (const { file, steps } of works) {
    const { deployment } = file;
    if (deployment === undefined || file.failure) continue;
    for (const step of steps.filter((each) => each.kind === 'resource')) {
      const declarations = declared.get(foldId(step.id)) ?? [];
      declared.set(foldId(step.id), declarations);
      declarations.push({ file, deployment, step });
    }
  }
  for (const [first, ...others] of declared.values()) {
    if (first === undefined) continue;
    const failure = others
      .values()
      .map((other) => disagreement(first, other))
      .find((found) => found !== undefined);
    if (failure) for (const { file } of [first, ...others]) file.failure ??= failure;
  }
}
