import { expect, test } from '@jest/globals';
import type { RadiusRelease } from '../api/release.ts';
import { rolloutOf } from './bundle-rollout.ts';

const bundle = { namespace: 'shop', name: 'templates' };
const reference = { kind: 'ConfigMap', name: 'templates' } as const;

function reader({
  status = 'True',
  reason = 'ReconciliationSucceeded',
  digest = 'new',
  generation = 1,
  spec = {},
}) {
  return {
    metadata: { namespace: 'shop', name: 'prod', generation },
    spec: { sourceRef: { kind: 'ConfigMap', name: 'prod' }, templateSources: [reference], ...spec },
    status: {
      conditions: [{ type: 'Ready', status, reason, observedGeneration: 1 }],
      sources: [{ ...reference, namespace: 'shop', revision: '', digest }],
    },
  } as RadiusRelease;
}

const broken = { status: 'False', reason: 'BuildFailed' };

test.each([
  ['Ready', []],
  ['Ready', [{}, {}]],
  ['Waiting', [{}, { digest: 'old' }]],
  ['Waiting', [{ generation: 2 }]],
  ['Progressing', [{ status: 'Unknown', reason: 'Progressing' }]],
  ['Progressing', [{ digest: 'old' }, { status: 'Unknown', reason: 'Progressing' }]],
  ['Suspended', [{ status: 'False', reason: 'ApprovalRequired' }]],
  ['Waiting', [{ status: 'False', reason: 'DependencyNotReady' }]],
  ['Waiting', [{ ...broken, digest: 'old' }]],
  ['Failed', [{ digest: 'old' }, broken]],
  ['Ready', [{ digest: 'old', spec: { suspend: true } }]],
  ['Ready', [{ spec: { rollbackTo: 1 }, ...broken }]],
  ['Ready', [{ digest: 'old', spec: { templateSources: [{ ...reference, digest: 'old' }] } }]],
  ['Ready', [{ digest: 'old', spec: { templateSources: [{ ...reference, namespace: 'other' }] } }]],
])('a bundle is %s with the readers %j', (rollout, readers) => {
  expect(rolloutOf(bundle, 'new', readers.map(reader))).toBe(rollout);
});

test("a denied reader counts only in the bundle's own namespace", () => {
  const spec = { templateSources: [{ ...reference, namespace: 'shop' }] };
  const denied = reader({ status: 'False', reason: 'AccessDenied', spec });
  expect(rolloutOf(bundle, 'new', [denied])).toBe('Failed');
  const outsider = { ...denied, metadata: { ...denied.metadata, namespace: 'tenant' } };
  expect(rolloutOf(bundle, 'new', [outsider])).toBe('Ready');
});
