// Generates Bicep files that try to hide a path from the scanner.
import * as fc from 'fast-check';

/** From a staged file, this leads to the test's own folder. */
const UP = '../../../';

/** What the test puts there. Bicep lists no JSON module or archive, but it complains of an absent one. */
export const PLANTED = {
  'planted.txt': '1',
  'planted.bicep': '@export()\nvar x = 1',
  'planted.bicepparam': 'using none',
};

const LOADS = ['loadTextContent', 'sys . loadFileAsBase64', 'loadJsonContent', 'loadYamlContent'].map(
  (name) => `var read = ${name} ( '${UP}planted.txt' )`,
);

/** Statements that leave the stage, by the ending of the file that they work in. Spaces part their tokens. */
export const ESCAPES = {
  '.bicep': [
    ...LOADS,
    `module m '${UP}planted.bicep' = { name : 'm' }`,
    `module m '${UP}absent.json' = { name : 'm' }`,
    `import { x } from '${UP}planted.bicep'`,
    `import * as all from '${UP}absent.json'`,
    `extension '${UP}absent.tgz'`,
  ],
  '.bicepparam': [
    ...LOADS,
    `using '${UP}planted.bicep'`,
    `using '${UP}absent.json'`,
    `extends '${UP}planted.bicepparam'`,
    `import { x } from '${UP}planted.bicep'`,
  ],
};

/** Calls of these are replaced by their values in the staged text. */
export const VARIABLES = new Map([
  ['EMPTY', ''],
  ['WORD', 'v'],
  ['CODE', "'''${*/\n"],
]);

const variable = fc.constantFrom(...VARIABLES.keys()).map((name) => `readEnvironmentVariable('${name}')`);

const QUOTING = String.raw`' '' ''' '''' $''' $$''' ${'${'} $ \ \' \u{27} /* */ /**/ //`;
const SYMBOLS = '{ } ( ) [ ] < > , . ... : :: ? = => =~ * @ @a ^ 1';
const UNSEEN = ['\n', '\r', '\t', '\ufeff', '\uffff', '\u2028', '\0'];
const LONGER = ['#disable-next-line ', '#disable-diagnostics ', 'var a = b[\n^', 'var a = {\n', 'module:'];
const mark = fc.constantFrom(...`${QUOTING} ${SYMBOLS}`.split(' '), ...UNSEEN, ...LONGER);

const KEYWORDS = `module test import from as with using none extends extension extensionConfig provider
  var param func type resource output metadata for in if null a`;
const keyword = fc.constantFrom(...KEYWORDS.split(/\s+/));

function sequence(item: fc.Arbitrary<string>, maxLength: number): fc.Arbitrary<string> {
  return fc.array(item, { maxLength }).map((items) => items.join(''));
}

function enclosed(inner: fc.Arbitrary<string>, ...pairs: [string, string][]): fc.Arbitrary<string> {
  return fc.tuple(fc.constantFrom(...pairs), inner).map(([[open, close], text]) => open + text + close);
}

/** Mostly well formed, since the scanner refuses nearly all that is not. */
function code(depth: number): fc.Arbitrary<string> {
  const plain = fc.oneof(fc.constantFrom('1', ' ', '\n', "''", "'a'"), variable, mark);
  if (depth === 0) return sequence(plain, 1);
  const inner = code(depth - 1);
  const hole = enclosed(inner, ['${', '}']);
  const content = sequence(fc.oneof(hole, hole, mark), 2);
  const string = enclosed(content, ["'", "'"], ["'", "'"], ["'''", "'''"], ["$'''", "'''"]);
  return sequence(
    fc.oneof(plain, string, enclosed(inner, ['{', '}'], ['[', ']'], ['(', ')'], ['/*', '*/'])),
    3,
  );
}

/** The statement is in what looks like a comment or a string, after code that may make Bicep see otherwise. */
function covered(statement: fc.Arbitrary<string>): fc.Arbitrary<string> {
  const lines = statement.map((text) => `\n${text}\n// `);
  const cover = enclosed(
    lines,
    [' /*', '*/'],
    [" '''", "'''"],
    ["\nvar t = '''", "'''"],
    [" $'''${1}", "'''"],
    [" $'''${'''", "'''}'''"],
  );
  return fc.tuple(code(2), cover).map(([before, text]) => `var s = ${before}${text}`);
}

/** The statement has tokens added, dropped or replaced, which Bicep may recover from. */
function garbled(statement: fc.Arbitrary<string>): fc.Arbitrary<string> {
  const change = fc.tuple(fc.nat(20), fc.nat(1), fc.oneof(mark, keyword, fc.constantFrom('', '\n')));
  return fc.tuple(statement, fc.array(change, { minLength: 1, maxLength: 4 })).map(([text, changes]) => {
    const tokens = text.split(' ');
    for (const [at, dropped, added] of changes) tokens.splice(at % (tokens.length + 1), dropped, added);
    return tokens.join(' ');
  });
}

/** `isHidden` picks the texts that are worth a compile. */
export function hidingPlaces(
  isHidden: (text: string) => boolean,
): fc.Arbitrary<{ path: string; text: string }> {
  return fc.oneof(
    ...Object.entries(ESCAPES).flatMap(([ending, statements]) =>
      [covered, garbled].map((hide) =>
        hide(fc.constantFrom(...statements))
          .filter((text) => text.includes(UP) && isHidden(text))
          .map((text) => ({ path: `main${ending}`, text })),
      ),
    ),
  );
}
