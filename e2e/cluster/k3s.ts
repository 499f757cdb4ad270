import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { K3sContainer, type StartedK3sContainer } from '@testcontainers/k3s';
import { outputOf } from '../harness/program.ts';
import { adminKubeconfig } from '../stack/cluster.ts';
import { CONTROLLER_REPOSITORY } from '../stack/node/images.ts';
import { auditPolicy } from '../stack/processes/kubernetes.ts';
import type { StackState } from '../stack/state.ts';
import { repository } from '../stack/toolchain.ts';
import { SERVERS } from './sidecars.ts';
import { WORKLOAD_IMAGES } from './suite.ts';

export const IMAGE = { repository: CONTROLLER_REPOSITORY, tag: 'e2e' };
const K3S = 'rancher/k3s:v1.34.1-k3s1';
const WEB_DOCKERFILE = join(repository, 'e2e/toolchain/images/web.Dockerfile');

/** Docker would publish its ports on every interface. */
class LoopbackK3s extends K3sContainer {
  protected override beforeContainerCreated(): Promise<void> {
    const bindings = Object.values(this.hostConfig.PortBindings as Record<string, { HostIp?: string }[]>);
    for (const binding of bindings.flat()) binding.HostIp = '127.0.0.1';
    return super.beforeContainerCreated();
  }
}

/** Builds our image and the tests', and starts a cluster that has them and that the stack's kubeconfig leads to. */
export async function startK3s(state: StackState): Promise<AsyncDisposable> {
  console.log('Building the images');
  const [archive, controller] = [state.path('images.tar'), `${IMAGE.repository}:${IMAGE.tag}`];
  await build(controller, repository);
  for (const image of WORKLOAD_IMAGES)
    await build(
      image,
      `--file=${WEB_DOCKERFILE}`,
      `--build-arg=ANSWER=${basename(image)}`,
      dirname(WEB_DOCKERFILE),
    );
  await outputOf('docker', ['save', '--output', archive, controller, ...WORKLOAD_IMAGES]);

  // Made here, or they would be root's.
  const auditLog = join(state.dir, 'audit.log');
  await Promise.all([writeFile(auditLog, ''), mkdir(join(state.dir, 'git'))]);

  console.log(`Starting ${K3S}`);
  await using running = new AsyncDisposableStack();
  const container = new LoopbackK3s(K3S)
    .withBindMounts([
      { source: '/sys/fs/cgroup', target: '/sys/fs/cgroup' },
      { source: state.dir, target: state.dir },
      { source: SERVERS, target: SERVERS, mode: 'ro' },
    ])
    .withCommand([
      ...['server', '--disable=traefik,metrics-server'],
      `--kube-apiserver-arg=audit-policy-file=${state.write('audit-policy.json', JSON.stringify(auditPolicy))}`,
      `--kube-apiserver-arg=audit-log-path=${auditLog}`,
    ]);
  const k3s = running.adopt(await container.start(), async (started) => {
    await started.stop();
  });
  state.write(adminKubeconfig, k3s.getKubeConfig().replace('//localhost:', '//127.0.0.1:'));

  await images(k3s, 'import', archive);
  return running.move();
}

function build(image: string, ...args: string[]): Promise<string> {
  return outputOf('docker', ['buildx', 'build', '--load', `--tag=${image}`, ...args]);
}

async function images(k3s: StartedK3sContainer, ...args: string[]): Promise<void> {
  const { exitCode, output } = await k3s.exec(['ctr', '--namespace=k8s.io', 'images', ...args]);
  if (exitCode !== 0) throw new Error(`ctr images ${args.join(' ')} exited with ${exitCode}: ${output}`);
}
