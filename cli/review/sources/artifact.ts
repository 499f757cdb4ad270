import { download } from '../../../pkg/flux/download.ts';
import type { Artifact } from '../../../pkg/flux/sources.ts';
import { unpack } from '../../../pkg/flux/unpack.ts';
import type { Transport } from '../../../pkg/http/transport.ts';
import { LIMITS } from '../../../pkg/base/limits.ts';
import { errorMessage } from '../../../pkg/base/thrown.ts';
import type { FileTree } from '../../../pkg/base/source/tree.ts';

/** Fetches an artifact from outside the cluster, or else from inside it. Its files are kept in `store`. */
export async function fetchArtifact(
  apiServer: Transport,
  artifact: Artifact,
  store: string,
  signal: AbortSignal,
): Promise<FileTree> {
  const archive = `${store}.tar.gz`;
  const proxied = (): Promise<NodeJS.ReadableStream> => openThroughProxy(apiServer, artifact, signal);
  await download(artifact, archive, LIMITS.artifactBytes, signal, proxied).catch((first: unknown) =>
    download(artifact, archive, LIMITS.artifactBytes, signal).catch((second: unknown) => {
      signal.throwIfAborted();
      throw new Error(
        `its artifact cannot be fetched through the API server (${errorMessage(first)}) or directly (${errorMessage(second)})`,
      );
    }),
  );
  return (await unpack(archive, store, LIMITS, signal)).tree;
}

async function openThroughProxy(
  apiServer: Transport,
  artifact: Artifact,
  signal: AbortSignal,
): Promise<NodeJS.ReadableStream> {
  const { protocol, hostname, port, pathname, search } = new URL(artifact.url);
  const [, name, namespace] = /^([a-z0-9-]+)\.([a-z0-9-]+)\.svc(?:\.|$)/.exec(hostname) ?? [];
  if (name === undefined || namespace === undefined) throw new Error(`${hostname} is not a Service`);
  const service = protocol === 'https:' ? `https:${name}:${port || 443}` : `${name}:${port || 80}`;
  const path = `/api/v1/namespaces/${namespace}/services/${service}/proxy${pathname}${search}`;
  const response = await apiServer.send({ method: 'GET', path, signal });
  if (response.statusCode !== 200) {
    response.resume();
    throw new Error(`HTTP ${response.statusCode ?? 0}`);
  }
  return response;
}
