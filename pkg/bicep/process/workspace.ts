import { randomUUID } from 'node:crypto';
import { join, resolve } from 'node:path';

/** The folders of one Bicep process. A confined Bicep can read no other's. */
export interface Workspace {
  /** It holds the other two, and the staged files of the compile that is running. */
  root: string;
  /** The only folder that Bicep may write. */
  home: string;
  /** Where Bicep unpacks extensions. */
  cache: string;
}

/** Its name cannot be guessed, so not even a Bicep that is not confined finds another's workspace. */
export function workspaceIn(folder: string): Workspace {
  const root = resolve(folder, `workspace-${randomUUID()}`);
  const home = join(root, 'home');
  return { root, home, cache: join(home, 'cache') };
}
