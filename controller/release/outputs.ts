import { isDeepStrictEqual } from 'node:util';
import { ownerReferenceTo } from '../../api/release.ts';
import { hasSecret, hasUnknown, reveal } from '../../pkg/arm/value.ts';
import { stringifyJson } from '../../pkg/base/json/json.ts';
import { CONFIG_MAP, type DataObject, type ResourceKind, SECRET } from '../../pkg/kube/objects.ts';
import type { Resolver } from '../../pkg/deploy/graph/resolver.ts';
import type { Deployment } from '../../pkg/render/deployment.ts';
import { stalled, waiting } from '../../pkg/base/failure.ts';
import type { Run } from './run.ts';

interface Output {
  path: string | undefined;
  text: string;
  isSecure: boolean;
}

export async function writeOutputs(run: Run, deployments: Deployment[], resolver: Resolver): Promise<void> {
  const { configMapName, secretName } = run.release.spec.writeOutputsTo ?? {};
  if (configMapName === undefined && secretName === undefined) return;
  const outputs = [...(await collectOutputs(deployments, resolver))];
  if (configMapName !== undefined) {
    const plain = outputs.filter(([, { isSecure }]) => !isSecure);
    await store(
      run,
      CONFIG_MAP,
      configMapName,
      plain.map(([name, { text }]) => [name, text]),
    );
  }
  if (secretName !== undefined) {
    await store(
      run,
      SECRET,
      secretName,
      outputs.map(([name, { text }]) => [name, Buffer.from(text).toString('base64')]),
    );
  }
}

async function collectOutputs(deployments: Deployment[], resolver: Resolver): Promise<Map<string, Output>> {
  const outputs = new Map<string, Output>();
  for (const deployment of deployments) {
    const values = await resolver
      .resolve(() => deployment.outputs?.() ?? {})
      .catch((error: unknown) => {
        throw deployment.explain(error);
      });
    for (const [name, value] of Object.entries(values).filter(([, each]) => !hasUnknown(each))) {
      const json = reveal(value);
      const text = typeof json === 'string' ? json : stringifyJson(json);
      const earlier = outputs.get(name);
      if (earlier && earlier.text !== text) {
        const at = deployment.locate({ modules: [], kind: 'output', name });
        throw stalled(
          'DuplicateResource',
          `${at}: ${earlier.path ?? ''} has another value for the output "${name}": rename one`,
        );
      }
      outputs.set(name, {
        path: deployment.path,
        text,
        isSecure: hasSecret(value) || earlier?.isSecure === true,
      });
    }
  }
  return outputs;
}

async function store(
  { release, services: { kube }, signal }: Run,
  kind: ResourceKind,
  name: string,
  entries: [string, string][],
): Promise<void> {
  const { namespace, uid } = release.metadata;
  const [metadata, data] = [
    { namespace, name, ownerReferences: [ownerReferenceTo(release)] },
    Object.fromEntries(entries),
  ];
  const existing = await kube.get<DataObject>(kind, metadata, signal);
  if (existing && !existing.metadata.ownerReferences?.some((owner) => owner.uid === uid)) {
    throw waiting(
      'OwnershipConflict',
      `the ${kind.kind} ${name} exists and was not made by this release: delete it, or choose another name`,
    );
  }
  if (existing === undefined || !isDeepStrictEqual(existing.data ?? {}, data))
    await kube.apply(kind, { metadata, data }, signal);
}
