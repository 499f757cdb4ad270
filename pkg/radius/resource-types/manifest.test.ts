import { expect, test } from '@jest/globals';
import { parseManifest } from './manifest.ts';

const manifest = (property = 'depth: { type: integer }', head = 'namespace: Acme.Data') => `${head}
types:
  queues:
    apiVersions:
      2026-01-01:
        schema:
          type: object
          properties:
            ${property}
`;
const parse = (text) => parseManifest(text, 'types.yaml', 'types.yaml');

test('each manifest of a file gives its types, with the properties that every type has', () => {
  const types = parse(`${manifest()}---\n${manifest(undefined, 'namespace: Acme.Other')}---\n`);
  expect(types.map(({ id }) => id.split('/').slice(-3).join('/'))).toEqual([
    'Acme.Data/resourcetypes/queues',
    'Acme.Other/resourcetypes/queues',
  ]);
  expect(types[0].definition.apiVersions['2026-01-01']).toMatchObject({
    properties: {
      depth: { type: 'integer' },
      environment: { type: 'string' },
      connections: { type: 'object' },
    },
    required: ['environment'],
  });
});

test.each([
  ['', '1:1: this declares no type'],
  [manifest(undefined, 'name: Acme.Data'), '1:7: "name" is not a key'],
  [manifest(undefined, 'namespace: ../x'), '1:12: give a namespace'],
  [manifest().replace('queues', 'a/b'), '4:5: name the type in camel case'],
  [manifest().replace('2026-01-01', 'v1'), '6:9: name the version'],
  [manifest('a: {'), 'this is not YAML'],
  [manifest('a: &a { items: *a }'), 'write it without aliases'],
  [manifest('status: { type: string }'), '9:21: Radius reserves the property status'],
  [manifest('environment: { type: object }'), '9:26: Radius defines environment'],
  [manifest('a: { type: int }'), '9:24: Radius does not support this type'],
  [manifest('a: { items: { anyOf: [] } }'), '9:34: Radius does not support anyOf'],
  [manifest('a: { additionalProperties: true }'), 'give the values of the map a type'],
  [manifest('a: { type: integer, x-radius-sensitive: true }'), 'only a string or an object can be sensitive'],
  [manifest("a: { $ref: 'other.yaml' }"), 'no reference to another file'],
])('%#: a mistake is named with its place', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('any line ends will do, and a no-break space is named as the cause', () => {
  const text = "namespace: Acme.Data\ntypes:\n  queues: { apiVersions: { '2026-01-01': { schema: {} } } }\n";
  expect(parseManifest(text.replaceAll('\n', '\r'), 't', 't')).toEqual(parseManifest(text, 't', 't'));
  expect(() => parseManifest(text.replace(' ', '\u00a0'), 't', 't')).toThrow(
    't:1:11: this is a no-break space',
  );
});
