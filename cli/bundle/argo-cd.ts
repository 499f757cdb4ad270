// What Argo CD tells a config management plugin.
import { realpath } from 'node:fs/promises';
import { basename, dirname, relative, sep } from 'node:path';
import { folderTree } from '../../pkg/base/source/folder-tree.ts';
import { joinPath, type Place, resolvePath } from '../../pkg/base/source/tree.ts';

const VARIABLE_PREFIX = 'ARGOCD_ENV_';

export interface Application {
  name: string | undefined;
  /** Of its destination. */
  namespace: string | undefined;
  revision: string | undefined;
  /** The working folder, as a path in the repository. */
  sourcePath: string | undefined;
  /** Its `plugin.env`. */
  variables: Record<string, string>;
}

export function applicationIn(environment: NodeJS.ProcessEnv): Application {
  const variables = Object.entries(environment)
    .filter(([name]) => name.startsWith(VARIABLE_PREFIX))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value = '']) => [name.slice(VARIABLE_PREFIX.length), value] as const);
  return {
    // An Application outside Argo CD's own namespace is called <namespace>_<name>.
    name: environment.ARGOCD_APP_NAME?.replace('_', '-') || undefined,
    namespace: environment.ARGOCD_APP_NAMESPACE || undefined,
    revision: environment.ARGOCD_APP_REVISION || undefined,
    sourcePath: environment.ARGOCD_APP_SOURCE_PATH || undefined,
    variables: Object.fromEntries(variables),
  };
}

/**
 * A plugin's copy of the repository may lack `.git`, so its root is found by taking the Application's path
 * off the working folder. With manifest-generate-paths, the copy has only the end of that path.
 */
export async function placeInCopy(written: string, sourcePath: string): Promise<Place | undefined> {
  const folders = joinPath('', sourcePath).split('/').filter(Boolean);
  const here = await realpath('.');
  let root = here;
  for (const folder of folders.toReversed()) {
    if (basename(root) !== folder) break;
    root = dirname(root);
  }
  if (root === here && folders.length > 0) return undefined;

  const path = resolvePath('', relative(root, written).split(sep).join('/'));
  if (path === undefined) throw new Error(`${written} is outside the Application's repository`);
  return { source: { tree: await folderTree(root), describe: (file) => file }, path };
}
