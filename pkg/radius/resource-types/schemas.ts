import { dig, digArray, digObject, type Json } from '../../base/json/json.ts';
import { memo } from '../../base/memo.ts';
import type { Address, LiveResource, RadiusReader } from '../api.ts';
import { radiusUnavailable } from '../errors.ts';
import { CORE_API_VERSION, foldedType, PLANE, traitsOf } from '../ids.ts';
import { TypeSchema } from './schema.ts';

/**
 * The schemas that one run needs. Only a write, a delete or a preview asks for one, so a run that finds nothing to do
 * reads none. They are not kept longer, since nothing tells the controller when a type is registered again.
 */
export class Schemas {
  readonly #radius: Pick<RadiusReader, 'get'>;
  readonly #signal: AbortSignal;
  readonly #providers = new Map<string, Promise<LiveResource | undefined>>();
  readonly #expected = new Map<string, Json>();

  constructor(radius: Pick<RadiusReader, 'get'>, signal: AbortSignal) {
    this.#radius = radius;
    this.#signal = signal;
  }

  /** The run is about to register this definition, so it counts in the place of Radius's. */
  expect(type: string, capabilities: string[], schemas: Json): void {
    const versions = Object.entries(digObject(schemas)).map(
      ([version, schema]) => [version, { schema }] as const,
    );
    this.#expected.set(type.toLowerCase(), { capabilities, apiVersions: Object.fromEntries(versions) });
  }

  /** Undefined unless the resource has a dynamic type. */
  async of({ id, apiVersion }: Address): Promise<TypeSchema | undefined> {
    if (traitsOf(id).family !== 'dynamic') return undefined;
    const expected = this.#expected.get(foldedType(id));
    const type = dig(expected, 'apiVersions', apiVersion) ? expected : await this.#registered(foldedType(id));
    return new TypeSchema(
      digObject(type, 'apiVersions', apiVersion, 'schema'),
      digArray(type, 'capabilities'),
    );
  }

  async #registered(type: string): Promise<Json> {
    const [namespace = '', name] = type.split('/');
    const summary = { id: `${PLANE}/providers/${namespace}`, apiVersion: CORE_API_VERSION };
    const provider = await memo(this.#providers, namespace, () => this.#radius.get(summary, this.#signal));
    const types = Object.entries(digObject(provider?.record, 'resourceTypes'));
    const [, found] = types.find(([each]) => each.toLowerCase() === name) ?? [];
    // Going on without the schema would show the fields that it calls sensitive.
    if (found === undefined) throw radiusUnavailable(`it has not registered ${type} yet`);
    return found;
  }
}
