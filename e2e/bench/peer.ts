// Radius's own Flux controller, on the stack's stand-in for the deployment engine.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { stringify } from 'yaml';
import type { KubeObject } from '../../pkg/kube/objects.ts';
import { Informer } from '../../pkg/runtime/informer.ts';
import type { Cluster } from '../harness/cluster.ts';
import type { Files } from '../harness/files.ts';
import { applyCrds } from '../stack/cluster.ts';
import { StackState } from '../stack/state.ts';
import { Applications, imageOf } from './applications.ts';
import type { Clock } from './clock.ts';

const DEPLOYMENT_TEMPLATE = {
  apiVersion: 'radapp.io/v1alpha3',
  kind: 'DeploymentTemplate',
  plural: 'deploymenttemplates',
};

interface DeploymentTemplate extends KubeObject {
  spec: { parameters?: { image?: string } };
  status?: { phrase?: string; statusHash?: string };
}

/** It listens on every interface, so it may run only where loopback is the only one. */
function mayStartPeer(): boolean {
  return Object.values(networkInterfaces())
    .flat()
    .every((address) => address?.internal);
}

interface PeerTimes {
  fromNothing: number;
  changes: number[];
}

/** For a repository of `size` applications. */
export async function peerTimes(
  cluster: Cluster,
  clock: Clock,
  { size, runs }: { size: number; runs: number },
): Promise<PeerTimes | undefined> {
  if (!mayStartPeer()) {
    console.log(
      "SKIPPED Radius's own controller: it needs a network namespace, which `unshare` and `ip` could not make",
    );
    return undefined;
  }
  await using running = new AsyncDisposableStack();
  running.use(await startPeer(cluster, clock));
  const own = await Applications.prepare(cluster, size);
  const source = await own.s.git('all', { 'README.md': '' });
  const files = { ...own.files(), ...(await peerFiles(own)) };
  const fromNothing = await clock.commit(source, files, peerReadiness(own, own.names, 'first'));
  const changes: number[] = [];
  while (changes.length < runs) {
    // It goes on to compile the files after the changed one, which must not delay the next commit.
    if (size > 1) await setTimeout(Math.max(0, ...changes));
    const tag = `run${changes.length}`;
    changes.push(
      await clock.commit(source, own.parameters(own.middle, tag), peerReadiness(own, [own.middle], tag)),
    );
  }
  return { fromNothing, changes };
}

async function startPeer(cluster: Cluster, clock: Clock): Promise<AsyncDisposable> {
  const state = StackState.read(cluster.stack.dir);
  await applyCrds(state, join(state.toolchain.radiusModule, 'deploy/Chart/crds/radius'));
  const config = {
    environment: { name: 'dev', roleLocation: 'global' },
    server: { host: '127.0.0.1', port: 8083 },
    workerServer: { port: 7073 },
    ucp: { kind: 'direct', direct: { endpoint: cluster.stack.env.RADIUS_URL } },
    logging: { level: 'info', json: true },
  };
  const log = openSync(state.path('peer.log'), 'a');
  const child = spawn(
    'radius-controller',
    ['--config-file', state.write('peer.yaml', stringify(config)), '--cert-dir='],
    {
      env: {
        PATH: state.searchPath,
        HOME: state.folder('home'),
        TMPDIR: state.folder('tmp'),
        BICEP: state.program('bicep'),
      },
      stdio: ['ignore', log, log],
    },
  );
  const exited = once(child, 'exit');

  const templates = new Informer<DeploymentTemplate>(cluster.kube, DEPLOYMENT_TEMPLATE, {
    onError: console.error,
  });
  templates.onChange((before, after) => {
    // Its phrase stays Ready for a moment after a change. The hash moves only when that is deployed.
    if (after?.status?.phrase === 'Ready' && after.status.statusHash !== before?.status?.statusHash)
      clock.note(
        `${after.metadata.namespace ?? ''}/${after.metadata.name} ${after.spec.parameters?.image ?? ''}`,
      );
  });
  void templates.run(cluster.signal);
  return {
    async [Symbol.asyncDispose]() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}

/** What it needs beside the applications' own files. */
async function peerFiles({ s, names }: Applications): Promise<Files> {
  const config = names.map((name) => ({
    name: `${name}.bicep`,
    params: `${name}.bicepparam`,
    namespace: s.name,
    resourceGroup: s.name,
  }));
  return {
    'radius-gitops-config.yaml': stringify({ config }),
    'radius.tgz': await readFile(s.cluster.stack.env.FLUX_RADIUS_TYPES),
    'bicepconfig.json': JSON.stringify({
      experimentalFeaturesEnabled: { extensibility: true, extensionRegistry: true },
      extensions: { radius: './radius.tgz' },
    }),
  };
}

function peerReadiness({ s }: Applications, names: string[], tag: string): () => string[] {
  return () => names.map((name) => `${s.name}/${name}.bicep ${imageOf(tag)}`);
}
