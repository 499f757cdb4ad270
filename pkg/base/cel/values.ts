// What a CEL expression sees of our data.

/** Why an expression may not look at a value. */
export type Concealment = 'unknown' | 'secure';

/** An expression has tried to look at a concealed value. */
export class ConcealedError extends Error {}

/**
 * Stands in for a value that is secure or not known yet. An expression can see that it is there, and nothing else.
 * To the library it is a map, so that asking whether it has a field comes here instead of giving "no".
 */
export class Concealed extends Map<string, never> {
  readonly why: Concealment;

  constructor(why: Concealment) {
    super();
    this.why = why;
    this.constructor = Map;
  }

  override get(): never {
    throw new ConcealedError(this.why);
  }
}

/** JSON in which any part may be concealed. */
export type Data = null | boolean | number | bigint | string | Concealed | Data[] | { [key: string]: Data };

/** The variables of an expression. Making them takes longer than most expressions do, so share them. */
export type Bindings = ReadonlyMap<string, unknown>;

export function bind(variables: Record<string, Data>): Bindings {
  return new Map(Object.entries(variables).map(([name, value]) => [name, toCel(value)]));
}

/** As in Kubernetes, a whole number is an int. Maps keep a key such as `constructor` from meaning anything. */
function toCel(data: Data): unknown {
  if (typeof data === 'number') return Number.isInteger(data) ? BigInt(data) : data;
  if (typeof data !== 'object' || data === null || data instanceof Concealed) return data;
  return Array.isArray(data) ? data.map(toCel) : bind(data);
}
