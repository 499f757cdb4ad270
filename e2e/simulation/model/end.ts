// Rules 6 and 7: once changes and faults stop, each release is Ready, or is held up by an input that a person can change.
import type { RadiusRelease } from '../../../api/release.ts';
import { digString } from '../../../pkg/base/json/json.ts';
import type { Resource } from '../stand-ins/radius.ts';
import { type Declaration, idOf, propertiesOf, TYPES } from '../stand-ins/repository.ts';
import type { World } from '../world.ts';
import {
  cannotWork,
  declarationIn,
  declarationsOf,
  deletesOnDeletion,
  fallbackCommit,
  filesOf,
  isActive,
  isRetained,
  isSameId,
  nameOf,
  needsApproval,
  ownerOf,
  readyOf,
  referencesIn,
  refersTo,
  wantedCommit,
} from './declared.ts';
import type { Past } from './past.ts';
import { isForbidden, isFrozen, isRetainedBy, policyOf, runningCommit } from './policy.ts';
import { isBodyOf } from './ready.ts';

export function isDone(release: RadiusRelease, world: World): boolean {
  const ready = readyOf(release);
  return (
    ready?.status === 'True' &&
    ready.observedGeneration === release.metadata.generation &&
    world.commit(release.status?.lastAppliedRevision).digest === wantedCommit(release, world)?.digest
  );
}

/** Whether the reason that the release gives leads to an input. Releases that only wait for each other have none. */
export function isHeldByInput(release: RadiusRelease, world: World, waiting: string[] = []): boolean {
  const { metadata, spec, status } = release;
  if (waiting.includes(metadata.name)) return false;
  if (spec.suspend) return true;
  if (isDone(release, world)) return false;
  const policy = policyOf(world);
  const plan = needsApproval(release) || policy.requireApproval ? status?.pendingPlan?.id : undefined;
  if (plan !== undefined && plan !== spec.approvePlan && readyOf(release)?.message.includes(plan))
    return true;
  const isHeld = (other: RadiusRelease): boolean => isHeldByInput(other, world, [...waiting, metadata.name]);
  const commit = wantedCommit(release, world);
  const declarations = declarationsOf(release, commit);
  const lacksReference = (): boolean => declarations.some((each) => refersToMissing(each, release, world));
  const breaksRule = (each: Declaration): boolean => isForbidden(policy, propertiesOf(each, ''));

  switch (readyOf(release)?.reason) {
    case 'BuildFailed':
      return filesOf(release, commit).some(({ isBroken }) => isBroken);
    case 'PolicyViolation':
      return declarations.some(breaksRule);
    case 'Frozen':
      return isFrozen(policy);
    case 'VersionNotFound':
      return commit === undefined;
    case 'RetriesExceeded':
      return spec.remediation !== undefined;
    case 'DeploymentFailed':
    case 'HealthCheckFailed':
      return (
        declarations.some((each) => cannotWork(each) || isLeftBroken(each, release, world)) ||
        lacksReference() ||
        // The commit is frozen, and a rule or a new password keeps the version that runs from being repaired.
        (isFrozen(policy) &&
          declarationsOf(release, runningCommit(release, world)).some(
            (each) => breaksRule(each) || awaitsPassword(each, world),
          ))
      );
    case 'DependencyNotReady':
      // Releases that are deleted together go in the reverse order.
      if (metadata.deletionTimestamp)
        return world.api
          .releases()
          .some(
            (other) =>
              other.metadata.deletionTimestamp &&
              other.spec.dependsOn?.some(({ name }) => name === metadata.name) &&
              isHeld(other),
          );
      return (
        lacksReference() ||
        (spec.dependsOn ?? []).some(({ name }) => {
          const dependency = world.release(name);
          if (dependency === undefined || dependency.metadata.deletionTimestamp) return true;
          return dependency.spec.rollbackTo !== undefined || isHeld(dependency);
        })
      );
    case 'OwnershipConflict':
      return declarations.map(idOf).some((id) => {
        const resource = world.radius.get(id);
        const owner = world.release(ownerOf(resource));
        if (resource === undefined || owner === release) return false;
        return (
          ownerOf(resource) === undefined ||
          (owner !== undefined &&
            (wants(owner, id, world) || mayYetWant(owner, id, world) || isUnrendered(owner, world)))
        );
      });
    case 'PruneHeld':
      return (
        world.api
          .releases()
          .some(
            (other) =>
              other !== release &&
              other.spec.group === spec.group &&
              isActive(other) &&
              isUnrendered(other, world),
          ) ||
        leftovers(release, world).some(({ id }) =>
          usersOf(id, world).some((user) => staysAsUser(user, id, release, world, isHeld)),
        )
      );
    default:
      return false;
  }
}

function awaitsPassword(declaration: Declaration, { passwords, radius }: World): boolean {
  const { properties } = radius.get(idOf(declaration)) ?? {};
  return (
    declaration.hasSecret === true &&
    passwords.length > 1 &&
    !isBodyOf(declaration, passwords.slice(-1), properties)
  );
}

/** The controller cannot know what a release declares while it is suspended or a file of it is broken. */
function isUnrendered(release: RadiusRelease, world: World): boolean {
  const commit = wantedCommit(release, world);
  return (
    release.spec.suspend === true ||
    commit === undefined ||
    // One that `rollbackTo` holds renders its source too, since a file may have moved to it.
    [commit, world.head].some((each) => filesOf(release, each).some(({ isBroken }) => isBroken))
  );
}

function wants(release: RadiusRelease, id: string, world: World): boolean {
  const fallback =
    readyOf(release)?.reason === 'RetriesExceeded' ? fallbackCommit(release, world) : undefined;
  const commits = release.metadata.deletionTimestamp ? [] : [wantedCommit(release, world), fallback];
  return commits.some((commit) => declarationIn(release, commit, id));
}

/** A release that `rollbackTo` holds keeps all that it has, and will deploy what its source declares. */
function mayYetWant(release: RadiusRelease, id: string, world: World): boolean {
  const isKept = ownerOf(world.radius.get(id)) === release.metadata.name;
  return (
    release.spec.rollbackTo !== undefined && (isKept || declarationIn(release, world.head, id) !== undefined)
  );
}

function refersToMissing(declaration: Declaration, release: RadiusRelease, world: World): boolean {
  const drifts = (release.spec.driftDetection?.mode ?? 'enabled') !== 'enabled';
  return referencesIn(propertiesOf(declaration, '')).some(
    (id) => !world.radius.get(id) && (drifts || !wants(release, id, world)),
  );
}

/** A person has broken the workload, and the release is told not to repair drift. */
function isLeftBroken(declaration: Declaration, { spec }: RadiusRelease, world: World): boolean {
  if (declaration.kind !== 'container' || (spec.driftDetection?.mode ?? 'enabled') === 'enabled')
    return false;
  return world.deployments.get(world.radius.get(idOf(declaration))?.workload ?? '')?.pods !== 'ready';
}

/** What carries the release's tag although the release does not want it. */
function leftovers(release: RadiusRelease, world: World): Resource[] {
  const commit = release.metadata.deletionTimestamp ? undefined : wantedCommit(release, world);
  return world.radius
    .resources()
    .filter((each) => ownerOf(each) === release.metadata.name && !declarationIn(release, commit, each.id));
}

function usersOf(id: string, world: World): Resource[] {
  return world.radius.resources().filter((each) => refersTo(each.properties, id));
}

/** Whether nothing but a change of input can end the user's reference to the resource. */
function staysAsUser(
  user: Resource,
  id: string,
  release: RadiusRelease,
  world: World,
  isHeld: (other: RadiusRelease) => boolean,
): boolean {
  const owner = world.release(ownerOf(user));
  if (!owner?.status?.inventory?.entries.some((entry) => isSameId(entry.id, user.id))) return true;
  // The user may be on its way to another release, which has to take it over first.
  const declarers = world.api.releases().filter((each) => wants(each, user.id, world));
  const asksForIt = declarers.some((each) => {
    const declaration = declarationIn(each, wantedCommit(each, world), user.id);
    return declaration && refersTo(propertiesOf(declaration, ''), id);
  });
  const isByHand = user.writer === undefined;
  return (
    asksForIt ||
    isByHand ||
    owner.spec.rollbackTo !== undefined ||
    [owner, ...declarers].some((each) => each !== release && isHeld(each))
  );
}

/** What is wrong in Radius although the release is done, beyond what a single run can be asked to see. */
export function lastingFault(release: RadiusRelease, past: Past): string | undefined {
  const { world } = past;
  for (const declaration of declarationsOf(release, wantedCommit(release, world))) {
    const resource = world.radius.get(idOf(declaration));
    const environment = world.radius.get(digString(resource?.properties, 'environment') ?? '');
    const recipe = digString(environment?.properties, 'recipes', TYPES.cache, 'default', 'templatePath');
    if (declaration.kind === 'cache' && resource?.writer !== undefined && resource.recipe !== recipe)
      return `${declaration.name} was made by a recipe that its environment no longer has`;
  }
  const isPruning = release.spec.rollbackTo === undefined;
  const leak = isPruning
    ? leftovers(release, world).find(({ id }) => !mayStay(release.metadata.name, id, past))
    : undefined;
  return leak && `${nameOf(leak.id)} was never deleted`;
}

/** Whether the release has ever been told to keep the resource, another wants it, or something that stays needs it. */
export function mayStay(owner: string, id: string, past: Past, needed: string[] = []): boolean {
  const { world } = past;
  const keeps = (each: RadiusRelease | undefined): boolean =>
    each !== undefined &&
    (isRetained(each, id) || (each.metadata.deletionTimestamp ? !deletesOnDeletion(each) : !each.spec.prune));
  const states = past.releases.since(owner, 0);
  const wasWanted = (other: RadiusRelease): boolean =>
    world.commits.some((commit) => declarationIn(other, commit, id));
  // What the deleted release has kept may have referred to it, and have been changed or deleted by others since.
  const wasNeeded = (): boolean => {
    const beforeDeletion = past.releases.lastTime(
      owner,
      (each) => !!each && !each.metadata.deletionTimestamp,
    );
    return past
      .statesOwnedBy(owner, beforeDeletion)
      .filter((user) => refersTo(user.properties, id) && !needed.includes(user.id))
      .some((user) => mayStay(owner, user.id, past, [...needed, id]));
  };
  const isGone = world.release(owner) === undefined;
  return (
    states.some(keeps) ||
    past.policies.some((policy) => isRetainedBy(policy, id)) ||
    world.api
      .releases()
      .some(
        (other) =>
          other.metadata.name !== owner &&
          (isUnrendered(other, world)
            ? wasWanted(other)
            : wants(other, id, world) || mayYetWant(other, id, world)),
      ) ||
    (isGone &&
      (usersOf(id, world).length > 0 ||
        past.everyRelease().some((other) => other.metadata.name !== owner && wasWanted(other)) ||
        wasNeeded()))
  );
}
