import { describe, expect, test } from '@jest/globals';
import { compileCondition, InvalidExpressionError } from './condition.ts';
import { bind, Concealed } from './values.ts';

const x = {
  image: 'shop/web:1.2',
  replicas: 3,
  ratio: 0.5,
  nothing: null,
  constructor: 'a key',
  env: { PASSWORD: { value: new Concealed('secure') }, HOST: { value: new Concealed('unknown') } },
  args: [new Concealed('secure'), 'a'],
  numbers: Array.from({ length: 1000 }, (_, index) => index),
  long: `${'a'.repeat(5000)}!`,
};
const ask = (expression) => compileCondition(expression, ['x'])(bind({ x }));

describe('a condition', () => {
  test.each([
    ["!x.image.endsWith(':latest')", true],
    ['x.replicas + 1 == 4 && x.ratio < 1', true],
    ['x.nothing == null', true],
    ["x.constructor == 'a key' && !has(x.toString)", true],
    ["x.?absent.?deeper.orValue('none') == 'none'", true],
    ["x.image.matches('(?i)^SHOP/[[:alpha:]]+') && matches(x.image, 'web')", true],
    ["[x.image].all(each, each.matches('(?i)^other/'))", false],
    ['x.numbers.map(n, n * 2).filter(n, n < 10).size() == 5 // A comment ends it.', true],
    ['x.absent', { error: 'No such key: absent' }],
    ['x.image', { error: 'it gives neither true nor false' }],
  ])('answers %s', (expression, expected) => expect(ask(expression)).toEqual(expected));

  test('takes every name for a variable if none are listed', () => {
    expect(compileCondition("status.phase == 'Up'")(bind({ status: { phase: 'Up' } }))).toBe(true);
  });

  test.each([
    ['x.image ==', /Unexpected token.* at character 11/],
    ['y.image', /Unknown variable: y at character 1/],
    ["'text'", /it gives a string, not true or false/],
    ['true) || (false', /Unexpected/],
    ["x.image.matches('(?=a)')", /error parsing regexp/],
  ])('refuses %s', (expression, message) => {
    expect(() => ask(expression)).toThrow(InvalidExpressionError);
    expect(() => ask(expression)).toThrow(message);
  });
});

describe('a concealed value', () => {
  test.each([
    "x.env.PASSWORD.value == 'guess'",
    "x.env.PASSWORD.value != 'guess'",
    'size(x.env.PASSWORD.value) > 8',
    'has(x.env.PASSWORD.value.field)',
    "x.env.PASSWORD.?value.?field.orValue('') == ''",
    "dyn(x.env.PASSWORD.?value) != 'guess'",
    "x.env.PASSWORD != {'value': 'guess'}",
    "!('guess' in x.args)",
    "x.args.all(each, each != 'guess')",
    "x.args.join(' ') != 'guess a'",
  ])('does not decide %s', (expression) => expect(ask(expression)).toEqual({ concealed: 'secure' }));

  test.each([
    "has(x.env.PASSWORD.value) && 'PASSWORD' in x.env && 'value' in x.env.PASSWORD",
    'size(x.args + x.args) == 4',
    "x.args.exists(each, each == 'a')",
    "x.env.HOST.value == 'h' || x.replicas == 3",
  ])('does not matter to %s', (expression) => expect(ask(expression)).toBe(true));

  test('that will be known may yet decide what a secure one cannot', () => {
    expect(ask("x.env.PASSWORD.value == 'p' || x.env.HOST.value == 'h'")).toEqual({ concealed: 'unknown' });
  });
});

describe('the cost', () => {
  const doubled = (seed, twice) =>
    `cel.bind(v, ${seed}, ${`cel.bind(v, ${twice}, `.repeat(40)}v == v${')'.repeat(41)}`;

  test.each([
    ['nested loops', 'x.numbers.all(a, x.numbers.all(b, x.numbers.all(c, a + b + c >= 0)))'],
    ['errors in loops', 'x.numbers.all(a, x.numbers.all(b, x.absent))'],
    ['a text that doubles', doubled('x.image', 'v + v')],
    ['a list that doubles', doubled('x.numbers', 'v + v')],
    ['a list that holds another twice', doubled('[1]', '[v, v]')],
    ['a long separator', "x.numbers.map(n, 'a').join(x.long) == ''"],
    ['a large pattern', "x.numbers.all(n, !x.long.matches('[a-z]{1000}b'))"],
  ])('is bounded for %s', (_, expression) => {
    expect(ask(expression)).toEqual({ error: 'it takes more than 250000 steps' });
  });

  test('of a pattern that would make JavaScript backtrack is small', () => {
    expect(ask("x.long.matches('^(a+)+$')")).toBe(false);
  });
});
