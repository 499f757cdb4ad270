// Radius keeps a type in pieces: its provider, the type, each API version, and a location that lists them.
import {
  canonicalJson,
  digArray,
  digObject,
  digString,
  type Json,
  type JsonObject,
} from '../../base/json/json.ts';
import type { Address, LiveResource, RadiusApi } from '../api.ts';
import { Observer } from '../observer.ts';
import { CORE_API_VERSION, foldId, providerId, registeredType, shortId, typeId } from '../ids.ts';
import { Turns } from '../../base/turns.ts';
import type { TypeDeclaration, TypeDefinition } from './manifest.ts';

/** Every write under a provider also changes its one summary and its one location, so they must not overlap. */
const providers = new Turns();

/** As a definition's address, it removes the provider's. `null` leaves the provider's as it is. */
const NO_ADDRESS = '';

/**
 * The definition to write for a type. An address belongs to the provider and serves all its types. So a release
 * removes one that its manifests no longer give only if it has registered every type that the address serves.
 */
export function definitionToWrite(
  { id, definition }: TypeDeclaration,
  live: LiveResource | undefined,
  release: { types: TypeDeclaration[]; hasRegistered: (id: string) => boolean },
): TypeDefinition {
  const served = digArray(live?.record, 'servedTypes') as string[];
  const provider = foldId(providerOf(id));
  const isStale =
    digString(live?.record, 'properties', 'address') !== undefined &&
    [id, ...served].every(release.hasRegistered) &&
    release.types.every(
      (each) => each.definition.address === null || foldId(providerOf(each.id)) !== provider,
    );
  return isStale ? { ...definition, address: NO_ADDRESS } : definition;
}

/** Registered types as resources with the contract of `RadiusApi`, whose `properties` are a `TypeDefinition`. */
export class TypeRegistry {
  readonly #radius: RadiusApi;

  constructor(radius: RadiusApi) {
    this.#radius = radius;
  }

  /** It has only the versions that are wholly registered. */
  async get(address: Address, signal: AbortSignal): Promise<LiveResource | undefined> {
    const { namespace, name, provider } = partsOf(address);
    if ((await this.#radius.get(provider, signal)) === undefined) return undefined;
    const [type, location] = await Promise.all([
      this.#radius.get(address, signal),
      this.#location(address, signal),
    ]);
    if (type === undefined) return undefined;
    const listed = digObject(location, 'properties', 'resourceTypes', name, 'apiVersions');
    const versions = Object.keys(listed).map(async (version): Promise<[string, Json][]> => {
      const live = await this.#radius.get(child(address, `apiversions/${version}`), signal);
      return live ? [[version, digObject(live.record, 'properties', 'schema')]] : [];
    });
    const properties: TypeDefinition = {
      capabilities: digArray(type.record, 'properties', 'capabilities') as string[],
      description: digString(type.record, 'properties', 'description') ?? null,
      defaultApiVersion: digString(type.record, 'properties', 'defaultApiVersion') ?? null,
      apiVersions: Object.fromEntries((await Promise.all(versions)).flat()),
      location: digString(location, 'name') ?? 'global',
      address: digString(location, 'properties', 'address') || null,
    };
    const servedTypes = Object.keys(digObject(location, 'properties', 'resourceTypes')).map((each) =>
      typeId(`${namespace}/${each}`),
    );
    return { record: { id: address.id, properties, servedTypes }, etag: undefined };
  }

  async put(
    address: Address,
    body: JsonObject,
    _expected: LiveResource | undefined,
    signal: AbortSignal,
  ): Promise<undefined> {
    await providers.take(partsOf(address).provider.id, signal, () => this.#register(address, body, signal));
  }

  delete(address: Address, expected: LiveResource, signal: AbortSignal): Promise<void> {
    return providers.take(partsOf(address).provider.id, signal, () =>
      this.#unregister(address, expected, signal),
    );
  }

  /** Adds versions and never takes one away, since a resource can only be deleted in a version that is registered. */
  async #register(address: Address, body: JsonObject, signal: AbortSignal): Promise<void> {
    const {
      apiVersions,
      location,
      address: url,
      ...settings
    } = digObject(body, 'properties') as TypeDefinition;
    const { name, provider } = partsOf(address);
    await this.#write(provider, signal, (stored) => stored ?? {});
    await this.#write(address, signal, (stored) => ({ ...stored, ...settings }));
    await this.#write(child(provider, `locations/${location}`), signal, (stored) => {
      const types = digObject(stored, 'resourceTypes');
      const added = Object.fromEntries(Object.keys(apiVersions).map((version) => [version, {}]));
      const own = { apiVersions: { ...digObject(types, name, 'apiVersions'), ...added } };
      return {
        ...stored,
        ...(url !== null && { address: url === NO_ADDRESS ? null : url }),
        resourceTypes: { ...types, [name]: own },
      };
    });
    // Last, since a type with a version is listed by every prune, which fails unless its location has it.
    for (const [version, schema] of Object.entries(apiVersions))
      await this.#write(child(address, `apiversions/${version}`), signal, () => ({ schema }));
  }

  /** Radius would remove a type from under its resources, which nothing could then delete. */
  async #unregister(address: Address, expected: LiveResource, signal: AbortSignal): Promise<void> {
    const { type, name, provider } = partsOf(address);
    const { apiVersions, location } = digObject(expected.record, 'properties') as TypeDefinition;
    const [apiVersion] = Object.keys(apiVersions);
    const [user] =
      apiVersion === undefined ? [] : await this.#radius.list({ type, apiVersion }, undefined, signal);
    if (user) throw new Error(`${shortId(digString(user, 'id') ?? '', '')} has that type`);

    // With a type, Radius deletes the versions of every type whose name starts like it. Without versions, a type is harmless.
    const siblings = Object.keys(
      digObject(await this.#location(address, signal), 'properties', 'resourceTypes'),
    );
    const isPrefix = siblings.some((each) => each !== name && foldId(each).startsWith(foldId(name)));
    const parts = isPrefix
      ? Object.keys(apiVersions).map((version) => child(address, `apiversions/${version}`))
      : [address];
    for (const part of parts) {
      const live = await this.#radius.get(part, signal);
      if (live) await this.#radius.delete(part, live, signal);
    }
    await this.#write(child(provider, `locations/${location}`), signal, (stored) => {
      const others = Object.entries(digObject(stored, 'resourceTypes')).filter(([each]) => each !== name);
      // An address that outlived its last type would be inherited by the next one.
      return {
        ...stored,
        ...(others.length === 0 && { address: null }),
        resourceTypes: Object.fromEntries(others),
      };
    });
  }

  async #location(address: Address, signal: AbortSignal): Promise<JsonObject | undefined> {
    const { name, provider } = partsOf(address);
    // Radius answers with those of every provider.
    const all = await this.#radius.items(child(provider, 'locations'), signal);
    const locations = all.filter((each) =>
      foldId(digString(each, 'id') ?? '').startsWith(foldId(`${provider.id}/`)),
    );
    return locations.find((each) => name in digObject(each, 'properties', 'resourceTypes')) ?? locations[0];
  }

  async #write(
    address: Address,
    signal: AbortSignal,
    change: (stored: JsonObject | undefined) => JsonObject,
  ): Promise<void> {
    const live = await new Observer(this.#radius, signal).readIdle(address);
    const { provisioningState, ...stored } = digObject(live?.record, 'properties');
    const wanted = Object.entries(change(live && stored)).filter(([, value]) => value !== null);
    const properties = Object.fromEntries(wanted);
    if (live && provisioningState !== 'Failed' && canonicalJson(properties) === canonicalJson(stored)) return;
    await this.#radius.put(address, { location: 'global', properties }, live, signal);
  }
}

function partsOf({ id }: Address): { type: string; namespace: string; name: string; provider: Address } {
  const type = registeredType(id) ?? '';
  const [namespace = '', name = ''] = type.split('/');
  return { type, namespace, name, provider: { id: providerId(namespace), apiVersion: CORE_API_VERSION } };
}

function providerOf(id: string): string {
  return partsOf({ id, apiVersion: CORE_API_VERSION }).provider.id;
}

function child({ id, apiVersion }: Address, path: string): Address {
  return { id: `${id}/${path}`, apiVersion };
}
