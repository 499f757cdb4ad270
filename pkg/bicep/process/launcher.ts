// bicep-node passes on the whole environment and hides the process ID. This script makes up for both.
import { open, readFile, rm, writeFile } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { landlockCommand, PROGRAM_RULE } from './landlock.ts';
import type { Workspace } from './workspace.ts';

const EXIT_PATIENCE_MS = 5000;

/** All that Bicep is given of the environment. PATH is for wrapper scripts. */
const PASSED_VARIABLES = /^(DOTNET_\w+|PATH)$/;

/** Nothing can listen on port 0, so every request fails at once, such as Bicep's own for an index of modules. */
const NO_NETWORK = 'http://127.0.0.1:0';

/**
 * By default .NET recompiles, twice, whatever has run 30 times. For the first dozens of files that costs
 * ten times the CPU of the compile itself. The user's own variables override these.
 */
const SPARING_JIT = ['DOTNET_TieredPGO=0', 'DOTNET_TC_CallCountThreshold=0x400'];

export interface Launch {
  bicepPath: string;
  workspace: Workspace;
  heapBytes: number;
  isConfined: boolean;
}

export async function writeLauncher(launcher: string, launch: Launch): Promise<void> {
  const { bicepPath, workspace, heapBytes, isConfined } = launch;
  const { root, home } = workspace;
  const variables = Object.keys(process.env).filter((name) => PASSED_VARIABLES.test(name));
  // Bicep leaves files in both of these folders.
  const environment = [
    `HOME=${quote(home)}`,
    `TMPDIR=${quote(home)}`,
    ...SPARING_JIT,
    ...variables.map((name) => `\${${name}+${name}="$${name}"}`),
    `ALL_PROXY=${NO_NETWORK}`,
    `DOTNET_GCHeapHardLimit=0x${heapBytes.toString(16)}`,
  ];
  const landlock = isConfined
    ? [...landlockCommand(root, home).map(quote), `${PROGRAM_RULE}"$(command -v ${quote(bicepPath)})"`, '--']
    : [];
  const command = [...environment, ...landlock, quote(bicepPath)];
  const script = [
    '#!/bin/sh',
    // The library makes this call, and blocks on it, whenever its child exits: the moment to forget
    // the process ID, before it can be reused. The real version is checked over RPC.
    `[ "$1" = --version ] && : >"$0.pid" && echo 'Bicep CLI version 1.0.0 (launcher)' && exit`,
    // A stack overflow would leave a dump of the whole heap.
    'ulimit -c 0',
    'echo $$ >"$0.pid"',
    `exec env -i ${command.join(' ')} "$@" >/dev/null 2>"$0.log"`,
  ];
  await writeFile(launcher, `${script.join('\n')}\n`, { mode: 0o700 });
}

/** The start of what the process has written to its standard error. */
export async function lastWords(launcher: string): Promise<string> {
  try {
    await using log = await open(`${launcher}.log`);
    const { buffer, bytesRead } = await log.read();
    return buffer.toString('utf8', 0, bytesRead).trim();
  } catch {
    return '';
  }
}

/** The memory that the process holds, or 0 on a system without /proc. */
export async function residentBytes(launcher: string): Promise<number> {
  try {
    const pid = Number(await readFile(`${launcher}.pid`, 'utf8'));
    const [, kib = 0] = /^VmRSS:\s*(\d+) kB/m.exec(await readFile(`/proc/${pid}/status`, 'utf8')) ?? [];
    return Number(kib) * 1024;
  } catch {
    return 0;
  }
}

/** Ends the process and removes the script. The library sends only SIGTERM, which a hung process may ignore. */
export async function killLaunched(launcher: string): Promise<void> {
  await rm(launcher, { force: true });
  try {
    const pid = Number(await readFile(`${launcher}.pid`, 'utf8'));
    if (pid > 0) process.kill(pid, 'SIGKILL');
    // Until it has gone, it may still write to the folder that is about to be removed.
    for (let waited = 0; pid > 0 && waited < EXIT_PATIENCE_MS; waited += 10) {
      process.kill(pid, 0);
      await setTimeout(10);
    }
  } catch {
    // It has gone.
  }
  await Promise.all(['pid', 'log'].map((ending) => rm(`${launcher}.${ending}`, { force: true })));
}

function quote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
