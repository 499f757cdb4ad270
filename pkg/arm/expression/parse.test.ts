import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { integer } from '../../base/json/json.ts';
import { propertyRuns } from '../../base/testing/property.ts';
import { EvaluationError } from './errors.ts';
import { calledFunctions, parseExpression, parseTemplateString } from './parse.ts';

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

const name = fc.stringMatching(/^[a-zA-Zé_$][\wé$]{0,5}$/);
const awkward = (unit) => fc.string({ unit: fc.constantFrom(...unit), size: '+1' });
const { expression } = fc.letrec((tie) => ({
  literal: fc
    .oneof(awkward("a'[](),. \n😀"), fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }).map(integer))
    .map(literal),
  call: fc.record({
    kind: fc.constant('call'),
    name: fc.array(name, { minLength: 1, maxLength: 2 }).map((parts) => parts.join('.')),
    args: fc.array(tie('expression'), { maxLength: 3 }),
  }),
  access: fc.record({
    kind: fc.constant('access'),
    target: fc.oneof(tie('literal'), tie('call')),
    path: fc.array(fc.oneof(name.map(literal), tie('expression')), { minLength: 1, maxLength: 3 }),
  }),
  expression: fc.oneof({ maxDepth: 4 }, tie('literal'), tie('call'), tie('access')),
}));

function tokensOf({ kind, value, name: called, args, target, path }) {
  if (kind === 'literal')
    return [typeof value === 'string' ? `'${value.replaceAll("'", "''")}'` : `${value}`];
  if (kind === 'call') return [called, '(', ...args.flatMap((arg) => [',', ...tokensOf(arg)]).slice(1), ')'];
  const isName = (key) => typeof key.value === 'string' && /^[a-z]\w*$/i.test(key.value);
  return [
    ...tokensOf(target),
    ...path.flatMap((key) => (isName(key) ? ['.', key.value] : ['[', ...tokensOf(key), ']'])),
  ];
}

test('any expression reads back as it was written, however it is spaced', () => {
  fc.assert(
    fc.property(expression, fc.constantFrom('', ' ', '\r\n\t'), (written, space) => {
      expect(parseExpression(space + tokensOf(written).join(space) + space)).toEqual(written);
    }),
    propertyRuns(1, 200),
  );
});

test('any other text is refused at a place within it, or means the same when it is written again', () => {
  const noise = awkward('f1-\'[](),. "é');
  const damaged = fc.tuple(expression, fc.nat(), fc.nat(2), noise).map(([written, at, cut, added]) => {
    const text = tokensOf(written).join('');
    return text.slice(0, at % text.length) + added.slice(0, 2) + text.slice((at % text.length) + cut);
  });
  const seen = new Set();
  fc.assert(
    fc.property(fc.oneof(noise, damaged), (text) => {
      let parsed;
      try {
        parsed = parseExpression(text);
      } catch (error) {
        seen.add('refused');
        expect(error).toBeInstanceOf(EvaluationError);
        expect(Number(/at character (\d+)$/.exec(error.message)[1])).toBeLessThanOrEqual(text.length + 1);
        return;
      }
      seen.add('read');
      expect(parseExpression(tokensOf(parsed).join(''))).toEqual(parsed);
    }),
    propertyRuns(1, 300),
  );
  expect(seen.size).toBe(2);
});

test('text that is escaped as Bicep does it is never an expression', () => {
  fc.assert(
    fc.property(awkward("[]f()'"), (text) => {
      const escaped = text.startsWith('[') && text.endsWith(']') ? `[${text}` : text;
      expect(parseTemplateString(escaped)).toEqual(literal(text));
    }),
    propertyRuns(1, 200),
  );
});
