// An entry of `dependsOn` that is judged from the object itself, which is read with the release's own rights.
import { RADIUS_RELEASE } from '../../../api/names.ts';
import { type Dependency, type RadiusRelease, sourceKey } from '../../../api/release.ts';
import { compileCondition, type Condition, InvalidExpressionError } from '../../../pkg/base/cel/condition.ts';
import { bind } from '../../../pkg/base/cel/values.ts';
import { stalled } from '../../../pkg/base/failure.ts';
import type { JsonObject } from '../../../pkg/base/json/json.ts';
import { errorMessage } from '../../../pkg/base/thrown.ts';
import { KUSTOMIZATION, type Kustomization, sourceOf } from '../../../pkg/flux/kustomizations.ts';
import { refusedPermission, userOf } from '../../../pkg/kube/access-review.ts';
import { hasStatus, type KubeClient } from '../../../pkg/kube/client.ts';
import { servedKinds } from '../../../pkg/kube/discovery.ts';
import { statusOf } from '../../../pkg/kube/kstatus.ts';
import { type KubeObject, objectKey, SECRET } from '../../../pkg/kube/objects.ts';
import { FIELD_MANAGER } from '../../../pkg/objects/record.ts';
import { demandAccount } from '../../../release/authority.ts';
import { Denial } from '../../../release/denial.ts';
import { accountOf } from '../../../release/trust.ts';
import type { SourceArtifact } from '../../../release/world.ts';
import type { Run } from '../run.ts';

export interface Problem {
  /** It follows the dependency's name in a message. */
  text: string;
  /** The dependency is at work, and may be ready in a moment. */
  isPassing?: boolean;
  isClusterWide?: boolean;
}

type Found = (KubeObject & JsonObject) | 'no kind' | 'no object';

/** While there is a problem, a change of the object runs the release again. */
export async function problemWithObject(
  dependency: Dependency,
  artifacts: SourceArtifact[],
  run: Run,
): Promise<Problem | undefined> {
  const { release, services, signal } = run;
  const condition = conditionOf(dependency);
  const account = accountOf(release, services.trust);
  if (account) await demandAccount(services.kube, account, signal);
  const user = account && userOf(account);
  const kube = services.kube.actingAs(user, FIELD_MANAGER);

  const found = await read(dependency, kube, signal).catch((error: unknown) => {
    const permission = hasStatus(error, 403) ? refusedPermission(errorMessage(error)) : undefined;
    if (permission?.verb !== 'get') throw error;
    const deed = `waiting for the ${dependency.kind} ${dependency.name}`;
    if (account) throw new Denial({ account, deed, permission });
    throw stalled(
      'AccessDenied',
      `${deed} needs more than the controller's own rights: set serviceAccountName to an account that may get it`,
    );
  });
  const problem =
    typeof found === 'string'
      ? absence(found, dependency)
      : condition
        ? judgeByExpression(found, condition, release)
        : judgeByStatus(found, artifacts);
  if (problem === undefined) return undefined;
  const id = `${user ?? ''} ${dependency.apiVersion} ${dependency.kind}/${objectKey(dependency)}`;
  services.polls.follow(objectKey(release.metadata), id, versionOf(found), async (bounded) =>
    versionOf(await read(dependency, kube, bounded)),
  );
  return { ...problem, isClusterWide: typeof found !== 'string' && found.metadata.namespace === undefined };
}

function conditionOf({ kind, name, readyExpr }: Dependency): Condition | undefined {
  try {
    return readyExpr ? compileCondition(readyExpr, ['dep', 'self']) : undefined;
  } catch (error) {
    if (!(error instanceof InvalidExpressionError)) throw error;
    throw stalled(
      'InvalidCELExpression',
      `the readyExpr for the ${kind} ${name} in dependsOn is not valid (${error.message}): correct it`,
    );
  }
}

async function read(dependency: Dependency, kube: KubeClient, signal: AbortSignal): Promise<Found> {
  const { apiVersion, kind, namespace, name } = dependency;
  const served = (await servedKinds(kube, apiVersion, signal)).find((each) => each.kind === kind);
  if (served === undefined) return 'no kind';
  const object = await kube.get<KubeObject & JsonObject>(
    { apiVersion, kind, plural: served.name },
    served.namespaced ? { namespace, name } : { name },
    signal,
  );
  return object ?? 'no object';
}

function versionOf(found: Found): string {
  return typeof found === 'string' ? found : (found.metadata.resourceVersion ?? '');
}

function absence(found: Found, { apiVersion }: Dependency): Problem {
  return found === 'no kind'
    ? {
        text: `cannot exist, since ${apiVersion} has no such kind here: install its CRD, or correct dependsOn`,
      }
    : { text: 'does not exist: create it, or correct dependsOn' };
}

function judgeByStatus(object: KubeObject & JsonObject, artifacts: SourceArtifact[]): Problem | undefined {
  const { state, message } = statusOf(object);
  if (state !== 'Current') return { text: `is not ready: ${message}`, isPassing: state === 'InProgress' };
  if (object.apiVersion !== KUSTOMIZATION.apiVersion || object.kind !== KUSTOMIZATION.kind) return undefined;

  // As between two Kustomizations, one that shares a source must have applied the same revision.
  const kustomization = object as unknown as Kustomization;
  const shared = artifacts.find((each) => sourceKey(each) === sourceKey(sourceOf(kustomization)));
  const isBehind = shared && shared.artifact.revision !== kustomization.status?.lastAppliedRevision;
  return isBehind ? { text: 'has not applied this revision yet', isPassing: true } : undefined;
}

/** As in Flux, it takes the place of the usual check. */
function judgeByExpression(
  object: JsonObject,
  condition: Condition,
  release: RadiusRelease,
): Problem | undefined {
  const self = { ...release, apiVersion: RADIUS_RELEASE.apiVersion, kind: RADIUS_RELEASE.kind };
  const answer = condition(bind({ dep: object, self: self as unknown as JsonObject }));
  if (answer === true) return undefined;
  // An object that has no status yet makes most expressions fail. The error may quote the object.
  const detail =
    answer !== false && 'error' in answer && object.kind !== SECRET.kind ? ` (${answer.error})` : '';
  return { text: `is not ready according to readyExpr${detail}`, isPassing: true };
}
