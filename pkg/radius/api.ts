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

/** What planning, applying and pruning need of Radius. A write resolves when its operation has succeeded. */
export interface RadiusApi {
  get(address: Address, signal: AbortSignal): Promise<LiveResource | undefined>;
  /** Refused unless the resource is still `expected`: that version of it, or absent. It may give what a read would now. */
  put(
    address: Address,
    body: JsonObject,
    expected: LiveResource | undefined,
    signal: AbortSignal,
    cue?: Cue,
  ): Promise<LiveResource | undefined>;
  delete(address: Address, expected: LiveResource, signal: AbortSignal): Promise<void>;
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
