import { BundleAnnotation } from '../api/config-map-source.ts';
import { RADIUS_RELEASE } from '../api/names.ts';
import type { RadiusRelease, SourceName } from '../api/release.ts';
import { type FluxSource, FLUX_SOURCE_KINDS, type SourceKind } from '../pkg/flux/sources.ts';
import type { KubeClient } from '../pkg/kube/client.ts';
import { CONFIG_MAP, type KubeObject, type ResourceKind, SECRET } from '../pkg/kube/objects.ts';
import { Informer, type InformerOptions } from '../pkg/runtime/informer.ts';
import { errorMessage } from '../pkg/runtime/thrown.ts';
import { type Workload, WORKLOAD_KINDS } from '../pkg/workloads/workload.ts';
import type { Logger } from './logger.ts';

/** The controller's caches of the cluster. */
export class Watches {
  readonly releases: Informer<RadiusRelease>;
  readonly sources = new Map<SourceKind, Informer<FluxSource>>();
  /** Names and versions only, so that no Secret's content is ever cached. */
  readonly data = new Map<string, Informer<KubeObject>>();
  readonly workloads = new Map<string, Informer<Workload>>();

  constructor(kube: KubeClient, log: Logger) {
    const watch = <T extends KubeObject>(
      kind: ResourceKind,
      options?: Partial<InformerOptions<T>>,
    ): Informer<T> =>
      new Informer<T>(kube, kind, {
        ...options,
        onError: (error) =>
          log.error({ error: errorMessage(error) }, `the watch of ${kind.plural} failed; retrying`),
      });
    this.releases = watch(RADIUS_RELEASE);
    for (const kind of Object.values(FLUX_SOURCE_KINDS))
      this.sources.set(kind.kind as SourceKind, watch(kind));
    for (const kind of WORKLOAD_KINDS)
      this.workloads.set(kind.kind, watch(kind, { trim: withoutPodTemplate }));
    this.data.set(SECRET.kind, watch(SECRET, { metadataOnly: true, trim: versionOnly }));
    this.data.set(CONFIG_MAP.kind, watch(CONFIG_MAP, { metadataOnly: true, trim: withBundleAnnotations }));
  }

  source(name: SourceName): FluxSource | undefined {
    return this.sources.get(name.kind)?.get(name);
  }

  /** Follows the cluster until the signal aborts. Resolves when every cache is filled. */
  async start(signal: AbortSignal): Promise<void> {
    const informers = [
      this.releases,
      ...this.sources.values(),
      ...this.data.values(),
      ...this.workloads.values(),
    ];
    for (const informer of informers) void informer.run(signal);
    await Promise.all(informers.map(({ synced }) => synced));
  }
}

/** `kubectl apply` copies a Secret's content into an annotation. */
function versionOnly({ metadata: { namespace, name, uid, resourceVersion } }: KubeObject): KubeObject {
  return { metadata: { namespace, name, uid, resourceVersion } };
}

function withBundleAnnotations(object: KubeObject): KubeObject {
  const { metadata } = versionOnly(object);
  const wanted: string[] = Object.values(BundleAnnotation);
  const kept = Object.entries(object.metadata.annotations ?? {}).filter(([key]) => wanted.includes(key));
  return { metadata: kept.length > 0 ? { ...metadata, annotations: Object.fromEntries(kept) } : metadata };
}

/** A trigger needs only the counts. The template is large, and may hold secrets. */
function withoutPodTemplate({ metadata, spec, status }: Workload): Workload {
  const { template, ...rest } = spec ?? {};
  return {
    metadata: { ...versionOnly({ metadata }).metadata, generation: metadata.generation },
    spec: rest,
    status,
  };
}
