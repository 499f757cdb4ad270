import { needForSource } from '../../../release/authority.ts';
import { denyIfAny, type Need } from '../../../release/denial.ts';
import { describer, type OpenSource } from '../../../release/render.ts';
import { type RadiusRelease, sourceKey, type SourceName, sourcesOf } from '../../../api/release.ts';
import { NotServed } from '../../../pkg/flux/download.ts';
import { type Artifact, fetchFailure, type FluxSource, isBehindSpec } from '../../../pkg/flux/sources.ts';
import { asFailure, briefly, Failure, stalled, waiting } from '../../../pkg/base/failure.ts';
import type { Services } from '../../manager/services.ts';
import { checkPins, type FoundArtifact, readConfigMapSource } from './config-map-source.ts';

/** source-controller restarts with empty storage, and then fetches all its sources again. */
const FETCH_PATIENCE_MS = 120_000;
/** A source and its release are often applied together, in either order. */
const MISSING_PATIENCE_MS = 5000;

type Lookup = (name: SourceName) => FluxSource | undefined;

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
  return artifactsOf(readable, (name) => services.watches.source(name), services, signal);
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
  lookup: Lookup,
  { kube }: Services,
  signal: AbortSignal,
): Promise<FoundArtifact[]> {
  const found = names.map(async (name) => {
    if (name.kind === 'ConfigMap') return readConfigMapSource(name, kube, signal);
    const artifact = lookup(name)?.status?.artifact;
    return artifact && { ...name, artifact };
  });
  return (await Promise.all(found)).filter((each) => each !== undefined);
}

/**
 * Like `availableArtifacts`, but throws unless every source may be read and has one, which was made for its present
 * spec and has the digest that the release asks for.
 */
export async function currentArtifacts(
  release: RadiusRelease,
  services: Services,
  signal: AbortSignal,
  lookup: Lookup = (name) => services.watches.source(name),
): Promise<FoundArtifact[]> {
  denyIfAny((await sourceNeeds(release, services, signal)).filter((need) => need !== undefined));
  const artifacts = await artifactsOf(sourcesOf(release), lookup, services, signal);
  for (const name of sourcesOf(release)) {
    const source = lookup(name);
    if (source && isBehindSpec(source)) throw behindSpec(name, source);
    if (!artifacts.some((each) => sourceKey(each) === sourceKey(name)))
      throw noArtifact(name, source, services);
  }
  checkPins(release, artifacts);
  return artifacts;
}

function behindSpec(name: SourceName, source: FluxSource): Failure {
  const failure = fetchFailure(source);
  const message = `${sourceKey(name)} has changed, and its artifact is still the earlier one`;
  return failure === undefined
    ? briefly(waiting('ArtifactFailed', `${message}: check that source-controller runs`), FETCH_PATIENCE_MS)
    : briefly(waiting('ArtifactFailed', `${message}: ${failure}`), MISSING_PATIENCE_MS);
}

function noArtifact(name: SourceName, source: FluxSource | undefined, { watches }: Services): Failure {
  if (source) {
    const failure = fetchFailure(source);
    const message = `${sourceKey(name)} has no artifact yet${failure === undefined ? '' : `: ${failure}`}`;
    return briefly(waiting('ArtifactFailed', message), FETCH_PATIENCE_MS);
  }
  const problem = watches.sources.get(name.kind)?.isKindMissing
    ? `cannot exist, since the cluster lacks Flux's CRD for ${name.kind}: install or upgrade Flux's source-controller, or deploy a ConfigMap from flux-radius bundle`
    : 'does not exist: create it, or correct the reference';
  return briefly(waiting('ArtifactFailed', `${sourceKey(name)} ${problem}`), MISSING_PATIENCE_MS);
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
    artifacts.map(async ({ inline, isOutdated, ...each }, index): Promise<OpenSource> => {
      try {
        const artifact = inline ? await inline() : atHost(each.artifact, artifactHost);
        const { tree } = leases.use(
          await services.artifacts.open(each.namespace, artifact, signal, sourceKey(each)),
        );
        return { ...each, source: { tree, describe: describer(each, index) } };
      } catch (error) {
        const { kind, reason, message } = asFailure(error, 'ArtifactFailed');
        const failure = new Failure(kind, reason, `${sourceKey(each)}: ${message}`);
        if (!(error instanceof NotServed)) throw failure;
        // source-controller soon deletes an artifact that it has replaced, and never rebuilds it.
        throw isOutdated && kind === 'waiting' ? failure : briefly(failure, FETCH_PATIENCE_MS);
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
