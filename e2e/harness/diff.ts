// `flux radius diff` as an account with few rights runs it.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { RADIUS_RELEASE } from '../../api/names.ts';
import { compareUsing, type DiffOptions } from '../../cli/diff/compare.ts';
import type { Diff } from '../../cli/diff/report.ts';
import { createScratch } from '../../pkg/base/scratch.ts';
import { openCompiler } from '../../pkg/bicep/open-compiler.ts';
import { KubeClient } from '../../pkg/kube/client.ts';
import { KubeConnection } from '../../pkg/kube/connection.ts';
import { repository } from '../stack/toolchain.ts';
import { writeFiles } from './files.ts';
import { outputOf } from './program.ts';
import type { Scenario } from './scenario.ts';

export interface WarmDiff extends AsyncDisposable {
  diff(name: string, path: string, more?: Partial<DiffOptions>): Promise<Diff>;
}

/** The kubeconfig of a new account with these rights. */
export async function account(s: Scenario, name: string, rules: object[]): Promise<string> {
  const { cluster } = s;
  const kubectl = (line: string, input?: string): Promise<string> =>
    outputOf('kubectl', line.split(' '), { env: cluster.stack.env, input });
  const [apiVersion, metadata] = ['rbac.authorization.k8s.io/v1', { name: `${s.name}-${name}` }];
  const subject = { name, namespace: s.name };
  const items = [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: subject },
    { apiVersion, kind: 'ClusterRole', metadata, rules },
    {
      apiVersion,
      kind: 'ClusterRoleBinding',
      metadata,
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', ...metadata },
      subjects: [{ kind: 'ServiceAccount', ...subject }],
    },
  ];
  await kubectl('apply -f -', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  return kubeconfigOf(s, name);
}

/** The kubeconfig of an account with the role that the manual gives CI. */
export async function ciAccount(s: Scenario): Promise<string> {
  const role = await readFile(join(repository, 'docs/examples/ci/role.yaml'), 'utf8');
  const input = role.replaceAll('shop-prod', s.name);
  await outputOf('kubectl', ['apply', '-f', '-'], { env: s.cluster.stack.env, input });
  return kubeconfigOf(s, 'radius-diff');
}

async function kubeconfigOf(s: Scenario, name: string): Promise<string> {
  const { env } = s.cluster.stack;
  const config = parse(await readFile(env.KUBECONFIG, 'utf8')) as { users: [{ user: object }] };
  config.users[0].user = {
    token: await outputOf('kubectl', ['create', 'token', name, '-n', s.name], { env }),
  };
  const { folder } = s.placeFor('accounts');
  await writeFiles(folder, { [name]: stringify(config) });
  return join(folder, name);
}

/** The command's comparison in this process, with the Bicep that the worker has running. */
export async function warmDiff(s: Scenario, kubeconfig: string): Promise<WarmDiff> {
  const { cluster } = s;
  const held = new AsyncDisposableStack();
  const scratch = held.use(await createScratch('diff-test')).path;
  const { pool } = await warmBicep();
  const typesPath = cluster.stack.env.FLUX_RADIUS_TYPES;
  const compiler = held.use(await openCompiler({ bicepPath: 'bicep', folder: scratch, typesPath, pool }));
  const connection = held.adopt(new KubeConnection({ kubeconfig }), (each) => each.close());
  const user = {
    connection,
    kube: new KubeClient(connection, 'e2e'),
    context: connection.context,
    namespace: s.name,
    kind: RADIUS_RELEASE,
    signal: cluster.signal,
  };
  return {
    async diff(name, path, more) {
      await using own = await createScratch('diff-run');
      const options = { path, fluxNamespace: 'flux-system', ...more };
      const choice = { name, defaultNamespace: s.name };
      return (await compareUsing({ compiler, scratch: own.path }, user, choice, options)).diff;
    },
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}
