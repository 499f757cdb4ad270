import { afterAll, expect, test } from '@jest/globals';
import { extender } from '../../bicep/testing/templates.ts';
import { openWarmCompiler, radiusTypes } from '../../bicep/testing/test-compiler.ts';
import { propertiesByName, renderFiles } from '../testing/render-files.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());

const FILES = {
  'a.bicep': `param n int\n${extender('r', 'n: n')}\nmodule m 'm.bicep' = { name: 'm' } // no final newline`,
  'm.bicep': extender('inner', 'n: 2'),
  'a.bicepparam': "using 'a.bicep'\nparam n = 1",
};

test.each([
  ['Radius', { implicitExtensions: ['az', 'radius'] }, {}],
  ['an archive', { implicitExtensions: ['shop'], extensions: { shop: './shop.tgz' } }, {}],
  [
    'what a file declares too',
    { implicitExtensions: ['radius'] },
    { 'm.bicep': `extension radius\n${FILES['m.bicep']}` },
  ],
])('implicitExtensions may name %s', async (_name, config, more) => {
  const rendering = await renderFiles(bicep.compiler, {
    ...FILES,
    ...more,
    'bicepconfig.json': JSON.stringify(config),
    'shop.tgz': await radiusTypes(),
  });
  expect(propertiesByName(rendering)).toMatchObject({ r: { n: 1 }, inner: { n: 2 } });
  expect([rendering.files[0].delegationReason, rendering.files[0].warnings]).toEqual([undefined, []]);
});
