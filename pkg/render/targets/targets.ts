import type { Step } from '../../arm/expand.ts';
import { Secret, Unknown, type Value } from '../../arm/value.ts';
import { digString } from '../../base/json/json.ts';
import {
  CORE_NAMESPACES,
  type CoreNamespace,
  coreNamespaceOf,
  foldId,
  isApplicationId,
  isEnvironmentId,
  isPathSegment,
  parseResourceId,
  resourceId,
} from '../../radius/ids.ts';
import type { Observer } from '../../radius/observer.ts';
import { asFailure, stalled, waiting } from '../../base/failure.ts';
import type { Deployment } from '../deployment.ts';

/** IDs, or in a request also names. */
export interface Targets {
  environment?: string;
  application?: string;
}

export interface TargetRequest {
  /** Names the application, if nothing else does. */
  releaseName: string;
  group: string;
  named: Targets;
  /** What was chosen before. It holds while its target exists. */
  chosen: Targets;
  /** Without a Radius to ask, an environment that is not declared is assumed, or unknown. */
  observer: Pick<Observer, 'read' | 'environments' | 'expectType'> | undefined;
}

/** Decides what a template's `environment` and `application` parameters are, when no file says. */
export class TargetChooser {
  /** The choices that were not named by the release. */
  readonly chosen: Targets = {};
  /** Makes the application, if no template declares it. */
  implicitApplication: Deployment | undefined;
  readonly #request: TargetRequest;
  readonly #declared: string[];
  readonly #likelyNamespace: CoreNamespace;
  #environment: Promise<string | Unknown> | undefined;
  #application: Promise<string> | undefined;

  constructor(request: TargetRequest, steps: Step[]) {
    this.#request = request;
    const resources = steps.filter((step) => step.kind === 'resource');
    this.#declared = [...new Map(resources.map(({ id }) => [foldId(id), id])).values()];
    this.#likelyNamespace = resources.some(({ id }) => coreNamespaceOf(id) === 'Radius.Core')
      ? 'Radius.Core'
      : 'Applications.Core';
  }

  environment(): Promise<string | Unknown> {
    const { environment } = this.#request.named;
    return (this.#environment ??=
      environment === undefined ? this.#inferEnvironment() : this.#namedEnvironment(environment));
  }

  /** `environment` is the one that the first template to ask has been given, if any. */
  application(environment: Value | undefined): Promise<string> {
    return (this.#application ??= this.#chooseApplication(environment));
  }

  async #namedEnvironment(name: string): Promise<string> {
    const candidates = this.#candidates('environments', name, isEnvironmentId);
    const [found, other] = await this.#existing(candidates);
    if (found && other) {
      throw waiting(
        'DependencyNotReady',
        `both ${found} and ${other} exist: set the release's environment to the ID of one`,
      );
    }
    if (found) return found;
    if (this.#request.observer === undefined) return this.#ofGeneration(candidates, this.#likelyNamespace);
    const where = name.startsWith('/')
      ? await this.#namesakeHint(name)
      : ` in the group ${this.#request.group}; one in another group needs its full ID`;
    throw waiting('DependencyNotReady', `waiting for the environment ${name} to exist${where}`);
  }

  /** An ID is easily written with the other model's provider. */
  async #namesakeHint(id: string): Promise<string> {
    const { group = '', name = '' } = parseResourceId(id) ?? {};
    const ids = Object.keys(CORE_NAMESPACES).map((namespace) =>
      resourceId({ group, type: `${namespace}/environments`, name }),
    );
    const [namesake] = await this.#existing(ids);
    return namesake === undefined ? '' : `; did you mean ${namesake}?`;
  }

  async #inferEnvironment(): Promise<string | Unknown> {
    const { group, observer } = this.#request;
    const declared = this.#declared.filter(isEnvironmentId);
    const held = await this.#held('environment');
    const candidates = held ? [held] : declared.length > 0 ? declared : await observer?.environments(group);
    if (candidates === undefined) return new Unknown();
    if (candidates[0] && candidates.length === 1) return (this.chosen.environment = candidates[0]);

    const names = candidates.map((id) => parseResourceId(id)?.name).join(', ');
    const problem =
      candidates.length === 0
        ? 'has no environment yet: commit one, or'
        : `has several environments (${names}):`;
    throw waiting('DependencyNotReady', `the group ${group} ${problem} set spec.environment`);
  }

  async #chooseApplication(givenEnvironment: Value | undefined): Promise<string> {
    const { named, releaseName, observer } = this.#request;
    const declared = this.#declared.filter(isApplicationId);
    const inferred = async (): Promise<string> =>
      (await this.#held('application')) ??
      (declared.length === 1 ? declared[0] : undefined) ??
      releaseName.replaceAll('.', '-');
    const candidates = this.#candidates(
      'applications',
      named.application ?? (await inferred()),
      isApplicationId,
    );

    const [found] = await this.#existing(candidates);
    let id = found;
    if (id === undefined || !this.#isDeclared(id)) {
      const current = found && digString((await observer?.read(found))?.record, 'properties', 'environment');
      const environment =
        (mayBeEnvironmentId(givenEnvironment) ? givenEnvironment : undefined) ??
        (named.environment === undefined ? current : undefined) ??
        (await this.environment());
      id =
        found ??
        this.#ofGeneration(
          candidates,
          typeof environment === 'string' ? coreNamespaceOf(environment) : this.#likelyNamespace,
        );
      this.implicitApplication = applicationDeployment(id, environment);
    }
    if (named.application === undefined) this.chosen.application = id;
    return id;
  }

  /** An ID stands for itself, and a name for a resource of either generation. */
  #candidates(plural: string, nameOrId: string, isRightType: (id: string) => boolean): string[] {
    if (isRightType(nameOrId)) return [nameOrId];
    if (!isPathSegment(nameOrId)) {
      const example = resourceId({ group: '<group>', type: `Applications.Core/${plural}`, name: '<name>' });
      throw stalled(
        'InvalidParameters',
        `${JSON.stringify(nameOrId)} is neither a name nor an ID like ${example}: correct it`,
      );
    }
    const { group } = this.#request;
    return Object.keys(CORE_NAMESPACES).map((namespace) =>
      resourceId({ group, type: `${namespace}/${plural}`, name: nameOrId }),
    );
  }

  #ofGeneration(candidates: string[], namespace: CoreNamespace): string {
    return candidates.find((id) => coreNamespaceOf(id) === namespace) ?? candidates[0] ?? '';
  }

  /** Those that the release declares or, failing that, those that Radius has. */
  async #existing(candidates: string[]): Promise<string[]> {
    const declared = this.#declared.filter((id) =>
      candidates.some((candidate) => foldId(candidate) === foldId(id)),
    );
    if (declared.length > 0) return declared;
    const found = await Promise.all(candidates.map(async (id) => this.#request.observer?.read(id)));
    return candidates.filter((_id, index) => found[index] !== undefined);
  }

  async #held(target: keyof Targets): Promise<string | undefined> {
    const earlier = this.#request.chosen[target];
    return earlier !== undefined && (await this.#existing([earlier])).length > 0 ? earlier : undefined;
  }

  #isDeclared(id: string): boolean {
    return this.#declared.some((declared) => foldId(declared) === foldId(id));
  }
}

/** Some templates use a parameter named `environment` for a mere label, such as `prod`. */
function mayBeEnvironmentId(value: Value | undefined): boolean {
  const plain = value instanceof Secret ? value.reveal() : value;
  return plain instanceof Unknown || (typeof plain === 'string' && isEnvironmentId(plain));
}

function applicationDeployment(id: string, environment: Value): Deployment {
  const namespace = coreNamespaceOf(id);
  const name = parseResourceId(id)?.name ?? '';
  const step: Step = {
    kind: 'resource',
    key: 'application',
    after: [],
    origin: { modules: [], kind: 'resource', name },
    id,
    type: `${namespace}/applications`,
    apiVersion: CORE_NAMESPACES[namespace],
    body: () => ({ name, location: 'global', properties: { environment } }),
  };
  return {
    path: undefined,
    onlyIfAbsent: true,
    expand: () => [step],
    locate: () => "the release's application",
    explain: asFailure,
  };
}
