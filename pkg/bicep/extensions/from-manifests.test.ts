import { afterAll, expect, test } from '@jest/globals';
import { failureOf } from '../../base/testing/failure-of.ts';
import { parseManifest } from '../../radius/resource-types/manifest.ts';
import { extender } from '../testing/templates.ts';
import { openWarmCompiler } from '../testing/test-compiler.ts';
import { generateExtension, providerOf, versionedTypes } from './generate.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());

const typesOf = (type, properties = 'depth: { type: integer }') => {
  const [namespace, name] = type.split('/');
  const versions = `{ '2026-01-01': { schema: { type: object, properties: { ${properties} } } } }`;
  return parseManifest(`namespace: ${namespace}\ntypes: { ${name}: { apiVersions: ${versions} } }`, 't', 't');
};
const [QUEUES, TOPICS, CACHES] = ['Acme.Messaging/queues', 'Acme.Messaging/topics', 'Acme.Data/caches'];
const ALL = [QUEUES, TOPICS, CACHES].flatMap((type) => typesOf(type));
const declare = (type, properties = 'depth: 3') =>
  `resource ${type.split('/')[1]} '${type}@2026-01-01' = { name: 'it', properties: { environment: 'e', ${properties} } }`;
const config = (settings) => ({ 'bicepconfig.json': JSON.stringify(settings) });
const compile = (lines, files = {}, resourceTypes = ALL) =>
  bicep.compile({ 'app.bicep': lines.join('\n'), ...files }, {}, { resourceTypes });
const providers = ({ output: { resources, imports } }) =>
  Object.values(resources).map((each) => imports[each.import].provider);

test.each([
  ['that no config names', 'extension queues', {}],
  ['whose file is absent', 'extension queues', config({ extensions: { queues: './queues.tgz' } })],
  [
    'whose file is outside the source',
    'extension queues',
    config({ extensions: { queues: '../queues.tgz' } }),
  ],
  ['that is named by its absent file', "extension './queues.tgz'", {}],
  ['that is implicit', '', config({ implicitExtensions: ['queues'] })],
])('manifests serve an extension %s', async (_case, line, files) => {
  const compiled = await compile([line, 'extension radius', declare(QUEUES), extender('a')], files);
  expect([providers(compiled), compiled.warnings]).toEqual([['radiusacmemessaging', 'Radius'], []]);
});

test('they serve any number of extensions, in a file and in its module', async () => {
  const lines = ['extension a', 'extension b', 'extension c', declare(QUEUES), declare(CACHES)];
  const { output, warnings } = await compile([...lines, "module m 'm.bicep' = { name: 'm' }"], {
    'm.bicep': `extension b\n${declare(TOPICS)}`,
  });
  const { queues, caches, m } = output.resources;
  expect([queues, caches, m.properties.template.resources.topics].filter((each) => !each.import)).toEqual([]);
  expect(warnings).toEqual([]);
});

test.each(['extension queues', "extension 'queues.tgz'"])(
  'an archive that exists wins, with %s',
  async (line) => {
    const older = versionedTypes(typesOf(QUEUES, 'old: { type: string }'));
    const files = {
      ...config({ extensions: { queues: 'queues.tgz' } }),
      'queues.tgz': await generateExtension(providerOf(QUEUES), older),
    };
    const lines = ['extension topics', line, declare(QUEUES, "old: 'x'"), declare(TOPICS)];
    const compiled = await compile(lines, files);
    expect([providers(compiled), compiled.warnings]).toEqual([
      ['radiusacmemessaging', 'radiusacmemessaging_'],
      [],
    ]);
  },
);

test('a changed manifest is compiled against at once, and an equal one compiles nothing', async () => {
  const lines = ['extension queues', declare(QUEUES, "size: 'S'")];
  const sized = () => typesOf(QUEUES, 'size: { type: string, enum: [S, M] }');
  expect((await failureOf(compile(lines))).message).toMatch(/^app.bicep:2:\d+: BCP037: .*"size"/);
  await compile(lines, {}, sized());
  await compile(lines, {}, sized());
  expect(bicep.lookups.slice(-2)).toEqual([false, true]);
});

test('schemas that Radius accepts and rad cannot convert get types too', async () => {
  const types = typesOf(
    QUEUES,
    'ratio: { type: number }, list: { type: array }, shut: { type: object, additionalProperties: false }',
  );
  const lines = ['extension queues', declare(QUEUES, "ratio: json('0.5'), list: [1, 'a'], shut: {}")];
  expect((await compile(lines, {}, types)).warnings).toEqual([]);
});

test.each([
  [{}, /^app.bicep:1:11: BCP204: .*resourceTypes/],
  [
    config({ extensions: { queues: './queues.tgz' } }),
    /^bicepconfig.json:1:25: queues.tgz does not exist: .*resourceTypes.* Without the extension queues, app.bicep cannot be compiled$/,
  ],
])('without manifests, the message names the template and that remedy, case %#', async (files, message) => {
  const { message: said } = await failureOf(bicep.compile({ 'app.bicep': 'extension queues', ...files }));
  expect(said).toMatch(message);
});
