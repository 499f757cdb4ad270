// `rad bicep publish-extension` is the judge of the extensions that we make from manifests.
import { execFileSync } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { readLocalTypes } from '../../../cli/types/local-manifests.ts';
import { createScratch } from '../../../pkg/base/scratch.ts';
import { memoryFile } from '../../../pkg/base/source/memory-tree.ts';
import { formatDiagnostic } from '../../../pkg/bicep/diagnostics.ts';
import { versionedTypes } from '../../../pkg/bicep/extensions/generate.ts';
import { CLOSED_PROXY, memorySource, openWarmCompiler } from '../../../pkg/bicep/testing/test-compiler.ts';
import { writeFiles } from '../../harness/files.ts';
import { outputOf, runProgram } from '../../harness/program.ts';

const MANIFESTS = join(process.env.RADIUS_MODULE, 'deploy/manifest/built-in-providers/self-hosted');
const EXAMPLE = new URL('../../../docs/examples/resource-types/queues.yaml', import.meta.url).pathname;
const MAIN = new URL('../../../cli/main.ts', import.meta.url).pathname;
const CONFIG = JSON.stringify({
  experimentalFeaturesEnabled: { extensibility: true, extensionRegistry: true },
  extensions: { types: './types.tgz' },
});

const [bicep, scratch] = [await openWarmCompiler(), await createScratch('types-test')];
afterAll(() => Promise.all([bicep[Symbol.asyncDispose](), scratch[Symbol.asyncDispose]()]));
const env = {
  HOME: scratch.path,
  BICEP: await outputOf('sh', ['-c', 'command -v bicep']),
  HTTPS_PROXY: CLOSED_PROXY,
  https_proxy: CLOSED_PROXY,
  NO_PROXY: '',
  no_proxy: '',
};

const RIGHT = { string: "'text'", integer: '1', boolean: 'true', any: "'any'" };

/** A value with every property of the schema: each right, each of a wrong type, or each object without its members. */
function valueOf(schema, way) {
  if (schema.type === 'array') return `[\n${valueOf(schema.items, way)}\n]`;
  if ((schema.type ?? 'object') !== 'object') {
    if (way === 'wrong') return schema.enum ? "'no choice'" : '[]';
    return schema.enum ? `'${schema.enum[0]}'` : RIGHT[schema.type];
  }
  const { properties = {}, additionalProperties } = schema;
  const members = Object.entries({
    ...properties,
    ...(additionalProperties && { key: additionalProperties }),
  })
    .filter(([, { readOnly }]) => way === 'wrong' || !readOnly)
    .filter(([, { type }]) => way !== 'empty' || type === 'object' || type === 'array')
    .map(([name, member]) => `'${name}': ${valueOf(member, way)}\n`);
  return `{\n${members.join('')}${way === 'wrong' && !additionalProperties ? 'misspelt: 1\n' : ''}}`;
}

/** Declares each type, and reads each of its properties in both ways. */
function template(types, way) {
  // Bicep's own types for Azure have one of Radius's too, which then has to say whose it is.
  const isShared = types[0].name.startsWith('Microsoft.');
  const declarations = types.map(({ name, schema }, index) => {
    const reads = Object.keys(schema.properties).flatMap((key) => [
      `r${index}.${key}`,
      `r${index}.properties.${key}`,
    ]);
    return `resource r${index} '${isShared ? 'own:' : ''}${name}' = {\nname: 'r${index}'\nproperties: ${valueOf(schema, way)}\n}
output o${index} array = [r${index}.id, r${index}.name, r${index}.type, r${index}.apiVersion, ${reads.join(', ')}]`;
  });
  return [isShared ? 'extension types as own' : 'extension types', ...declarations].join('\n');
}

/** Each resource type in an archive, with its references followed. Only editors read descriptions. */
function typeTrees(archive) {
  const unpack = (input, name) => execFileSync('tar', ['-xzOf', '-', name], { input });
  const inner = unpack(archive, 'types.tgz');
  const types = JSON.parse(unpack(inner, 'types.json'));
  const expand = (json) =>
    JSON.parse(JSON.stringify(json), (key, value) => {
      if (key === 'description' && typeof value === 'string') return undefined;
      return value?.$ref ? expand(types[value.$ref.split('/').at(-1)]) : value;
    });
  const { resources, settings } = JSON.parse(unpack(inner, 'index.json'));
  return expand({ resources, provider: [settings.name, settings.version] });
}

const builtIn = (await readdir(MANIFESTS)).filter((name) => name.endsWith('.yaml'));

test('Radius has manifests to compare', () => {
  expect(builtIn).toEqual(expect.arrayContaining(['containers.yaml', 'secrets.yaml', 'redisCaches.yaml']));
});

test.each(builtIn)("templates compile alike against our extension for %s and against rad's", async (name) => {
  const [manifest, target] = [join(MANIFESTS, name), join(scratch.path, `${name}.tgz`)];
  await outputOf('rad', ['bicep', 'publish-extension', '--from-file', manifest, '--target', target], { env });
  const archive = await readFile(target);
  const resourceTypes = await readLocalTypes([manifest]);

  const ways = { rad: [{ 'types.tgz': archive }, {}], ours: [{}, { resourceTypes }] };
  const results = {};
  for (const [who, [more, request]] of Object.entries(ways)) {
    const filesFor = (way) => ({
      'app.bicep': template(versionedTypes(resourceTypes), way),
      'bicepconfig.json': CONFIG,
      ...more,
    });
    async function complaints(way) {
      const files = filesFor(way);
      const place = { source: memorySource(files), path: 'app.bicep' };
      const document = await bicep.compiler.documents.read(place, memoryFile(files['app.bicep']));
      const whole = { document, variables: new Map(), attempt: '', ...request };
      const diagnostics = await bicep.compiler.diagnose(whole, new AbortController().signal);
      return diagnostics.map((each) => `${each.level} ${formatDiagnostic(each)}`);
    }
    const { output, warnings, files } = await bicep.compile(filesFor('right'), {}, request);
    const types = typeTrees(await files.find((file) => file.name.endsWith('.tgz')).content.read());
    results[who] = {
      output,
      warnings,
      types,
      wrong: await complaints('wrong'),
      empty: await complaints('empty'),
    };
  }

  expect(results.ours).toEqual(results.rad);
  expect(results.ours.output.resources.r0.import).toBeDefined();
  expect(results.ours.wrong).toContainEqual(
    expect.stringMatching(/^Error .*BCP037: The property "misspelt"/),
  );
  expect(results.ours.empty).toContainEqual(expect.stringMatching(/BCP035: .*"environment"/));
});

test('plain Bicep compiles against the archive that the types command writes', async () => {
  const cwd = join(scratch.path, 'checkout');
  const app = template(versionedTypes(await readLocalTypes([EXAMPLE])), 'right');
  await writeFiles(cwd, { 'app.bicep': app, 'bicepconfig.json': CONFIG });
  const types = (output) => runProgram(process.execPath, [MAIN, 'types', EXAMPLE, '-o', output], { cwd });

  expect(await types('app.bicep')).toMatchObject({ code: 1, stderr: expect.stringContaining('ending .tgz') });
  expect((await types('types.tgz')).code).toBe(0);
  const compiled = JSON.parse(await outputOf('bicep', ['build', '--stdout', 'app.bicep'], { cwd, env }));
  expect(compiled.imports[compiled.resources.r0.import].provider).toBe('radiusacmemessaging');
});
