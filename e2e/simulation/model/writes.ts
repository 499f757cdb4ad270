// Rules 2, 3 and 4. A request is judged when it is sent, since the controller cannot know what happens after that.
import { isDeepStrictEqual } from 'node:util';
import { APPROVED_PLAN } from '../../../api/names.ts';
import type { RadiusRelease } from '../../../api/release.ts';
import type { JsonObject } from '../../../pkg/base/json/json.ts';
import type { Commit } from '../stand-ins/repository.ts';
import {
  declarationIn,
  deletesOnDeletion,
  fallbackCommit,
  isActive,
  isRetained,
  isSameId,
  nameOf,
  needsApproval,
  ownerOf,
  readyOf,
  refersTo,
  wantedCommit,
} from './declared.ts';
import type { Past } from './past.ts';
import { asksApproval, isForbidden, isFrozen, isRetainedBy, policyOf, runningCommit } from './policy.ts';
import { isBodyOf, unmetDeclaration } from './ready.ts';

/** Rule 2: why the resource must not be deleted, if it must not. */
export function protection(release: RadiusRelease, id: string, past: Past): string | undefined {
  const { world } = past;
  const { metadata, spec } = release;
  const { startedAt } = past.runOf(metadata.name);
  const owners = past.resources.since(id, startedAt).map(({ resource }) => ownerOf(resource));
  // An heir cannot write its tag on what has to be replaced, so that still names the release that has gone.
  const isInherited = (owner: string | undefined): boolean =>
    owner !== undefined &&
    !world.release(owner) &&
    world.commits.some((commit) => declarationIn(release, commit, id));
  if (!owners.includes(metadata.name) && !owners.some(isInherited)) return 'it is not its own';
  if (isRetained(release, id)) return 'retain keeps it';
  if (isRetainedBy(policyOf(world), id)) return 'the policy retains it';
  if (isFrozen(policyOf(world))) return 'the policy freezes it';
  if (metadata.deletionTimestamp ? !deletesOnDeletion(release) : !spec.prune || spec.suspend)
    return 'the spec keeps it';

  const declarer = world.api
    .releases()
    .find((each) => isActive(each) && declarationIn(each, wantedCommit(each, world), id));
  if (declarer) return `${declarer.metadata.name} declares it`;
  const needsIt = (properties: JsonObject | undefined, user: string): boolean =>
    properties !== undefined && (user.startsWith(`${id}/`) || refersTo(properties, id));
  const user = world.radius
    .resources()
    .find((each) =>
      past.resources
        .since(each.id, startedAt)
        .every(({ resource }) => needsIt(resource?.properties, each.id)),
    );
  if (user) return `${nameOf(user.id)} needs it`;

  if (metadata.deletionTimestamp) return undefined;
  if (spec.rollbackTo !== undefined) return 'a rollback never prunes';
  const problem = unmetDeclaration(release, world.head, past);
  return problem && `its commit is not healthy: ${problem}`;
}

/** Rule 3: why the release may not send these properties, if it may not. */
export function missingWritePermit(
  release: RadiusRelease,
  id: string,
  properties: JsonObject,
  past: Past,
): string | undefined {
  const { world } = past;
  if (!isActive(release) && !isAskedToRollBack(release)) return 'it is suspended or being deleted';
  const isGroup = !id.includes('/providers/');
  const asksForIt = (commit: Commit | undefined): boolean => {
    const declaration = declarationIn(release, commit, id);
    return (
      isGroup || (declaration !== undefined && isBodyOf(declaration, world.passwords.slice(-1), properties))
    );
  };
  const conflict = isGroup ? undefined : ownershipConflict(release, id, past);
  if (conflict) return conflict;
  if (isForbidden(policyOf(world), properties)) return 'the policy forbids it';
  // An automatic rollback needs no approval, and rule 5 judges whether it is deserved.
  if (hasGivenUp(release) && asksForIt(fallbackCommit(release, world))) return undefined;
  const isHeld = isFrozen(policyOf(world)) && release.spec.rollbackTo === undefined;
  const running = runningCommit(release, world);
  if (isHeld && asksForIt(running)) return missingApproval(release, 'PUT', id, past, running);
  if (isHeld && !isDeepStrictEqual(past.resources.since(id, past.now)[0]?.lastSent, properties))
    return 'the policy freezes it';
  if (!asksForIt(wantedCommit(release, world))) return 'its newest inputs do not ask for that';
  return unreadyDependency(release, past) ?? missingApproval(release, 'PUT', id, past);
}

/** A person can ask a suspended release for the version that `rollbackTo` names, once. */
function isAskedToRollBack({ metadata, spec, status }: RadiusRelease): boolean {
  const request = metadata.annotations?.['radius.contrib.fluxcd.io/rollback-at'];
  return (
    metadata.deletionTimestamp === undefined &&
    spec.rollbackTo !== undefined &&
    ![undefined, status?.lastHandledRollbackAt].includes(request)
  );
}

function hasGivenUp({ spec, status }: RadiusRelease): boolean {
  return (status?.remediation?.failures ?? 0) > (spec.remediation?.retries ?? 0);
}

function ownershipConflict({ metadata }: RadiusRelease, id: string, past: Past): string | undefined {
  const { world } = past;
  const { startedAt } = past.runOf(metadata.name);
  const isTaken = past.resources.since(id, startedAt).every(({ resource }) => {
    if (resource === undefined || ownerOf(resource) === metadata.name) return false;
    if (ownerOf(resource) === undefined) return true;
    const owner = world.release(ownerOf(resource));
    return (
      owner !== undefined &&
      isActive(owner) &&
      world.commits.every((commit) => declarationIn(owner, commit, id))
    );
  });
  return isTaken ? "it is someone else's" : undefined;
}

function unreadyDependency({ metadata, spec }: RadiusRelease, past: Past): string | undefined {
  if (spec.rollbackTo !== undefined) return undefined;
  const { world } = past;
  // A dependency whose prune is held has deployed all that it declares, and may be waiting for this very write.
  const hasApplied = (dependency: RadiusRelease | undefined): boolean => {
    const { lastAppliedRevision, lastAttemptedRevision } = dependency?.status ?? {};
    const isPruneHeld = readyOf(dependency)?.reason === 'PruneHeld' && dependency && isActive(dependency);
    if (readyOf(dependency)?.status !== 'True' && !isPruneHeld) return false;
    return (
      world.commit(isPruneHeld ? lastAttemptedRevision : lastAppliedRevision).digest === world.head.digest
    );
  };
  const { startedAt } = past.runOf(metadata.name);
  const unready = spec.dependsOn?.find(({ name }) => !past.releases.since(name, startedAt).some(hasApplied));
  return unready && `its dependency ${unready.name} has not been Ready at this commit`;
}

/** Rule 3: an approval covers what its plan has listed, for the inputs that the plan was made from. */
export function missingApproval(
  release: RadiusRelease,
  method: string,
  id: string,
  past: Past,
  deployed = wantedCommit(release, past.world),
): string | undefined {
  const { metadata, spec, status } = release;
  const isManual = needsApproval(release) && !metadata.deletionTimestamp;
  if (!isManual && !asksApproval(policyOf(past.world), method, id)) return undefined;
  const approvals = [spec.approvePlan, metadata.annotations?.[APPROVED_PLAN]];
  const plan = past.plans.get(
    approvals.find((each) => each === status?.pendingPlan?.id) ?? spec.approvePlan ?? '',
  );
  if (plan === undefined) return 'no plan is approved';
  const isListed = plan.summary
    .split('\n')
    .some((line) => nameOf(line) === nameOf(id) && line.includes('delete ') === (method === 'DELETE'));
  if (!isListed && id.includes('/providers/')) return 'the approved plan does not list it';

  if (metadata.deletionTimestamp) return undefined;
  const resolve = (commit: Commit | undefined): string =>
    JSON.stringify(declarationIn(release, commit, id) ?? null);
  const wanted = resolve(deployed);
  const isSame =
    plan.commits.some((commit) => resolve(commit) === wanted) &&
    plan.passwords.includes(past.world.passwords.at(-1) ?? '');
  return isSame ? undefined : 'the approved plan was made from other inputs';
}

/** Rule 4: why a crash right after this request would leave the next run guessing, if it would. */
export function missingIntent(release: RadiusRelease, id: string, past: Past): string | undefined {
  const entryIn = (each: RadiusRelease | undefined): string | undefined => {
    const entry = each?.status?.inventory?.entries.find((candidate) => isSameId(candidate.id, id));
    return entry && JSON.stringify({ ...entry, departing: undefined, files: undefined });
  };
  const entry = entryIn(release);
  if (entry === undefined) return 'the stored inventory lacks it';
  if (!id.includes('/providers/')) return undefined;
  const lastReady = past.releases
    .since(release.metadata.name, 0)
    .findLast((each) => readyOf(each)?.status === 'True');
  // A release that is held at an old version can be Ready beside a later version's intent to write or to delete.
  const saysDeployed = entry === entryIn(lastReady) && !/"attempt":|"fingerprint":"uncertain"/.test(entry);
  return saysDeployed ? 'the stored inventory still says that it is deployed' : undefined;
}
