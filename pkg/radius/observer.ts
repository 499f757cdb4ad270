import { isDeepStrictEqual } from 'node:util';
import { digString, type JsonObject } from '../base/json/json.ts';
import { type Failure, waiting } from '../base/failure.ts';
import type { Address, Cue, LiveResource, RadiusApi, ResourceType } from './api.ts';
import { RadiusError } from './errors.ts';
import {
  CORE_API_VERSION,
  CORE_NAMESPACES,
  foldedType,
  foldId,
  isGroupId,
  registeredType,
  shortId,
} from './ids.ts';
import { isFinalState, poll, provisioningState } from './polling.ts';

/** After this long, an operation that the run did not start is reported, and waited for by retries. */
const PATIENCE_MS = 10_000;

/** One reconcile's view of Radius. It asks for each thing once, until told that the thing has changed. */
export class Observer {
  readonly radius: RadiusApi;
  readonly signal: AbortSignal;
  /** The last record that was read of each resource, by folded ID. */
  readonly recordsRead = new Map<string, JsonObject>();
  /** Every answer to `listSecrets`. */
  readonly secretsRead: JsonObject[] = [];
  readonly #resources = new Map<string, Promise<LiveResource | undefined>>();
  readonly #secrets = new Map<string, Promise<JsonObject>>();
  readonly #expected = new Set<string>();
  readonly #assumed = new Map<string, Address & { record: JsonObject }>();
  /** For each assumption that was checked, whether it was right. */
  readonly #checks: Promise<boolean>[] = [];
  #types: Promise<ResourceType[]> | undefined;
  readonly #onRead: ((id: string) => void) | undefined;

  constructor(radius: RadiusApi, signal: AbortSignal, onRead?: (id: string) => void) {
    this.#onRead = onRead;
    this.radius = radius;
    this.signal = signal;
  }

  read(id: string, apiVersion?: string): Promise<LiveResource | undefined> {
    this.#onRead?.(id);
    return once(this.#resources, id, async () => {
      const address = this.#expected.has(foldedType(id))
        ? await this.#registeredAddress(id)
        : await this.address(id, apiVersion);
      const live = address && (await this.radius.get(address, this.signal));
      if (live) this.recordsRead.set(foldId(id), live.record);
      return live;
    });
  }

  /** Starts a read that may be needed. An error surfaces only then. */
  readAhead(id: string, apiVersion?: string): void {
    this.read(id, apiVersion).catch(() => undefined);
  }

  knows(id: string): boolean {
    return this.#resources.has(foldId(id));
  }

  /** Spares a read. Such a record has no ETag, so it may only show that nothing is to be done. */
  assume({ id, apiVersion }: Address, record: JsonObject | undefined): void {
    this.#resources.set(foldId(id), Promise.resolve(record && { record, etag: undefined }));
    // An absence needs no check, since a create is refused if the resource exists.
    if (record === undefined) return;
    this.#assumed.set(foldId(id), { id, apiVersion, record });
    this.recordsRead.set(foldId(id), record);
  }

  /** Has Radius asked for those of the resources that were only assumed. Returns whether any was. */
  doubt(ids: string[]): boolean {
    const assumed = [...new Set(ids.map(foldId))].flatMap((id) => this.#assumed.get(id) ?? []);
    for (const { id, apiVersion, record } of assumed) {
      this.forget(id);
      const isRight = (live: LiveResource | undefined): boolean => isDeepStrictEqual(live?.record, record);
      this.#checks.push(this.read(id, apiVersion).then(isRight, () => false));
    }
    return assumed.length > 0;
  }

  /** Whether any doubt has proved justified. */
  async wasMisled(): Promise<boolean> {
    return (await Promise.all(this.#checks)).includes(false);
  }

  /** Like `read`, but waits for an operation in flight, during which Radius refuses any other. */
  async readIdle({ id, apiVersion }: Address): Promise<LiveResource | undefined> {
    this.doubt([id]);
    const isIdle = (live: LiveResource | undefined): boolean => isFinalState(provisioningState(live?.record));
    const first = await this.read(id, apiVersion);
    if (isIdle(first)) return first;
    const patience = Date.now() + PATIENCE_MS;
    const { live } = await poll(async () => {
      this.forget(id);
      const latest = await this.read(id, apiVersion);
      return isIdle(latest) || Date.now() > patience ? { live: latest } : undefined;
    }, this.signal);
    if (isIdle(live)) return live;
    throw operationInProgress(id, provisioningState(live?.record) ?? '');
  }

  /** See `RadiusApi.put`. Later reads show the result. */
  async write(
    address: Address,
    body: JsonObject,
    expected: LiveResource | undefined,
    cue?: Cue,
  ): Promise<void> {
    const live = await this.radius
      .put(address, body, expected, this.signal, cue)
      .finally(() => this.forget(address.id));
    if (live === undefined) return;
    this.#resources.set(foldId(address.id), Promise.resolve(live));
    this.recordsRead.set(foldId(address.id), live.record);
  }

  secrets(id: string, apiVersion?: string): Promise<JsonObject> {
    return once(this.#secrets, id, async () => {
      const secrets = await this.radius.invoke(
        await this.address(id, apiVersion),
        'listSecrets',
        {},
        this.signal,
      );
      this.secretsRead.push(secrets);
      return secrets;
    });
  }

  forget(id: string): void {
    this.#resources.delete(foldId(id));
    this.#secrets.delete(foldId(id));
    this.#assumed.delete(foldId(id));
  }

  types(): Promise<ResourceType[]> {
    return (this.#types ??= this.radius.types(this.signal));
  }

  /** The type, or a version of it, is yet to be registered. Until then its resources are read as Radius can. */
  expectType(type: string): void {
    this.#expected.add(type.toLowerCase());
  }

  forgetTypes(): void {
    this.#types = undefined;
    this.#expected.clear();
    for (const id of this.#resources.keys()) if (registeredType(id)) this.forget(id);
  }

  /** The IDs of the environments in a group, of both generations. */
  async environments(group: string): Promise<string[]> {
    const lists = Object.entries(CORE_NAMESPACES).map(([namespace, apiVersion]) =>
      this.radius.list({ type: `${namespace}/environments`, apiVersion }, group, this.signal),
    );
    return (await Promise.all(lists)).flat().flatMap((record) => digString(record, 'id') ?? []);
  }

  /** An ID carries no API version, so one that comes without is looked up. */
  async address(id: string, apiVersion?: string): Promise<Address> {
    if (apiVersion !== undefined) return { id, apiVersion };
    const type = foldedType(id);
    if (isGroupId(id) || type.startsWith('applications.')) return { id, apiVersion: CORE_API_VERSION };
    if (type.startsWith('radius.core/')) return { id, apiVersion: CORE_NAMESPACES['Radius.Core'] };
    const address = await this.#registeredAddress(id);
    if (address === undefined) throw new RadiusError(400, `the type of ${id} is not registered in Radius`);
    return address;
  }

  async #registeredAddress(id: string): Promise<Address | undefined> {
    const registered = (await this.types()).find(({ type }) => type.toLowerCase() === foldedType(id));
    return registered && { id, apiVersion: registered.apiVersion };
  }
}

function operationInProgress(id: string, state: string): Failure {
  return waiting(
    'OperationInProgress',
    `${shortId(id)} is still ${state} in Radius, so the release waits. If it stays so, Radius may have lost the operation: run flux radius unlock on this release`,
  );
}

function once<T>(cache: Map<string, Promise<T>>, id: string, fetch: () => Promise<T>): Promise<T> {
  const answer = cache.get(foldId(id)) ?? fetch();
  cache.set(foldId(id), answer);
  return answer;
}
