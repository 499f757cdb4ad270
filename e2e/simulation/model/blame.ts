// Rule 5: a fault of the surroundings is no fault of the commit.
import type { RadiusRelease } from '../../../api/release.ts';
import { idOf, propertiesOf } from '../stand-ins/repository.ts';
import { declarationsOf, filesOf, isSameId, wantedCommit } from './declared.ts';
import type { Past } from './past.ts';
import { isForbidden } from './policy.ts';

const DEFAULT_TIMEOUT_MS = 15 * 60_000;

/** Why the new status blames the commit without cause, if it does. */
export function wrongBlame(
  before: RadiusRelease | undefined,
  after: RadiusRelease,
  past: Past,
): string | undefined {
  const [earlier, counted] = [before?.status?.remediation, after.status?.remediation];
  const isCounted = counted && (counted.inputs !== earlier?.inputs || counted.failures > earlier.failures);
  if (isCounted && !hasFailed(after, past))
    return `it uses up a retry although nothing of it has failed: ${counted.message}`;

  const [stalledBefore, stalled] = [before, after].map((each) =>
    each?.status?.conditions?.find(({ type }) => type === 'Stalled'),
  );
  if (stalled === undefined || stalled.message === stalledBefore?.message) return undefined;
  return mayStall(after, stalled.reason, past)
    ? undefined
    : `it stalls with ${stalled.reason}: ${stalled.message}`;
}

/** Whether an operation of the release was Failed, or its pods were unhealthy, at any time during its run. */
function hasFailed(release: RadiusRelease, past: Past): boolean {
  const { startedAt, startedAtMs } = past.runOf(release.metadata.name);
  return (
    Date.now() - startedAtMs >= DEFAULT_TIMEOUT_MS ||
    hasLostContainer(release, past) ||
    past
      .statesOwnedBy(release.metadata.name, startedAt)
      .some(
        ({ state, workload }) =>
          state === 'Failed' ||
          (workload !== undefined &&
            past.workloads.since(workload, startedAt).some((each) => isFailing(each?.pods, release))),
      )
  );
}

/** A release that is told not to repair drift finds a container that someone has deleted unhealthy. */
function hasLostContainer(release: RadiusRelease, { world }: Past): boolean {
  return (
    (release.spec.driftDetection?.mode ?? 'enabled') !== 'enabled' &&
    declarationsOf(release, world.head).some(
      (each) =>
        each.kind === 'container' &&
        !world.radius.get(idOf(each)) &&
        release.status?.inventory?.entries.some(
          ({ id, fingerprint }) => fingerprint && isSameId(id, idOf(each)),
        ),
    )
  );
}

/** Pods that are starting count only if they had failed before, since crashing pods restart. */
function isFailing(pods: string | undefined, { status }: RadiusRelease): boolean {
  const hadFailed = status?.conditions?.some(
    ({ type, status: value }) => type === 'Healthy' && value === 'False',
  );
  return pods !== 'ready' && (pods !== 'starting' || hadFailed === true);
}

function mayStall(release: RadiusRelease, reason: string, past: Past): boolean {
  const { world } = past;
  const { startedAt, firstCommit } = past.runOf(release.metadata.name);
  const specs = past.releases.since(release.metadata.name, startedAt).filter((each) => each !== undefined);
  const commits = world.commits.slice(firstCommit);
  switch (reason) {
    case 'BuildFailed':
      return commits.some((commit) => filesOf(release, commit).some(({ isBroken }) => isBroken));
    case 'PolicyViolation':
      // A rollback deploys an earlier commit.
      return world.commits
        .flatMap((commit) => declarationsOf(release, commit))
        .some((each) => past.policies.some((policy) => isForbidden(policy, propertiesOf(each, ''))));
    case 'VersionNotFound':
      return specs.some((each) => wantedCommit(each, world) === undefined);
    case 'RetriesExceeded':
      return specs.some(
        ({ spec }) => (release.status?.remediation?.failures ?? 0) > (spec.remediation?.retries ?? 0),
      );
    case 'ReplacementRequired':
      return declarationsOf(release, world.head).some(
        (each) => each.environment && world.radius.get(idOf(each)),
      );
    default:
      return false;
  }
}
