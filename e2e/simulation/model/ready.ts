// Rule 1: Ready is true.
import type { RadiusRelease } from '../../../api/release.ts';
import type { JsonObject } from '../../../pkg/base/json/json.ts';
import { type Commit, type Declaration, idOf, propertiesOf, recipeOf } from '../stand-ins/repository.ts';
import { declarationsOf, filesOf, ownerOf, readyOf } from './declared.ts';
import type { Past, ResourceState } from './past.ts';

export function isBodyOf(
  declaration: Declaration,
  passwords: string[],
  properties: JsonObject | undefined,
): boolean {
  return passwords.some(
    (each) => JSON.stringify(propertiesOf(declaration, each)) === JSON.stringify(properties),
  );
}

/** Why the release's Ready=True is false, if it is. */
export function falseReady(release: RadiusRelease, past: Past): string | undefined {
  const generation = readyOf(release)?.observedGeneration;
  const observed = past.releases
    .since(release.metadata.name, 0)
    .find((each) => each?.metadata.generation === generation);
  if (observed === undefined || observed.spec.suspend) return undefined;
  const commit = past.world.commit(release.status?.lastAppliedRevision);
  const problem = unmetDeclaration(observed, commit, past);
  return problem && `${release.metadata.name} is Ready at ${commit.revision}, but ${problem}`;
}

/**
 * What a run cannot have seen to match and be healthy, because it was not so at any moment since the
 * run's last write. What goes wrong after that moment is for the next run to find.
 */
export function unmetDeclaration(release: RadiusRelease, commit: Commit, past: Past): string | undefined {
  if (filesOf(release, commit).some(({ isBroken }) => isBroken)) return 'one of its files is broken';
  const declarations = declarationsOf(release, commit);
  const environment = declarations.find(({ kind }) => kind === 'environment');
  for (const declaration of declarations) {
    const problem = problemWith(declaration, release, environment, past);
    if (problem) return `${declaration.name} ${problem}`;
  }
  return undefined;
}

function problemWith(
  declaration: Declaration,
  { metadata, spec }: RadiusRelease,
  environment: Declaration | undefined,
  past: Past,
): string | undefined {
  const { wroteAt, firstPassword } = past.runOf(metadata.name);
  const passwords = past.world.passwords.slice(firstPassword);
  const repairsDrift = (spec.driftDetection?.mode ?? 'enabled') === 'enabled';

  const difference = ({ resource, isByHand, lastSent }: ResourceState): string | undefined => {
    if (isByHand && !repairsDrift && isBodyOf(declaration, passwords, lastSent)) return undefined;
    if (resource === undefined) return 'does not exist';
    if (ownerOf(resource) !== metadata.name) return `belongs to ${ownerOf(resource) ?? 'nobody'}`;
    if (!isBodyOf(declaration, passwords, resource.properties)) return 'differs from its declaration';
    if (resource.state !== 'Succeeded') return `is ${resource.state}`;
    const isStale = declaration.kind === 'cache' && environment && resource.recipe !== recipeOf(environment);
    return isStale ? 'was made by another recipe' : undefined;
  };
  const states = past.resources.since(idOf(declaration), wroteAt);
  const matching = states.filter((state) => difference(state) === undefined);
  if (matching.length === 0) return states.map(difference).at(-1);

  const key = matching[0]?.resource?.workload;
  if (key === undefined || matching.some(({ resource }) => resource === undefined)) return undefined;
  const { name, version, replicas = 1 } = declaration;
  const problems = past.workloads.since(key, wroteAt).map((workload) => {
    if (workload?.pods !== 'ready')
      return workload ? `has pods that are ${workload.pods}` : 'has no Deployment';
    const isEdited = workload.image !== `${name}:${version}` || workload.replicas !== replicas;
    return isEdited && repairsDrift ? `runs ${workload.replicas} of ${workload.image}` : undefined;
  });
  return problems.includes(undefined) ? undefined : problems.at(-1);
}
