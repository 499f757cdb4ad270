import { Secret } from '../../arm/value.ts';
import type { Operation } from './engine/operations.ts';
import { type EngineAccess, runDeployment } from './engine/submission.ts';
import { foldId, parseResourceId, shortId } from '../../radius/ids.ts';
import { asFailure, failed } from '../../base/failure.ts';
import type { SaveIntent } from '../apply/apply.ts';
import type { Change, DeployContext } from '../plan/context.ts';
import { takeBaseline } from '../plan/drift.ts';
import { secretPointers } from '../plan/changes/field-changes.ts';
import type { Graph, DelegationNode } from '../graph/graph.ts';
import { createGroup, recordGroup } from '../plan/group.ts';
import { assessDelegation, type DelegationAssessment, settleDelegation } from '../plan/delegation.ts';
import { finishSubmission, recordReported } from './submissions.ts';
import { UNCERTAIN } from '../inventory/inventory.ts';
import { redactFailure, secretTexts } from '../../secrets/redact.ts';
import { createDefaultPack, reclaimWorkloads } from '../apply/write.ts';

/** Has Radius's engine deploy a file, unless it proves unchanged. */
export async function delegation(
  node: DelegationNode,
  graph: Graph,
  context: DeployContext,
  saveIntent: SaveIntent,
): Promise<Change[]> {
  const { inventory, observer } = context;
  const { path } = node.deployment;
  await finishSubmission(path, context);
  // Whatever is still pending comes after this file, so the engine will read it as it is now.
  const assessment = await assessDelegation(node, graph, () => false, context);
  const { own, values, fingerprint, drift, isDue } = assessment;
  if (!isDue) {
    settleDelegation(node, assessment, context);
    return [];
  }

  const deployedBefore = new Set(
    inventory.entries().flatMap((entry) => (entry.fingerprint ? foldId(entry.id) : [])),
  );
  const written = await submit(path, assessment, context, saveIntent)
    .finally(() => {
      for (const { id } of own) observer.forget(id);
      for (const id of inventory.handOffs.get(path)?.resources ?? []) observer.forget(id);
    })
    .catch(async (error: unknown) => {
      throw redactFailure(asFailure(error, 'DeploymentFailed'), await secretsOf(node, assessment, context));
    });

  for (const step of own)
    inventory.update(step.id, { secretFields: secretPointers(values.get(step) ?? null) });
  const ownIds = new Set(own.map(({ id }) => foldId(id)));
  // A resource that another file writes first keeps the fingerprint that it has from there.
  const entries = written
    .filter((id) => ownIds.has(foldId(id)) || !graph.declarations.has(foldId(id)))
    .flatMap((id) => inventory.get(id) ?? []);
  for (const entry of entries) {
    inventory.update(entry.id, { fingerprint });
    if (parseResourceId(entry.id)) await takeBaseline(entry, context);
  }
  inventory.handOffs.set(path, { path, fingerprint, resources: written });
  settleDelegation(node, assessment, context);
  const cause = drift.length > 0 ? drift.join(', ') : undefined;
  return written.map((id) => ({ id, action: deployedBefore.has(foldId(id)) ? 'updated' : 'created', cause }));
}

/** Returns the IDs that the engine wrote. After a failure, the inventory has those that it got to. */
async function submit(
  path: string,
  assessment: DelegationAssessment,
  context: DeployContext,
  saveIntent: SaveIntent,
): Promise<string[]> {
  const { inventory, observer, group } = context;
  let running: Operation[] = [];
  const engine: EngineAccess = {
    radius: observer.radius,
    group,
    signal: observer.signal,
    async onProgress(operations) {
      running = operations.filter(({ isRunning }) => isRunning);
      const ids = operations.map(({ id }) => id);
      // Saved at once, since the engine may forget them.
      if (await recordReported(path, ids, context)) await saveIntent();
    },
  };

  const ending = await runDeployment(assessment.request, engine, (submission) =>
    prepare({ path, submission }, assessment, context, saveIntent),
  ).catch((error: unknown) => {
    if (!observer.signal.aborted) throw error;
    const subject = running.map(({ id }) => shortId(id)).join(', ') || 'it';
    throw failed(
      'DeploymentFailed',
      `Radius's engine has not finished ${subject} in time: check that, or raise the timeout`,
    );
  });
  if (ending.kind === 'succeeded') await recordReported(path, ending.resources, context);
  inventory.handOffs.set(path, { path, resources: inventory.handOffs.get(path)?.resources });
  if (ending.kind === 'failed') throw failed('DeploymentFailed', `Radius's engine failed: ${ending.message}`);
  return ending.resources;
}

/** Records the intent, and then makes what the engine needs and does not make. */
async function prepare(
  { path, submission }: { path: string; submission: string },
  { own, values, needsDefaultPack }: DelegationAssessment,
  context: DeployContext,
  saveIntent: SaveIntent,
): Promise<void> {
  const { inventory, observer } = context;
  const isGroupMissing = await recordGroup(context);
  for (const step of own) {
    const { id, apiVersion } = step;
    const entry = inventory.get(id);
    const secretFields = secretPointers(values.get(step) ?? null, entry?.secretFields);
    inventory.set({
      files: [path],
      ...entry,
      id,
      apiVersion,
      secretFields,
      attempt: undefined,
      fingerprint: entry?.fingerprint && UNCERTAIN,
    });
  }
  inventory.handOffs.set(path, { path, submission, resources: inventory.handOffs.get(path)?.resources });
  await saveIntent();

  if (isGroupMissing) await createGroup(context);
  if (needsDefaultPack) await createDefaultPack(observer);
  for (const { id, apiVersion } of own)
    await reclaimWorkloads(id, await observer.read(id, apiVersion), context);
}

/** The engine may quote a parameter, a body, or what it got from `listSecrets()` of a resource that it made. */
async function secretsOf(
  { deployment }: DelegationNode,
  { own, values }: DelegationAssessment,
  { observer }: DeployContext,
): Promise<string[]> {
  const listed = await Promise.all(
    // Most types have no such method, and the resource may not exist.
    own.map(({ id, apiVersion }) => observer.secrets(id, apiVersion).catch(() => null)),
  );
  return secretTexts([...deployment.delegation.values(), ...values.values(), new Secret(listed)]);
}
