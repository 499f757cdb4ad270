import { RADIUS_RELEASE } from '../../api/names.ts';
import { type RadiusRelease, sourceKey, sourcesOf } from '../../api/release.ts';
import { shortId } from '../../pkg/radius/ids.ts';
import { shortHashes } from '../listing.ts';
import { oneLine } from '../output.ts';
import { describeHold, describeSource, sourceStates } from './running.ts';

export interface TreeNode {
  role: 'release' | 'source' | 'deployment' | 'resource' | 'workload';
  name: string;
  /** Of a resource or workload, as Radius has it. */
  id?: string;
  /** A revision, a state or a count of replicas. */
  status?: string;
  children: TreeNode[];
}

/** `workloads` holds what Radius made for each resource, by ID. Without it, no resource is listed. */
export function releaseTree(release: RadiusRelease, workloads?: Map<string, TreeNode[]>): TreeNode {
  const { metadata, status } = release;
  const states = sourceStates(release);
  const unseen = sourcesOf(release)
    .map(sourceKey)
    .filter((key) => !states.some(({ name }) => name === key));
  const sources = [...states, ...unseen.map((name) => ({ name }))].map((state): TreeNode => ({
    role: 'source',
    name: state.name,
    status: describeSource(state) || undefined,
    children: [],
  }));

  const paths = new Set(status?.deployments?.map(({ path }) => path));
  const resources = (isDeclaredBy: (files: string[]) => boolean): TreeNode[] =>
    (workloads ? (status?.inventory?.entries ?? []) : [])
      .filter(({ files = [] }) => isDeclaredBy(files))
      .map(({ id, departing }) => ({
        role: 'resource',
        name: shortId(id),
        id,
        status: departing ? 'no longer declared' : undefined,
        children: workloads?.get(id) ?? [],
      }));
  const deployments = (status?.deployments ?? []).map(({ path, state }): TreeNode => ({
    role: 'deployment',
    name: path,
    status: state,
    children: resources((files) => files.includes(path)),
  }));
  return {
    role: 'release',
    name: `${RADIUS_RELEASE.kind}/${metadata.namespace}/${metadata.name}`,
    status: describeHold(release),
    children: [...sources, ...deployments, ...resources((files) => !files.some((file) => paths.has(file)))],
  };
}

export function drawTree({ name, status, children }: TreeNode, indent = ''): string {
  const branches = children.map((child, index) => {
    const [fork, stem] = index === children.length - 1 ? ['└── ', '    '] : ['├── ', '│   '];
    return indent + fork + drawTree(child, indent + stem);
  });
  return `${oneLine(status ? `${name} (${shortHashes(status)})` : name)}\n${branches.join('')}`;
}
