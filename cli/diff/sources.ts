import { stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { artifactOf, downloadableArtifact, type SourceConfigMap } from '../../api/config-map-source.ts';
import { describer, type OpenSource } from '../../release/render.ts';
import { type RadiusRelease, sourceKey, type SourceName, sourceName, sourcesOf } from '../../api/release.ts';
import { type Artifact, type FluxSource, SOURCE_KINDS } from '../../pkg/flux/sources.ts';
import { CONFIG_MAP } from '../../pkg/kube/objects.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import { folderTree } from '../../pkg/base/source/folder-tree.ts';
import type { FileTree } from '../../pkg/base/source/tree.ts';
import type { Cluster } from '../cluster.ts';
import { fetchArtifact } from './artifact.ts';

export interface WorkingTrees {
  path: string;
  templateSource?: [alias: string, folder: string][];
}

interface Content {
  artifact: Artifact;
  tree: FileTree;
}

/** The release's sources: from a folder where one is given, else from the current artifact. */
export async function openSources(
  cluster: Cluster,
  release: RadiusRelease,
  trees: WorkingTrees,
  scratch: string,
): Promise<OpenSource[]> {
  const folders = foldersBySource(release, trees);
  const sources: OpenSource[] = [];
  for (const [index, name] of sourcesOf(release).entries()) {
    const folder = folders.get(sourceKey(name));
    const { artifact, tree } = await (folder === undefined
      ? openArtifact(cluster, name, join(scratch, `artifact-${index}`))
      : openFolder(folder));
    sources.push({ ...name, artifact, source: { tree, describe: describer(name, index) } });
  }
  return sources;
}

function foldersBySource(
  release: RadiusRelease,
  { path, templateSource = [] }: WorkingTrees,
): Map<string, string> {
  const { sourceRef, templateSources = [] } = release.spec;
  const aliases = templateSources.map(({ alias, name }) => alias ?? name);
  const folders = new Map([[sourceKey(sourceName(release, sourceRef)), path]]);
  for (const [alias, folder] of templateSource) {
    const reference = templateSources[aliases.indexOf(alias)];
    if (reference === undefined)
      throw new Error(
        `the release has no template source "${alias}" (it has: ${aliases.join(', ') || 'none'})`,
      );
    const key = sourceKey(sourceName(release, reference));
    const earlier = folders.get(key) ?? folder;
    if (resolve(earlier) !== resolve(folder))
      throw new Error(`both ${earlier} and ${folder} stand for ${key}: give one of them`);
    folders.set(key, folder);
  }
  return folders;
}

async function openFolder(folder: string): Promise<Content> {
  if (!(await stat(folder).catch(() => undefined))?.isDirectory())
    throw new Error(`${folder} is not a folder: name the root of a checkout`);
  // As a commit of it would be: new to every release, and with a new time for utcNow().
  const artifact = {
    url: '',
    revision: '',
    digest: 'working tree',
    lastUpdateTime: new Date().toISOString(),
  };
  return { artifact, tree: await folderTree(folder) };
}

async function openArtifact(
  { kube, connection, signal }: Cluster,
  name: SourceName,
  store: string,
): Promise<Content> {
  try {
    if (name.kind === 'ConfigMap') {
      const configMap = await kube.get<SourceConfigMap>(CONFIG_MAP, name, signal);
      if (configMap === undefined) throw new Error('it does not exist');
      const tree = await fetchArtifact(connection, await downloadableArtifact(configMap), store, signal);
      return { artifact: artifactOf(configMap), tree };
    }
    const source = await kube.get<FluxSource>(SOURCE_KINDS[name.kind], name, signal);
    const artifact = source?.status?.artifact;
    if (artifact === undefined) throw new Error(source ? 'it has no artifact yet' : 'it does not exist');
    return { artifact, tree: await fetchArtifact(connection, artifact, store, signal) };
  } catch (error) {
    signal.throwIfAborted();
    throw new Error(
      `${sourceKey(name)}: ${errorMessage(error)}; --template-source takes a checkout instead`,
      {
        cause: error,
      },
    );
  }
}
