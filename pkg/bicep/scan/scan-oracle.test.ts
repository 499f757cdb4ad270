import { mkdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { LIMITS } from '../../base/limits.ts';
import { createScratch } from '../../base/scratch.ts';
import { propertyRuns } from '../../base/testing/property.ts';
import { killLaunched } from '../process/launcher.ts';
import { Starter } from '../process/starter.ts';
import { workspaceIn } from '../process/workspace.ts';
import { ScanError } from './lexer.ts';
import { scan } from './scan.ts';
import { stringLiteral } from '../text.ts';

const scratch = await createScratch('scan-oracle');
const workspace = workspaceIn(scratch.path);
const folder = join(workspace.root, 'files');
const starter = new Starter({ bicepPath: 'bicep', folder: scratch.path, limits: LIMITS });
const { bicep, launcher } = await starter.start(workspace, new AbortController().signal);
afterAll(async () => {
  await killLaunched(launcher);
  bicep.dispose();
  await scratch[Symbol.asyncDispose]();
});

const TARGETS = {
  'module.bicep': '',
  'import.bicep': '@export()\nvar x = 1',
  'using.bicep': '',
  'extends.bicepparam': 'using none',
  ...Object.fromEntries(['text', 'base64', 'json', 'yaml'].map((name) => [`${name}.txt`, '1'])),
};
await mkdir(folder);
for (const [name, text] of Object.entries(TARGETS)) await writeFile(join(folder, name), text);
const features = {
  extensibility: true,
  extensionRegistry: true,
  extendableParamFiles: true,
  testFramework: true,
};
await writeFile(join(folder, 'bicepconfig.json'), JSON.stringify({ experimentalFeaturesEnabled: features }));

const call = fc.constantFrom(
  ...["loadTextContent ( 'text.txt' )", "sys . loadFileAsBase64 ( 'base64.txt' )"],
  ...["loadJsonContent ( 'js\\u{6f}n.txt' )", "loadYamlContent ( 'yaml.txt' , '$' )"],
  "readEnvironmentVariable ( 'absent.variable' )",
);
const expression = fc
  .tuple(
    call,
    fc.constantFrom(
      '%',
      "' ${ % } '",
      '[ { a : % } ]',
      "[ '''a''' , % ]",
      "'${ '${ % }' }'",
      'map ( [ 1 ] , i => % )',
    ),
  )
  .map(([inner, outer]) => outer.replace('%', () => inner));
const statement = fc.oneof(
  fc
    .tuple(fc.constantFrom('var', 'param'), fc.nat(99), expression)
    .map(([kind, n, value]) => `${kind} v${n} = ${value}`),
  fc.constantFrom(
    ...["module m 'module.bicep' = { name : 'm' }", "@description ( 'a' ) \n module j 'absent.json' = { }"],
    ...[
      "import { x } from 'import.bicep'",
      "import * as all from 'import.bicep'",
      "test t 'module.bicep' = { }",
    ],
    ...[
      "using 'using.bicep'",
      "extends 'extends.bicepparam'",
      "extension 'absent.tgz'",
      "provider 'absent.tgz' as p",
    ],
  ),
);
/** Whatever might make two lexers disagree about where a string, a comment or a line ends. */
const noise = fc.constantFrom(
  ...[' ', '\t', '\n', '\r', '\r\n', '\ufeff', '\u2028', '\u0085', '\u00a0', '\f', '\v', '\0', '\uffff'],
  ...[
    '/*',
    '*/',
    '/**/',
    '/*\n*/',
    '/*/',
    '//',
    "// '\n",
    '#',
    '#disable-next-line a',
    "#disable-next-line '",
  ],
  ...["'", "''", "'''", "''''", "$'''", '"', '`', '\\', "\\'", '$', '${', '{', '}', '(', ')', '[', ']'],
  ...['@', '@a()', '@a', ',', ';', '.', '?', '!', '=', 'a', '1', 'é', 'var ', 'param '],
);
const file = fc
  .tuple(
    fc.array(statement, { minLength: 1, maxLength: 4 }),
    fc.array(fc.tuple(fc.nat(), noise), { maxLength: 4 }),
  )
  .map(([statements, insertions]) => {
    const pieces = statements.join(' \n ').split(' ');
    for (const [at, text] of insertions) pieces.splice(at % (pieces.length + 1), 0, text);
    return pieces.join(' ').replace(/ ?(\W) ?/g, (all, symbol) => (/[()[\].]/.test(symbol) ? symbol : all));
  });

let count = 0;
async function ask(text, ending) {
  const path = join(folder, `entry${count++}${ending}`);
  await writeFile(path, text);
  const compiling =
    ending === '.bicep' ? bicep.compile({ path }) : bicep.compileParams({ path, parameterOverrides: {} });
  return { path, ...(await compiling) };
}

/** Bicep does not list JSON modules, archives or variables, but it complains of those that are absent. */
async function reachedByBicep(text, ending) {
  const { path, diagnostics } = await ask(text, ending);
  const { filePaths } = await bicep.getFileReferences({ path });
  const missed = diagnostics
    .filter(({ message }) =>
      /Could not find|does not exist, and no default|Environment variable/i.test(message),
    )
    .flatMap(({ message }) => /absent\.\w+/.exec(message) ?? []);
  return [...filePaths.map((each) => basename(each)).filter((name) => name in TARGETS), ...missed];
}

test('the scanner finds every reference that Bicep follows, or refuses the file', async () => {
  const seen = new Set();
  const property = fc.asyncProperty(file, fc.constantFrom('.bicep', '.bicepparam'), async (text, ending) => {
    let found;
    try {
      found = scan(text);
    } catch (error) {
      if (error instanceof ScanError) return;
      throw error;
    }
    const names = [
      ...[...found.references, ...found.usings].map(({ path }) => path),
      ...found.variableReads.map(({ name }) => name.value),
    ];
    // Bicep itself fails on some of these, and then follows nothing.
    const reached = await reachedByBicep(text, ending).catch(() => []);
    for (const name of reached) seen.add(name);
    expect(names).toEqual(expect.arrayContaining(reached));
  });
  await fc.assert(property, propertyRuns(1, 100));
  // Or the comparison would prove nothing.
  expect(seen.size).toBeGreaterThan(4);
});

test('a literal in a staged copy means exactly its text', async () => {
  const unit = fc.oneof(
    noise,
    fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
    fc.constantFrom('[', '[[', "[concat('a')]"),
  );
  const property = fc.asyncProperty(
    fc.array(fc.string({ unit, maxLength: 5 }), { minLength: 20, maxLength: 40 }),
    async (texts) => {
      const lines = texts.map((text, index) => `param p${index} = ${stringLiteral(text)}`);
      const { parameters } = await ask(['using none', ...lines].join('\n'), '.bicepparam');
      expect(Object.values(JSON.parse(parameters).parameters).map(({ value }) => value)).toEqual(texts);
    },
  );
  await fc.assert(property, propertyRuns(1, 5));
});
