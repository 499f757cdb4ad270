// A stand-in for the image: Debian 13 with the image's packages, and the toolchain's Node and Bicep.
import { spawnSync } from 'node:child_process';
import { chmod, copyFile, realpath, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createScratch } from '../../pkg/base/scratch.ts';
import { installDebian } from '../stack/toolchain.ts';
import { outputOf } from './program.ts';
import { asSingleFile } from './single-file.ts';

/** The number of landlock_create_ruleset, which is the same on every architecture. */
const CREATE_RULESET = 444;

const HAS_LANDLOCK = `perl -e 'exit(syscall(${CREATE_RULESET}, 0, 0, 1) < 1)'`;

export function kernelHasLandlock(): boolean {
  return spawnSync('sh', ['-c', HAS_LANDLOCK]).status === 0;
}

const NEEDS: [lack: string, test: string][] = [
  ['the tests do not run as root', '[ "$(id -u)" = 0 ]'],
  ['this machine has no apt-get', 'command -v apt-get'],
  ['this machine allows no mounts', 'unshare --mount mount -t tmpfs none /mnt'],
  ['this kernel has no Landlock', HAS_LANDLOCK],
];

/** Why this machine cannot run a program in the root under Landlock, if it cannot. */
export function lackForDebianRoot(): string | undefined {
  return NEEDS.find(([, test]) => spawnSync('sh', ['-c', test]).status !== 0)?.[0];
}

/** The mounts are private to this command, and go with it. */
const ENTER = `
  root=$1 node=$2 bicep=$3 files=$4; shift 4
  mkdir -p "$root/usr/lib/bicep"
  mount --bind -o ro "$root" "$root"
  mount --bind -o ro "$node" "$root/opt"
  mount --bind -o ro "$bicep" "$root/usr/lib/bicep"
  mount --bind -o ro "$files" "$root/usr/local/bin"
  for folder in dev proc sys; do mount --rbind "/$folder" "$root/$folder"; done
  mount -t tmpfs none "$root/tmp"
  exec env -i PATH=/usr/local/bin:/usr/bin:/usr/sbin HOME=/tmp DOTNET_EnableDiagnostics=0 \\
    OPENSSL_CONF=/dev/null FLUX_RADIUS_TYPES=/usr/local/bin/radius.tgz \\
    chroot "$root" setpriv --reuid=65534 --regid=65534 --clear-groups --no-new-privs "$@"`;

const BICEP = `#!/bin/sh
exec /usr/lib/bicep/conda/lib/dotnet/dotnet exec --roll-forward Major /usr/lib/bicep/bicep/bicep.dll "$@"
`;

/** A seccomp filter under which the kernel answers as one without Landlock does. */
function filterWithoutLandlock(): Buffer {
  const [load, jumpIfEqual, answer] = [0x20, 0x15, 0x06];
  const [notImplemented, allow] = [0x5_0026, 0x7fff_0000];
  const instruction = (code: number, skipIfFalse: number, operand: number): Buffer =>
    Buffer.concat([Uint8Array.of(code, 0, 0, skipIfFalse), Buffer.from(Uint32Array.of(operand).buffer)]);
  return Buffer.concat([
    instruction(load, 0, 0),
    instruction(jumpIfEqual, 1, CREATE_RULESET),
    instruction(answer, 0, notImplemented),
    instruction(answer, 0, allow),
  ]);
}

/** Runs a program of this repository as the image's user, on a read-only root, and gives its output. */
export async function runInDebianRoot(
  program: string,
  args: string[],
  { hasLandlock }: { hasLandlock: boolean },
): Promise<string> {
  const { root, bicep } = await installDebian();
  const node = join(await realpath(process.execPath), '../..');

  await using files = await createScratch('debian-root');
  const at = (name: string): string => join(files.path, name);
  await writeFile(at('program.mjs'), await asSingleFile(program));
  await writeFile(at('bicep'), BICEP);
  await writeFile(at('filter'), filterWithoutLandlock());
  await copyFile(process.env.FLUX_RADIUS_TYPES ?? '', at('radius.tgz'));
  for (const name of ['.', 'program.mjs', 'bicep', 'filter', 'radius.tgz']) await chmod(at(name), 0o755);

  return await outputOf('unshare', [
    ...['--mount', 'sh', '-ec', ENTER, 'enter', root, node, bicep, files.path],
    ...(hasLandlock ? [] : ['--seccomp-filter=/usr/local/bin/filter']),
    ...['/opt/bin/node', '/usr/local/bin/program.mjs', ...args],
  ]);
}
