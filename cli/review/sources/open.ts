import { join, resolve } from 'node:path';
import { artifactOf, downloadableArtifact, type SourceConfigMap } from '../../../api/config-map-source.ts';
import { sourceKey, type SourceName, sourceName, sourcesOf } from '../../../api/release.ts';
import { folderTree } from '../../../pkg/base/source/folder-tree.ts';
import type { FileTree } from '../../../pkg/base/source/tree.ts';
import { errorMessage } from '../../../pkg/base/thrown.ts';
import type { Credential } from '../../../pkg/bicep/registry/credentials.ts';
import { type Artifact, type FluxSource, SOURCE_KINDS } from '../../../pkg/flux/sources.ts';
import { describer, type OpenSource } from '../../../release/render.ts';
import type { Cluster } from '../../cluster.ts';
import { unlessForbidden } from '../../diff/forbidden.ts';
import { locateField } from '../manifests.ts';
import { declared, declaredSource, type Proposal } from '../proposal.ts';
import { fetchArtifact } from './artifact.ts';
import { fetchGit } from './git.ts';
import { fetchOci } from './oci.ts';
import { checkedFolder, ownFolder } from './roots.ts';
import { asPacked } from './source-ignore.ts';
import { type Fetched, hasSameContent, isPinned, type SourceSpec } from './source-spec.ts';

export interface WorkingTrees {
  path?: string;
  templateSource?: [alias: string, folder: string][];
}

export interface Surroundings {
  /** `build` has none. */
  cluster?: Cluster;
  /** For the registries of OCIRepositories. */
  credentials: Credential[];
  scratch: string;
  signal: AbortSignal;
}

export interface OpenSources {
  /** One that a checkout stands for has that folder. */
  sources: (OpenSource & { folder?: string })[];
  notes: string[];
  warnings: string[];
}

interface Content {
  artifact: Artifact;
  tree: FileTree;
}

type LiveSource = FluxSource & { spec?: SourceSpec };

/**
 * The release's sources. Each comes from a folder if one is given, else from its own server if the files name
 * another version than the cluster has, else from its current artifact.
 */
export async function openSources(
  proposal: Proposal,
  trees: WorkingTrees,
  surroundings: Surroundings,
): Promise<OpenSources> {
  const { cluster, scratch, signal } = surroundings;
  const folders = await foldersBySource(proposal, trees);
  const result: OpenSources = { sources: [], notes: [], warnings: [] };

  async function fromFolder(name: SourceName, folder: string, flag: string): Promise<Content> {
    const written = declaredSource(proposal, name);
    const live = await unlessForbidden(readSource(name, cluster), () => {
      if (!written) result.notes.push(`${sourceKey(name)} cannot be read, so its spec.ignore is not applied`);
      return undefined;
    });
    if (
      flag === '--path' &&
      written &&
      live?.spec &&
      isPinned(written) &&
      !hasSameContent(written, live.spec)
    )
      result.warnings.push(
        `--path stands for ${sourceKey(name)}, so its new version is not seen: leave --path out`,
      );
    return unpublished(asPacked(await folderTree(folder), name.kind, written ?? live?.spec));
  }

  async function fromElsewhere(name: SourceName, store: string): Promise<Content> {
    const [written, live] = [declaredSource(proposal, name), await readSource(name, cluster)];
    if (written && !(live?.status?.artifact && hasSameContent(written, live.spec ?? {}))) {
      const { revision, tree } = await fetchSource(name, written, store, surroundings);
      result.notes.push(`${sourceKey(name)} was fetched at ${revision}`);
      return unpublished(tree);
    }
    if (cluster === undefined) throw new Error('no file of --release declares it');
    return openArtifact(cluster, name, live, store);
  }

  for (const [index, name] of sourcesOf(proposal.release).entries()) {
    const [folder, flag] = [folders.get(sourceKey(name)), index === 0 ? '--path' : '--template-source'];
    const { artifact, tree } = await (folder === undefined
      ? fromElsewhere(name, join(scratch, `source-${index}`)).catch((error: unknown) => {
          signal.throwIfAborted();
          const manifest = declared(proposal, name);
          const at = manifest ? `${locateField(manifest, 'spec', 'ref')}: ` : '';
          const remedy = `${index === 0 && !cluster ? 'a path' : flag} takes a checkout instead`;
          throw new Error(`${at}${sourceKey(name)}: ${errorMessage(error)}; ${remedy}`, { cause: error });
        })
      : fromFolder(name, folder, flag));
    result.sources.push({ ...name, artifact, folder, source: { tree, describe: describer(name, index) } });
  }
  return result;
}

async function foldersBySource(
  proposal: Proposal,
  { path, templateSource = [] }: WorkingTrees,
): Promise<Map<string, string>> {
  const { release } = proposal;
  const { sourceRef, templateSources = [] } = release.spec;
  const aliases = templateSources.map(({ alias, name }) => alias ?? name);
  const own = await ownFolder(proposal, path);
  const folders = new Map(own === undefined ? [] : [[sourceKey(sourceName(release, sourceRef)), own]]);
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
    folders.set(key, await checkedFolder(folder));
  }
  return folders;
}

/** As a commit of the files would be: new to every release, and with a new time for utcNow(). */
function unpublished(tree: FileTree): Content {
  const lastUpdateTime = new Date().toISOString();
  return { artifact: { url: '', revision: '', digest: 'working tree', lastUpdateTime }, tree };
}

async function readSource(name: SourceName, cluster: Cluster | undefined): Promise<LiveSource | undefined> {
  return cluster?.kube.get<LiveSource>(SOURCE_KINDS[name.kind], name, cluster.signal);
}

function fetchSource(
  { kind }: SourceName,
  spec: SourceSpec,
  store: string,
  { credentials, signal }: Surroundings,
): Promise<Fetched> {
  if (kind === 'GitRepository') return fetchGit(spec, store, signal);
  if (kind === 'OCIRepository') return fetchOci(spec, credentials, store, signal);
  throw new Error(`only Flux can fetch a ${kind}`);
}

async function openArtifact(
  { connection, signal }: Cluster,
  { kind }: SourceName,
  live: LiveSource | undefined,
  store: string,
): Promise<Content> {
  if (live === undefined) throw new Error('it does not exist');
  if (kind === 'ConfigMap') {
    const configMap = live as SourceConfigMap;
    const tree = await fetchArtifact(connection, await downloadableArtifact(configMap), store, signal);
    return { artifact: artifactOf(configMap), tree };
  }
  const artifact = live.status?.artifact;
  if (artifact === undefined) throw new Error('it has no artifact yet');
  return { artifact, tree: await fetchArtifact(connection, artifact, store, signal) };
}
