// What `@validate()` adds to a type: a lambda that each value must satisfy, and perhaps a message.
import { childPointer } from '../../base/json/pointer.ts';
import type { Budget } from '../budget.ts';
import { evaluate, type Host } from '../expression/evaluate.ts';
import { findMember, type Template, type TypeDefinition } from '../template.ts';
import { referencedType, typeParts } from '../types.ts';
import {
  conceal,
  hasSecret,
  hasUnknown,
  isValueObject,
  reveal,
  revealExactly,
  type Value,
} from '../value.ts';

/** A user-defined function checks its arguments on every call, and few types have a constraint. */
const constrained = new WeakMap<TypeDefinition, boolean>();

/** Like `typeProblem`, for a value that has passed it. */
export function constraintProblem(
  template: Template,
  outermost: TypeDefinition,
  whole: Value,
  host: Host,
  budget: Budget,
): string | undefined {
  if (!constrained.has(outermost))
    constrained.set(
      outermost,
      typeParts(template, outermost).some((part) => 'validate' in part),
    );
  if (!constrained.get(outermost) || hasUnknown(whole)) return undefined;

  const isSecret = hasSecret(whole);
  for (const { type, value, path } of typedParts(template, outermost, revealExactly(whole), '', budget)) {
    const [predicate, message] = type.validate ?? [];
    if (predicate === undefined) continue;
    const call: Host['call'] = (name, args) =>
      name === 'validated' ? (isSecret ? conceal(value) : value) : host.call(name, args);
    const verdict = evaluate(
      `[first(map(createArray(validated()), ${predicate.slice(1, -1)}))]`,
      { call },
      budget,
    );
    if (hasUnknown(verdict) || reveal(verdict) === true) continue;
    // The keys of a secret object are secret too.
    const part = path === '' ? '' : isSecret ? 'has a part that ' : `at ${path} `;
    return `${part}is refused by @validate()${message === undefined ? '' : `: ${message}`}`;
  }
  return undefined;
}

/** Each part of a value that is not null, once for each type that it has. */
function* typedParts(
  template: Template,
  type: TypeDefinition | boolean | undefined,
  value: Value,
  path: string,
  budget: Budget,
): Generator<{ type: TypeDefinition; value: Value; path: string }> {
  budget.step();
  if (typeof type !== 'object' || value === null) return;
  yield { type, value, path };
  if (type.$ref !== undefined)
    yield* typedParts(template, referencedType(template, type.$ref), value, path, budget);
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries())
      yield* typedParts(
        template,
        type.prefixItems?.[index] ?? type.items,
        item,
        childPointer(path, index),
        budget,
      );
  } else if (isValueObject(value)) {
    const { properties, additionalProperties, discriminator } = type;
    const tag = discriminator && findMember(value, discriminator.propertyName)?.[1];
    if (typeof tag === 'string')
      yield* typedParts(template, findMember(discriminator?.mapping, tag)?.[1], value, path, budget);
    for (const [key, member] of Object.entries(value)) {
      const declared = findMember(properties, key)?.[1] ?? additionalProperties;
      yield* typedParts(template, declared, member, childPointer(path, key), budget);
    }
  }
}
