import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';

/** Contents by their path under deploy/, which has forward slashes. */
export type DeployFiles = Record<string, string>;

/** By default, the folders that `install` and `uninstall` work from. */
export function readDeployFiles(
  deploy: string,
  folders = ['base', 'components', 'crds', 'flux'],
): DeployFiles {
  const paths = folders
    .flatMap((folder) =>
      readdirSync(join(deploy, folder), { recursive: true, encoding: 'utf8' }).map((path) =>
        join(folder, path),
      ),
    )
    .filter((path) => statSync(join(deploy, path)).isFile());
  return Object.fromEntries(
    paths.sort().map((path) => [path.replaceAll(sep, '/'), readFileSync(join(deploy, path), 'utf8')]),
  );
}
