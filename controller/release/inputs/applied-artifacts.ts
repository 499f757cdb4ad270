// One commit can change a release's files, its spec and the specs of its sources, and each of those arrives by itself.
// This decides whether they have all arrived, so that no mixture of two commits is ever deployed.
import { ConditionType } from '../../../api/reasons.ts';
import { type RadiusRelease, readyCondition, sourceKey, sourceName } from '../../../api/release.ts';
import { parseDuration } from '../../../pkg/base/duration.ts';
import { briefly, type Failure, stalled, waiting } from '../../../pkg/base/failure.ts';
import { isAppliedBy, KUSTOMIZATION, type Kustomization, phaseOf } from '../../../pkg/flux/kustomizations.ts';
import { isSameRevision } from '../../../pkg/flux/repository.ts';
import { objectKey } from '../../../pkg/kube/objects.ts';
import { findCondition } from '../../../pkg/runtime/conditions.ts';
import type { Run } from '../run.ts';
import { type Applier, awaits, awaitsThroughOthers, readAppliers, type Sources } from './appliers.ts';
import type { FoundArtifact } from './config-map-source.ts';
import { currentArtifacts } from './sources.ts';

/** A Kustomization with `dependsOn` looks only every 30 seconds, and may be the last of a chain. */
const APPLY_PATIENCE_MS = 120_000;

export interface AppliedArtifacts {
  artifacts: FoundArtifact[];
  /** Why they may not be deployed yet. */
  hold: Failure | undefined;
}

/** Throws if a source is not ready. It notes in the outcome what the release's status means to its appliers. */
export async function appliedArtifacts(run: Run): Promise<AppliedArtifacts> {
  const { release, services, outcome, signal } = run;
  const { appliers: all, sources } = await readAppliers(run);
  const follow = ({ kustomization }: Applier): void =>
    services.readers.note(objectKey(release.metadata), kustomizationKey(kustomization));
  // To wait for one of these would close a circle.
  const appliers = all.filter((each) => !awaitsThroughOthers(each.kustomization, release, services.watches));
  const stuck = appliers.find((each) => isOvertaken(each) && awaits(each.kustomization, release));
  outcome.deadlock = stuck && deadlockWith(stuck);
  if (stuck) follow(stuck);
  outcome.isAwaited = appliers.some((each) => willCheckNews(each, release));

  const newest = await currentArtifacts(release, services, signal, (name) => sources.get(sourceKey(name)));
  const artifacts = isReady(release)
    ? newest
    : newest.map((each) => underCheck(each, appliers, sources, run));
  for (const applier of appliers) {
    const pending = pendingRevision(applier, artifacts, sources, release);
    if (pending === undefined) continue;
    follow(applier);
    return { artifacts: newest, hold: holdFor(applier, pending, release) };
  }
  outcome.isOutdated = artifacts.some(({ isOutdated }) => isOutdated);
  return { artifacts, hold: undefined };
}

export function kustomizationKey({ metadata }: Kustomization): string {
  return `${KUSTOMIZATION.kind}/${objectKey(metadata)}`;
}

function isReady(release: RadiusRelease): boolean {
  const ready = readyCondition(release);
  return ready?.status === 'True' && ready.observedGeneration === release.metadata.generation;
}

/** Its source has a newer revision, which it will not apply until the health check of this one has ended. */
function isOvertaken({ kustomization, newest, shared }: Applier): boolean {
  return (
    shared.length > 0 &&
    phaseOf(kustomization) === 'checking' &&
    newest !== undefined &&
    newest !== kustomization.status?.lastAttemptedRevision
  );
}

/** Whether its next health check would take the release's verdict on an earlier revision for one on the newest. */
function willCheckNews(applier: Applier, release: RadiusRelease): boolean {
  const { kustomization, newest, shared } = applier;
  if (newest === undefined || isOvertaken(applier) || !awaits(kustomization, release)) return false;
  return shared.some((key) => !isSameRevision(newest, triedRevision(release, key)));
}

/** The earlier artifact whose rollout a Kustomization is still checking, or else the newest. It never goes back. */
function underCheck(newest: FoundArtifact, appliers: Applier[], sources: Sources, run: Run): FoundArtifact {
  const key = sourceKey(newest);
  const source = sources.get(key);
  const checked = appliers.find(
    ({ kustomization, shared }) => shared.includes(key) && phaseOf(kustomization) === 'checking',
  )?.kustomization.status?.lastAttemptedRevision;
  if (source === undefined || isSameRevision(checked, newest.artifact.revision)) return newest;
  const tried = triedRevision(run.release, key);
  const artifact = run.services.watches.recentArtifacts
    .of(source)
    .find(({ revision }) => isSameRevision(checked, revision) || revision === tried);
  return artifact && isSameRevision(checked, artifact.revision)
    ? { ...newest, artifact, isOutdated: true }
    : newest;
}

function triedRevision(release: RadiusRelease, key: string): string | undefined {
  return release.status?.sources?.find((each) => sourceKey(sourceName(release, each)) === key)?.revision;
}

/** The revision that the applier has to finish with before the artifacts fit the specs. */
function pendingRevision(
  { kustomization, shared }: Applier,
  artifacts: FoundArtifact[],
  sources: Sources,
  release: RadiusRelease,
): string | undefined {
  const { lastAttemptedRevision, lastAppliedRevision } = kustomization.status ?? {};
  // From another repository, it matters only while it may have changed one spec and not yet the next.
  if (shared.length === 0) {
    const isMidway = phaseOf(kustomization) === 'applying' && lastAttemptedRevision !== lastAppliedRevision;
    return isMidway ? lastAttemptedRevision : undefined;
  }
  return artifacts.find((each) => {
    const [key, { revision }] = [sourceKey(each), each.artifact];
    if (!shared.includes(key)) return false;
    // A newer spec of the source cannot change an earlier artifact. After a bootstrap, this is the root Kustomization.
    const others = [release, ...[...sources].flatMap(([other, source]) => (other === key ? [] : source))];
    if (each.isOutdated && !others.some((object) => isAppliedBy(object, kustomization))) return false;
    return !hasApplied(kustomization, revision, triedRevision(release, key) === revision);
  })?.artifact.revision;
}

/** A Kustomization goes through its phases again at each interval, so what the release has tried already stays admitted. */
function hasApplied(kustomization: Kustomization, revision: string, isTried: boolean): boolean {
  const { lastAttemptedRevision, lastAppliedRevision } = kustomization.status ?? {};
  if (!isSameRevision(lastAttemptedRevision, revision)) return false;
  const phase = phaseOf(kustomization);
  if (isTried || phase === 'checking' || phase === 'unhealthy') return true;
  // A branch may have been reset to the last applied revision, and other objects have been applied since.
  return phase !== 'applying' && lastAppliedRevision === lastAttemptedRevision;
}

/** The Kustomization's own message is left out, since it may belong to another tenant and quote a secret. */
function holdFor(applier: Applier, revision: string, release: RadiusRelease): Failure {
  const { metadata, spec, status } = applier.kustomization;
  const phase = phaseOf(applier.kustomization);
  const subject = `the Kustomization ${objectKey(metadata)}`;
  const look = `flux get kustomization ${metadata.name} --namespace ${metadata.namespace}`;
  const reason = findCondition(status?.conditions, ConditionType.Ready)?.reason ?? '';
  if (phase === 'failed' && isSameRevision(status?.lastAttemptedRevision, revision)) {
    const message = `${subject} has failed to apply ${revision} (${reason}): see why with \`${look}\`, and mend or suspend it`;
    return waiting('DependencyNotReady', message);
  }
  // Each retry of the Kustomization passes through this phase, and that is no news.
  const shown = readyCondition(release);
  if (phase === 'applying' && shown?.message.startsWith(`${subject} has failed to apply ${revision} `))
    return waiting('DependencyNotReady', shown.message);

  const state = phase === 'failed' || phase === 'waiting' ? reason : status?.lastAttemptedRevision;
  const hold = waiting(
    'DependencyNotReady',
    `${subject} has yet to apply ${revision}${state ? ` (it is at ${state})` : ''}: see \`${look}\``,
  );
  if (phase !== 'checking' || !awaits(applier.kustomization, release))
    return briefly(hold, APPLY_PATIENCE_MS);
  // A release that ceased to be ready would now keep the check from passing, so it stays ready while the check may last.
  if (isReady(release))
    return briefly(hold, APPLY_PATIENCE_MS + parseDuration(spec.timeout ?? spec.interval));
  return isOvertaken(applier) ? hold : briefly(hold, APPLY_PATIENCE_MS);
}

/** A health check fails at once for an object that has stalled, and the Kustomization then takes the newer revision. */
function deadlockWith({ kustomization: { metadata, status }, newest = '' }: Applier): Failure {
  return stalled(
    'RevisionSuperseded',
    `gave up ${status?.lastAttemptedRevision ?? ''}, so that the Kustomization ${objectKey(metadata)} stops waiting for it and applies ${newest}`,
  );
}
