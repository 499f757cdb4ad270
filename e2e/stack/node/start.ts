import { readdirSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { outputOf } from '../../harness/program.ts';
import { Daemon } from '../daemon.ts';
import { quote, writeEnvironment } from '../environment.ts';
import { bringUp, type Log } from '../launch.ts';
import { processNames } from '../processes/index.ts';
import { openStack, type ProcessName, type Stack } from '../stack.ts';
import { StackState } from '../state.ts';
import { installImages, installToolchain, repository } from '../toolchain.ts';
import { installChart } from './chart.ts';
import { buildController, CONTROLLER_REPOSITORY, importImage } from './images.ts';
import { lackForRealNode } from './machine.ts';
import { nodeNetwork } from './namespaces.ts';

export interface NodeStackOptions {
  dir: string;
  except?: ProcessName[];
  /** For the controller's chart. */
  values?: object;
  log?: Log;
}

/**
 * Starts what is not running of a stack with a real node, and installs or upgrades the controller there.
 * The stack has a network of its own, so only a command under `<dir>/enter` can reach it.
 */
export async function startNodeStack({ dir, except = [], values, log }: NodeStackOptions): Promise<Stack> {
  const lack = lackForRealNode();
  if (lack) throw new Error(`cannot start a real node: ${lack}`);
  const { images } = await installImages();
  const state = await StackState.create(resolve(dir), await installToolchain());
  await holdNamespaces(state);
  writeEnvironment(state);
  const enter = writeEnter(state);
  const run = (...command: string[]): Promise<string> => outputOf(enter, command);

  log?.('Building the image, and starting the stack');
  const archive = state.path('controller.tar');
  rmSync(archive, { force: true });
  const up = [join(repository, 'e2e/stack/main.ts'), '--dir', state.dir, 'up'];
  const building = buildController(archive);
  const starting = run('node', ...up, ...except.map((name) => `--except=${name}`));
  // Both end before a failure is passed on, so nothing starts behind the back of a `down` that follows.
  await Promise.allSettled([building, starting]);
  const [tag] = await Promise.all([building, starting]);

  const archives = readdirSync(join(images, 'archives')).map((name) => join(images, 'archives', name));
  for (const each of [...archives, archive]) await importImage(state.dir, each);
  rmSync(archive);
  if (!except.includes('controller')) {
    log?.('Installing the chart');
    await installChart(run, { image: { repository: CONTROLLER_REPOSITORY, tag }, ...values });
  }
  return openStack(state.dir);
}

async function holdNamespaces(state: StackState): Promise<void> {
  const running = processNames.filter((name) => new Daemon(state, name).isRunning());
  if (!running.includes('namespaces') && (running.length > 0 || state.hasRealNode)) {
    throw new Error(`the stack in ${state.dir} has no running node; run \`make down\` first`);
  }
  await bringUp(state, 'namespaces', {}, new AbortController().signal);
}

/** Writes `<dir>/enter`, which runs a command, or else a shell, in the stack's network and with its variables. */
function writeEnter(state: StackState): string {
  const [path, network] = [join(state.dir, 'enter'), nodeNetwork(state)];
  const script = `#!/bin/sh
if [ "$(readlink ${network})" != '${readlinkSync(network)}' ]; then
  echo 'The node is not running: run make down, and then make up NODE=real.' >&2
  exit 1
fi
. ${quote(join(state.dir, 'env'))}
[ $# -gt 0 ] || set -- "\${SHELL:-sh}"
exec nsenter --net=${network} "$@"
`;
  writeFileSync(path, script, { mode: 0o700 });
  return path;
}
