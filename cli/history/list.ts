import type { RadiusRelease } from '../../api/release.ts';
import type { FailedAttempt, HistoryEntry, SourceRevision } from '../../api/release-status.ts';
import { formatData } from '../data.ts';
import type { DataFormat } from '../flags.ts';
import { type Columns, Listing, shortHashes } from '../listing.ts';
import { namedRevisions } from '../status/running.ts';

type Attempt = Omit<FailedAttempt, 'digest' | 'previous'>;

interface Version extends Omit<HistoryEntry, 'digest' | 'secret'> {
  /** `rollbackTo` names it. */
  held: boolean;
  /** Those that were made while it ran, newest first. */
  failedAttempts?: Attempt[];
}

interface Row {
  namespace: string;
  version: string;
  revision: string;
  sources?: SourceRevision[];
  time: string;
  causes?: string[];
  result: string;
  held: boolean;
}

const CHANGES_IN_TABLE = 3;

export function formatHistory(release: RadiusRelease, output?: DataFormat): string {
  const { namespace, name } = release.metadata;
  const { history = [], failedAttempts = [] } = release.status ?? {};
  const attemptsAfter = (version: number | undefined): Attempt[] | undefined => {
    const attempts = failedAttempts.filter(({ previous }) => previous === version);
    return attempts.length > 0 ? attempts.map(({ digest, previous, ...attempt }) => attempt) : undefined;
  };
  const versions = history.map(({ digest, secret, ...entry }): Version => ({
    ...entry,
    held: entry.version === release.spec.rollbackTo,
    failedAttempts: attemptsAfter(entry.version),
  }));
  if (output) {
    const first = attemptsAfter(undefined);
    const items = [...versions, ...(first ? [{ failedAttempts: first }] : [])];
    return formatData(
      items.map((item) => ({ namespace, name, ...item })),
      output,
    );
  }
  const rows = rowsOf(release);
  if (rows.length === 0) throw noHistory(name);
  return new Listing(columns(rows), {}).format(rows);
}

function rowsOf(release: RadiusRelease): Row[] {
  const { namespace } = release.metadata;
  const { history = [], failedAttempts = [] } = release.status ?? {};
  const versions = history.map(({ version, deployedAt, changes = [], ...entry }) => ({
    ...entry,
    rank: version,
    version: String(version),
    time: deployedAt,
    result: changes.slice(0, CHANGES_IN_TABLE).join(', ') + (changes.length > CHANGES_IN_TABLE ? ', …' : ''),
    held: version === release.spec.rollbackTo,
  }));
  const attempts = failedAttempts.map(({ failedAt, reason, message, previous = 0, ...attempt }) => ({
    ...attempt,
    rank: previous + 0.5,
    version: 'failed',
    revision: attempt.sources?.[0]?.revision ?? '',
    time: failedAt,
    result: `${reason}: ${message.split('\n')[0] ?? ''}`,
    held: false,
  }));
  // Times are in whole seconds. Within one, an attempt comes after the version that it was made on.
  return [...versions, ...attempts]
    .sort((a, b) => b.time.localeCompare(a.time) || b.rank - a.rank)
    .map((row) => ({ ...row, namespace }));
}

function columns(rows: Row[]): Columns<Row> {
  const templates = ({ sources = [] }: Row): string => namedRevisions(sources.slice(1));
  return {
    VERSION: ({ version }) => version,
    REVISION: ({ revision }) => shortHashes(revision),
    DEPLOYED: ({ time }) => time,
    HELD: ({ held }) => (held ? 'True' : 'False'),
    ...(rows.some(templates) && { TEMPLATES: templates }),
    CAUSE: ({ causes = [] }) => causes.join(', '),
    RESULT: ({ result }) => result,
  };
}

/** `written` is what a person has typed. */
export function findVersion(release: RadiusRelease, written: string): HistoryEntry {
  const found = release.status?.history?.find(({ version }) => String(version) === written);
  if (found === undefined) throw noSuchVersion(release, written);
  return found;
}

export function noSuchVersion({ metadata, status }: RadiusRelease, wanted: string): Error {
  if (!status?.history?.length) return noHistory(metadata.name);
  const versions = status.history.map(({ version }) => version).join(', ');
  return new Error(`RadiusRelease ${metadata.name} has no version ${wanted} (it has: ${versions})`);
}

export function noHistory(name: string): Error {
  return new Error(`RadiusRelease ${name} has no history: a version is added when it becomes ready`);
}
