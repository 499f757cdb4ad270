import { spawnSync } from 'node:child_process';

/** The machine's user that is root in the node. The node's other users follow it, and none owns a file of the machine. */
export const NODE_ROOT = 100_000;

const asNodeRoot = `setpriv --reuid=${NODE_ROOT} --regid=${NODE_ROOT} --clear-groups unshare --map-root-user`;

const NEEDS: [lack: string, test: string][] = [
  ['this does not run as root, which builds the images and maps the users', '[ "$(id -u)" = 0 ]'],
  ['this machine has no apt-get', 'command -v apt-get'],
  ['this machine has no ip, from the package iproute2', 'command -v ip'],
  ['this machine allows no mounts', 'unshare --mount mount -t tmpfs none /mnt'],
  [
    'this machine refuses user namespaces',
    `grep -q ' 4294967295$' /proc/self/uid_map && ${asNodeRoot} --net --mount --pid --fork --mount-proc true`,
  ],
  [
    'this kernel has no bridges',
    `${asNodeRoot} --net sh -c 'ip link add type bridge && ip link add type veth'`,
  ],
  [
    'this kernel allows no overlay in a user namespace',
    `${asNodeRoot} --mount sh -ec 'mount -t tmpfs none /mnt; cd /mnt; mkdir a b c; mount -t overlay -o lowerdir=a:b none c'`,
  ],
];

/** Why this machine cannot run a real node, if it cannot. */
export function lackForRealNode(): string | undefined {
  return NEEDS.find(([, test]) => spawnSync('sh', ['-c', test], { cwd: '/' }).status !== 0)?.[0];
}
