import { hash } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { pack } from '../../pkg/flux/pack.ts';
import { SOURCE_KINDS } from '../../pkg/flux/sources.ts';
import { serve } from '../../pkg/http/testing/loopback-server.ts';
import type { Scenario } from '../harness/scenario.ts';

/** The bytes of an artifact, or a way to answer for it. */
export type Served = Buffer | ((response: ServerResponse) => void);

export interface ServedSources extends AsyncDisposable {
  publish(name: string, artifact: Served): Promise<{ kind: 'ExternalArtifact'; name: string }>;
}

export function packFiles(files: Record<string, string | Buffer>): Promise<Buffer> {
  return pack(new Map(Object.entries(files).map(([path, content]) => [path, Buffer.from(content)])));
}

/** ExternalArtifacts that the test produces, since source-controller would refuse or repack a bad archive. */
export async function serveSources({ cluster, name: namespace }: Scenario): Promise<ServedSources> {
  const artifacts = new Map<string | undefined, Served>();
  const server = await serve((request, response) => {
    const artifact = artifacts.get(request.url);
    if (typeof artifact === 'function') artifact(response);
    else response.end(artifact);
  });
  return {
    async publish(name, served) {
      const path = `/${artifacts.size}.tar.gz`;
      artifacts.set(path, served);
      const digest = `sha256:${hash('sha256', typeof served === 'function' ? path : served)}`;
      const artifact = {
        url: server.url + path,
        path,
        revision: path,
        digest,
        lastUpdateTime: '2026-01-01T00:00:00Z',
      };
      const [kind, metadata] = [SOURCE_KINDS.ExternalArtifact, { namespace, name }];
      await cluster.kube.apply(kind, { metadata, spec: {} }, cluster.signal);
      const body = { status: { artifact } };
      await cluster.kube.patch(
        kind,
        metadata,
        { type: 'merge', subresource: 'status', body },
        cluster.signal,
      );
      return { kind: 'ExternalArtifact', name };
    },
    [Symbol.asyncDispose]: () => server[Symbol.asyncDispose](),
  };
}
