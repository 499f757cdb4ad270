import { isDeepStrictEqual } from 'node:util';
import { API_GROUP, CONTROLLER_NAME, RADIUS_RELEASE } from '../../api/names.ts';
import { ownerReferenceTo, type RadiusRelease } from '../../api/release.ts';
import { hasSecret, hasUnknown, reveal } from '../../pkg/arm/value.ts';
import { digObject, type JsonObject, stringifyJson } from '../../pkg/base/json/json.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import { hasStatus } from '../../pkg/kube/client.ts';
import { appliedFields } from '../../pkg/objects/applied-fields.ts';
import {
  CONFIG_MAP,
  type DataObject,
  type ObjectMeta,
  type ObjectName,
  type ResourceKind,
  SECRET,
} from '../../pkg/kube/objects.ts';
import type { Resolver } from '../../pkg/deploy/graph/resolver.ts';
import type { Deployment } from '../../pkg/render/deployment.ts';
import { stalled, waiting } from '../../pkg/base/failure.ts';
import type { Run } from './run.ts';

/** Names the release, so that it knows its object again after a restore, which strips the owner. */
const RELEASE_ANNOTATION = `${API_GROUP}/outputs-of`;
/** Kubernetes's limit on the sum of the values of a ConfigMap or a Secret. */
const MAX_BYTES = 1024 * 1024;

interface Output {
  deployment: Deployment;
  text: string;
  isSecure: boolean;
}

interface Destination {
  kind: ResourceKind;
  name: string;
  outputs: [string, Output][];
}

/** The ConfigMap and the Secret that a release writes its outputs to. */
export function outputObjectsOf({
  metadata: { namespace },
  spec,
}: RadiusRelease): (Required<ObjectName> & { kind: string })[] {
  const { configMapName, secretName } = spec.writeOutputsTo ?? {};
  return Object.entries({ [CONFIG_MAP.kind]: configMapName, [SECRET.kind]: secretName }).flatMap(
    ([kind, name]) => (name === undefined ? [] : { kind, namespace, name }),
  );
}

export async function writeOutputs(run: Run, deployments: Deployment[], resolver: Resolver): Promise<void> {
  const { configMapName, secretName } = run.release.spec.writeOutputsTo ?? {};
  if (configMapName === undefined && secretName === undefined) return;
  const outputs = [...(await collectOutputs(run, deployments, resolver))];
  const plain = outputs.filter(([, { isSecure }]) => !isSecure);
  const destinations: Destination[] = [
    ...(configMapName === undefined ? [] : [{ kind: CONFIG_MAP, name: configMapName, outputs: plain }]),
    ...(secretName === undefined ? [] : [{ kind: SECRET, name: secretName, outputs }]),
  ];
  for (const destination of destinations) checkSize(destination);
  for (const destination of destinations) await store(run, destination);
}

async function collectOutputs(
  { outcome }: Run,
  deployments: Deployment[],
  resolver: Resolver,
): Promise<Map<string, Output>> {
  const outputs = new Map<string, Output>();
  for (const deployment of deployments) {
    const values = await resolver
      .resolve(() => deployment.outputs?.() ?? {})
      .catch((error: unknown) => {
        throw deployment.explain(error);
      });
    for (const [name, value] of Object.entries(values)) {
      const at = (): string => deployment.locate({ modules: [], kind: 'output', name });
      if (hasUnknown(value)) {
        const warning = `${at()}: the output "${name}" is not written, since only Radius's engine knows its value: read the resource where you need it`;
        outcome.warnings = [...(outcome.warnings ?? []), warning];
        continue;
      }
      const json = reveal(value);
      const text = typeof json === 'string' ? json : stringifyJson(json);
      const earlier = outputs.get(name);
      if (earlier && earlier.text !== text) {
        throw stalled(
          'DuplicateResource',
          `${at()}: ${earlier.deployment.path ?? ''} has another value for the output "${name}": rename one`,
        );
      }
      outputs.set(name, {
        deployment,
        text,
        isSecure: hasSecret(value) || earlier?.isSecure === true,
      });
    }
  }
  return outputs;
}

function checkSize({ kind, name, outputs }: Destination): void {
  const sizes = outputs.map(([output, { deployment, text }]) => ({
    output,
    deployment,
    bytes: Buffer.byteLength(text),
  }));
  const total = sizes.reduce((sum, { bytes }) => sum + bytes, 0);
  const [largest] = sizes.sort((a, b) => b.bytes - a.bytes);
  if (largest === undefined || total <= MAX_BYTES) return;
  const at = largest.deployment.locate({ modules: [], kind: 'output', name: largest.output });
  const kib = (bytes: number): string => `${Math.ceil(bytes / 1024)} KiB`;
  throw stalled(
    'LimitExceeded',
    `${at}: the output "${largest.output}" has ${kib(largest.bytes)}, and all outputs for the ${kind.kind} ${name} have ${kib(total)}, but it holds at most ${kib(MAX_BYTES)}: shorten or remove outputs`,
  );
}

async function store(
  { release, services: { kube }, signal }: Run,
  { kind, name, outputs }: Destination,
): Promise<void> {
  const encoding = kind === SECRET ? 'base64' : 'utf8';
  const data = Object.fromEntries(
    outputs.map(([key, { text }]) => [key, Buffer.from(text).toString(encoding)]),
  );
  const metadata = {
    namespace: release.metadata.namespace,
    name,
    annotations: { [RELEASE_ANNOTATION]: release.metadata.name },
    ownerReferences: [ownerReferenceTo(release)],
  };
  const { labels, annotations: common } = release.spec.commonMetadata ?? {};
  const wanted = { ...metadata, labels, annotations: { ...common, ...metadata.annotations } };
  const apply = async (): Promise<void> => {
    await kube.apply(kind, { metadata: wanted, data }, signal).catch((error: unknown) => {
      if (!hasStatus(error, 422) || !/metadata\.(labels|annotations)/.test(errorMessage(error))) throw error;
      throw stalled(
        'InvalidParameters',
        `spec.commonMetadata is refused, so correct it: ${errorMessage(error)}`,
      );
    });
  };
  const existing = await kube.get<DataObject & JsonObject>(kind, metadata, signal);
  if (existing === undefined) return apply();

  const { ownerReferences = [] } = existing.metadata;
  const isOwned = ownerReferences.some(({ uid }) => uid === release.metadata.uid);
  if (!isOwned && !isRestored(existing, release, data)) {
    throw waiting(
      'OwnershipConflict',
      `the ${kind.kind} ${name} exists and was not made by this release: delete it, or choose another name`,
    );
  }
  if (!isOwned || !isDeepStrictEqual(existing.data ?? {}, data)) {
    // An apply would leave an output that has gone, since after a restore its key belongs to the backup tool.
    const removed = Object.fromEntries(Object.keys(existing.data ?? {}).map((key) => [key, null]));
    const body = { metadata: isOwned ? {} : metadata, data: { ...removed, ...data } };
    await kube.patch(kind, metadata, { type: 'merge', body }, signal);
  }
  // Labels and annotations are applied, so that Kubernetes knows which are ours and leaves those of others alone.
  if (!hasMetadata(existing, wanted)) await apply();
}

/** Whether it has all the labels and annotations that are wanted, and no other that the controller has applied. */
function hasMetadata(object: DataObject & JsonObject, wanted: ObjectMeta): boolean {
  const applied = digObject(appliedFields(object, CONTROLLER_NAME), 'metadata');
  return (['labels', 'annotations'] as const).every((field) =>
    Object.keys({ ...digObject(applied, field), ...wanted[field] }).every(
      (key) => object.metadata[field]?.[key] === wanted[field]?.[key],
    ),
  );
}

/** Whether an object that the release does not own was written by it under an earlier UID. */
function isRestored(
  object: DataObject,
  { metadata, status }: RadiusRelease,
  data: Record<string, string>,
): boolean {
  const { annotations, ownerReferences = [] } = object.metadata;
  if (ownerReferences.some(({ kind, name }) => kind !== RADIUS_RELEASE.kind || name !== metadata.name))
    return false;
  const author = annotations?.[RELEASE_ANNOTATION];
  if (author !== undefined) return author === metadata.name;
  // Earlier controllers wrote no annotation, so their object is known by holding just these outputs.
  return status?.history !== undefined && isDeepStrictEqual(object.data, data);
}
