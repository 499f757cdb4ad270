import { EvaluationError } from '../expression/errors.ts';
import { conceal, isValueObject, reveal, Secret, Unknown, type Value, type ValueObject } from '../value.ts';

/**
 * Marks the data of a Kubernetes Secret as secure, wherever it came from. `stringData` moves into `data`,
 * since the API server would track no owner for it, and so never remove a key or show a change.
 */
export function concealSecretData({ data = null, stringData = null, ...rest }: ValueObject): ValueObject {
  if (data instanceof Unknown || stringData instanceof Unknown) return { ...rest, data: new Unknown() };
  const entries = [
    ...entriesOf(data),
    ...entriesOf(stringData).map(([key, text]): [string, Value] => [key, encode(text)]),
  ];
  const merged = Object.fromEntries(entries.map(([key, value]) => [key, conceal(value)]));
  // The keys of a secure object are secret too.
  return { ...rest, data: data instanceof Secret || stringData instanceof Secret ? conceal(merged) : merged };
}

function entriesOf(value: Value): [string, Value][] {
  const plain = value instanceof Secret ? value.reveal() : value;
  if (plain === null) return [];
  if (!isValueObject(plain)) throw new EvaluationError('the data of a Secret must be an object');
  return Object.entries(plain).filter(([, member]) => member !== null);
}

function encode(value: Value): Value {
  if (value instanceof Unknown) return value;
  const text = value instanceof Secret ? reveal(value) : value;
  if (typeof text !== 'string') throw new EvaluationError('each value of stringData must be a string');
  return Buffer.from(text).toString('base64');
}
