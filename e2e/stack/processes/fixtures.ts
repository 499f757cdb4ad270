import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { lastingSecret } from '../credentials.ts';
import type { StackState } from '../state.ts';
import { repository } from '../toolchain.ts';
import { answers, type ProcessDefinition } from './definition.ts';

/** Folders in the stack's own that the user fills. */
export const userFolders = ['git', 'buckets'] as const;

function userFolder(state: StackState, name: (typeof userFolders)[number]): string {
  const folder = join(state.dir, name);
  mkdirSync(folder, { recursive: true });
  return folder;
}

export function s3Keys(state: StackState): { accessKey: string; secretKey: string } {
  return { accessKey: 'flux-radius', secretKey: lastingSecret(state, 's3').toString('hex') };
}

export const git: ProcessDefinition = {
  prepare: (state) => ({
    program: 'node',
    args: [join(repository, 'e2e/stack/servers/git.ts'), String(state.port('git')), userFolder(state, 'git')],
  }),
  ready: [answers('git', '/', 404)],
};

export const registry: ProcessDefinition = {
  prepare: (state) => ({
    program: 'crane',
    args: ['registry', 'serve', '--address', state.address('registry')],
  }),
  ready: [answers('registry', '/v2/')],
};

export const s3: ProcessDefinition = {
  prepare(state) {
    const { accessKey, secretKey } = s3Keys(state);
    return {
      program: 'rclone',
      args: [
        ...['serve', 's3', userFolder(state, 'buckets')],
        `--addr=${state.address('s3')}`,
        `--auth-key=${accessKey},${secretKey}`,
        // A file written straight into the folder shows at once.
        '--dir-cache-time=0s',
      ],
    };
  },
  ready: [answers('s3', '/', 400)],
};

export const alerts: ProcessDefinition = {
  prepare: (state) => ({
    program: 'node',
    args: [join(repository, 'e2e/stack/servers/alerts.ts'), String(state.port('alerts'))],
  }),
  ready: [answers('alerts', '/')],
};
