import type { JsonObject } from '../base/json/json.ts';

/** A resource as Radius stores it. */
export interface LiveResource {
  record: JsonObject;
  etag: string | undefined;
}

export interface Address {
  id: string;
  apiVersion: string;
}

export interface ResourceType {
  type: string;
  apiVersion: string;
}

/** Resolves when an operation is about to end, if ever. It only decides when to ask. */
export type Cue = Promise<void>;

/** How a caller follows the operation that its request starts. */
export interface Following {
  /** Told when Radius has taken the request, with the body of its reply. */
  onAccepted?: (reply: JsonObject) => void;
  cue?: Cue;
  /** Ends the wait for the operation, which goes on in Radius. The request itself is always seen through. */
  until?: AbortSignal;
}

/** The calls that change nothing. The methods of a resource, such as `listSecrets`, are among them. */
export type RadiusReader = Omit<RadiusApi, 'put' | 'delete' | 'submit'>;

/** What planning, applying and pruning need of Radius. A write resolves when its operation has succeeded. */
export interface RadiusApi {
  get(address: Address, signal: AbortSignal): Promise<LiveResource | undefined>;
  /**
   * Refused unless the resource is still `expected`: that version of it, or absent.
   * Returns the resource as written if that is known without another read.
   */
  put(
    address: Address,
    body: JsonObject,
    expected: LiveResource | undefined,
    signal: AbortSignal,
    following?: Following,
  ): Promise<LiveResource | undefined>;
  delete(address: Address, expected: LiveResource, signal: AbortSignal, following?: Following): Promise<void>;
  invoke(address: Address, method: string, input: JsonObject, signal: AbortSignal): Promise<JsonObject>;
  /** The resources of a type in one group or, without one, in all. */
  list(type: ResourceType, group: string | undefined, signal: AbortSignal): Promise<JsonObject[]>;
  /** Like `list`, but undefined if the group is known to hold more than `most` of the type. */
  listUpTo(
    most: number,
    type: ResourceType,
    group: string,
    signal: AbortSignal,
  ): Promise<JsonObject[] | undefined>;
  /** Submits a deployment to Radius's engine without waiting. Returns the operation to poll, if it names one. */
  submit(address: Address, body: JsonObject, signal: AbortSignal): Promise<Address | undefined>;
  /** The items of a collection. One that does not exist is empty. */
  items(collection: Address, signal: AbortSignal): Promise<JsonObject[]>;
  /** Whether work is queueing up, and getting done. */
  hasBacklog?(): boolean;
  /** Every type that can be stored in a group. */
  types(signal: AbortSignal): Promise<ResourceType[]>;
}
