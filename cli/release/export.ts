import { APPROVED_PLAN, FREEZE_OVERRIDE, ROLLBACK_REQUEST } from '../../api/names.ts';
import type { RadiusPolicy } from '../../api/policy.ts';
import { FORCE_ANNOTATION, RECONCILE_ANNOTATION } from '../../pkg/flux/sources.ts';
import type { Cluster } from '../cluster.ts';
import { formatStream } from '../data.ts';
import { print } from '../output.ts';
import { chooseObjects, type Managed } from './find.ts';

/** What tools leave on an object. In Git, a reconcile request would undo every later one. */
const TRACES = new Set([
  RECONCILE_ANNOTATION,
  FORCE_ANNOTATION,
  ROLLBACK_REQUEST,
  APPROVED_PLAN,
  FREEZE_OVERRIDE,
  'kubectl.kubernetes.io/last-applied-configuration',
  'argocd.argoproj.io/tracking-id',
]);

export async function exportReleases(cluster: Cluster, names: string[], all?: boolean): Promise<void> {
  print(
    formatStream(
      (await chooseObjects<Managed | RadiusPolicy>(cluster, names, { all })).map(asWritten),
      'yaml',
    ),
  );
}

function asWritten({
  apiVersion,
  kind,
  metadata: { name, namespace, labels, annotations },
  spec,
}: Managed | RadiusPolicy): object {
  const metadata = { name, namespace, labels, annotations: withoutTraces(annotations) };
  return { apiVersion, kind, metadata, spec };
}

function withoutTraces(annotations: Record<string, string> = {}): Record<string, string> | undefined {
  const kept = Object.entries(annotations).filter(([key]) => !TRACES.has(key));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
