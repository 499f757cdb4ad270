import { authorizeRelease, planRequest, pruneScope, type Rendered } from '../../release/plan.ts';
import { pruneRelease } from '../../release/prune.ts';
import { type Inputs, renderRelease } from '../../release/render.ts';
import { readResourceTypes } from '../../release/resource-types.ts';
import { emptyLedger, type Ledger } from '../../pkg/deploy/apply/apply.ts';
import { deploy } from '../../pkg/deploy/deploy.ts';
import { closeDelegations } from '../../pkg/deploy/delegate/submissions.ts';
import { seekApproval } from './approval.ts';
import { openContext } from './context.ts';
import { readAhead, recollect } from './head-start.ts';
import { checkHealth } from './health.ts';
import { recordVersion } from './history/history.ts';
import { allFailures } from './outcome.ts';
import { writeOutputs } from './outputs.ts';
import type { Run } from './run.ts';
import { Recorder } from './history/snapshot.ts';
import { rivalWarnings } from './inputs/sources.ts';

/** An automatic rollback needs no approval, since the release has asked for it in advance. */
export type Purpose = 'present' | 'requested rollback' | 'automatic rollback';

/** Takes one set of inputs through every stage. Returns the digest of its files and values. */
export async function rollOut(
  run: Run,
  inputs: Inputs,
  purpose: Purpose,
  isLastWrite = false,
): Promise<string> {
  const { release, services, outcome } = run;
  const { metrics } = services;
  const recorder = new Recorder(inputs);
  outcome.secrets.push(...inputs.secrets);
  await using context = await openContext(run);
  const recollection = recollect(run);
  await authorizeRelease(release, context);
  readAhead(run, context);

  const rendering = await metrics.stage('render', () =>
    renderRelease(recorder.inputs, context.observer, services),
  );
  const types = await readResourceTypes(recorder.inputs);
  const digest = recorder.finish(services.identity.key);
  const rendered: Rendered = {
    inputs: recorder.inputs,
    rendering,
    types,
    context,
    isRollback: purpose !== 'present',
  };
  outcome.chosen = rendering.chosen;
  const hasOnlyTypes = types.length > 0 && rendering.files.length === 0;
  outcome.warnings = [...(hasOnlyTypes ? [] : rendering.warnings), ...(await rivalWarnings(inputs.sources))];

  const approval =
    purpose === 'automatic rollback' ? { mayDelete: () => false } : await seekApproval(run, rendered, digest);
  if ('held' in approval) {
    noteFiles(run, rendered, approval.held);
    await checkHealth(run, context);
    return digest;
  }

  run.startWaiting();
  const ledger = emptyLedger(outcome.changes);
  const onDeclared = (ids: string[], isComplete: boolean): void => {
    const digests = inputs.sources.map(({ artifact }) => artifact.digest);
    outcome.declared = isComplete ? ids : [...outcome.declared, ...ids];
    outcome.rendered = isComplete ? { generation: release.metadata.generation ?? 0, digests } : undefined;
  };
  const { findings, resolver } = await metrics.stage('deploy', () =>
    deploy({ ...planRequest(rendered, ledger, services), onDeclared, recollection }, run.saveIntent),
  );
  // A recollection serves once, so this time all is read.
  if (findings.isMisled) return await rollOut(run, inputs, purpose);
  noteFiles(run, rendered, ledger);
  outcome.drift = findings.drift;
  outcome.isPartial = findings.isPartial;
  await metrics.stage('verify', () => checkHealth(run, context));

  // A resource that seems to have left may be one that a broken file still declares, or has yet to replace.
  if (allFailures(outcome).length > 0 || outcome.health?.status !== 'True') return digest;
  await writeOutputs(run, rendering.deployments, resolver);
  if (purpose === 'present') {
    await closeDelegations(rendering.files, context);
    const inputs = {
      ...context,
      ...pruneScope(rendered),
      changes: outcome.changes,
      mayDelete: approval.mayDelete,
    };
    outcome.failures.push(...(await metrics.stage('prune', () => pruneRelease(release, inputs, services))));
    // The recipes that stayed for the prune can leave now.
    if (findings.keepsRecipes && !isLastWrite && outcome.failures.length === 0)
      return await rollOut(run, recorder.inputs, purpose, true);
    await recordVersion(run, recorder, digest);
  }
  if (outcome.failures.length > 0) return digest;
  outcome.pendingPlan = undefined;
  if (!findings.isPartial) services.recollections.keep(release, context);
  return digest;
}

function noteFiles({ outcome }: Run, { inputs, rendering }: Rendered, { failures }: Ledger): void {
  outcome.files = rendering.files.map(
    ({ path, template, warnings, deployment, delegationReason, failure }) => {
      const source = inputs.sources.find((each) => each.source === template?.source);
      return {
        path,
        template: template?.path,
        source: source && `${source.kind}/${source.name}`,
        delegationReason,
        warnings,
        failures: failure ? [failure] : [...((deployment && failures.get(deployment)) ?? [])],
      };
    },
  );
  for (const [{ path }, own] of failures) if (path === undefined) outcome.failures.push(...own);
}
