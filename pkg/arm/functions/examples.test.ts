import { describe, expect, test } from '@jest/globals';
import { EvaluationError } from '../expression/errors.ts';
import { run } from './testing/run-expression.ts';

describe('what Bicep 0.29 answers', () => {
  test.each([
    ["uniqueString('a', 'b')", 'i3z4v3sp6aooa'],
    ["guid('a', 'b')", '2d796349-8c7e-55ec-9624-54ece82ed031'],
    ['string(true())', 'True'],
    ["string(json('[1e21,1e-7]'))", '[1E+21,1E-07]'],
    ['div(-7, 2)', -3],
    ['add(9007199254740991, 1)', 9007199254740992n],
    ['sub(9007199254740992, 1)', 9007199254740991],
    ["min(json('[-9223372036854775805, -1.1]'))", -9223372036854776000],
    ["bool(json('0.125'))", true],
    ["less('a', 'A')", true],
    ["less('B', 'a')", false],
    ["indexOf('aÉ', 'é')", 1],
    ["indexOf('e\u0301a', 'e')", -1],
    ["indexOf('straße', 'SS')", -1],
    ["indexOf('ﬁx', 'FI')", 0],
    ["indexOf('ａ', 'a')", -1],
    ["lastIndexOf('abc', '')", 2],
    ["contains('a', 'A')", false],
    ["toUpper('ßıǆᾳſµ')", 'ßıǄᾼSΜ'],
    ["toLower('İΑΣ ẞ')", 'İασ ß'],
    ["split('a b', createArray())", ['a', 'b']],
    ["format('{0} {1} {2}', true(), null(), createObject('a', 1))", "True  {'a':1}"],
    ["format('{0:N} {0:E} {0:x} {0:G2} {0,7:D6}', 12345)", '12,345.00 1.234500E+004 3039 1.2E+04  012345'],
    ["format('{0:#,##0.00}|{0:0%}|{0:a;b;c}', 1234)", '1,234.00|123400%|a'],
    ["format('{0:,}', -1)", '-'],
    ["format('{0:R19}', json('999.005'))", '999.005'],
    ["format('{0:F2} {0:0.00} {1:G2}', json('0.125'), 125)", '0.12 0.13 1.3E+02'],
    ["format('{0:e00##0}|{1:.%,E+0}', 0, -59501)", 'e00000|-%E+8'],
    ["format('{0}', json('1.5e16'))", '15000000000000000'],
    ["json('/* c */ {a: 010, ''b'': [0x1F,,2,],} x')", { a: 8, b: [31, null, 2] }],
    ["union(json('{a:{x:1}}'), json('{a:null}'))", { a: { x: 1 } }],
    ["objectKeys(json('{b:1,A:2,é:1,_:1,Z:1}'))", ['A', 'b', 'Z', '_', 'é']],
    ["dataUri(json('-12.25'))", 'data:application/json;charset=utf-8;base64,LTEyLjI1'],
    ["uriComponentToString('%C3%A9+%ff')", 'é \ufffd'],
    ["uri('http://A.com:80/x/', '../b c?q=é')", 'http://a.com/b%20c?q=%C3%A9'],
    ["cidrHost('10.0.0.0/24', -2)", '9.255.255.255'],
    ["parseCidr('10.0.0.1').cidr", 8],
    ["dateTimeAdd('2020-01-31T00:00:00Z', 'P1M')", '2020-03-01T00:00:00Z'],
    ["dateTimeAdd('2020-01-31T00:00:00+02:00', 'P1D', 'u')", '2020-01-31 22:00:00Z'],
    ["dateTimeFromEpoch('1')", '1970-01-01T00:00:01Z'],
  ])('%s', (expression, expected) => {
    expect(run(expression)).toEqual(expected);
  });

  test.each([
    ['add(9223372036854775807, 1)', 'add(): the result does not fit in 64 bits'],
    ['mod(-9223372036854775808, -1)', 'mod(): the result does not fit in 64 bits'],
    ['div(1, 0)', 'div(): division by zero'],
    ['string(null())', 'string(): null cannot be turned into text'],
    ["padLeft('a', 17)", 'padLeft(): the length must be from 1 to 16'],
    ['range(0, 10001)', 'range(): the count must be from 0 to 10000'],
    ["union(json('{a:1}'), json('{a:[]}'))", 'union(): an array cannot replace an integer'],
    ["uri('http://a/b c', 'd')", "uri(): 'http://a/b c' has characters that must be escaped"],
    ['toLower(1)', 'toLower(): argument 1 must be a string, not an integer'],
  ])('%s fails', (expression, message) => {
    expect(() => run(expression)).toThrow(new EvaluationError(message));
  });
});

describe('what Bicep 0.29 cannot be asked', () => {
  test.each([
    ["float('1.5')", 1.5],
    ["string(union(json('{a:{x:1},b:2}'), json('{A:{y:1}}')))", '{"A":{"x":1,"y":1},"b":2}'],
    ['distinct(json(\'[1, {a:1,b:2}, 1, {b:2,a:1}, "1"]\'))', [1, { a: 1, b: 2 }, '1']],
    ["like('ABCdef', 'a*c*')", true],
    ["like('', '***')", true],
    ["like('a', 'a*a')", false],
    ["like('abc', 'a.c')", false],
    ['indexFromEnd(createArray(1, 2, 3), 1)', 3],
    ['tryIndexFromEnd(createArray(1), 2)', null],
    ["tryIndexFromEnd(json('[{a:1}]'), 1, 'a')", 1],
    ["tryGet(json('{a:[1,2]}'), 'a', createObject('value', 1, 'fromEnd', true()))", 2],
    ["coalesce(1, fail('unreached'))", 1],
    [
      "parseUri('https://example.com:1234/a/b?c=d')",
      { scheme: 'https', host: 'example.com', port: 1234, path: '/a/b', query: '?c=d' },
    ],
    ["buildUri(parseUri('https://example.com/a?c=d'))", 'https://example.com/a?c=d'],
    [
      'buildUri(json(\'{scheme:"redis",host:"db",port:6379,path:"a b",query:"c"}\'))',
      'redis://db:6379/a b?c',
    ],
    ["cidrSubnet('fd00::/16', 64, 3)", 'fd00:0:0:3::/64'],
  ])('%s', (expression, expected) => {
    expect(run(expression)).toEqual(expected);
  });

  test.each([
    ["fail('no name given')", 'fail(): no name given'],
    ["float('x')", "float(): 'x' is not a number"],
    ['indexFromEnd(createArray(1), 0)', 'indexFromEnd(): the index ^0 is outside an array of length 1'],
    ["buildUri(createObject('scheme', 'https'))", 'buildUri(): it needs a scheme and a host'],
  ])('%s fails', (expression, message) => {
    expect(() => run(expression)).toThrow(new EvaluationError(message));
  });
});

test('a date in a form that only .NET reads is refused, with the way round', () => {
  expect(() => run("dateTimeToEpoch('2020 Jan 31')")).toThrow(
    /'2020 Jan 31' is not a date and time: write it as in 2020-/,
  );
});
