import { digString, type JsonObject } from '../base/json/json.ts';
import { type Failure, waiting } from '../base/failure.ts';
import { memo } from '../base/memo.ts';
import type { Address, LiveResource, RadiusReader, ResourceType } from './api.ts';
import { RadiusError } from './errors.ts';
import { CORE_NAMESPACES, fixedApiVersion, foldedType, foldId, shortId } from './ids.ts';
import { isFinalState, poll, provisioningState } from './polling.ts';
import { Schemas } from './resource-types/schemas.ts';

/** After this long, an operation that the run did not start is reported, and waited for by retries. */
const PATIENCE_MS = 10_000;

/** One reconcile's view of Radius. It cannot write, and it asks for each thing once until it is told to forget. */
export class Observer {
  readonly radius: RadiusReader;
  readonly signal: AbortSignal;
  readonly schemas: Schemas;
  /** The last record that was read of each resource, by folded ID. */
  readonly recordsRead = new Map<string, JsonObject>();
  /** Every answer to `listSecrets`. */
  readonly secretsRead: JsonObject[] = [];
  readonly #resources = new Map<string, Promise<LiveResource | undefined>>();
  readonly #secrets = new Map<string, Promise<JsonObject>>();
  readonly #expectedTypes = new Set<string>();
  /** The folded IDs of the records that came from a list. */
  readonly #listed = new Set<string>();
  #types: Promise<ResourceType[]> | undefined;
  readonly #onRead: ((id: string) => void) | undefined;

  constructor(radius: RadiusReader, signal: AbortSignal, onRead?: (id: string) => void) {
    this.#onRead = onRead;
    this.radius = radius;
    this.signal = signal;
    this.schemas = new Schemas(radius, signal);
  }

  read(id: string, apiVersion?: string): Promise<LiveResource | undefined> {
    this.#onRead?.(id);
    return memo(this.#resources, foldId(id), async () => {
      const address = this.#expectedTypes.has(foldedType(id))
        ? await this.#registeredAddress(id)
        : await this.address(id, apiVersion);
      const live = address && (await this.radius.get(address, this.signal));
      if (live) this.recordsRead.set(foldId(id), live.record);
      return live;
    });
  }

  /** Starts a read that may be needed later. If it fails, the error is thrown by that later read. */
  readAhead(id: string, apiVersion?: string): void {
    this.read(id, apiVersion).catch(() => undefined);
  }

  knows(id: string): boolean {
    return this.#resources.has(foldId(id));
  }

  /** Takes the record that a write has returned, which saves a read. */
  learn(id: string, live: LiveResource | undefined): void {
    this.#resources.set(foldId(id), Promise.resolve(live));
    if (live) this.recordsRead.set(foldId(id), live.record);
  }

  /** Takes a record from a list. It has no ETag, so it can only show that nothing needs to be done. */
  learnFromList(id: string, record: JsonObject | undefined): void {
    this.learn(id, record && { record, etag: undefined });
    // An absence needs no second look, since Radius refuses to create a resource that exists.
    if (record) this.#listed.add(foldId(id));
  }

  /** Makes the next read ask Radius if the record came from a list. Returns whether it did. */
  forgetIfListed(id: string): boolean {
    const wasListed = this.#listed.has(foldId(id));
    if (wasListed) this.forget(id);
    return wasListed;
  }

  /** Like `read`, but waits for an operation in flight, during which Radius refuses any other. */
  async readIdle({ id, apiVersion }: Address, until?: AbortSignal): Promise<LiveResource | undefined> {
    this.forgetIfListed(id);
    const isIdle = (live: LiveResource | undefined): boolean => isFinalState(provisioningState(live?.record));
    const first = await this.read(id, apiVersion);
    if (isIdle(first)) return first;
    const patience = Date.now() + PATIENCE_MS;
    const { live } = await poll(
      async () => {
        this.forget(id);
        const latest = await this.read(id, apiVersion);
        return isIdle(latest) || Date.now() > patience ? { live: latest } : undefined;
      },
      until ? AbortSignal.any([this.signal, until]) : this.signal,
    );
    if (isIdle(live)) return live;
    throw operationInProgress(id, provisioningState(live?.record) ?? '');
  }

  secrets(id: string, apiVersion?: string): Promise<JsonObject> {
    return memo(this.#secrets, foldId(id), async () => {
      const address = await this.address(id, apiVersion);
      const secrets = await this.radius.invoke(address, 'listSecrets', {}, this.signal);
      this.secretsRead.push(secrets);
      return secrets;
    });
  }

  forget(id: string): void {
    this.#resources.delete(foldId(id));
    this.#secrets.delete(foldId(id));
    this.#listed.delete(foldId(id));
  }

  forgetAll(): void {
    this.#resources.clear();
    this.#secrets.clear();
    this.#listed.clear();
    // The registered types change only when the run itself registers one.
    if (this.#expectedTypes.size > 0) this.#types = undefined;
    this.#expectedTypes.clear();
  }

  types(): Promise<ResourceType[]> {
    return (this.#types ??= this.radius.types(this.signal));
  }

  /** The type, or a version of it, is yet to be registered. Until then its resources are read in any version that is. */
  expectType(type: string): void {
    this.#expectedTypes.add(type.toLowerCase());
  }

  /** The IDs of the environments in a group, of both generations. */
  async environments(group: string): Promise<string[]> {
    const lists = Object.entries(CORE_NAMESPACES).map(([namespace, apiVersion]) =>
      this.radius.list({ type: `${namespace}/environments`, apiVersion }, group, this.signal),
    );
    return (await Promise.all(lists)).flat().flatMap((record) => digString(record, 'id') ?? []);
  }

  /** An ID carries no API version, so one that comes without is looked up. */
  async address(id: string, apiVersion = fixedApiVersion(id)): Promise<Address> {
    if (apiVersion !== undefined) return { id, apiVersion };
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
