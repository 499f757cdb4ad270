import { expect, test } from '@jest/globals';
import { appliedFields } from './applied-fields.ts';

function appliedSpec(spec, ours, theirs = {}) {
  const managedFields = [
    { manager: 'us', operation: 'Apply', fieldsV1: { 'f:spec': ours } },
    { manager: 'them', operation: 'Update', fieldsV1: { 'f:spec': theirs } },
  ];
  return appliedFields({ metadata: { managedFields }, spec, status: { ready: true } }, 'us');
}

test('defaults, status and the items of others are left out', () => {
  const containers = [{ name: 'sidecar' }, { name: 'web', image: 'web:1', imagePullPolicy: 'Always' }];
  const ours = { 'f:containers': { 'k:{"name":"web"}': { '.': {}, 'f:name': {}, 'f:image': {} } } };
  expect(appliedSpec({ containers, replicas: 1 }, ours)).toEqual({
    spec: { containers: [{ name: 'web', image: 'web:1' }] },
  });
});

test('an atomic value counts as a whole, and a set by its items', () => {
  const spec = { selector: { app: 'web' }, args: ['a', 'b'], finalizers: ['theirs', 'ours'] };
  const ours = { 'f:selector': {}, 'f:args': {}, 'f:finalizers': { 'v:"ours"': {} } };
  expect(appliedSpec(spec, ours)).toEqual({ spec: { ...spec, finalizers: ['ours'] } });
});

test('a map that was applied empty stays so when another manager fills it', () => {
  expect(appliedSpec({ labels: { a: 'b' } }, { 'f:labels': {} }, { 'f:labels': { 'f:a': {} } })).toEqual({
    spec: { labels: {} },
  });
});
