// Random histories. A step is plain data, so that fast-check can shrink a history that breaks a rule.
import * as fc from 'fast-check';
import type { ReleaseSpec } from '../../api/release-spec.ts';
import { POLICY_PARTS } from './model/policy.ts';
import { FAULTS, type Fault, type Server } from './stand-ins/network.ts';
import type { Declaration } from './stand-ins/repository.ts';

export const CALLS = ['any', 'Radius read', 'PUT', 'DELETE', 'status write', 'Deployment'] as const;

/** `target` picks one of the resources that are declared at that moment. */
export type Change =
  | { change: 'declare'; file: string; declaration: Declaration }
  | { change: 'update'; target: number; version: number }
  | { change: 'remove'; target: number; withReferences: boolean }
  | { change: 'move' | 'copy'; target: number; file: string }
  | { change: 'break' | 'remove file'; file: string }
  | { change: 'recipe'; version: string }
  | { change: 'mend' | 'revert' };

type PolicyPart = keyof typeof POLICY_PARTS;

export type Action =
  | { action: 'policy'; parts: PolicyPart[] }
  | { action: 'commit'; changes: Change[] }
  | { action: 'edit'; release: string; fields: Partial<ReleaseSpec> }
  | { action: 'approve' | 'request' | 'delete' | 'roll back'; release: string }
  | { action: 'put by hand' | 'delete by hand' | 'touch'; target: number }
  | { action: 'set image' | 'scale' | 'crash pods' | 'delete Deployment'; target: number }
  | { action: 'fault'; fault: Fault; call: (typeof CALLS)[number] }
  | { action: 'outage'; server: Server; ms: number }
  | { action: 'rotate secret' | 'crash' | 'shutdown' | 'interval' | 'break provider' };

export interface Step {
  /** The action comes once this has happened, and then `calls` more calls have arrived. */
  after: 'nothing' | 'PUT' | 'DELETE' | 'rest';
  calls: number;
  action: Action;
}

export interface History {
  /** Decides the order of concurrent calls. */
  latency: number;
  /** The release `a` declares the environment and the application. Otherwise they were made by hand. */
  hasPlatform: boolean;
  /** The release `a` has more than ten resources. */
  isLarge: boolean;
  /** The policy that is made once the releases run. Without parts there is none. */
  policy: PolicyPart[];
  releases: Record<string, Partial<ReleaseSpec>>;
  first: { file: string; declaration: Declaration }[];
  steps: Step[];
  /** At the end every input is put right, so that every release has to become Ready. */
  isMended: boolean;
}

/** The sound ones come first, and repeat to be more likely. */
export const VERSIONS = {
  container: ['1', '2', '3', 'slow', 'slow', 'crashing', 'fragile', 'unready'],
  cache: ['1', '2', '3', '1', '2', 'slow', 'slow', 'failing'],
  vault: ['1', '2', '3', '1', '2', '3', '1', '2'],
};

/** It shrinks towards the first. */
function weighted<T>(...choices: [number, fc.Arbitrary<T>][]): fc.Arbitrary<T> {
  return fc.oneof(
    { withCrossShrink: true },
    ...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })),
  );
}

function oneIn(count: number): fc.Arbitrary<boolean> {
  return fc.nat(count - 1).map((value) => value === count - 1);
}

const { constant, constantFrom } = fc;
const record = <T>(model: { [K in keyof T]: fc.Arbitrary<T[K]> }): fc.Arbitrary<T> =>
  fc.record(model, { noNullPrototype: true });

const file = constantFrom('a/one', 'b/one', 'a/one', 'b/one', 'a/two', 'b/two', 'c/one');
const release = constantFrom('a', 'b', 'a', 'b', 'c');
const target = fc.nat(11);
const version = constantFrom('1', '2');
const declaration = weighted<Declaration>(
  [
    3,
    record({ kind: constant('cache'), name: constantFrom('db', 'queue'), version, hasSecret: fc.boolean() }),
  ],
  [
    4,
    record({
      kind: constant('container'),
      name: constantFrom('web', 'api'),
      version,
      replicas: constantFrom(1, 2),
      uses: constantFrom(undefined, undefined, 'db'),
    }),
  ],
  [
    1,
    record({
      kind: constant('vault'),
      name: constantFrom('keys', 'keys', 'keys', 'handmade'),
      version,
      hasSecret: fc.boolean(),
    }),
  ],
);

const change = weighted<Change>(
  [8, record({ change: constant('update'), target, version: fc.nat(7) })],
  [6, record({ change: constant('remove'), target, withReferences: oneIn(5).map((is) => !is) })],
  [3, record({ change: constant('declare'), file, declaration })],
  [3, record({ change: constant('move'), target, file })],
  [1, record({ change: constant('copy'), target, file })],
  [2, record({ change: constantFrom('break', 'remove file'), file })],
  [1, record({ change: constant('recipe'), version: constantFrom('1', '2', '3') })],
  [4, record({ change: constantFrom('revert', 'revert', 'mend') })],
);

const SETTINGS: Partial<ReleaseSpec>[] = [
  { remediation: { rollback: true } },
  { remediation: { retries: 1, rollback: true } },
  { remediation: {} },
  { approvePlan: 'manual' },
  { approvePlan: 'manual' },
  { driftDetection: { mode: 'warn' } },
  { driftDetection: { mode: 'disabled' } },
  { retain: ['*/*/db', '*/*/web'] },
  { prune: false },
  { deletionPolicy: 'Orphan' },
  { deletionPolicy: 'Delete' },
];
const UNDOINGS: Partial<ReleaseSpec>[] = [
  { suspend: true },
  { suspend: false },
  { prune: true, retain: [] },
  { approvePlan: 'auto' },
  { driftDetection: { mode: 'enabled' } },
  { rollbackTo: undefined },
];

const commit = record({
  action: constant('commit'),
  changes: fc.array(change, { minLength: 1, maxLength: 3 }),
});
const parts = fc.array(constantFrom(...(Object.keys(POLICY_PARTS) as PolicyPart[])), { maxLength: 2 });
const action = weighted<Action>(
  [12, commit],
  [2, record({ action: constant('policy'), parts })],
  [4, record({ action: constant('edit'), release, fields: constantFrom(...SETTINGS, ...UNDOINGS) })],
  [5, record({ action: constantFrom('approve', 'approve', 'request', 'delete', 'roll back'), release })],
  [2, record({ action: constantFrom('put by hand', 'delete by hand', 'touch'), target })],
  [4, record({ action: constantFrom('set image', 'scale', 'crash pods', 'delete Deployment'), target })],
  [6, record({ action: constant('fault'), fault: constantFrom(...FAULTS), call: constantFrom(...CALLS) })],
  [
    1,
    record({
      action: constant('outage'),
      server: constantFrom('Radius', 'Kubernetes'),
      ms: constantFrom(100, 3000),
    }),
  ],
  [
    6,
    record({
      action: constantFrom('crash', 'crash', 'shutdown', 'rotate secret', 'rotate secret', 'interval'),
    }),
  ],
  [1, record({ action: constant('break provider') })],
);

const step = record<Step>({
  after: constantFrom('nothing', 'nothing', 'PUT', 'PUT', 'DELETE', 'rest'),
  calls: weighted([2, fc.nat(3)], [1, fc.nat(30)]),
  action,
});

const settings = fc
  .array(constantFrom(...SETTINGS), { maxLength: 2 })
  .map((each) => each.reduce((all, one) => ({ ...all, ...one }), {}));
const dependent = (name: string): fc.Arbitrary<Partial<ReleaseSpec>> =>
  fc
    .tuple(settings, fc.boolean())
    .map(([fields, depends]) => (depends ? { ...fields, dependsOn: [{ name }] } : fields));

export const histories: fc.Arbitrary<History> = fc.noBias(
  record<History>({
    latency: fc.nat(1000),
    hasPlatform: oneIn(3),
    isLarge: oneIn(12),
    policy: weighted([2, constant([])], [1, parts]),
    releases: weighted<History['releases']>(
      [3, record({ a: settings })],
      [6, record({ a: settings, b: dependent('a') })],
      [1, record({ a: settings, b: dependent('a'), c: dependent('b') })],
    ),
    first: fc.array(record({ file, declaration }), { minLength: 2, maxLength: 5 }),
    // Most faults matter only while something is being deployed, so a commit comes first.
    steps: fc
      .tuple(commit, fc.array(step, { maxLength: 6, size: 'max' }))
      .map(([first, others]): Step[] => [{ after: 'nothing', calls: 0, action: first }, ...others]),
    isMended: fc.boolean(),
  }),
);
