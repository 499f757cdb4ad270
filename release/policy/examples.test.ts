import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { Secret } from '../../pkg/arm/value.ts';
import { compilePolicy } from './compile.ts';
import { Policies } from './policies.ts';

const release = { metadata: { namespace: 'shop', name: 'shop-prod' }, spec: {} };
const idOf = (type) => `/planes/radius/local/resourceGroups/shop-prod/providers/${type}/web`;

function example(name) {
  const policy = parse(
    readFileSync(new URL(`../../docs/examples/policies/${name}.yaml`, import.meta.url), 'utf8'),
  );
  expect(compilePolicy(policy).problems).toEqual([]);
  return new Policies(release, [policy]);
}

/** `allowed`, `denied`, or the message of a rule that has given no answer. */
function verdict(name, type, properties, before) {
  const view = (each) => ({ id: idOf(type), type, name: 'web', properties: each, tags: {} });
  const oldResource = async () => (before ? view(before) : null);
  return example(name)
    .validator.judge({
      id: idOf(type),
      at: 'app.bicep:1:1',
      resource: view(properties),
      oldResource,
      isDue: true,
    })
    .then(
      () => 'allowed',
      ({ message }) => (message.includes('cannot be shown') ? message : 'denied'),
    );
}

const CORE = 'Applications.Core/containers';
const COMPUTE = 'Radius.Compute/containers';
const GOOD = 'ghcr.io/acme/web:1.2';
const env = { PASSWORD: { value: new Secret('hunter2') } };
const patched = (pod) => ({ container: { image: GOOD, env }, runtimes: { kubernetes: { pod } } });

describe.each([
  ['the container of the older model', CORE, (image) => ({ container: { env, image } })],
  ['a sidecar', CORE, (image) => patched({ containers: [{ name: 'web' }, { name: 'side', image }] })],
  ['an init container', CORE, (image) => patched({ initContainers: [{ name: 'first', image }] })],
  [
    'a container of the new model',
    COMPUTE,
    (image) => ({ containers: { a: { image: GOOD }, b: { env, image } } }),
  ],
])('the image of %s', (_, type, propertiesWith) => {
  test.each([
    ['pinned-images', GOOD, 'allowed'],
    ['pinned-images', `web@sha256:${'a'.repeat(64)}`, 'allowed'],
    ['pinned-images', 'web:latest', 'denied'],
    ['pinned-images', 'registry.example.com:5000/web', 'denied'],
    ['allowed-registries', 'registry.example.com/web', 'allowed'],
    ['allowed-registries', 'registry.example.com.evil.test/web', 'denied'],
    ['allowed-registries', 'ghcr.io/acme-fans/web', 'denied'],
  ])('by %s: %s is %s', async (name, image, expected) => {
    expect(await verdict(name, type, propertiesWith(image))).toBe(expected);
  });
});

test.each(['pinned-images', 'allowed-registries'])('%s denies a base manifest', async (name) => {
  const properties = { container: { image: GOOD }, runtimes: { kubernetes: { base: 'kind: Deployment' } } };
  expect(await verdict(name, CORE, properties)).toBe('denied');
});

const limited = { name: 'web', resources: { limits: { memory: '1Gi' } } };

test.each([
  [CORE, patched({ containers: [limited] }), 'allowed'],
  [CORE, patched({ containers: [limited, { name: 'side' }] }), 'denied'],
  [CORE, { container: { image: GOOD } }, 'denied'],
  [COMPUTE, { containers: { a: { resources: { limits: { memoryInMib: 512 } } } } }, 'allowed'],
  [COMPUTE, { containers: { a: { resources: { requests: { memoryInMib: 512 } } } } }, 'denied'],
])('resource-limits, case %#', async (type, properties, expected) => {
  expect(await verdict('resource-limits', type, properties)).toBe(expected);
});

describe.each(['Radius.Data/mySqlDatabases', 'Applications.Datastores/sqlDatabases'])(
  'protected-data: %s',
  (type) => {
    const stored = { recipe: { name: 'default' }, resourceProvisioning: 'recipe' };

    test('is retained', () => {
      expect(example('protected-data').retainerOf(idOf(type))).toBe('protected-data');
      expect(example('protected-data').retainerOf(idOf(CORE))).toBeUndefined();
    });

    test.each([
      [{ resourceProvisioning: 'manual' }, undefined, 'allowed'],
      [{ size: 'L' }, stored, 'allowed'],
      [{ resourceProvisioning: 'manual' }, stored, 'denied'],
      [
        { resourceProvisioning: 'manual' },
        { recipe: { name: '' }, resourceProvisioning: 'manual' },
        'allowed',
      ],
    ])('%j over %j is %s', async (properties, before, expected) => {
      expect(await verdict('protected-data', type, properties, before)).toBe(expected);
    });
  },
);

test('weekend-freeze lasts from Friday evening to Monday morning in Berlin', () => {
  const policies = example('weekend-freeze');
  expect(policies.freezeAt(Date.parse('2027-01-08T16:59:59+01:00'))).toBeUndefined();
  expect(policies.freezeAt(Date.parse('2027-01-08T17:00:00+01:00'))).toEqual({
    policies: ['weekend-freeze'],
    thaw: { time: Date.parse('2027-01-11T08:00:00+01:00'), isEnd: true },
  });
});
