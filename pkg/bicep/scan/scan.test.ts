import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { propertyRuns } from '../../base/testing/property.ts';
import { ScanError } from './lexer.ts';
import { scan } from './scan.ts';
import { applyEdits, describeOffset } from '../text.ts';

const references = (text) => scan(text).references.map(({ kind, path }) => `${kind} ${path}`);

test.each([
  ["module m 'p' = {}", 'module'],
  ["@batchSize(1)\r\nmodule /* c */ m\t'p' = []", 'module'],
  ["\ufeffmodule m 'p' = {}", 'module'],
  ["var a = {\nmodule m 'p' = {}", 'module'],
  ["test t 'p' = {}", 'module'],
  ["import { a } from 'p'", 'import'],
  ["import {\n  a as b\n} from 'p'", 'import'],
  ["import * as all from '\\u{70}'", 'import'],
  ["extends 'p'", 'extends'],
  ["extension 'p' as own", 'extension'],
  ["provider 'p'", 'extension'],
  ["var a = loadTextContent('p')", 'data'],
  ["var a = sys.loadJsonContent(\n  'p',\n  '$.x'\n)", 'data'],
  ["var a = 'x${'y${loadYamlContent('p')}'}'", 'data'],
  ["var a = '${string([[], loadFileAsBase64('p')])}'", 'data'],
  ["var a = $'''\n${loadTextContent('p')}'''", 'data'],
  ["var a = $'''${$'''${'''//'''}${loadTextContent('p')}'''}'''", 'data'],
  ["var a = $$'''${no} $${loadTextContent('p')}'''", 'data'],
  ["var a = ['//', '\\\\', '''b'''', loadTextContent('p')]", 'data'],
  ["#disable-next-line a-rule // it's fine\nmodule m 'p' = {}", 'module'],
])('finds the path in %j', (text, kind) => {
  expect(references(text)).toEqual([`${kind} p`]);
});

test.each([
  "// module m 'p' = {}",
  "/*\nmodule m 'p' = {}\n*/",
  "var a = '''\nmodule m 'p' = {}\n${loadTextContent('p')}'''",
  "var a = 'loadTextContent(\\'p\\') \\${loadTextContent(\\'p\\')}'",
  "var a = '${string([])} loadTextContent(p)'",
  "var a = {\n  module: 'p'\n  from: 'p'\n  using: 'p'\n}",
  "param from 'p' | 'q'",
  "func f(from 'p' | 'q', to int) int => to\nfunc g(\n  a int,\n  from 'p'\n) int => a",
  "resource a 'p' = [for b in c: {}]\nvar d = [c[^1], e.a[^1], e.?a[^1], a[1]]",
  "func f(a ('x' | 'y'), b (int?)) (int?) => g(1)\nfunc g(a int) int => a",
  "@description('a')\n@sys.secure()\nparam a (string | null)\noutput b (int?) = db.listSecrets().c",
  'var a = [for (b, i) in (c): if (d) lib.e(b)]',
  "extension 'kubernetes@1.0.0'",
  'func f(\n  provider string,\n  extension string\n) string => provider',
])('finds nothing in %j', (text) => {
  expect(scan(text)).toMatchObject({ references: [], usings: [], extensions: [] });
});

test.each([
  "func f(a int) int => a\nimport { b } from 'p'",
  "func f(\nimport { b }\nfrom 'p'",
  "func f(\nimport { b, from 'p'",
])('a signature hides no import in %j', (text) => {
  expect(scan(text).references).toMatchObject([{ kind: 'import', path: 'p' }]);
});

test('finds using, extensions, variables and declarations', () => {
  const text =
    "// c\nusing './a.bicep'\nimport radius as r\nextension aws\nparam p = sys.readEnvironmentVariable('A', int(1))";
  const { usings, extensions, variableReads, declarations, assignments } = scan(text);
  expect(usings).toMatchObject([{ path: './a.bicep' }]);
  expect(extensions).toMatchObject([
    { name: 'radius', outdated: true },
    { name: 'aws', outdated: false },
  ]);
  expect(variableReads).toMatchObject([
    { name: { value: 'A' }, hasDefault: true, start: text.indexOf('sys'), end: text.length },
  ]);
  expect([declarations.get('param p'), assignments.get('p')]).toEqual([
    text.indexOf('p ='),
    text.indexOf('sys'),
  ]);
  expect(scan('using none').usings).toEqual([{ start: 6, end: 10 }]);
});

test.each([
  ["var a = 'b\n'", '1:9: this string is never closed'],
  ["var a = '${f(\n1)}'", '1:9: this string is never closed'],
  ["var a = '${{}}' /* '\nvar b = loadTextContent('p')\n// */", '1:12: Bicep allows no object inside'],
  ["var a = $'''${{}}\nvar b = loadTextContent('p')\n// '''", '1:15: Bicep allows no object inside'],
  ["var a = $'''${1\n}\nvar b = loadTextContent('p')\n// '''", '1:16: Bicep allows no line break inside'],
  ["var a = $'''${1 // }\n}'''", '1:21: Bicep allows no line break inside'],
  ["var a = [1, #disable-next-line loadTextContent('p')]", '1:13: a directive must have its line'],
  ['/* a */ #disable-next-line b\nvar c = 1', '1:9: a directive must have its line'],
  ["#disable-diagnostics module m /**/ 'p' = {}", '1:36: a directive must have its line'],
  ['var a = 1\n\ufeffvar b = 2', '2:1: the character U+FEFF means nothing'],
  ['var a = b ==~ c', '1:13: the character ~ means nothing'],
  ['var a = b &&& c', '1:13: the character & means nothing'],
  ["\nvar a = '''b", '2:9: this string is never closed'],
  ["var a = $'''${1 /* ''' */}'''", '1:9: this string is never closed'],
  ['/* a', '1:1: this comment is never closed'],
  ["using '.\\app.bicep'", '1:9: this escape sequence is not valid'],
  ["var a = '\\u{110000}'", '1:10: this escape sequence is not valid'],
  ["module m '${a}.bicep' = {}", '1:10: this path cannot be checked'],
  ['var a = loadTextContent(path)', '1:25: the first argument of loadTextContent() cannot be checked'],
  ["var a = loadTextContent('a' ?? 'b')", '1:25: the first argument'],
  ["param a = readEnvironmentVariable('${b}')", '1:35: the first argument'],
  ["param a = readEnvironmentVariable('b', (", '1:34: this bracket is never closed'],
  ["var b = a[?^1]\nmodule a 'p' = [for b in c: {}]", '1:9: Bicep reads the wrong item for a[^…]'],
  ["var a = loadTomlContent('p')", '1:9: the function loadTomlContent() is not known here'],
  ["var a = [for b in sys.loadTomlContent('p'): b]", '1:23: the function loadTomlContent() is not known'],
  ["extension sys as s\nvar a = s.loadTomlContent('p')", '2:11: the function loadTomlContent() is not known'],
  ["var a = b[\n^module m '../p' = {}", '2:1: the character ^ means nothing'],
  ["extension e\nparam a = e.config('p')", '2:13: the function config() is not known'],
  ['func f() int => 1\nvar a = az.f()', '2:12: the function f() is not known here'],
  ['func f(a int) int => lenght(a)', '1:22: the function lenght() is not known here: did you mean length()?'],
  ["var a = loadDirectoryFileInfo('.')", '1:9: loadDirectoryFileInfo() is not supported'],
  ["param a = externalInput('sys.envVar', 'A')", '1:11: externalInput() is not supported'],
  ["param a = readEnvVar('A')", '1:11: readEnvVar() is not supported'],
  ["param a = sys.readCliArg('a')", '1:15: readCliArg() is not supported'],
])('refuses %j', (text, expected) => {
  expect.assertions(1);
  try {
    scan(text);
  } catch ({ offset, message }) {
    expect(`${describeOffset(text, offset)}: ${message}`).toContain(expected);
  }
});

test('any text is scanned, or refused at a place within it', () => {
  const pieces = [
    "'",
    "'''",
    '$',
    '${',
    '{',
    '}',
    '(',
    ')',
    '\\',
    '/*',
    '*/',
    '//',
    '\n',
    ' ',
    ',',
    'a',
    'module ',
    'from ',
    'using ',
    'loadTextContent(',
    'readEnvironmentVariable(',
  ];
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 20 }), (text) => {
      try {
        for (const { start, end } of scan(text).references) expect(text.slice(start, end)).toMatch(/^'.*'$/);
      } catch (error) {
        if (!(error instanceof ScanError)) throw error;
        expect(error.offset).toBeLessThan(text.length);
      }
    }),
    propertyRuns(1, 2000),
  );
});

test.each(['`', '"', '#', '$', '&', '^', '~', '\\', 'é', '\u00a0'])(
  'a stray %j cannot hide a module',
  (stray) => {
    expect(() => scan(`module ${stray} m '../outside.bicep' = {}`)).toThrow(/remove it|single quotes/);
  },
);

test('the operators that are made of such characters pass', () => {
  expect(
    scan("var a = b && c[^1] || d[? /* e */ ^2] || e =~ f || g !~ h\nmodule m 'm.bicep' = {}").references,
  ).toHaveLength(1);
});

test.each([
  "module 1 m 'a.json' = {}",
  "module 'a.json' = {}",
  "test 1 t 'a.json' = {}",
  "module m n 'a.json' = {}",
  "var a = [\nmodule == '../a.json'\n]",
  "var a = { b: c ?\nmodule : '../a.json' }",
])('a module with a wrong name cannot hide its path: %j', (text) =>
  expect(() => scan(text)).toThrow(/write a module as|could be read as a module/),
);

test('a property may be called module', () => {
  expect(scan("var a = {\nmodule: 'billing/v1'\n'module': '../a'\n}").references).toEqual([]);
});

test.each([
  ["var a = {\n  test: '../a'\n}", "var a = {\n  'test': '../a'\n}"],
  ["var a = $'''a${'''\nb\n'c''''}d'''", "var a = $'''a${('b\\u{a}\\u{27}c\\u{27}')}d'''"],
  ["var a = $'''${$$'''${b}$$${c}'''}'''", "var a = $'''${('\\u{24}{b}\\u{24}${c}')}'''"],
  ["var a = $'''${''''''}'''", "var a = $'''${('')}'''"],
])('%j is staged as %j, which every Bicep reads alike', (text, staged) => {
  expect(applyEdits(text, scan(text).rewrites)).toBe(staged);
  expect(scan(staged).rewrites).toEqual([]);
});
