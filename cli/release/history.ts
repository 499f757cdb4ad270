import type { RadiusRelease } from '../../api/release.ts';
import type { DataFormat } from '../flags.ts';
import { type Columns, Listing, shortHashes } from '../listing.ts';

interface Version {
  namespace: string;
  name: string;
  version: number;
  revision: string;
  deployedAt: string;
  /** `rollbackTo` names it. */
  held: boolean;
}

const COLUMNS: Columns<Version> = {
  VERSION: ({ version }) => String(version),
  REVISION: ({ revision }) => shortHashes(revision),
  DEPLOYED: ({ deployedAt }) => deployedAt,
  HELD: ({ held }) => (held ? 'True' : 'False'),
};

export function formatHistory({ metadata, spec, status }: RadiusRelease, output?: DataFormat): string {
  const { namespace, name } = metadata;
  const versions = (status?.history ?? []).map(({ version, revision, deployedAt }): Version => ({
    namespace,
    name,
    version,
    revision,
    deployedAt,
    held: version === spec.rollbackTo,
  }));
  if (versions.length === 0 && !output) throw noHistory(name);
  return new Listing(COLUMNS, { output }).format(versions);
}

export function noHistory(name: string): Error {
  return new Error(`RadiusRelease ${name} has no history: a version is added when it becomes ready`);
}
