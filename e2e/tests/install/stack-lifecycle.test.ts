import { execFileSync, spawn } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { poll } from '../../stack/poll.ts';
import { identityOf } from '../../stack/process-identity.ts';
import { hasStack, openStack, startStack, type Stack } from '../../stack/stack.ts';

let root: string;
let dir: string;

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'stack-lifecycle-'));
  dir = join(root, "the user's stack");
});

afterEach(async () => {
  const dirs = readdirSync(root).map((name) => join(root, name));
  await Promise.all(dirs.filter(hasStack).map((it) => openStack(it).down()));
  rmSync(root, { recursive: true });
});

function pids(stack: Stack) {
  const files = readdirSync(stack.dir).filter((file) => file.endsWith('.pid'));
  return Object.fromEntries(
    files.map((file) => [file.replace('.pid', ''), Number(readFileSync(join(stack.dir, file), 'utf8'))]),
  );
}

const isAlive = (pid: number) => identityOf(pid) !== undefined;

async function kill(pid: number) {
  process.kill(pid, 'SIGKILL');
  await poll('the process to exit', () => expect(isAlive(pid)).toBe(false));
}

/** Runs a command as a user would, in a shell that has sourced the stack's exports. */
function shell(stack: Stack, command: string) {
  return execFileSync('bash', ['-ec', `source ./env; ${command}`], {
    cwd: stack.dir,
    encoding: 'utf8',
    stdio: 'pipe',
  });
}

test('a second up starts only what was killed, on the same ports and with the same data', async () => {
  const first = await startStack({ dir, only: ['kubelet'] });
  const before = pids(first);
  expect(Object.keys(before).sort()).toEqual(['etcd', 'kube-apiserver', 'kubelet']);
  shell(first, 'kubectl create namespace kept');
  await kill(before['kube-apiserver']);

  const second = await startStack({ dir, only: ['kubelet'] });

  expect(second.env).toEqual(first.env);
  expect(pids(second)).toEqual({ ...before, 'kube-apiserver': expect.any(Number) });
  expect(pids(second)['kube-apiserver']).not.toBe(before['kube-apiserver']);

  // The kubelet stand-in has outlived the API server.
  shell(second, 'kubectl -n kept run good --image=web; kubectl -n kept run bad --image=does-not-exist');
  await poll('the pods to be reported', () => {
    expect(shell(second, 'kubectl -n kept get pods')).toMatch(
      /bad +0\/1 +ErrImagePull.*\ngood +1\/1 +Running/,
    );
  });
});

test('down stops every process and leaves nothing behind', async () => {
  const stack = await startStack({ dir, only: ['etcd', 'git', 'registry', 's3', 'alerts'] });
  const running = Object.values(pids(stack));
  expect(running.filter(isAlive)).toHaveLength(5);

  await openStack(dir).down();

  expect(running.filter(isAlive)).toEqual([]);
  expect(existsSync(dir)).toBe(false);
});

test("down keeps the user's repositories", async () => {
  const stack = await startStack({ dir, only: ['git'] });
  mkdirSync(join(dir, 'git/shop.git'));

  await stack.down();

  expect(readdirSync(dir, { recursive: true })).toEqual(['git', 'git/shop.git']);
});

test('down spares a process that has taken over a pid', async () => {
  const stack = await startStack({ dir, only: ['alerts'] });
  await kill(pids(stack).alerts);
  const stranger = spawn('sleep', ['600'], { stdio: 'ignore' });
  try {
    writeFileSync(join(dir, 'alerts.pid'), `${stranger.pid}\n`);

    await stack.down();

    expect(isAlive(stranger.pid)).toBe(true);
  } finally {
    stranger.kill();
  }
});

test('two stacks run side by side', async () => {
  const [one, two] = await Promise.all(
    ['one', 'two'].map((name) => startStack({ dir: join(root, name), only: ['etcd', 'alerts'] })),
  );

  await fetch(one.env.ALERTS_URL, { method: 'POST', body: '{"to":"one"}' });
  expect(await (await fetch(one.env.ALERTS_URL)).json()).toEqual([{ to: 'one' }]);
  await one.down();

  expect(await (await fetch(two.env.ALERTS_URL)).json()).toEqual([]);
});

test('a process that dies as it starts is reported with the end of its log', async () => {
  const stack = await startStack({ dir, only: [] });

  await expect(stack.start('registry', ['--no-such-flag'])).rejects.toThrow(
    /^registry did not become ready: it exited.*unknown flag: --no-such-flag/s,
  );
});

test('a process gets more variables for one start', async () => {
  const extraEnv = { alerts: { NODE_OPTIONS: '--no-such-option' } };
  await expect(startStack({ dir, only: ['alerts'], extraEnv })).rejects.toThrow('--no-such-option');

  const stack = openStack(dir);
  await expect(stack.start('alerts', [], { NODE_OPTIONS: '--nor-this' })).rejects.toThrow('--nor-this');
  await stack.start('alerts');
});

test('a process that another needs cannot be left out', async () => {
  await expect(startStack({ dir, except: ['etcd'] })).rejects.toThrow('other processes need: etcd');
});
