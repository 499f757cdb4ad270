// Where JavaScript's own values would differ from Bicep's. Bicep evaluates each expression of a parameter file itself.
import { afterAll, expect, test } from '@jest/globals';
import { extender, radiusTemplate } from '../../bicep/testing/templates.ts';
import { openWarmCompiler } from '../../bicep/testing/test-compiler.ts';
import { reveal } from '../../arm/value.ts';
import { failuresOf, renderFiles } from '../testing/render-files.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());

const VALUE = "{ web: json('2.0'), '443': 1, '80': { b: 1, '1': 2 } }";
const TEXT = '{"web":2.0,"443":1,"80":{"b":1,"1":2}}';

function propertiesOf({ deployments }) {
  return reveal(
    deployments[0]
      .expand()
      .find(({ kind }) => kind === 'resource')
      .body(),
  ).properties;
}

test('an object becomes the text that Bicep makes of it, wherever it comes from', async () => {
  const texts = ['own', 'given', 'typed', 'hidden', 'fromSecret'].map((name) => `string(${name})`);
  const rendering = await renderFiles(
    bicep.compiler,
    {
      'a.bicep': radiusTemplate(
        `var own = ${VALUE}`,
        "param given object\nparam typed { '443': int }\n@secure()\nparam hidden object",
        'param fromSecret object\nparam bicep string',
        extender('r', `texts: [${texts.join(', ')}, bicep], sent: [own.web, hidden.web]`),
      ),
      'a.bicepparam': [
        "using 'a.bicep'",
        ...['given', 'typed', 'hidden'].map((name) => `param ${name} = ${VALUE}`),
        `param bicep = string(${VALUE})`,
      ].join('\n'),
    },
    { values: [{ name: 'fromSecret', origin: 'a Secret', text: TEXT, isSecret: true }] },
  );
  expect(failuresOf(rendering)).toEqual([]);
  expect(propertiesOf(rendering)).toMatchObject({ texts: Array(6).fill(TEXT), sent: [2, 2] });
});

test('2.0 is no int', async () => {
  const files = { 'a.bicep': 'param n int', 'a.bicepparam': "using 'a.bicep'\nparam n = any(json('2.0'))" };
  expect(failuresOf(await renderFiles(bicep.compiler, files))).toEqual([
    expect.stringMatching(/^InvalidParameters: a.bicepparam:2:11: .* not a number with a decimal point/),
  ]);
});
