import { BundleAnnotation } from '../../api/config-map-source.ts';
import type { RadiusCredential } from '../../api/credential.ts';
import { RADIUS_CREDENTIAL, RADIUS_POLICY, RADIUS_RELEASE } from '../../api/names.ts';
import type { RadiusPolicy } from '../../api/policy.ts';
import type { RadiusRelease, SourceName } from '../../api/release.ts';
import { KUSTOMIZATION, type Kustomization, withProgressOnly } from '../../pkg/flux/kustomizations.ts';
import { RecentArtifacts } from '../../pkg/flux/recent-artifacts.ts';
import { type FluxSource, FLUX_SOURCE_KINDS, type SourceKind } from '../../pkg/flux/sources.ts';
import type { KubeClient } from '../../pkg/kube/client.ts';
import type { LabelSelector } from '../../pkg/kube/label-selector.ts';
import {
  CONFIG_MAP,
  type KubeObject,
  NAMESPACE,
  objectKey,
  type ResourceKind,
  SECRET,
} from '../../pkg/kube/objects.ts';
import { Informer, type InformerOptions } from '../../pkg/runtime/informer.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import { rolloutCounts } from '../../pkg/workloads/rollout.ts';
import { Rollouts } from '../../pkg/workloads/rollouts.ts';
import {
  parseWorkloadKey,
  type Workload,
  WORKLOAD_KINDS,
  type WorkloadKey,
} from '../../pkg/workloads/workload.ts';
import type { Logger } from '../manager/logger.ts';
import type { Options } from '../manager/options.ts';

/** The controller's caches of the cluster. */
export class Watches {
  /** Those of every shard, since one may wait for another or take over its resources. */
  readonly releases: Informer<RadiusRelease>;
  readonly credentials: Informer<RadiusCredential>;
  readonly policies: Informer<RadiusPolicy>;
  /** Names and labels only. */
  readonly namespaces: Informer<KubeObject>;
  readonly sources = new Map<SourceKind, Informer<FluxSource>>();
  readonly recentArtifacts = new RecentArtifacts();
  readonly kustomizations: Informer<Kustomization>;
  /** Names and versions only, so that no Secret's content is ever cached. */
  readonly data = new Map<string, Informer<KubeObject>>();
  readonly workloads = new Map<string, Informer<Workload>>();
  readonly rollouts = new Rollouts((key) => this.workload(key) !== undefined);

  readonly #selector: LabelSelector;

  constructor(
    kube: KubeClient,
    scope: Pick<Options, 'namespace' | 'watchAllNamespaces' | 'watchLabelSelector'>,
    log: Logger,
  ) {
    this.#selector = scope.watchLabelSelector;
    const watch = <T extends KubeObject>(
      kind: ResourceKind,
      options?: Partial<InformerOptions<T>>,
    ): Informer<T> =>
      new Informer<T>(kube, kind, {
        namespace: scope.watchAllNamespaces ? undefined : scope.namespace,
        ...options,
        onError: (error) =>
          log.error({ error: errorMessage(error) }, `the watch of ${kind.plural} failed; retrying`),
      });
    this.releases = watch(RADIUS_RELEASE);
    this.credentials = watch(RADIUS_CREDENTIAL);
    this.policies = watch(RADIUS_POLICY, { namespace: undefined });
    this.namespaces = watch(NAMESPACE, { namespace: undefined, metadataOnly: true, trim: labelsOnly });
    for (const kind of Object.values(FLUX_SOURCE_KINDS))
      this.sources.set(kind.kind as SourceKind, watch(kind));
    for (const informer of this.sources.values())
      informer.onChange((before, after) => this.recentArtifacts.noteChange(before, after));
    this.kustomizations = watch(KUSTOMIZATION, { trim: withProgressOnly });
    for (const kind of WORKLOAD_KINDS) {
      const informer = watch(kind, { namespace: undefined, trim: withCountsOnly });
      informer.onChange((_before, after) => {
        if (after) this.rollouts.noteChange(`${kind.kind}/${objectKey(after.metadata)}`, after);
      });
      this.workloads.set(kind.kind, informer);
    }
    this.data.set(SECRET.kind, watch(SECRET, { metadataOnly: true, trim: versionOnly }));
    this.data.set(CONFIG_MAP.kind, watch(CONFIG_MAP, { metadataOnly: true, trim: withBundleAnnotations }));
  }

  /** Whether an object belongs to this controller's shard. */
  serves({ metadata }: KubeObject): boolean {
    return this.#selector.matches(metadata.labels);
  }

  source(name: SourceName): FluxSource | undefined {
    return this.sources.get(name.kind)?.get(name);
  }

  workload(key: WorkloadKey): Workload | undefined {
    const { kind, ...name } = parseWorkloadKey(key);
    return this.workloads.get(kind.kind)?.get(name);
  }

  /** Follows the cluster until the signal aborts. Resolves when the caches that a reconcile reads are filled. */
  async start(signal: AbortSignal): Promise<void> {
    const inputs = [
      this.credentials,
      this.policies,
      this.kustomizations,
      this.namespaces,
      ...this.sources.values(),
      ...this.data.values(),
    ];
    // Workloads only trigger, so a controller that may not watch them still works, by its intervals.
    const workloads = [...this.workloads.values()];
    for (const informer of [...inputs, ...workloads]) void informer.run(signal);
    await Promise.all([...inputs.map(({ synced }) => synced), ...workloads.map(({ tried }) => tried)]);
    // Last, so that the first sight of its inputs is no change to a release.
    void this.releases.run(signal);
    await this.releases.synced;
  }
}

/** `kubectl apply` copies a Secret's content into an annotation. */
function versionOnly({ metadata: { namespace, name, uid, resourceVersion } }: KubeObject): KubeObject {
  return { metadata: { namespace, name, uid, resourceVersion } };
}

function labelsOnly(object: KubeObject): KubeObject {
  return { metadata: { ...versionOnly(object).metadata, labels: object.metadata.labels } };
}

function withBundleAnnotations(object: KubeObject): KubeObject {
  const { metadata } = versionOnly(object);
  const wanted: string[] = Object.values(BundleAnnotation);
  const kept = Object.entries(object.metadata.annotations ?? {}).filter(([key]) => wanted.includes(key));
  return { metadata: kept.length > 0 ? { ...metadata, annotations: Object.fromEntries(kept) } : metadata };
}

/** Every workload of the cluster is cached, so each keeps only what a trigger compares. */
function withCountsOnly(workload: Workload): Workload {
  const { namespace, name, uid, resourceVersion, generation } = workload.metadata;
  return { metadata: { namespace, name, uid, resourceVersion, generation }, ...rolloutCounts(workload) };
}
