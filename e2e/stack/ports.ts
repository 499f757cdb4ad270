import { randomInt } from 'node:crypto';
import { existsSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';

const portNames = [
  'etcd',
  'etcdPeer',
  'apiServer',
  'kubeletHealth',
  'sourceStorage',
  'sourceHealth',
  'sourceMetrics',
  'events',
  'receiver',
  'notificationHealth',
  'notificationMetrics',
  'kustomizeHealth',
  'kustomizeMetrics',
  'ucpTls',
  'ucpHttp',
  'applicationsRp',
  'dynamicRp',
  'deploymentEngine',
  'git',
  'registry',
  's3',
  'alerts',
  'controllerHealth',
  'controllerMetrics',
  'closed',
  'helmHealth',
  'helmMetrics',
  'image-reflectorHealth',
  'image-reflectorMetrics',
  'image-automationHealth',
  'image-automationMetrics',
  'contourHealth',
  'postgres',
  'servicesHealth',
] as const;

export type PortName = (typeof portNames)[number];

// Below the kernel's ephemeral range, so that no outgoing connection takes a stopped process's port.
const lowestPort = 20_000;
const blockSize = 40;
const blockCount = 300;

// A port that is free now may belong to a stack that has not bound it yet. So each stack
// claims its block with a link to its own state folder.
const claims = `/tmp/flux-radius-ports-${userInfo().uid}`;

export function portNumber(firstPort: number, name: PortName): number {
  return firstPort + portNames.indexOf(name);
}

/** Returns the first port of a block that stays claimed while the folder `owner` exists. */
export async function claimPorts(owner: string): Promise<number> {
  mkdirSync(claims, { recursive: true });
  const offset = randomInt(blockCount);
  for (let tried = 0; tried < blockCount; tried++) {
    const firstPort = lowestPort + ((offset + tried) % blockCount) * blockSize;
    if (!claim(firstPort, owner)) continue;
    const free = await Promise.all(portNames.map((name) => isFree(portNumber(firstPort, name))));
    if (free.every(Boolean)) return firstPort;
    releasePorts(firstPort, owner);
  }
  throw new Error(`found no ${portNames.length} free ports in a row above ${lowestPort}`);
}

export function releasePorts(firstPort: number, owner: string): void {
  const link = join(claims, String(firstPort));
  if (existsSync(link) && readlinkSync(link) === owner) rmSync(link);
}

function claim(firstPort: number, owner: string): boolean {
  const link = join(claims, String(firstPort));
  try {
    symlinkSync(owner, link);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    // Its owner was deleted without `down`: free the block for a later stack.
    if (!existsSync(link)) rmSync(link, { force: true });
    return false;
  }
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer();
    server.once('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}
