import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import { extender, radiusTemplate } from '../../bicep/testing/templates.ts';
import { openWarmCompiler } from '../../bicep/testing/test-compiler.ts';
import { stringifyJson } from '../../base/json/json.ts';
import { createScratch } from '../../base/scratch.ts';
import { failureOf } from '../../base/testing/failure-of.ts';
import { folderTree } from '../../base/source/folder-tree.ts';
import { failuresOf, propertiesByName, renderFiles } from '../testing/render-files.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());

const render = (files, request) => renderFiles(bicep.compiler, files, request);
const mapFiles = (files, change) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => change(path, text)));

const clean = {
  'app/a.bicepparam': "using './a.bicep'\nparam note = '''\nGrüße aus\nKöln'''\n",
  'app/a.bicep':
    "param note string\nvar unused = 1\nmodule m 'm.bicep' = { name: 'm', params: { note: note } }\n",
  'app/m.bicep': radiusTemplate(
    'param note string',
    extender('r', "note: note, data: loadJsonContent('d.json'), more: loadYamlContent('d.yaml')"),
  ),
  'app/d.json': '{\n"a": "é"\n}\n',
  'app/d.yaml': 'b: |-\n  é\n  è\n',
  'bicepconfig.json': '{\n"analyzers": { "core": { "enabled": false } }\n}\n',
};
const saved = (change) => mapFiles(clean, (path, text) => [path, change(text, path)]);
const upper = (text) => text.replace(/\.(bicepparam|bicep|json|yaml)\b/g, (ending) => ending.toUpperCase());
const accented = (text, form) => text.replace(/\b([am])\.bicep/g, '$1 é.bicep'.normalize(form));

test.each([
  ['nothing unusual', clean],
  ['a byte order mark', saved((text) => `\ufeff${text}`)],
  ['CRLF', saved((text) => text.replaceAll('\n', '\r\n'))],
  ['UTF-16 and CRLF', saved((text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'))],
  ['no final newline', saved((text) => text.trimEnd())],
  [
    'comments first',
    saved((text, path) => (path.includes('bicep') ? `// using 'b'\n\n/* é */ ${text}` : text)),
  ],
  ['trailing commas', { ...clean, 'bicepconfig.json': clean['bicepconfig.json'].replaceAll(/\s\}/g, ',}') }],
  ['upper-case endings', mapFiles(clean, (path, text) => [upper(path), upper(text)])],
  [
    'spaces and accents in paths',
    mapFiles(clean, (path, text) => [accented(path, 'NFC'), accented(text, 'NFC')]),
  ],
  [
    'accents as macOS stores them',
    mapFiles(clean, (path, text) => [accented(path, 'NFD'), accented(text, 'NFC')]),
  ],
])('files with %s give the same resources', async (_name, files) => {
  const rendering = await render(files);
  expect(propertiesByName(rendering)).toEqual({
    r: { environment: 'e', note: 'Grüße aus\nKöln', data: { a: 'é' }, more: { b: 'é\nè' } },
  });
  expect(rendering.files[0].warnings).toEqual([]);
});

test("a release's path and globs match an accent in either form", async () => {
  const files = mapFiles(clean, (path, text) => [
    accented(path, 'NFD').replace('app', 'café'.normalize('NFD')),
    accented(text, 'NFC'),
  ]);
  expect(Object.keys(propertiesByName(await render(files, { path: './café', include: ['a é.*'] })))).toEqual([
    'r',
  ]);
});

test('a JSON template may be UTF-16', async () => {
  const { output } = await bicep.compile({ 'a.bicep': radiusTemplate(extender('r', "a: 'é'")) });
  const template = Buffer.from(`\ufeff${stringifyJson(output, 2).replaceAll('\n', '\r\n')}`, 'utf16le');
  expect(propertiesByName(await render({ 'a.bicepparam': "using 'a.JSON'", 'a.JSON': template })).r.a).toBe(
    'é',
  );
});

describe.each(Object.keys(clean))('%s', (path) => {
  test.each([
    [
      'a conflict',
      `\n<<<<<<< HEAD\n${clean[path]}=======\n>>>>>>> other\n`,
      '2:1: this is a merge conflict marker',
    ],
    [
      'a pointer',
      'version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n',
      '1:1: this is a Git LFS pointer',
    ],
    [
      'encrypted',
      '{\n\t"data": "ENC[AES256_GCM,data:AA==]",\n\t"sops": {\n\t\t"mac": "ENC[AES256_GCM,data:AA==]"\n\t}\n}',
      '1:1: this file is encrypted with SOPS',
    ],
  ])('is refused when it is %s', async (_name, text, expected) => {
    expect(failuresOf(await render({ ...clean, [path]: text }))).toEqual([
      expect.stringContaining(`BuildFailed: ${path}:${expected}`),
    ]);
  });
});

test.each([
  [
    'a.bicepparam',
    "using '.\\a.bicep'",
    'a.bicepparam:1:9: this escape sequence is not valid: write / in a path',
  ],
  [
    'a.bicepparam',
    "using '.\\\\a.bicep'",
    'a.bicepparam:1:7: the path ".\\a.bicep" has a backslash: write /',
  ],
  ['a.bicepparam', "using '.\\templates\\new.bicep'", 'the path ".\\templates\\new.bicep" has a backslash'],
  ['a.bicepparam', "using '../App/A.bicep'", 'match the letter case of app/a.bicep'],
  ['a.bicepparam', 'using "./a.bicep"', 'in single quotes'],
  ['a.bicepparam', "using 'link.bicep'", 'If it is a symbolic link, which Flux leaves out of artifacts'],
  [
    'a.bicepparam',
    "using 'a.bicep'\nparam ntoe = ''",
    'a.bicepparam:2:14: the template declares no parameter "ntoe": did you mean "note"?',
  ],
  [
    'a.bicepparam',
    "using 'a.bicep'\nparam note = ''\n>>>>>>> other",
    'a.bicepparam:3:1: this is a merge conflict marker',
  ],
  ['a.bicepparam', '\ufeff\r\n', 'app/a.bicepparam:1:1: the file is empty'],
  ['a.bicep', 'param\u00a0note string', 'a.bicep:1:6: the character U+00A0 means nothing in Bicep'],
  ['a.bicep', '', 'app/a.bicep:1:1: the file is empty'],
  [
    'a.bicep',
    "module m 'M.bicep' = {}",
    'a.bicep:1:10: app/M.bicep does not exist: match the letter case of app/m.bicep',
  ],
  ['a.bicep', "var a = loadFileAsBase64('logo.png')", 'by default Flux leaves such files out of artifacts'],
])('%s holding %j names the cause', async (name, text, expected) => {
  expect(failuresOf(await render({ ...clean, [`app/${name}`]: text }))).toEqual([
    expect.stringContaining(expected),
  ]);
});

test('an empty module is refused, since its resources would be pruned', async () => {
  const files = { ...clean, 'app/a.bicep': "module m 'm.bicep' = { name: 'm' }", 'app/m.bicep': '\n' };
  expect(failuresOf(await render(files))).toEqual([
    expect.stringContaining('app/m.bicep:1:1: the file is empty'),
  ]);
});

test.each([
  ['./App', 'match the letter case of app'],
  ['.\\app', 'write / for each backslash'],
])('the path %s names the cause', async (path, expected) => {
  expect((await failureOf(render(clean, { path }))).message).toContain(expected);
});

test('in a folder, a symbolic link is named as one', async () => {
  await using scratch = await createScratch('links');
  await mkdir(join(scratch.path, 'real'));
  await writeFile(join(scratch.path, 'real/a.bicep'), '// a');
  await writeFile(join(scratch.path, 'a.bicepparam'), "using 'lib/a.bicep'");
  await symlink('real', join(scratch.path, 'lib'));
  const source = { tree: await folderTree(scratch.path), describe: (path) => path };
  expect(failuresOf(await render({}, { source }))).toEqual([
    expect.stringContaining('lib is a symbolic link'),
  ]);
});

describe('text from a ConfigMap', () => {
  const files = {
    'a.bicepparam': "using 'a.bicep'",
    'a.bicep': radiusTemplate(
      ...['param count int = 0', 'param on bool = false', 'param tags object = {}', "param name string = ''"],
      "param size 'S' | 'M' = 'S'",
      extender('r', 'all: [count, on, tags, name, size]'),
    ),
  };
  const given = (texts) =>
    render(files, {
      values: Object.entries(texts).map(([name, text]) => ({ name, text, origin: `key ${name}` })),
    });

  test('takes the declared type', async () => {
    const rendering = await given({
      count: '10\n',
      on: 'true\r\n',
      tags: '{"a": [1]}\n',
      name: '10\n',
      size: 'M\n',
    });
    expect(propertiesByName(rendering).r.all).toEqual([10, true, { a: [1] }, '10\n', 'M']);
  });

  test('under a misspelt key gets a warning, and under any other none', async () => {
    expect((await given({ cuont: '1', unrelated: '' })).warnings).toEqual([
      'key cuont: no template declares a parameter "cuont": did you mean "count"?',
    ]);
  });
});
