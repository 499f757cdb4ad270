import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { groupOf, type RadiusRelease } from '../../api/release.ts';
import { scan } from '../../pkg/bicep/scan/scan.ts';
import { isParameterFile } from '../../pkg/bicep/stage/paths.ts';
import { decodeFile } from '../../pkg/base/text.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import { folderOf, resolvePath } from '../../pkg/base/source/tree.ts';
import { groupPermission } from '../../release/grant.ts';
import { releaseManifest } from '../release/manifest.ts';
import { type ConfigEntry, parseGitopsConfig } from './gitops-config.ts';
import { grantSteps } from './grant-steps.ts';
import { handoverSteps } from './handover.ts';
import { RELEASES_FILE, type Scaffold, toName } from './scaffold.ts';

interface Source {
  name: string;
  namespace: string;
}

/** One release for each entry of a radius-gitops-config.yaml, from the GitRepository that serves it today. */
export async function migration(file: string, source: Source): Promise<Scaffold> {
  const { entries, warnings } = parseGitopsConfig(file, decodeFile(await readFile(file)));
  const releases: RadiusRelease[] = [];
  for (const entry of entries) {
    warnings.push(...(await checkFiles(dirname(file), entry)));
    releases.push(releaseFor(entry, unusedName(entry, entries, releases), source));
  }
  return {
    files: {},
    manifests: { [RELEASES_FILE]: releases },
    warnings,
    steps: [
      ...grantSteps(
        source.namespace,
        releases.map((release) => groupPermission('deploy', groupOf(release))),
      ),
      ...handoverSteps(basename(file), entries, source),
    ],
  };
}

function releaseFor(entry: ConfigEntry, name: string, source: Source): RadiusRelease {
  try {
    return releaseManifest(
      { name, namespace: source.namespace },
      {
        sourceRef: { kind: 'GitRepository', name: source.name },
        path: `./${resolvePath('', entry.params ?? entry.name) ?? ''}`,
        group: entry.resourceGroup,
        interval: '10m',
        prune: true,
        // So that a migration can be given up by deleting the releases.
        deletionPolicy: 'Orphan',
        takeOwnership: true,
      },
    );
  } catch (error) {
    throw new Error(
      `${entry.locate('resourceGroup')}: ${errorMessage(error)}: set a resourceGroup that does`,
      {
        cause: error,
      },
    );
  }
}

/** The template's name. Entries that share one add their namespace. */
function unusedName(entry: ConfigEntry, entries: ConfigEntry[], releases: RadiusRelease[]): string {
  const isShared = entries.some((other) => other !== entry && other.name === entry.name);
  const base = entry.name.slice(0, -'.bicep'.length);
  const stem = toName(isShared ? `${base}-${entry.namespace}` : base, 58) || 'release';
  let name = stem;
  for (let count = 2; releases.some(({ metadata }) => metadata.name === name); count++)
    name = `${stem}-${count}`;
  return name;
}

/** Radius deploys `name` whatever the parameter file says. A release follows `using`. */
async function checkFiles(root: string, { name, params, locate }: ConfigEntry): Promise<string[]> {
  if (params !== undefined && !isParameterFile(params))
    throw new Error(`${locate('params')}: params must be the path of a .bicepparam file`);
  const missing = Object.entries({ name, params }).flatMap(([field, path]) =>
    path === undefined || existsSync(join(root, path)) ? [] : `${locate(field)}: ${path} is not in ${root}`,
  );
  if (params === undefined || missing.length > 0) return missing;

  let target: string | undefined;
  try {
    target = scan(decodeFile(await readFile(join(root, params)))).usings[0]?.path;
  } catch (error) {
    throw new Error(`${locate('params')}: ${params} cannot be read: ${errorMessage(error)}`, {
      cause: error,
    });
  }
  const used = target && resolvePath(folderOf(resolvePath('', params) ?? ''), target);
  if (used === resolvePath('', name)) return [];
  throw new Error(
    `${locate('params')}: ${params} uses ${target ?? 'no template'}, but Radius deploys ${name}: point its using line there`,
  );
}
