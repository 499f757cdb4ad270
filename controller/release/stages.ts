import { groupOf, type RadiusRelease, sourcesOf } from '../../api/release.ts';
import type { Ledger, SaveIntent } from '../../pkg/plan/apply.ts';
import type { Context } from '../../pkg/plan/context.ts';
import { deploy } from '../../pkg/plan/deploy.ts';
import { Observer } from '../../pkg/radius/observer.ts';
import type { Rendering } from '../../pkg/render/render.ts';
import type { Services } from '../services.ts';
import { ownershipOf } from './neighbours.ts';
import { allFailures, type FileOutcome, type Outcome } from './outcome.ts';
import { pruneRelease } from './prune.ts';
import { renderRelease } from './render.ts';
import { currentArtifacts, type OpenSources, openSources, rivalWarnings } from './sources.ts';
import { readValues } from './values.ts';

export interface Run {
  release: RadiusRelease;
  services: Services;
  outcome: Outcome;
  /** Aborts at the release's timeout. */
  signal: AbortSignal;
  /** Told once the artifacts are known. */
  onStart: () => void;
  saveIntent: SaveIntent;
}

/** From the sources to Radius. */
export async function converge(run: Run): Promise<void> {
  const { release, services, outcome, signal } = run;
  const { metrics } = services;
  const artifacts = (outcome.artifacts = currentArtifacts(release, services));
  run.onStart();

  using sources = await metrics.stage('sources', () => openSources(release, artifacts, services, signal));
  const values = await readValues(release, services.kube, signal);
  outcome.secrets = values.secrets;

  const context = contextOf(run);
  const { observer } = context;
  const rendering = await metrics.stage('render', () =>
    renderRelease(release, { ...values, artifacts, sources, observer }, services),
  );
  outcome.chosen = rendering.chosen;
  outcome.warnings = [...rendering.warnings, ...(await rivalWarnings(artifacts, sources))];

  const ledger: Ledger = { changes: outcome.changes, failedResources: new Set(), failures: new Map() };
  const onDeclared = (ids: string[], isComplete: boolean): void => {
    outcome.declared = isComplete ? ids : [...outcome.declared, ...ids];
    const digests = artifacts.map(({ artifact }) => artifact.digest);
    outcome.rendered = isComplete ? { generation: release.metadata.generation ?? 0, digests } : undefined;
  };
  const fingerprintKey = services.identity.key;
  await metrics.stage('deploy', () =>
    deploy({ ...context, rendering, ledger, fingerprintKey, onDeclared, saveIntent: run.saveIntent }),
  );
  outcome.files = fileOutcomes(rendering, ledger, sources);
  for (const [{ path }, failures] of ledger.failures)
    if (path === undefined) outcome.failures.push(...failures);

  // A resource that seems to have left may be one that a broken file still declares, or has yet to replace.
  if (allFailures(outcome).length > 0 || outcome.rendered === undefined) return;
  const selection = {
    tree: sources.get(release.spec.sourceRef).tree,
    paths: new Set(rendering.files.map(({ path }) => path)),
  };
  const inputs = { ...context, artifacts, selection, changes: outcome.changes };
  outcome.failures.push(...(await metrics.stage('prune', () => pruneRelease(release, inputs, services))));
}

/** Deletes the resources of a release that is being deleted. It needs no source and no Secret. */
export async function dismantle(run: Run): Promise<void> {
  const { release, services, outcome } = run;
  for (const { id } of outcome.inventory.entries()) outcome.inventory.update(id, { departing: true });
  outcome.declared = [];
  const artifacts = sourcesOf(release).flatMap((name) => {
    const artifact = services.watches.source(name)?.status?.artifact;
    return artifact ? [{ ...name, artifact }] : [];
  });
  const inputs = { ...contextOf(run), artifacts, changes: outcome.changes };
  outcome.failures.push(
    ...(await services.metrics.stage('prune', () => pruneRelease(release, inputs, services))),
  );
}

function contextOf({ release, services, outcome, signal }: Run): Context {
  return {
    observer: new Observer(services.radius, signal),
    inventory: outcome.inventory,
    ownership: ownershipOf(release, services, signal),
    group: groupOf(release),
  };
}

function fileOutcomes({ files }: Rendering, { failures }: Ledger, sources: OpenSources): FileOutcome[] {
  return files.map(({ path, template, warnings, deployment, failure }) => {
    const source = template && sources.nameOf(template.source);
    return {
      path,
      template: template?.path,
      source: source && `${source.kind}/${source.name}`,
      warnings,
      failures: failure ? [failure] : ((deployment && failures.get(deployment)) ?? []),
    };
  });
}
