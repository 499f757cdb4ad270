import { expect, test } from '@jest/globals';
import { run } from './testing/run-expression.ts';

const given = { long: 'a'.repeat(100_000), brackets: '['.repeat(100_000) };
const a = "lambdaVariables('a')";
const repeat = (start, step) => `reduce(range(0, 1000), ${start}, lambda('a', 'x', ${step}))`;

test.each([
  "replace(long(), 'a', long())",
  'join(range(0, 10000), long())',
  "format('{0,999999999}', 1)",
  "format('{0:D999999999}', 1)",
  "map(range(0, 100), lambda('x', long()))",
  repeat("'a'", `concat(${a}, ${a})`),
  repeat('createArray(1)', `createArray(${a}, ${a})`),
])('%s is too large', (expression) => {
  expect(() => run(expression, given)).toThrow('a value exceeds the limit of 4 MiB');
});

test.each([repeat('1', `createArray(${a})`), 'json(brackets())'])('%s is too deep', (expression) => {
  expect(() => run(expression, given)).toThrow('the nesting of a value exceeds the limit of 256 levels');
});

test('a long loop that builds an array is within the limits', () => {
  expect(run(repeat('createArray()', `concat(${a}, range(0, 3))`))).toHaveLength(3000);
});
