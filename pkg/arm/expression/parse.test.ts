import { expect, test } from '@jest/globals';
import { EvaluationError } from './errors.ts';
import { calledFunctions, parseExpression } from './parse.ts';

const literal = (value) => ({ kind: 'literal', value });

test('reads calls, literals and access, with any spacing', () => {
  expect(parseExpression(" ns.Member ( 'it''s ],' ,\n-1, 9223372036854775807 ) .a [ 0 ]")).toEqual({
    kind: 'access',
    target: { kind: 'call', name: 'ns.Member', args: ["it's ],", -1, 9223372036854775807n].map(literal) },
    path: ['a', 0].map(literal),
  });
});

test.each([
  ['', 'expected a function, a string or an integer at character 1'],
  ['f', "expected '(' at character 2"],
  ['f(1', "expected ',' or ')' at character 4"],
  ['f(1,)', 'expected a function, a string or an integer at character 5'],
  ["f('a)", 'unterminated string at character 3'],
  ['f().', 'expected a property name at character 5'],
  ['f()[1', "expected ']' at character 6"],
  ['f() g()', 'expected the end at character 5'],
  ['f("a")', 'unexpected character at character 3'],
  ['9223372036854775808', 'integer beyond 64 bits at character 1'],
])('refuses %j', (text, problem) => {
  expect(() => parseExpression(text)).toThrow(new EvaluationError(`invalid expression: ${problem}`));
});

test.each(['f(', 'f()['])('refuses endless nesting of %s', (opening) => {
  expect(() => parseExpression(opening.repeat(100_000))).toThrow('more than 400 levels of nesting');
});

test('lists the functions in values and keys, but not in text', () => {
  const json = { '[a()]': ["[B(c()[d()], 'e()')]", '[[f()]', 'g()', 1, null], x: { y: '[ns.h().i]' } };
  expect([...calledFunctions(json)]).toEqual(['a', 'B', 'c', 'd', 'ns.h']);
});
