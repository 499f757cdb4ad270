// The cases that were recorded with the image's Bicep, with Azure's own evaluator as the judge.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { afterAll, describe, expect, test } from '@jest/globals';
import { expand } from '../arm/expand.ts';
import { rootScope } from '../arm/testing/templates.ts';
import { revealKnown } from '../arm/value.ts';
import { stringifyJson } from '../base/json/json.ts';
import { memoryFile } from '../base/source/memory-tree.ts';
import { planStage } from '../bicep/stage/stage.ts';
import { EMPTY_ARCHIVE, RecordedCompiler } from '../bicep/testing/recorded-compiler.ts';
import {
  CASE_VARIABLES,
  caseFiles,
  caseNames,
  hashSources,
  recordingOf,
} from '../bicep/testing/recordings.ts';
import { memorySource, openWarmCompiler } from '../bicep/testing/test-compiler.ts';
import { SUPPORTED_BICEP } from '../bicep/version.ts';
import { preview } from './preview.ts';
import { failuresOf, propertiesByName, renderFiles } from './testing/render-files.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());

function render(name, compiler = new RecordedCompiler(recordingOf(name))) {
  const files = { ...caseFiles(name), 'shop.tgz': EMPTY_ARCHIVE };
  const variables = new Map(Object.entries(CASE_VARIABLES));
  return renderFiles(compiler, files, { path: 'main.bicepparam', variables, engine: 'Direct' });
}

const REFUSED = {
  'base-secret-quoted': /^BuildFailed: main.bicepparam:3:\d+: BCP338: .* may quote a secret[^\n]*$/,
  'bound-key-case': /^InvalidParameters: main.bicepparam:4:15: .* at \/Replicas must be at most 5/,
  'fail-in-module-output': /^BuildFailed: check.bicep:\d+:8: "ok" .*needs two replicas/,
  'fail-in-output': /^BuildFailed: main.bicep:\d+:8: "check" .*needs two replicas/,
  'fail-in-unused-variable': /^BuildFailed: main.bicep:6:5: "check" .*needs two replicas/,
  'function-result-type': /^BuildFailed: main.bicep:\d+:6: "imageOf" .*its result must be a string, not null/,
  'imported-line': /^BuildFailed: lib.bicep:2:6: "check" .*not positive/,
  'module-output-type': /^BuildFailed: part.bicep:\d+:8: "replicas" .*its value must be at least 1/,
  'non-null-alias': /^InvalidParameters: main.bicepparam:\d+:15: the parameter "image" must not be null/,
  'resource-group-as-azure-scope': /^BuildFailed: main.bicep:\d+:10: "env" .* is given Radius's group/,
  'upstream-last-of-loop': /^BuildFailed: main.bicep:\d+:\d+: Bicep reads the wrong item for items\[\^…\]/,
  'upstream-loop-guard': /^BuildFailed: main.bicep:\d+:10: "x" .*tests the condition of the wrong item/,
};

/** What matters in these is how Bicep reports on the staged files, so the installed one runs. */
const REFUSED_BY_BICEP = {
  'base-echo-any-line': /^BuildFailed: base.bicepparam:3:\d+: BCP045: .* may quote a secret[^\n]*$/,
  'base-error-crash': /^BuildFailed: base.bicepparam:4:5: BCP018/,
  'base-errors-ignored': /^BuildFailed: base.bicepparam:2:1: BCP337.*\nbase.bicepparam:3:\d+: BCP019/,
};

const DEPLOYED = caseNames().filter(
  (name) =>
    !(
      name in REFUSED ||
      name in REFUSED_BY_BICEP ||
      ['resource-input-unchecked', 'extension-config'].includes(name)
    ),
);

/** What the snapshot leaves as an expression, it does not judge. */
function decided(json) {
  if (typeof json === 'string' && /^\[\w+\(.*\]$/s.test(json)) return { asymmetricMatch: () => true };
  if (typeof json === 'string') return json.replace(/^\[(?=\[.*\]$)/s, '');
  if (Array.isArray(json)) return json.map(decided);
  if (typeof json !== 'object' || json === null) return json;
  return Object.fromEntries(Object.entries(json).map(([key, member]) => [key, decided(member)]));
}

/** The resources and outputs, in the deployment `d` of the snapshot and in its form. */
function ourSnapshot({ template, parametersAlone }) {
  const given = Object.entries(parametersAlone.output.parameters).map(([name, { value }]) => [name, value]);
  const scope = rootScope(template.output, {}, Object.fromEntries(given), 'd');
  const bodies = expand(scope).flatMap((step) =>
    step.kind === 'resource' ? [revealKnown(step.body())] : [],
  );
  return { bodies: byName(bodies), outputs: revealKnown(scope.outputs()) };
}

function byName(bodies) {
  return Object.fromEntries(
    bodies.map(({ location, apiVersion, kind, ...body }) => [body.name ?? body.metadata.name, body]),
  );
}

function azuresSnapshot({ snapshot: { predictedResources, outputs } }) {
  const named = predictedResources.filter(({ properties }) => !properties.name?.startsWith('['));
  // An object that names no namespace is given the extension's.
  const bodies = named.map(({ properties: { metadata, ...body } }) =>
    metadata ? { ...body, metadata: { namespace: 'shop', ...metadata } } : body,
  );
  return decided({ bodies: byName(bodies), outputs });
}

test.each(caseNames())('the recording of %s is of its files, or else run make record-bicep', (name) => {
  expect(recordingOf(name).sources).toBe(hashSources(caseFiles(name)));
});

describe.each(DEPLOYED)('%s', (name) => {
  test('renders, and shows no secret', async () => {
    const rendering = await render(name);
    expect(failuresOf(rendering)).toEqual([]);
    expect(stringifyJson(preview(rendering))).not.toMatch(/hunter2|SECRET-/);
  });

  test("has Azure's values", () => {
    expect(ourSnapshot(recordingOf(name))).toEqual(azuresSnapshot(recordingOf(name)));
  });
});

test.each(Object.entries(REFUSED))('%s is refused', async (name, expected) => {
  expect(failuresOf(await render(name))).toEqual([expect.stringMatching(expected)]);
});

test.each(Object.entries(REFUSED_BY_BICEP))('%s is refused by Bicep', async (name, expected) => {
  expect(failuresOf(await render(name, bicep.compiler))).toEqual([expect.stringMatching(expected)]);
});

test('a misspelt property gets a warning, and a variable gets none', async () => {
  const { files } = await render('typo-in-typed-object', bicep.compiler);
  expect(files[0].warnings).toEqual([expect.stringMatching(/^main.bicepparam:2:15: .*BCP089: .*"replcas"/)]);
  const rendering = await render('variable-lint-noise', bicep.compiler);
  expect([propertiesByName(rendering).r.v, rendering.files[0].warnings]).toEqual([3, []]);
});

test('Bicep is asked to check the value of a resourceInput<>', async () => {
  const compiler = new RecordedCompiler(recordingOf('resource-input-unchecked'));
  await render('resource-input-unchecked', compiler);
  expect(compiler.diagnosed).toEqual([expect.stringMatching(/\n'container': .*'containerPort': 'eighty'/)]);
});

// The toolchain's Bicep lacks `resourceInput<>`. check-values.test.ts tries its forerunner.
const isRecordedBicep = execFileSync('bicep', ['--version'], { encoding: 'utf8' }).includes(
  `version ${recordingOf('resource-input-unchecked').bicep} `,
);
(isRecordedBicep ? test : test.skip)(
  "a resourceInput<> gets Bicep's errors (skipped without the image's Bicep)",
  async () => {
    expect(failuresOf(await render('resource-input-unchecked', bicep.compiler))).toEqual([
      expect.stringMatching(
        /^InvalidParameters: main.bicepparam:2:19: .*BCP036: .*"containerPort".*BCP089: .*"enw"/s,
      ),
    ]);
  },
);

test("the recordings are of the image's Bicep, or else run make record-bicep", () => {
  const dockerfile = readFileSync(new URL('../../Dockerfile', import.meta.url), 'utf8');
  const shipped = dockerfile.match(/(?<=bicep\/releases\/download\/v)[\d.]+/g);
  expect(new Set(caseNames().map((name) => recordingOf(name).bicep))).toEqual(new Set(shipped));
  expect(new Set(shipped)).toEqual(new Set([SUPPORTED_BICEP]));
});

test("a loop's guard is accepted where it gives the right answer", () => {
  const { template } = recordingOf('upstream-loop-guard');
  const steps = expand(rootScope(template.output, {}, { environment: 'e', flags: [true, true] }));
  const bodies = steps.filter(({ kind }) => kind === 'resource').map((step) => step.body());
  expect(bodies.map(({ properties }) => properties.first)).toEqual(['real', 'real']);
});

test('a parameter file is given the types of an extension that it declares', async () => {
  const files = caseFiles('extension-in-parameter-file');
  const { documents } = bicep.compiler;
  const place = { source: memorySource(files), path: 'main.bicepparam' };
  const document = await documents.read(place, memoryFile(files[place.path]));
  const options = { documents, variables: new Map(), radiusTypes: memoryFile(EMPTY_ARCHIVE) };
  expect((await planStage(document, options)).configs).toMatchObject([
    { extensions: { radius: '../c0/f1.tgz' } },
  ]);
});

describe('extension-config', () => {
  const renderWith = (settings, request = {}) => {
    const files = caseFiles('extension-config');
    if (settings) files['main.bicepparam'] = `using 'main.bicep'\n${settings}`;
    const compiler = new RecordedCompiler(recordingOf('extension-config'), bicep.compiler);
    return renderFiles(compiler, files, { path: 'main.bicepparam', ...request });
  };

  test("gives the object the parameter file's namespace", async () => {
    const rendering = await renderWith();
    expect(rendering.files).toMatchObject([{ warnings: [] }]);
    expect(preview(rendering).map(({ body }) => body)).toEqual([
      { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'c', namespace: 'shop' } },
    ]);
  });

  test.each([
    ['// none', /main.bicep:2:10: .* extension kubernetes has no settings/],
    ['extensionConfig k9s with {}', /main.bicepparam:2:1: the template has no extension "k9s"/],
    ["extensionConfig k8s with { namespace: 'a', kubeConfig: 'other' }", /kubeConfig .* must be ''/],
    [
      "extensionConfig k8s with { namespace: readEnvironmentVariable('S'), kubeConfig: '' }",
      /a namespace cannot come from a secure value/,
    ],
  ])('%s is refused', async (settings, expected) => {
    const request = { variables: new Map([['S', 'hunter2']]), secretVariables: new Set('S') };
    expect(failuresOf(await renderWith(settings, request))).toEqual([expect.stringMatching(expected)]);
  });
});
