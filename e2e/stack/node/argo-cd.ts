// Argo CD's own manifests, with the component deploy/argocd, as docs/argocd.md installs them.
import { cp, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { writeFiles } from '../../harness/files.ts';
import { outputOf } from '../../harness/program.ts';
import { type ArgoCd, repository } from '../toolchain.ts';
import { CONTROLLER_NAMESPACE } from './chart.ts';
import { importImage } from './images.ts';

const IMAGE = { newName: 'example.test/argocd', newTag: 'local' };

const patch = (kind: string, name: string, fields: object): { patch: string } => ({
  patch: stringify({
    apiVersion: kind === 'ConfigMap' ? 'v1' : 'apps/v1',
    kind,
    metadata: { name },
    ...fields,
  }),
});

const PATCHES = [
  ...['argocd-dex-server', 'argocd-notifications-controller'].map((name) =>
    patch('Deployment', name, { spec: { replicas: 0 } }),
  ),
  patch('Deployment', 'argocd-redis', {
    spec: { template: { spec: { containers: [{ name: 'redis', command: ['redis-server'] }] } } },
  }),
  // Nothing outside the node's network can reach the server.
  patch('ConfigMap', 'argocd-cmd-params-cm', {
    data: { 'server.disable.auth': 'true', 'server.insecure': 'true' },
  }),
];

/** Installs Argo CD on the real node of the stack in `dir`, with the installed controller's image as its sidecar. */
export async function startArgoCd(dir: string, { module, image }: ArgoCd): Promise<void> {
  await importImage(dir, image);
  const kubectl = (...args: string[]): Promise<string> => outputOf(join(dir, 'enter'), ['kubectl', ...args]);
  const [newName, newTag] = (
    await kubectl(
      ...['get', 'deployment/flux-radius-controller', `--namespace=${CONTROLLER_NAMESPACE}`],
      '--output=jsonpath={.spec.template.spec.containers[0].image}',
    )
  ).split(':');

  const folder = join(dir, 'work', 'argocd-installation');
  const manifests = await readFile(join(module, 'manifests/install.yaml'), 'utf8');
  await writeFiles(folder, {
    'install.yaml': manifests.replaceAll('imagePullPolicy: Always', 'imagePullPolicy: IfNotPresent'),
    'namespace.yaml': stringify({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'argocd' } }),
    'kustomization.yaml': stringify({
      namespace: 'argocd',
      resources: ['namespace.yaml', 'install.yaml'],
      components: ['component'],
      patches: PATCHES,
      images: [
        { name: 'quay.io/argoproj/argocd', ...IMAGE },
        { name: 'public.ecr.aws/docker/library/redis', ...IMAGE },
        { name: 'flux-radius-controller', newName, newTag },
      ],
    }),
  });
  await cp(join(repository, 'deploy/argocd'), join(folder, 'component'), { recursive: true });
  await kubectl('apply', '--server-side', '--force-conflicts', '--kustomize', folder);
  await rm(folder, { recursive: true });
  await kubectl('rollout', 'status', 'deployments,statefulsets', '--namespace=argocd', '--timeout=10m');
}
