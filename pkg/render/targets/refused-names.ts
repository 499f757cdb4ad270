import type { ResourceStep, Step } from '../../arm/expand.ts';
import { hasUnknown, isValueObject, mask } from '../../arm/value.ts';
import { stalled } from '../../base/failure.ts';
import { digObject, digString, type Json, type JsonObject } from '../../base/json/json.ts';
import { foldId, hasOwnNamespace, isEnvironmentId, parseResourceId } from '../../radius/ids.ts';
import { applicationNameProblem, nameProblem } from '../../radius/names.ts';
import { namespaceOf } from '../../radius/namespaces.ts';
import type { Deployment } from '../deployment.ts';
import type { TargetRequest } from './targets.ts';

/** The shortest namespace that an environment can have. */
const ANY_NAMESPACE = 'a';

/** Finds the names that Radius would refuse, so that a release stalls before it has written a part of itself. */
export class NameCheck {
  readonly #environments: ResourceStep[];
  readonly #observer: TargetRequest['observer'];

  /** `steps` are those of the whole release. */
  constructor(steps: Step[], observer: TargetRequest['observer']) {
    this.#environments = steps
      .filter((step) => step.kind === 'resource')
      .filter(({ id }) => isEnvironmentId(id));
    this.#observer = observer;
  }

  async check(deployment: Deployment, steps: Step[]): Promise<void> {
    for (const step of steps) {
      if (step.kind !== 'resource') continue;
      // An application that is used as it is may name its namespace, which its step does not show.
      const makesNamespace = hasOwnNamespace(step.id) && !deployment.onlyIfAbsent && !step.onlyIfAbsent;
      const problem =
        nameProblem(step.id) ?? (makesNamespace ? await this.#applicationProblem(step) : undefined);
      if (problem !== undefined)
        throw stalled(
          'BuildFailed',
          `${deployment.locate(step.origin)}: ${problem}${deployment.callers?.(step.origin) ?? ''}`,
        );
    }
  }

  async #applicationProblem(step: ResourceStep): Promise<string | undefined> {
    const { properties } = step.body();
    if (!isValueObject(properties) || hasUnknown(properties.extensions ?? null)) return undefined;
    const body = mask(step.body()) as JsonObject;
    const environment = digString(body, 'properties', 'environment') ?? '';
    const declared = this.#environments.find(({ id }) => foldId(id) === foldId(environment));
    if (declared) return problemIn(mask(declared.body()), step.id, body);

    // Most names suit any environment, and then Radius need not be asked.
    const problem = applicationNameProblem(step.id, body, ANY_NAMESPACE);
    if (problem === undefined || this.#observer === undefined) return problem;
    const live = parseResourceId(environment) && (await this.#observer.read(environment));
    return live && problemIn(live.record, step.id, body);
  }
}

/** An environment that is not on Kubernetes has no namespace, and a masked one says nothing. */
function problemIn(environment: Json, id: string, body: JsonObject): string | undefined {
  const namespace = namespaceOf(digObject(environment, 'properties'));
  return namespace !== undefined && /^[a-z0-9][-a-z0-9]*$/.test(namespace)
    ? applicationNameProblem(id, body, namespace)
    : undefined;
}
