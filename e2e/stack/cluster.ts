import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { adminToken, keyPair } from './credentials.ts';
import { poll } from './poll.ts';
import { probe } from './probe.ts';
import type { StackState } from './state.ts';

/** In the HOME of the stack's processes, since Radius looks nowhere else. */
export const adminKubeconfig = 'home/.kube/config';

const applyArgs = ['apply', '--server-side', '--force-conflicts', '--validate=false'];

export function getFromCluster(state: StackState, path: string): Promise<string> {
  return probe(`https://${state.address('apiServer')}${path}`, {
    ca: readFileSync(keyPair(state, 'kube-apiserver').certificate),
    headers: { authorization: `Bearer ${adminToken(state)}` },
  });
}

export async function kubectl(state: StackState, args: string[], input?: string): Promise<string> {
  const run = promisify(execFile)(state.program('kubectl'), args, {
    env: { HOME: state.path('home') },
    timeout: 120_000,
  });
  // If kubectl exits before it reads, its own error is the one to report.
  run.child.stdin?.on('error', () => undefined).end(input);
  return (await run).stdout;
}

export async function applyObjects(state: StackState, items: object[]): Promise<void> {
  await kubectl(state, [...applyArgs, '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
}

export async function applyFile(state: StackState, file: string): Promise<void> {
  await kubectl(state, [...applyArgs, '-f', file]);
}

/** Returns once discovery lists them: a Go controller exits if it starts before that. */
export async function applyCrds(state: StackState, fileOrFolder: string): Promise<void> {
  const files = fileOrFolder.endsWith('.yaml')
    ? ['-f', fileOrFolder]
    : readdirSync(fileOrFolder)
        .filter((file) => file.endsWith('.yaml') && file !== 'kustomization.yaml')
        .flatMap((file) => ['-f', join(fileOrFolder, file)]);
  const applied = await kubectl(state, [...applyArgs, '-o', 'name', ...files]);
  for (const line of applied.trim().split('\n')) {
    const name = line.slice(line.indexOf('/') + 1);
    await poll(`the CRD ${name}`, () => expectDiscovered(state, name));
  }
}

async function expectDiscovered(state: StackState, name: string): Promise<void> {
  const { spec, status } = JSON.parse(
    await getFromCluster(state, `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${name}`),
  ) as { spec: { group: string; names: { plural: string } }; status: { storedVersions: [string] } };
  const { resources } = JSON.parse(
    await getFromCluster(state, `/apis/${spec.group}/${status.storedVersions[0]}`),
  ) as { resources: { name: string }[] };
  if (!resources.some((resource) => resource.name === spec.names.plural)) throw new Error('not served yet');
}

export function namespace(name: string): object {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
}
