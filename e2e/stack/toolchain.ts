import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const repository = resolve(fileURLToPath(import.meta.url), '../../..');

export interface Toolchain {
  /** The folders that hold its programs. */
  bins: string[];
  radiusTypes: string;
  radiusModule: string;
  fluxModules: string;
}

const printToolchain = `
  exports=$("$0" stack) || exit
  PATH=
  eval "$exports"
  printf '%s\\n' "$PATH" "$FLUX_RADIUS_TYPES" "$RADIUS_MODULE" "$FLUX_MODULES"`;

/** Installs what is missing, with progress on stderr. */
export async function installToolchain(): Promise<Toolchain> {
  const script = spawn('bash', ['-c', printToolchain, join(repository, 'e2e/toolchain/env')], {
    env: process.env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [output] = await Promise.all([text(script.stdout), once(script, 'close')]);
  const [path, radiusTypes, radiusModule, fluxModules] = output.split('\n');
  if (!path || !radiusTypes || !radiusModule || !fluxModules) {
    throw new Error('the toolchain could not be installed; the reason is printed above');
  }
  return { bins: path.split(delimiter).filter(Boolean), radiusTypes, radiusModule, fluxModules };
}
