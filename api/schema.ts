// Forms that the API server accepts in a CRD, where TypeBox's own are rejected.
import Type, { type TSchema, type TSchemaOptions } from 'typebox';
import type { JsonObject } from '../pkg/base/json/json.ts';
import { DURATION_PATTERN } from '../pkg/base/duration.ts';

export function oneOf<const T extends string>(values: readonly T[], description: string): Type.TUnsafe<T> {
  return Type.Unsafe<T>({ type: 'string', enum: values, description });
}

export function stringMap(description: string): Type.TUnsafe<Record<string, string>> {
  return Type.Unsafe({ type: 'object', additionalProperties: { type: 'string' }, description });
}

export function anyObject(description: string): Type.TUnsafe<JsonObject> {
  return Type.Unsafe({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true, description });
}

/** CEL rules, each with the message for when it does not hold. */
export function rules(messages: Record<string, string>): TSchemaOptions {
  return {
    'x-kubernetes-validations': Object.entries(messages).map(([rule, message]) => ({ rule, message })),
  };
}

export function text(description: string, maxLength = 1024): Type.TString {
  return Type.String({ minLength: 1, maxLength, description });
}

export function objectName(description: string): Type.TString {
  return Type.String({ maxLength: 253, pattern: '^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$', description });
}

export function duration(description: string): Type.TString {
  return Type.String({
    pattern: DURATION_PATTERN,
    maxLength: 32,
    description,
    ...rules({ "duration(self) >= duration('1s')": 'must be at least 1s' }),
  });
}

export function optionalList<T extends TSchema>(
  item: T,
  description: string,
  maxItems?: number,
): Type.TOptional<Type.TArray<T>> {
  return Type.Optional(Type.Array(item, { description, ...(maxItems === undefined ? {} : { maxItems }) }));
}
