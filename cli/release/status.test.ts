import { expect, test } from '@jest/globals';
import { RECONCILE_ANNOTATION } from '../../pkg/flux/sources.ts';
import { consequenceOf } from './delete.ts';
import { describeSighting } from '../status/events.ts';
import { statusFilter } from '../status/get.ts';
import { progressOf } from './progress.ts';
import { drawTree, releaseTree } from '../status/tree.ts';

const GROUP = '/planes/radius/local/resourceGroups/shop';

function release(conditions, { metadata, spec, status } = {}) {
  return {
    metadata: { namespace: 'apps', name: 'shop', generation: 2, ...metadata },
    spec: { sourceRef: { kind: 'GitRepository', name: 'git' }, ...spec },
    status: {
      conditions: Object.entries(conditions).map(([type, value]) => ({
        type,
        status: value,
        observedGeneration: 2,
        reason: 'Why',
        message: 'because',
      })),
      ...status,
    },
  };
}

const requested = { annotations: { [RECONCILE_ANNOTATION]: 'new' } };
const STALLED = { Ready: 'False', Stalled: 'True' };

test.each([
  ['unseen', {}, {}],
  ['ready', { Ready: 'True' }, {}],
  ['working', { Ready: 'Unknown', Reconciling: 'True' }, { metadata: requested }],
  ['working', { Ready: 'True', Reconciling: 'True' }, {}],
  ['retrying', { Ready: 'False', Reconciling: 'True' }, {}],
  ['failed', STALLED, {}],
  ['failed', { Ready: 'True' }, { spec: { suspend: true } }],
  ['unseen', STALLED, { metadata: { generation: 3 } }],
  ['unseen', STALLED, { metadata: requested, status: { lastHandledReconcileAt: 'old' } }],
  ['ready', { Ready: 'True' }, { metadata: requested, status: { lastHandledReconcileAt: 'new' } }],
])('a release is %s with %j and %j', (state, conditions, more) => {
  expect(progressOf(release(conditions, more)).state).toBe(state);
});

test('a missing condition equals nothing', () => {
  const releases = [release({}), release(STALLED), release({ Ready: 'True' })];
  expect(releases.map(statusFilter('Ready=false'))).toEqual([false, true, false]);
  expect(releases.map(statusFilter('ready!=TRUE'))).toEqual([true, true, false]);
  expect(() => statusFilter('ready')).toThrow('like ready=false');
});

const entries = [
  { id: GROUP },
  { id: `${GROUP}/providers/A.B/c/web`, files: ['app.bicepparam'] },
  { id: `${GROUP}/providers/A.B/c/old`, files: ['gone.bicepparam'], departing: true },
];

test.each([
  [{ prune: true }, 'will be deleted'],
  [{ prune: false, deletionPolicy: 'Delete', retain: ['A.B/*/*'] }, 'will be deleted, except for A.B/*/*'],
  [{ prune: false }, 'will stay, because prune is off'],
  [{ prune: true, deletionPolicy: 'Orphan' }, 'will stay, because deletionPolicy is Orphan'],
  [{ prune: true, suspend: true }, 'will stay, because it is suspended'],
])('with %j the resources %s', (spec, fate) => {
  expect(consequenceOf(release({}, { spec, status: { inventory: { entries } } }))).toBe(
    `its 2 resources in the Radius group shop ${fate}`,
  );
});

test('a resource whose file has gone stays in the tree', () => {
  const status = { inventory: { entries }, deployments: [{ path: 'app.bicepparam', state: 'Ready' }] };
  const workloads = new Map([[entries[1].id, [{ name: 'Service/x/web', children: [] }]]]);
  expect(drawTree(releaseTree(release({}, { status }), workloads))).toBe(`RadiusRelease/apps/shop
├── GitRepository/apps/git
├── app.bicepparam (Ready)
│   └── A.B/c/web
│       └── Service/x/web
├── resourceGroups/shop
└── A.B/c/old (no longer declared)
`);
});

test('a repeated event says how often, and since when', () => {
  const times = { firstSeen: '2026-01-01T00:00:00Z', lastSeen: '2026-01-01T02:58:30Z' };
  const now = Date.parse('2026-01-01T03:00:00Z');
  expect(describeSighting({ count: 1, ...times }, now)).toBe('90s');
  expect(describeSighting({ count: 4, ...times }, now)).toBe('90s (x4 over 3h)');
});
