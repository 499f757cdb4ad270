import { expect, test } from '@jest/globals';
import { withoutRefusedNulls } from './nulls.ts';
import { TypeSchema } from './schema.ts';

const sent = (type, properties, schema) =>
  withoutRefusedNulls(`/planes/radius/local/resourceGroups/g/providers/${type}/x`, { properties }, schema)
    .properties;

test("a container loses its null properties, but not those of its pod's patch", () => {
  const runtimes = { kubernetes: { pod: { affinity: null } } };
  expect(sent('Applications.Core/containers', { container: { readinessProbe: null }, runtimes })).toEqual({
    container: {},
    runtimes,
  });
});

test("an extender keeps the nulls among its own properties and its recipe's parameters", () => {
  const kept = { note: null, recipe: { parameters: { size: null } } };
  expect(sent('Applications.Core/extenders', { ...kept, secrets: null })).toEqual(kept);
});

test('a dynamic type loses only the nulls that its schema has no room for', () => {
  const schema = new TypeSchema({
    properties: { size: { type: 'string' }, note: { type: 'string', nullable: true } },
  });
  expect(sent('Radius.Data/things', { size: null, note: null, other: null }, schema)).toEqual({
    note: null,
    other: null,
  });
});
