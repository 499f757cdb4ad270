import { isWholeFloat, mapMembers } from '../base/json/exact.ts';
import type { Json } from '../base/json/json.ts';

/** A value that only a deployment can tell, such as the host of a cache that does not exist yet. */
export class Unknown {
  /**
   * @param known Properties of an unknown object that are certain already, such as a resource's `id`.
   */
  readonly known: ValueObject;

  constructor(known: ValueObject = {}) {
    this.known = known;
  }
}

/** A secure value, or one computed from it. The field is private so that no log or dump shows it. */
export class Secret {
  /** It is secure only because a module declares it so: the module's caller has it in the open. */
  readonly isNominal: boolean;
  readonly #value: Json;

  constructor(value: Json, isNominal = false) {
    this.isNominal = isNominal;
    this.#value = value;
  }

  reveal(): Json {
    return this.#value;
  }
}

/** What an expression gives: JSON in which any part may be unknown or secret. */
export type Value = null | boolean | number | bigint | string | Unknown | Secret | Value[] | ValueObject;
export interface ValueObject {
  [key: string]: Value;
}

export function isValueObject(value: Value | undefined): value is ValueObject {
  return (
    typeof value === 'object' &&
    value !== null &&
    !Array.isArray(value) &&
    !(value instanceof Unknown) &&
    !(value instanceof Secret)
  );
}

type Leaf = Exclude<Value, Value[] | ValueObject>;

/** Every part of a value that is neither an array nor an object. */
export function* leaves(value: Value): Generator<Leaf> {
  if (Array.isArray(value)) for (const item of value) yield* leaves(item);
  else if (isValueObject(value)) for (const item of Object.values(value)) yield* leaves(item);
  else yield value;
}

/** This runs for every value, and nested generators are far slower. */
function holds(value: Value, kind: typeof Unknown | typeof Secret): boolean {
  if (Array.isArray(value)) return value.some((item) => holds(item, kind));
  return isValueObject(value)
    ? Object.values(value).some((item) => holds(item, kind))
    : value instanceof kind;
}

export function hasUnknown(value: Value): boolean {
  return holds(value, Unknown);
}

export function hasSecret(value: Value): boolean {
  return holds(value, Secret);
}

function mapLeaves(value: Value, replace: (leaf: Leaf) => Json): Json {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, replace));
  return isValueObject(value) ? mapMembers(value, (item) => mapLeaves(item, replace)) : replace(value);
}

/** Outside the evaluator, 1.0 is the number 1. */
function toJson(value: Value, replace: (opaque: Unknown | Secret) => Json): Json {
  return mapLeaves(value, (leaf) => {
    if (leaf instanceof Unknown || leaf instanceof Secret) return toJson(replace(leaf), replace);
    return isWholeFloat(leaf) ? Number(leaf) : leaf;
  });
}

function contentOf(opaque: Unknown | Secret): Json {
  if (opaque instanceof Unknown) throw new Error('the value is not known yet');
  return opaque.reveal();
}

/** The plain data, secrets included. The value must hold nothing unknown. */
export function reveal(value: Value): Json {
  return toJson(value, contentOf);
}

/** Like `reveal`, for data that stays in the evaluator, where 1.0 is no integer. */
export function revealExactly(value: Value): Json {
  return mapLeaves(value, (leaf) =>
    leaf instanceof Unknown || leaf instanceof Secret ? contentOf(leaf) : leaf,
  );
}

export const SECRET_MASK = '(secure)';
export const UNKNOWN_MASK = '(known after deployment)';

/** The data as it may be shown to a person. */
export function mask(value: Value): Json {
  return toJson(value, (opaque) => (opaque instanceof Secret ? SECRET_MASK : UNKNOWN_MASK));
}

/** The plain data, secrets included, with a mask for each unknown part. */
export function revealKnown(value: Value): Json {
  return toJson(value, (opaque) => (opaque instanceof Secret ? opaque.reveal() : UNKNOWN_MASK));
}

/** Marks a whole value as secret. One that is not known yet stays unknown. */
export function conceal(value: Value, mayBeNominal = false): Secret | Unknown {
  if (hasUnknown(value)) return new Unknown();
  const isNominal =
    mayBeNominal && leaves(value).every((leaf) => !(leaf instanceof Secret) || leaf.isNominal);
  return new Secret(revealExactly(value), isNominal);
}

/** For the name of a resource that is only read. Any other secret stays as it is. */
export function revealNominal(value: Value): Value {
  return value instanceof Secret && value.isNominal ? value.reveal() : value;
}

/** The members of an object, each of them secret if the whole is. Undefined for anything else. */
export function membersOf(value: Value | undefined): ValueObject | undefined {
  if (!(value instanceof Secret)) return isValueObject(value) ? value : undefined;
  const plain = value.reveal();
  if (!isValueObject(plain)) return undefined;
  return mapMembers(plain, (member) => conceal(member));
}
