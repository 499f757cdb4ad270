// Kubernetes's rootless mode. As the machine's root, a kubelet would change the kernel's settings and make cgroups.
import {
  chmodSync,
  chownSync,
  cpSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { outputOf } from '../../harness/program.ts';
import { Daemon, type Command } from '../daemon.ts';
import type { ProcessDefinition } from '../processes/definition.ts';
import { freshTmp, removeTmp } from '../short-tmp.ts';
import { nodeLink, type StackState } from '../state.ts';
import { installImages } from '../toolchain.ts';
import { NODE_ROOT } from './machine.ts';
import { BRIDGE, NODE_ADDRESS, SERVICE_RANGE } from './network.ts';

// The bridge has a fixed hardware address. Otherwise it takes a pod's, and others lose the node when that pod goes.
const SET_UP = `
  [ ! -e /run/node-is-set-up ] || exit 0
  mount -t proc proc /proc
  for folder in /run /var/log; do mount -t tmpfs -o mode=755 tmpfs $folder; done
  mount --bind "$0" /var/lib
  mount --make-rshared /
  ip link set lo up
  ip route add local ${SERVICE_RANGE} dev lo
  ip link add ${BRIDGE} address 02:00:00:00:00:01 type bridge
  ip address add ${NODE_ADDRESS}/24 dev ${BRIDGE}
  ip link set ${BRIDGE} up
  touch /run/node-is-set-up`;

/** Holds the node's namespaces. When it ends, so do the node, its pods and its mounts. */
export const namespaces: ProcessDefinition = {
  isOptional: true,
  async prepare(state) {
    const { containerd } = await installImages();
    // The node's root may be unable to enter the toolchain's folder or the stack's, so it gets copies.
    const folder = freshTmp(state, nodeLink);
    cpSync(containerd, join(folder, 'bin'), { recursive: true });
    cpSync(kubernetesProgram(state, 'kubelet'), join(folder, 'bin/kubelet'));
    chmodSync(join(folder, 'bin'), 0o755);
    mkdirSync(join(folder, 'data'));
    for (const name of ['.', 'data']) chownSync(join(folder, name), NODE_ROOT, NODE_ROOT);
    return {
      program: '/usr/bin/unshare',
      args: [
        '--user',
        '--net',
        '--mount',
        '--uts',
        '--ipc',
        '--pid',
        '--kill-child',
        join(folder, 'bin/catatonit'),
        '-P',
      ],
      user: { uid: NODE_ROOT, gid: NODE_ROOT, cwd: '/' },
    };
  },
  ready: [
    async (state) => {
      for (const map of ['uid_map', 'gid_map']) {
        const file = `/proc/${firstProcess(state)}/${map}`;
        if (readFileSync(file, 'utf8') === '') writeFileSync(file, `0 ${NODE_ROOT} 65536`);
      }
      const { program, args } = inNode(state, 'sh', '-ec', SET_UP, nodePath(state, 'data'));
      await outputOf(program, args);
    },
  ],
  cleanUp: (state) => removeTmp(state, nodeLink),
};

/** The toolchain's package of Kubernetes has more programs than it puts on PATH. */
export function kubernetesProgram(state: StackState, name: string): string {
  return join(dirname(realpathSync(state.program('kube-apiserver'))), name);
}

/** A path that the node's root can reach. */
export function nodePath(state: StackState, name: string): string {
  return join(readlinkSync(state.path(nodeLink)), name);
}

/** Writes a file for the node's root, and returns its path. */
export function writeForNode(state: StackState, name: string, content: string): string {
  const path = nodePath(state, name);
  writeFileSync(path, content, { mode: 0o600 });
  chownSync(path, NODE_ROOT, NODE_ROOT);
  return path;
}

/** The command that runs a program as the node's root. */
export function inNode(state: StackState, ...command: string[]): Command {
  const path = `${nodePath(state, 'bin')}:/usr/sbin:/usr/bin:/sbin:/bin`;
  return {
    program: '/usr/bin/nsenter',
    args: [
      `--target=${firstProcess(state)}`,
      ...['--user', '--net', '--mount', '--uts', '--ipc', '--pid'],
      ...['/usr/bin/env', '-i', `PATH=${path}`, ...command],
    ],
  };
}

/** The file by which a process joins the node's network. */
export function nodeNetwork(state: StackState): string {
  return `/proc/${firstProcess(state)}/ns/net`;
}

export function isInNodeNetwork(state: StackState): boolean {
  return readlinkSync(nodeNetwork(state)) === readlinkSync('/proc/self/ns/net');
}

/** `unshare` starts it only once the namespaces exist, so it never leads to the machine's own. */
function firstProcess(state: StackState): string {
  const holder = new Daemon(state, 'namespaces').runningPid();
  const child = holder && readFileSync(`/proc/${holder}/task/${holder}/children`, 'utf8').trim();
  if (!child) throw new Error('the node is not running: run `make down`, and then `make up NODE=real`');
  return child;
}
