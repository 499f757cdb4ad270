import Type, { type Static } from 'typebox';
import { sourceFields } from './release-spec.ts';
import { oneOf, optionalList, stringMap } from './schema.ts';

const { Optional } = Type;

function optionalText(description: string): Type.TOptional<Type.TString> {
  return Optional(Type.String({ description }));
}

const Condition = Type.Object({
  type: Type.String(),
  status: oneOf(['True', 'False', 'Unknown'], 'Whether the condition holds.'),
  reason: Type.String(),
  message: Type.String({ maxLength: 32768 }),
  observedGeneration: Optional(Type.Integer({ format: 'int64' })),
  lastTransitionTime: Type.String({ format: 'date-time' }),
});

const SourceRevision = Type.Object({ ...sourceFields, revision: Type.String() });

const SourceStatus = Type.Object({ ...SourceRevision.properties, digest: Type.String() });

const DeploymentStatus = Type.Object({
  path: Type.String({ description: 'The parameter file, or the template that is deployed alone.' }),
  template: optionalText('The path of its template.'),
  source: optionalText('The source of its template, as kind/name.'),
  engine: Optional(oneOf(['Direct', 'Radius'], 'What deploys it.')),
  engineReason: optionalText("Why Radius's engine deploys it."),
  state: oneOf(['Ready', 'Waiting', 'Failed', 'Stalled'], 'How its last attempt ended.'),
  message: optionalText('Why it is not ready.'),
  warnings: optionalList(Type.String(), "The compiler's warnings."),
});

/** The version of the inventory's format. A controller leaves alone a release whose inventory is newer. */
export const INVENTORY_VERSION = 1;

const InventoryStatus = Type.Object(
  {
    version: Type.Integer({ description: 'The version of this format.' }),
    entries: Type.Array(
      Type.Object({
        id: Type.String(),
        apiVersion: Type.String(),
        files: optionalList(Type.String(), 'The parameter files that declare it.'),
        fingerprint: optionalText('A keyed hash of what was last deployed.'),
        attempt: optionalText('A random text by which a write that may be under way can be recognised.'),
        started: optionalText(
          'A keyed hash of an unfinished write, and of what it has started in Kubernetes.',
        ),
        interrupted: optionalText('The write whose wait in Radius the release has tried to end.'),
        occasion: optionalText('For a Job: a keyed hash of the inputs with which it was last run.'),
        completed: optionalText('For a Job: a keyed hash of the spec that has completed last.'),
        secretsRead: optionalList(
          Type.String(),
          'Keyed hashes of the Secret values that its pods have started with.',
        ),
        record: optionalText("A keyed hash of Radius's record after that deployment."),
        workloads: optionalList(
          Type.Object({ key: Type.String(), digest: Type.String() }),
          'Its workloads, each with a keyed hash.',
        ),
        secretFields: optionalList(Type.String(), 'JSON pointers of the fields that held secure values.'),
        departing: Optional(Type.Boolean({ description: 'No file declares it any more.' })),
        formerOwner: optionalText('The owner tag that it still has, if it was taken over without a write.'),
        owned: Optional(
          Type.Boolean({
            description:
              'For what the engine writes without an owner tag: the release made it, or was told to take it over.',
          }),
        ),
        addedVersions: optionalList(
          Type.String(),
          'For a resource type that the release created: the API versions that it added.',
        ),
      }),
    ),
    handOffs: optionalList(
      Type.Object({
        path: Type.String(),
        fingerprint: optionalText('A keyed hash of the last submission, if that succeeded.'),
        submission: optionalText('The name of a deployment that has not been seen to end.'),
        resources: optionalList(Type.String(), 'The IDs that the engine has reported.'),
        claimed: optionalList(
          Type.String(),
          "The IDs without an owner tag that are the release's once they are written.",
        ),
      }),
      "One for each file that Radius's engine deploys.",
    ),
    claims: optionalList(Type.String(), 'IDs that the release declares and has not been able to write yet.'),
    rendered: Optional(
      Type.Object(
        { generation: Type.Integer({ format: 'int64' }), digests: Type.Array(Type.String()) },
        { description: 'The inputs for which entries and claims are all that the release declares.' },
      ),
    ),
  },
  { description: 'The resources that the release must one day delete or let go of.' },
);

const Seed = Type.Object({
  release: Type.String(),
  path: Type.String(),
  proof: optionalText('A keyed hash that shows that the controller has handed it over from that release.'),
});

const SeedStatus = Type.Object({
  path: Type.String({ description: 'The parameter file.' }),
  seed: Seed,
  awaited: Optional(
    Type.Object(Seed.properties, {
      description: "The seed of another release's file that still holds its resources.",
    }),
  ),
  unconfirmed: Optional(
    oneOf(
      ['Inherited', 'InDoubt'],
      'Until it is deployed: whether it clearly continues the file that had its resources.',
    ),
  ),
});

const attemptFields = {
  previous: Optional(
    Type.Integer({ minimum: 1, maximum: 2 ** 31, description: 'The version that ran before it.' }),
  ),
  sources: optionalList(SourceRevision, 'The revision of each source, sourceRef first.'),
  causes: optionalList(Type.String(), 'The inputs that differ from those of the version that ran before.'),
};

/** What a version says of itself, unless an earlier controller has stored it or the status has no room. */
export const VersionDetails = Type.Object({
  ...attemptFields,
  changes: optionalList(
    Type.String(),
    'The resources that differ from those of the version that ran before.',
  ),
});

const FailedAttempt = Type.Object({
  digest: Type.String({ description: 'A keyed hash of its inputs.' }),
  failedAt: Type.String({ format: 'date-time', description: 'When it failed first.' }),
  reason: Type.String(),
  message: Type.String(),
  ...attemptFields,
});

const HistoryEntry = Type.Object({
  version: Type.Integer(),
  revision: Type.String({ description: 'Of sourceRef.' }),
  digest: Type.String({ description: 'A keyed hash of its files and values.' }),
  deployedAt: Type.String({ format: 'date-time' }),
  secret: Optional(Type.String({ description: 'The name of the Secret that holds it.' })),
  ...VersionDetails.properties,
});

export const ReleaseStatus = Type.Object(
  {
    observedGeneration: Optional(
      Type.Integer({ format: 'int64', description: 'The last generation that became ready or stalled.' }),
    ),
    conditions: optionalList(
      Condition,
      'Ready, Reconciling and Stalled, as kstatus reads them, and Healthy and Drifted.',
    ),
    lastHandledReconcileAt: optionalText('The last value of the reconcile.fluxcd.io/requestedAt annotation.'),
    lastHandledForceAt: optionalText('The last value of the reconcile.fluxcd.io/forceAt annotation.'),
    lastHandledRollbackAt: optionalText(
      'The last value of the radius.contrib.fluxcd.io/rollback-at annotation.',
    ),
    lastAppliedRevision: optionalText('The last revision of sourceRef that became ready.'),
    lastAppliedOriginRevision: optionalText(
      'The commit that this revision was built from, if its artifact says so.',
    ),
    lastAppliedSources: optionalList(SourceRevision, 'The revision of each source that was healthy last.'),
    lastAttemptedDigest: optionalText(
      'A keyed hash of the files and values that were rendered last, as in history.',
    ),
    lastAttemptedRevision: optionalText('The last revision of sourceRef that was tried.'),
    sources: optionalList(SourceStatus, 'The artifacts of the last attempt.'),
    environment: optionalText('The environment that the controller chose. It holds while it exists.'),
    application: optionalText('The application that the controller chose. It holds while it exists.'),
    deployments: optionalList(
      DeploymentStatus,
      'One for each parameter file, as far as the status has room.',
    ),
    warnings: optionalList(Type.String(), 'Warnings that concern no single file.'),
    locations: Optional(stringMap('The file and line that declare each resource, if the status has room.')),
    inventory: Optional(InventoryStatus),
    pendingPlan: Optional(
      Type.Object(
        {
          id: Type.String({
            description: 'The value of approvePlan, or of the annotation, that approves it.',
          }),
          summary: Type.String(),
          inputs: Type.String({ description: 'A keyed hash of the files and values that it was made from.' }),
          covers: Type.Array(Type.String(), { description: 'A short hash of each of its changes.' }),
        },
        { description: 'The plan that waits for approval, or is approved and not yet complete.' },
      ),
    ),
    freeze: Optional(
      Type.Object(
        {
          id: Type.String({ description: 'The value of the annotation that lets this revision go out.' }),
          until: Optional(Type.String({ format: 'date-time', description: 'The time of the thaw.' })),
          overridden: Optional(Type.Boolean({ description: 'This revision may go out all the same.' })),
        },
        { description: 'The freeze that a change waits for.' },
      ),
    ),
    violatedPolicies: optionalList(Type.String(), 'The policies with a rule that the release breaks.'),
    seeds: optionalList(
      SeedStatus,
      'For a renamed or moved file: what newGuid() and deployment().name are derived from.',
    ),
    renderer: optionalText('The versions of the controller and of Bicep with which all was last deployed.'),
    keyDigest: optionalText('Identifies the key from which newGuid() was derived.'),
    history: optionalList(HistoryEntry, 'The versions that became ready, newest first.'),
    failedAttempts: optionalList(FailedAttempt, 'The last inputs that did not become ready, newest first.'),
    runningVersion: Optional(
      Type.Integer({ description: 'The version that was healthy last. An automatic rollback goes to it.' }),
    ),
    probation: Optional(
      Type.Object(
        {
          fallback: Type.Integer({ description: 'The version that ran before it.' }),
          until: Type.String({ format: 'date-time' }),
        },
        { description: 'Until when the running version is rolled back if it turns unhealthy.' },
      ),
    ),
    healthySince: Optional(
      Type.String({
        format: 'date-time',
        description: 'With healthyFor: since when all has been healthy, and nothing has been written.',
      }),
    ),
    incident: Optional(
      Type.Object(
        {
          reason: Type.String({ description: 'Of the last failure.' }),
          since: Type.String({ format: 'date-time' }),
        },
        { description: 'Present from a failure that raised an alert until the release is ready again.' },
      ),
    ),
    remediation: Optional(
      Type.Object(
        {
          inputs: Type.String({ description: 'A keyed hash of the inputs that failed.' }),
          failures: Type.Integer(),
          message: Type.String({ description: 'Of the last failure.' }),
        },
        { description: 'The failed attempts that count against remediation.retries.' },
      ),
    ),
  },
  // Without this, kstatus takes a release that no controller has seen for a healthy one.
  { description: 'What the controller last did.', default: { observedGeneration: -1 } },
);

export type ReleaseStatus = Static<typeof ReleaseStatus>;
export type SourceStatus = Static<typeof SourceStatus>;
export type DeploymentStatus = Static<typeof DeploymentStatus>;
export type InventoryStatus = Static<typeof InventoryStatus>;
export type SeedStatus = Static<typeof SeedStatus>;
export type HistoryEntry = Static<typeof HistoryEntry>;
export type FailedAttempt = Static<typeof FailedAttempt>;
export type SourceRevision = Static<typeof SourceRevision>;
