import { randomUUID } from 'node:crypto';
import { expand, type OrderStep, type ResourceStep, type Step } from '../../../../pkg/arm/expand.ts';
import { Facts } from '../../../../pkg/arm/facts.ts';
import { Scope } from '../../../../pkg/arm/scope.ts';
import { nestedTemplate, type Template } from '../../../../pkg/arm/template.ts';
import { revealKnown, Unknown, type Value } from '../../../../pkg/arm/value.ts';
import { dig, digString, type Json, type JsonObject, stringifyJson } from '../../../../pkg/base/json/json.ts';
import { Resolver } from '../../../../pkg/deploy/graph/resolver.ts';
import type { RadiusApi } from '../../../../pkg/radius/api.ts';
import { foldId } from '../../../../pkg/radius/ids.ts';
import { Observer } from '../../../../pkg/radius/observer.ts';
import { errorMessage } from '../../../../pkg/base/thrown.ts';
import { inOrder } from './order.ts';

export interface DeploymentRecord {
  state: 'Running' | 'Succeeded' | 'Failed';
  operations: JsonObject[];
  outputResources?: JsonObject[];
  error?: JsonObject;
}

export interface Submission {
  id: string;
  group: string;
  body: JsonObject;
  radius: RadiusApi;
  /** By folded ID. The run enters itself and its modules. */
  deployments: Map<string, DeploymentRecord>;
  isPaused: boolean;
}

/** One deployment. It writes Radius resources one at a time, and only pretends to write any other. */
export class Run {
  readonly #submission: Submission;
  readonly #scope: Scope;
  readonly #observer: Observer;
  readonly #resolver: Resolver;
  readonly #written: string[] = [];

  constructor(submission: Submission) {
    const { group, body, radius } = submission;
    const facts = new Facts();
    const context = { group, facts, newGuid: () => randomUUID(), now: new Date(), isDelegated: true };
    const argument = (name: string): Value | undefined => {
      const given = dig(body, 'properties', 'parameters', name);
      return dig(given, 'reference') ? new Unknown() : dig(given, 'value');
    };
    this.#submission = submission;
    this.#scope = new Scope(dig(body, 'properties', 'template') as Template, context, {
      name: () => '',
      argument,
      modules: [],
      keyPrefix: '',
    });
    this.#observer = new Observer(radius, new AbortController().signal);
    this.#resolver = new Resolver(facts, this.#observer);
  }

  /** Throws for a template that is not valid, and otherwise goes on in the background. */
  start(): void {
    const steps = expand(this.#scope);
    const record = this.#recordOf([]);
    this.#deploy(steps).then(
      () => {
        const outputResources = this.#written.map((id) => ({ id }));
        Object.assign(record, { state: 'Succeeded', outputResources });
      },
      (error: unknown) => {
        const cause = { code: 'BadRequest', message: errorMessage(error) };
        const details: Json = [
          ...this.#written.map((target) => ({ code: 'OK', message: '', target })),
          { code: 'ResourceDeploymentFailure', message: 'Failed', details: [cause] },
        ];
        record.state = 'Failed';
        record.error = { code: 'DeploymentFailed', message: 'At least one operation failed.', details };
      },
    );
  }

  async #deploy(steps: Step[]): Promise<void> {
    for (const step of inOrder(steps))
      await (step.kind === 'resource' ? this.#write(step) : this.#pretend(step));
  }

  #write(step: ResourceStep): Promise<void> {
    const [{ radius }, { signal }] = [this.#submission, this.#observer];
    return this.#operate(step, step.id, async () => {
      const body = revealKnown(await this.#resolver.resolve(() => step.body())) as JsonObject;
      await radius.put(step, body, await radius.get(step, signal), signal);
    });
  }

  async #pretend(step: OrderStep): Promise<void> {
    const { foreign } = step;
    // Radius's engine does not report a Kubernetes object, so there is nothing to pretend.
    if (foreign === undefined || foreign.objectId() !== undefined) return;
    const body = revealKnown(await this.#resolver.resolve(() => foreign.body()));
    const group = foreign.group?.();
    if (typeof group === 'string') return this.#deployInGroup(step, group, body);
    const name = digString(body, 'name') ?? digString(body, 'alias') ?? step.origin.name;
    const cloud = /^aws\./i.test(foreign.type) ? 'aws' : 'az';
    const scope = digString(this.#submission.body, 'properties', 'providerconfig', cloud, 'value', 'scope');
    if (scope === undefined) throw new Error(`the provider ${cloud} has no scope`);

    await this.#operate(step, `${scope}/providers/${foreign.type}/${name}`, async () => {
      if (this.#submission.isPaused) await new Promise(() => undefined);
      // A cloud may quote what it refuses, secrets included.
      if (name.includes('is-refused')) throw new Error(`the cloud refuses ${stringifyJson(body)}`);
    });
  }

  /** A module of the main template that names another group as its scope. */
  async #deployInGroup({ key }: Step, group: string, parameters: Json): Promise<void> {
    const module = this.#scope.definitions.get(key);
    const template = module && nestedTemplate(module);
    if (template === undefined) throw new Error('the stand-in cannot evaluate this module');
    const body = { properties: { template: template as JsonObject, parameters } };
    const inner = new Run({ ...this.#submission, group, body });
    await inner.#deploy(expand(inner.#scope)).finally(() => this.#written.push(...inner.#written));
  }

  async #operate({ origin }: Step, id: string, work: () => Promise<void>): Promise<void> {
    const properties = operationOn(id);
    this.#recordOf(origin.modules).operations.push({ properties });
    try {
      await work();
    } catch (error) {
      properties.provisioningState = 'Failed';
      throw error;
    }
    properties.provisioningState = 'Succeeded';
    this.#written.push(id);
  }

  /** A module is a deployment of its own, which its caller lists among its operations. */
  #recordOf(modules: string[]): DeploymentRecord {
    const { deployments } = this.#submission;
    const id = [this.#submission.id, ...modules].join('-');
    const known = deployments.get(foldId(id));
    if (known) return known;
    const record: DeploymentRecord = { state: 'Running', operations: [] };
    deployments.set(foldId(id), record);
    if (modules.length > 0)
      this.#recordOf(modules.slice(0, -1)).operations.push({ properties: operationOn(id) });
    return record;
  }
}

function operationOn(id: string): JsonObject {
  return { provisioningOperation: 'Create', provisioningState: 'Running', targetResource: { id } };
}
