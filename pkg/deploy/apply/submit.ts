import { isValueObject, revealKnown, Secret } from '../../arm/value.ts';
import { failed } from '../../base/failure.ts';
import type { Address } from '../../radius/api.ts';
import { foldId, parseResourceId, shortId } from '../../radius/ids.ts';
import { namedObjects } from '../../render/delegated-objects.ts';
import { redactFailure, secretTexts } from '../../secrets/redact.ts';
import { Superseded } from '../access/permit.ts';
import { claimAwsResources, claimObjects } from '../delegate/claims.ts';
import type { Operation } from '../delegate/engine/operations.ts';
import { type EngineAccess, runDeployment } from '../delegate/engine/submission.ts';
import { recordReported } from '../delegate/submissions.ts';
import type { Graph } from '../graph/graph.ts';
import { secretPointers } from '../plan/compare/field-changes.ts';
import { concealSensitive } from '../plan/compare/sensitive.ts';
import type { Round } from '../plan/context.ts';
import { classify } from '../plan/failures.ts';
import type { Delegate } from '../plan/plan.ts';
import { reclaimWorkloads, takeBaseline, type WorkloadStates } from './workloads.ts';
import type { Applying } from './applying.ts';

/** Has Radius's engine deploy a file, and enters in the journal what it wrote. */
export async function submitFile(action: Delegate, graph: Graph, applying: Applying): Promise<void> {
  const { id: path, assessment } = action;
  const { own, values, fingerprint, drift } = assessment;
  const { round } = applying;
  const { observer, inventory } = round;
  const { journal } = applying.writer;

  const deployedBefore = new Set(
    inventory.entries().flatMap((entry) => (entry.fingerprint ? foldId(entry.id) : [])),
  );
  const before: WorkloadStates = new Map();
  const resources = await runSubmission(action, before, applying)
    .finally(() => {
      for (const { id } of own) observer.forget(id);
      for (const id of inventory.delegations.get(path)?.resources ?? []) observer.forget(id);
    })
    .catch(async (error: unknown) => {
      if (error instanceof Superseded) throw error;
      throw redactFailure(classify(error), await secretsOf(action, round));
    });

  const steps = new Map(own.map((step) => [foldId(step.id), step]));
  // A resource that another file writes first keeps the fingerprint that it has from there.
  const entries = resources
    .filter((id) => steps.has(foldId(id)) || !graph.declarations.has(foldId(id)))
    .flatMap((id) => inventory.get(id) ?? [])
    // A fingerprint would let a later write treat the object as the release's own.
    .filter(({ owned }) => owned !== false);
  for (const { id, apiVersion, secretFields } of entries) {
    const step = steps.get(foldId(id));
    const baseline = parseResourceId(id)
      ? await takeBaseline(id, (await observer.read(id, apiVersion))?.record, before, round)
      : {};
    journal.written(id, {
      ...baseline,
      fingerprint,
      secretFields: step ? secretPointers(values.get(step) ?? null) : secretFields,
    });
  }
  journal.submissionEnded(path, { fingerprint, resources });
  const cause = drift.found.join(', ') || undefined;
  for (const id of resources)
    journal.report({ id, action: deployedBefore.has(foldId(id)) ? 'updated' : 'created', cause });
}

/** Returns the IDs that the engine wrote. After a failure, the inventory has those that it got to. */
async function runSubmission(
  action: Delegate,
  before: WorkloadStates,
  applying: Applying,
): Promise<string[]> {
  const { id: path, assessment } = action;
  const { round, writer, inputWatch } = applying;
  const { observer, group } = round;
  const { journal } = writer;
  const objects = namedObjects(assessment.values.keys());
  const claimed = [...(await claimAwsResources(action, round)), ...(await claimObjects(objects, round))];
  let running: Operation[] | undefined;
  const engine: EngineAccess = {
    radius: observer.radius,
    group,
    signal: observer.signal,
    until: inputWatch.signal,
    async onProgress(operations) {
      running = operations.filter(({ isRunning }) => isRunning);
      const ids = operations.map(({ id }) => id);
      // They are saved at once, since the engine may forget them.
      if (await recordReported(path, ids, observer, journal)) await journal.save();
    },
  };

  const ending = await runDeployment(assessment.request, engine, writer.radius, (submission) =>
    recordIntent(action, { submission, claimed, objects }, before, applying),
  ).catch((error: unknown) => {
    if (!observer.signal.aborted || running === undefined) throw error;
    const subject = running.map(({ id }) => shortId(id)).join(', ') || 'it';
    throw failed(
      'DeploymentFailed',
      `Radius's engine has not finished ${subject} in time: check that, or raise the timeout`,
    );
  });
  if (ending.kind === 'succeeded') await recordReported(path, ending.resources, observer, journal);
  journal.submissionEnded(path);
  if (ending.kind === 'succeeded') {
    const reported = new Set(ending.resources.map(foldId));
    return [...ending.resources, ...objects.flatMap(({ id }) => (reported.has(foldId(id)) ? [] : id))];
  }
  // An engine that keeps restarting says nothing about the commit.
  const reason = ending.kind === 'failed' ? 'DeploymentFailed' : 'ReconciliationFailed';
  throw failed(reason, `Radius's engine failed: ${ending.message}`);
}

async function recordIntent(
  { id: path, assessment: { own, values } }: Delegate,
  { submission, claimed, objects }: { submission: string; claimed: string[]; objects: Address[] },
  before: WorkloadStates,
  applying: Applying,
): Promise<void> {
  const { round, inputWatch } = applying;
  const { journal } = applying.writer;
  inputWatch.check();
  for (const step of own) {
    const { id, apiVersion } = step;
    journal.intendWrite({
      id,
      apiVersion,
      files: [path],
      secretFields: secretPointers(values.get(step) ?? null),
    });
    await journal.begin(id);
  }
  journal.intendSubmission(path, submission, claimed);
  journal.engineReported(path, objects);
  await journal.save();
  for (const { id, apiVersion } of own) {
    const live = await round.observer.read(id, apiVersion);
    for (const [key, workload] of await reclaimWorkloads(id, live, applying)) before.set(key, workload);
  }
  inputWatch.check();
}

/** The engine may quote a parameter, a body, or what it got from `listSecrets()` of a resource that it made. */
async function secretsOf(
  { node, assessment: { own, values } }: Delegate,
  { observer }: Round,
): Promise<string[]> {
  const listed = await Promise.all(
    // Most types have no such method, and the resource may not exist.
    own.map(({ id, apiVersion }) => observer.secrets(id, apiVersion).catch(() => null)),
  );
  const bodies = await Promise.all(
    own.map(async (step) => {
      const body = values.get(step) ?? null;
      // Without the schema, any field may be a sensitive one.
      return observer.schemas.of(step).then(
        (schema) => (isValueObject(body) ? concealSensitive(body, schema) : body),
        () => new Secret(revealKnown(body)),
      );
    }),
  );
  return secretTexts([
    ...node.deployment.delegation.values(),
    ...values.values(),
    bodies,
    new Secret(listed),
  ]);
}
