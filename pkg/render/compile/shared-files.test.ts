// Parameter files that build on files which they share with others.
import { afterAll, expect, test } from '@jest/globals';
import { extender, radiusTemplate } from '../../bicep/testing/templates.ts';
import { memorySource, openWarmCompiler } from '../../bicep/testing/test-compiler.ts';
import { failuresOf, propertiesByName, renderFiles } from '../testing/render-files.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());

const template = radiusTemplate(
  'param size int = 1',
  "param tier string = 'free'",
  extender('r', 'v: [size, tier]'),
);

test('a base file may hold more than the template takes, and a near miss gets a warning', async () => {
  const rendering = await renderFiles(bicep.compiler, {
    'a.bicep': template,
    'a.bicepparam': "using 'a.bicep'\nextends 'base.bicepparam'",
    'base.bicepparam': "using none\nparam size = 2\nparam region = 'eu'\nparam teir = 'paid'",
  });
  expect(propertiesByName(rendering).r.v).toEqual([2, 'free']);
  expect(rendering.files[0].warnings).toEqual([
    'base.bicepparam:4:14: the template declares no parameter "teir": did you mean "tier"?',
  ]);
});

const shop = {
  'a.bicep': template,
  'sizes.bicep': "@export()\nvar large = int(loadTextContent('n.txt'))",
  'n.txt': '9',
  'base.bicepparam': "using none\nparam tier = 'paid'",
};

function renderWithShop(lines, own = {}) {
  const templateSources = [{ source: memorySource(shop, 'shop:'), alias: 'shop', path: './' }];
  const files = { 'a.bicepparam': ["using '../shop/a.bicep'", ...lines].join('\n'), ...own };
  return renderFiles(bicep.compiler, files, { templateSources });
}

test('a parameter file imports from, and extends, the files of a template source', async () => {
  const lines = [
    "extends '../shop/base.bicepparam'",
    "import { large } from '../shop/sizes.bicep'",
    "import { extra } from 'sizes.bicep'",
    'param size = large + extra',
  ];
  // Its own files have the same paths, and are not mixed up with the shop's.
  const own = { 'sizes.bicep': "@export()\nvar extra = int(loadTextContent('n.txt'))", 'n.txt': '100' };
  expect(propertiesByName(await renderWithShop(lines, own)).r.v).toEqual([109, 'paid']);
});

test.each([
  "param tier = loadTextContent('../shop/n.txt')",
  "extends '../other/base.bicepparam'",
  "extends '../shop/../../base.bicepparam'",
])('%s still leaves the source', async (line) => {
  expect(failuresOf(await renderWithShop([line]))).toEqual([expect.stringContaining('leaves the source')]);
});

test('an error in a function that is imported under another name is at its own line', async () => {
  const files = {
    'a.bicep': radiusTemplate("import { outer as check } from 'lib.bicep'", extender('r', "v: check('x')")),
    'a.bicepparam': "using 'a.bicep'",
    'lib.bicep': "import { parse } from 'deep.bicep'\n@export()\nfunc outer(a string) int => parse(a)",
    'deep.bicep': '\n@export()\nfunc parse(a string) int => int(a)',
  };
  expect(failuresOf(await renderFiles(bicep.compiler, files))).toEqual([
    expect.stringMatching(/^BuildFailed: deep.bicep:3:6: "parse" cannot be evaluated/),
  ]);
});

test.each(["import { size } from 'lib.bicep'", "import * as lib from 'lib.bicep'\nvar size = lib.size"])(
  'an error in the variable of %j is at its own line',
  async (lines) => {
    const files = {
      'a.bicep': radiusTemplate(lines, extender('r', 'v: size')),
      'a.bicepparam': "using 'a.bicep'",
      'lib.bicep': "var text = 'x'\n@export()\nvar size = int(any([text])[0])",
    };
    expect(failuresOf(await renderFiles(bicep.compiler, files))).toEqual([
      expect.stringMatching(/^BuildFailed: lib.bicep:3:5: /),
    ]);
  },
);
