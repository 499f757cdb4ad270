// What Argo CD tells a config management plugin, and the annotations by which an object tells Argo CD how to sync it.
import { realpath } from 'node:fs/promises';
import { basename, dirname, relative, sep } from 'node:path';
import { folderTree } from '../../pkg/base/source/folder-tree.ts';
import { joinPath, type Place, resolvePath } from '../../pkg/base/source/tree.ts';

const VARIABLE_PREFIX = 'ARGOCD_ENV_';
const ANNOTATION_PREFIX = 'argocd.argoproj.io/';
const SYNC_OPTIONS = `${ANNOTATION_PREFIX}sync-options`;

export interface Application {
  name: string | undefined;
  /** Of its destination. */
  namespace: string | undefined;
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

/** Argo CD fills in its variables in the parameters of Helm, but leaves those of a plugin as they are written. */
export function withRevision(written: string, environment: NodeJS.ProcessEnv): string {
  return written.replace(
    /\$(?:(ARGOCD_APP_REVISION\w*)|\{(ARGOCD_APP_REVISION\w*)\})/g,
    (_whole, bare: string | undefined, braced: string) => {
      const value = environment[bare ?? braced];
      if (value !== undefined) return value;
      throw new Error(
        `--revision names ${bare ?? braced}, which is not set: Argo CD sets it for its plugins`,
      );
    },
  );
}

/** A ConfigMap and its release must be applied, kept and deleted together. The tracking ID names just one object. */
export function syncAnnotations(annotations: Record<string, string> = {}): Record<string, string> {
  return Object.fromEntries(
    Object.entries(annotations).filter(
      ([name]) => name.startsWith(ANNOTATION_PREFIX) && name !== `${ANNOTATION_PREFIX}tracking-id`,
    ),
  );
}

export function withServerSideApply(annotations: Record<string, string> = {}): Record<string, string> {
  const others = (annotations[SYNC_OPTIONS] ?? '')
    .split(',')
    .map((option) => option.trim())
    .filter((option) => option !== '' && !option.startsWith('ServerSideApply='));
  return { ...annotations, [SYNC_OPTIONS]: [...others, 'ServerSideApply=true'].join(',') };
}

export function withSyncWave(
  annotations: Record<string, string> | undefined,
  wave: string,
): Record<string, string> {
  // Argo CD would silently take anything else for wave 0.
  if (!/^-?\d{1,9}$/.test(wave))
    throw new Error(`--sync-wave: ${JSON.stringify(wave)} is no wave: write a whole number, such as -1`);
  return { ...annotations, [`${ANNOTATION_PREFIX}sync-wave`]: wave };
}
