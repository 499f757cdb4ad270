import { needForSource } from '../../../release/authority.ts';
import { denyIfAny, type Need } from '../../../release/denial.ts';
import { describer, type OpenSource } from '../../../release/render.ts';
import { type RadiusRelease, sourceKey, type SourceName, sourcesOf } from '../../../api/release.ts';
import type { Artifact } from '../../../pkg/flux/sources.ts';
import { findCondition } from '../../../pkg/runtime/conditions.ts';
import { asFailure, Failure, stalled, waiting } from '../../../pkg/base/failure.ts';
import type { Services } from '../../manager/services.ts';
import { checkPins, type FoundArtifact, readConfigMapSource } from './config-map-source.ts';

export function refuseOtherNamespaces(release: RadiusRelease): void {
  const foreign = sourcesOf(release).find(({ namespace }) => namespace !== release.metadata.namespace);
  if (foreign === undefined) return;
  throw stalled(
    'AccessDenied',
    `${sourceKey(foreign)} is in another namespace, which the controller's --no-cross-namespace-refs forbids: use a source in ${release.metadata.namespace}`,
  );
}

export function refuseExternalArtifacts(release: RadiusRelease): void {
  const external = sourcesOf(release).find(({ kind }) => kind === 'ExternalArtifact');
  if (external === undefined) return;
  throw stalled(
    'AccessDenied',
    `${sourceKey(external)} cannot be used, since the controller has --feature-gates=ExternalArtifact=false: use another kind of source`,
  );
}

/** The artifacts that the release's sources have now, `sourceRef` first, without those that it may not read. */
export async function availableArtifacts(
  release: RadiusRelease,
  services: Services,
  signal: AbortSignal,
): Promise<FoundArtifact[]> {
  // A deleted release only compares their digests with its siblings', and its account may have gone.
  const needs = release.metadata.deletionTimestamp ? [] : await sourceNeeds(release, services, signal);
  const readable = sourcesOf(release).filter((_name, index) => needs[index] === undefined);
  return artifactsOf(readable, services, signal);
}

function sourceNeeds(
  release: RadiusRelease,
  services: Services,
  signal: AbortSignal,
): Promise<(Need | undefined)[]> {
  return Promise.all(sourcesOf(release).map((name) => needForSource(release, name, services, signal)));
}

async function artifactsOf(
  names: SourceName[],
  { watches, kube }: Services,
  signal: AbortSignal,
): Promise<FoundArtifact[]> {
  const found = names.map(async (name) => {
    if (name.kind === 'ConfigMap') return readConfigMapSource(name, kube, signal);
    const artifact = watches.source(name)?.status?.artifact;
    return artifact && { ...name, artifact };
  });
  return (await Promise.all(found)).filter((each) => each !== undefined);
}

/** Like `availableArtifacts`, but throws unless every source may be read and has one, with the digest that the release asks for. */
export async function currentArtifacts(
  release: RadiusRelease,
  services: Services,
  signal: AbortSignal,
): Promise<FoundArtifact[]> {
  denyIfAny((await sourceNeeds(release, services, signal)).filter((need) => need !== undefined));
  const artifacts = await artifactsOf(sourcesOf(release), services, signal);
  for (const name of sourcesOf(release)) {
    if (artifacts.some((each) => sourceKey(each) === sourceKey(name))) continue;
    throw waiting('ArtifactFailed', `${sourceKey(name)} ${whyNoArtifact(name, services)}`);
  }
  checkPins(release, artifacts);
  return artifacts;
}

function whyNoArtifact(name: SourceName, { watches }: Services): string {
  const source = watches.source(name);
  const ready = findCondition(source?.status?.conditions, 'Ready');
  if (source) return `has no artifact yet${ready?.status === 'False' ? `: ${ready.message}` : ''}`;
  return watches.sources.get(name.kind)?.isKindMissing
    ? `cannot exist, since the cluster lacks Flux's CRD for ${name.kind}: install or upgrade Flux's source-controller, or deploy a ConfigMap from flux-radius bundle`
    : 'does not exist: create it, or correct the reference';
}

/** The files stay readable until `leases` is disposed of. */
export async function openSources(
  artifacts: FoundArtifact[],
  leases: DisposableStack,
  services: Services,
  signal: AbortSignal,
): Promise<OpenSource[]> {
  const { artifactHost } = services.options;
  // All are waited for, so that no lease is taken after the others are returned.
  const opened = await Promise.allSettled(
    artifacts.map(async ({ inline, ...each }, index): Promise<OpenSource> => {
      try {
        const artifact = inline ? await inline() : atHost(each.artifact, artifactHost);
        const { tree } = leases.use(
          await services.artifacts.open(each.namespace, artifact, signal, sourceKey(each)),
        );
        return { ...each, source: { tree, describe: describer(each, index) } };
      } catch (error) {
        const { kind, reason, message } = asFailure(error, 'ArtifactFailed');
        throw new Failure(kind, reason, `${sourceKey(each)}: ${message}`);
      }
    }),
  );
  return opened.map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
}

function atHost(artifact: Artifact, host: string | undefined): Artifact {
  const url = new URL(artifact.url);
  if (host !== undefined) url.host = host;
  return { ...artifact, url: url.href };
}

const RADIUS_GITOPS_CONFIG = 'radius-gitops-config.yaml';

/** Radius's own controller deploys every GitRepository that has its config file, and cannot be told not to. */
export async function rivalWarnings(sources: OpenSource[]): Promise<string[]> {
  const warnings: string[] = [];
  for (const each of sources.filter(({ kind }) => kind === 'GitRepository')) {
    if (!(await each.source.tree.file(RADIUS_GITOPS_CONFIG))) continue;
    warnings.push(
      `${sourceKey(each)} has ${RADIUS_GITOPS_CONFIG} at its root, so Radius's own controller deploys it too: follow docs/migration.md, or rename the file`,
    );
  }
  return warnings;
}
