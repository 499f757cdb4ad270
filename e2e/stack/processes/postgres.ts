import { execFile } from 'node:child_process';
import { chownSync, existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { lastingSecret } from '../credentials.ts';
import type { Command } from '../daemon.ts';
import { freshTmp, removeTmp } from '../short-tmp.ts';
import type { StackState } from '../state.ts';
import { repository } from '../toolchain.ts';
import type { ProcessDefinition } from './definition.ts';

const link = 'postgres';
const NOBODY = 65534;
const run = promisify(execFile);

/** Radius's other store. A Radius that first starts along with it keeps its records there. */
export const postgres: ProcessDefinition = {
  isOptional: true,
  async prepare(state) {
    if (!existsSync(state.path(link))) await initialise(state);
    const folder = realpathSync(state.path(link));
    const settings = ['listen_addresses=127.0.0.1', 'unix_socket_directories=', 'timezone=GMT', 'fsync=off'];
    return {
      program: join(folder, 'conda/bin/postgres'),
      args: [
        ...['-D', join(folder, 'data'), '-p', String(state.port('postgres'))],
        ...settings.flatMap((setting) => ['-c', setting]),
      ],
      user: userIn(folder),
    };
  },
  ready: [
    async (state) => {
      const schema = readFileSync(join(state.toolchain.radiusModule, 'deploy/init-db/db.sql.txt'), 'utf8');
      await runSql(state, schema.replace(/^CREATE (TABLE|INDEX)/gm, '$& IF NOT EXISTS'));
    },
  ],
  cleanUp: (state) => removeTmp(state, link),
};

/** Undefined for a stack without PostgreSQL. */
export function postgresUrl(state: StackState): string | undefined {
  if (!existsSync(state.path(link))) return undefined;
  return `postgresql://radius:${password(state)}@${state.address('postgres')}/postgres?sslmode=disable`;
}

export async function runSql(state: StackState, sql: string): Promise<void> {
  await run(state.path(`${link}/conda/bin/psql`), [
    postgresUrl(state) ?? '',
    '--no-psqlrc',
    '--command',
    sql,
  ]);
}

function password(state: StackState): string {
  return lastingSecret(state, 'postgres').toString('hex');
}

/** PostgreSQL does not run as root. */
function userIn(cwd: string): Command['user'] {
  return process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY, cwd } : undefined;
}

/** The programs go beside the data, since that user may not enter the toolchain's cache. */
async function initialise(state: StackState): Promise<void> {
  const folder = freshTmp(state, link);
  const user = userIn(folder);
  await run(join(repository, 'e2e/toolchain/install-in'), [folder, 'postgres'], { env: process.env });
  const passwordFile = state.write(`${link}/password`, password(state), 0o644);
  if (user) chownSync(folder, user.uid, user.gid);
  await run(
    join(folder, 'conda/bin/initdb'),
    [
      ...['--pgdata', join(folder, 'data'), '--no-sync', '--no-locale', '--encoding=UTF8'],
      ...['--username=radius', '--auth=scram-sha-256', `--pwfile=${realpathSync(passwordFile)}`],
    ],
    { ...user, env: { TZ: 'GMT' } },
  );
}
