// `make e2e-cluster`: end-to-end files on k3s, with our image, Flux's, and Radius's chart. See docs/testing.md.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runProgram } from '../harness/program.ts';
import { reportSkipped } from '../harness/skipped.ts';
import { writeEnvironment } from '../stack/environment.ts';
import { StackState } from '../stack/state.ts';
import { installToolchain, repository } from '../stack/toolchain.ts';
import { forwardPorts } from './forward.ts';
import { install } from './install.ts';
import { CLUSTER_SELECTION } from './suite.ts';

const docker = await runProgram('docker', ['info']).catch(() => undefined);
if (docker?.code !== 0) {
  reportSkipped(
    'no Docker engine answers, so NOTHING was tested on a real cluster. Start Docker, with buildx.',
  );
  process.exit(0);
}

await using resources = new AsyncDisposableStack();
for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => void resources.disposeAsync().finally(() => process.exit(130)));

// It is laid out like a local stack, with the same variables, so the tests need not know the difference.
const dir = resources.adopt(await mkdtemp(join(tmpdir(), 'flux-radius-cluster-')), (folder) =>
  rm(folder, { recursive: true, force: true }),
);
const state = resources.adopt(await StackState.create(dir, await installToolchain()), (made) =>
  made.remove(),
);
writeEnvironment(state);

const { IMAGE, startK3s } = await import('./k3s.ts');
resources.use(await startK3s(state));
await install(state, IMAGE);
resources.use(await forwardPorts(state));

const jest = spawn('jest', ['--maxWorkers=1', ...CLUSTER_SELECTION], {
  cwd: repository,
  env: { ...process.env, E2E_STACK: dir, NODE_OPTIONS: '--experimental-vm-modules' },
  stdio: 'inherit',
});
const [code] = (await once(jest, 'exit')) as [number | null];
process.exitCode = code ?? 1;
