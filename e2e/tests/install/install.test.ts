import { randomUUID } from 'node:crypto';
import { cp, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { parseAllDocuments, stringify } from 'yaml';
import { COMPONENTS } from '../../../cli/install/options.ts';
import { useBareCluster } from '../../harness/bare-cluster.ts';
import { eventually } from '../../harness/eventually.ts';
import { writeFiles } from '../../harness/files.ts';
import { repository } from '../../stack/toolchain.ts';

const { run, output, path } = useBareCluster(['kube-controller-manager', 'kubelet']);

const { version } = JSON.parse(await readFile(join(repository, 'package.json'), 'utf8'));
const NAME = 'flux-radius-controller';
const CRD = 'crd/radiusreleases.radius.contrib.fluxcd.io';
const IMAGE_REPOSITORY = 'registry.example.test/controller';
const IMAGE = `${IMAGE_REPOSITORY}:${version}`;
const CHART = join(repository, 'deploy/chart');

const kubectl = (line, input?) => output('kubectl', line.split(' '), input);
const apply = (yaml, flags = '') => kubectl(`apply --server-side --warnings-as-errors${flags} -f -`, yaml);
const install = (...args) => run('flux-radius', ['install', ...args]);
const documents = (yaml) => parseAllDocuments(yaml).flatMap((document) => document.toJS() ?? []);
const byName = (yaml) =>
  Object.fromEntries(documents(yaml).map((object) => [`${object.kind}/${object.metadata.name}`, object]));

/** The API server may fail to delete a CRD whose objects nobody has listed yet, and then tries again only after five minutes. */
async function deleteCrds(...names) {
  if (names.length === 0) return;
  await eventually(() => kubectl(`get --all-namespaces --cache-dir=${path(randomUUID())} ${names.join()}`));
  await kubectl(`delete crds ${names.join(' ')}`);
}

/** The overlay that docs/install.md shows. */
async function kustomize(namespace, components) {
  await writeFiles(path('overlay'), {
    'controller/kustomization.yaml': stringify({
      namespace,
      resources: ['../../deploy/base'],
      components: components.flatMap((name) =>
        name === 'network-policy' ? [] : `../../deploy/components/${name}`,
      ),
      images: [{ name: NAME, newName: IMAGE_REPOSITORY, newTag: version }],
    }),
    'kustomization.yaml': stringify({
      resources: ['controller'],
      components: components.includes('network-policy') ? ['../deploy/components/network-policy'] : [],
    }),
  });
  return output('kustomize', ['build', path('overlay')]);
}

function helmArguments(namespace, components = []) {
  const enabled = components.map(
    (name) => `--set=${name.replace(/-(.)/g, (_, first) => first.toUpperCase())}.enabled=true`,
  );
  return [
    'flux-radius',
    CHART,
    `--namespace=${namespace}`,
    `--set=image.repository=${IMAGE_REPOSITORY}`,
    ...enabled,
  ];
}

/** Stands in for one of the Prometheus Operator's CRDs, and checks no field. */
const operatorCrd = (kind) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${kind.toLowerCase()}s.monitoring.coreos.com` },
  spec: {
    group: 'monitoring.coreos.com',
    scope: 'Namespaced',
    names: { kind, plural: `${kind.toLowerCase()}s` },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
});

beforeAll(async () => {
  await cp(join(repository, 'deploy'), path('deploy'), { recursive: true });
  const labels = Object.fromEntries(
    ['enforce', 'warn'].map((mode) => [`pod-security.kubernetes.io/${mode}`, 'restricted']),
  );
  for (const name of ['flux-system', 'gitops']) {
    await apply(stringify({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } }));
  }
});

describe('the manifests', () => {
  test('every component is one that the plugin offers', async () => {
    expect((await readdir(path('deploy/components'))).sort()).toEqual(COMPONENTS);
  });

  test.each([
    ['flux-system', []],
    ['gitops', COMPONENTS],
  ])(
    'Kustomize, the chart and the plugin give the same objects in %s with %j',
    async (namespace, components) => {
      const expected = byName(await kustomize(namespace, components));
      const extra = components.map((name) => `--components-extra=${name}`);
      const exported = await install('--export', `--namespace=${namespace}`, `--image=${IMAGE}`, ...extra);
      expect(exported.stderr).toBe('');
      expect(byName(exported.stdout)).toEqual(expected);

      for (const { kind, metadata } of Object.values(expected)) {
        if (kind === 'CustomResourceDefinition') {
          metadata.annotations = { ...metadata.annotations, 'helm.sh/resource-policy': 'keep' };
        }
      }
      expect(byName(await output('helm', ['template', ...helmArguments(namespace, components)]))).toEqual(
        expected,
      );
    },
  );

  test('the NetworkPolicy stays with Flux, and only the Deployment is marked as part of Flux', async () => {
    const objects = documents(await kustomize('gitops', COMPONENTS));
    expect(objects.filter(({ metadata }) => metadata.namespace === 'flux-system')).toMatchObject([
      {
        kind: 'NetworkPolicy',
        spec: {
          // Each shard of source-controller has a value of its own.
          podSelector: { matchExpressions: [{ key: 'app', operator: 'Exists' }] },
          ingress: [
            { from: [{ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'gitops' } } }] },
          ],
        },
      },
    ]);
    expect(objects.filter(({ metadata }) => metadata.labels?.['app.kubernetes.io/part-of'])).toMatchObject([
      { kind: 'Deployment' },
    ]);
  });

  test('with Flux elsewhere, the policy, the alerts and the trust follow it', async () => {
    const chart = [
      ...helmArguments('gitops', ['network-policy']),
      '--set=fluxNamespace=flux,clusterDomain=corp.test',
    ];
    const flags = ['-n=gitops', '--flux-namespace=flux', '--cluster-domain=corp.test', `--image=${IMAGE}`];
    const exported = await install('--export', '--components-extra=network-policy', ...flags);
    for (const objects of [exported.stdout, await output('helm', ['template', ...chart])].map(byName)) {
      expect(objects[`NetworkPolicy/allow-${NAME}`].metadata.namespace).toBe('flux');
      expect(objects[`Deployment/${NAME}`].spec.template.spec.containers[0].args).toEqual([
        '--events-addr=http://notification-controller.flux.svc.corp.test./',
        '--log-level=info',
        '--enable-leader-election',
        '--trusted-namespaces=flux,gitops',
      ]);
    }
  });

  test("the pod's arguments, ports and grace period fit the controller", async () => {
    const pod = byName(await kustomize('flux-system', []))[`Deployment/${NAME}`].spec.template.spec;
    const [{ args, ports }] = pod.containers;
    // In a process of its own, since a flag that it does not know ends the process.
    const script = `const { parseOptions } = await import(process.argv[1]);
      console.log(JSON.stringify(parseOptions(${JSON.stringify(['node', NAME, ...args])}, {})));`;
    const parser = join(repository, 'controller/manager/options.ts');
    const options = JSON.parse(await output('node', ['--input-type=module', '-e', script, parser]));
    expect(ports).toEqual([
      { name: 'http-prom', containerPort: options.metricsAddr.port },
      { name: 'healthz', containerPort: options.healthAddr.port },
    ]);
    expect(pod.terminationGracePeriodSeconds * 1000).toBeGreaterThan(options.gracefulShutdownTimeout);
  });

  test('the chart and the plugin ask for an image', async () => {
    expect((await run('helm', ['template', CHART])).stderr).toContain('set image.repository');
    expect(await install('--export')).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('pass --image'),
    });
  });
});

describe('in a namespace that enforces restricted Pod Security', () => {
  afterEach(async () => {
    await kubectl(`delete deployments --all --all-namespaces --cascade=foreground`);
    await kubectl(`delete --ignore-not-found clusterrole,clusterrolebinding ${NAME}`);
    await kubectl(`delete serviceaccounts --all-namespaces --field-selector=metadata.name=${NAME}`);
    await kubectl(`delete --ignore-not-found clusterrole flux-radius-view`);
    await kubectl(`delete resourcequotas --all --all-namespaces`);
    await deleteCrds(
      ...(await kubectl('get crds -o jsonpath={.items[*].metadata.name}')).split(' ').filter(Boolean),
    );
  });

  test('the base rolls out, and each component is accepted', async () => {
    await apply(await kustomize('flux-system', []));
    expect(await kubectl(`rollout status deployment/${NAME} -n flux-system`)).toContain('successfully');
    expect(await kubectl('get pods -n flux-system -o jsonpath={.items[0].spec.priority}')).toBe('2000000000');

    for (const kind of ['PodMonitor', 'PrometheusRule']) await apply(stringify(operatorCrd(kind)));
    await kubectl('wait crds --all --for=condition=Established');
    for (const component of COMPONENTS) {
      const yaml = await kustomize('flux-system', [component]);
      expect((await apply(yaml, ' --dry-run=server')).split('\n')).toHaveLength(documents(yaml).length);
    }
  });

  test('the chart rolls out with its values, and its CRD survives an uninstall', async () => {
    const values = {
      image: { digest: `sha256:${'a'.repeat(64)}` },
      imagePullSecrets: [{ name: 'pull' }],
      eventsAddr: '',
      extraArgs: ['--concurrent=8'],
      extraEnv: [{ name: 'SSL_CERT_DIR', value: '/ca' }],
      extraVolumes: [{ name: 'ca', configMap: { name: 'ca' } }],
      extraVolumeMounts: [{ name: 'ca', mountPath: '/ca' }],
      tolerations: [{ key: 'dedicated', operator: 'Exists' }],
      priorityClassName: 'system-node-critical',
      podLabels: { team: 'platform', 'azure.workload.identity/use': true },
      podAnnotations: { 'prometheus.io/scrape': 'false' },
      podSecurityContext: { runAsUser: 1000, fsGroup: null },
      securityContext: { runAsGroup: 1001 },
      serviceAccount: { annotations: { 'example.test/role': 'deployer' } },
    };
    const chart = helmArguments('gitops', ['network-policy', 'grafana-dashboard', 'flux-logs']);
    await output('helm', ['install', ...chart, '--wait', '--values=-'], stringify(values));
    const [{ metadata, spec }] = JSON.parse(await kubectl('get pods -n gitops -o json')).items;
    expect(metadata).toMatchObject({
      labels: { team: 'platform', 'azure.workload.identity/use': 'true' },
      annotations: { ...values.podAnnotations, 'prometheus.io/port': '8080' },
    });
    expect(JSON.parse(await kubectl(`get serviceaccount ${NAME} -n gitops -o json`)).metadata).toMatchObject(
      values.serviceAccount,
    );
    expect(spec.securityContext).not.toHaveProperty('fsGroup');
    expect(spec).toMatchObject({
      securityContext: { runAsUser: 1000, runAsNonRoot: true },
      imagePullSecrets: values.imagePullSecrets,
      tolerations: expect.arrayContaining(values.tolerations),
      priorityClassName: values.priorityClassName,
      containers: [
        {
          image: `${IMAGE_REPOSITORY}@${values.image.digest}`,
          args: ['--log-level=info', '--enable-leader-election', '--concurrent=8'],
          env: [{ name: 'RUNTIME_NAMESPACE' }, ...values.extraEnv],
          securityContext: { runAsGroup: 1001, readOnlyRootFilesystem: true },
          volumeMounts: [{ name: 'tmp' }, ...values.extraVolumeMounts],
        },
      ],
    });

    expect(await install('-n', 'gitops', `--image=${IMAGE}`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('is managed by Helm: upgrade it there, or pass --force'),
    });

    expect(await run('flux-radius', ['uninstall', '--silent'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('is managed by Helm: remove it there'),
    });

    await output('helm', ['uninstall', 'flux-radius', '--namespace=gitops']);
    expect(await kubectl('get deployments -n gitops -o name')).toBe('');
    expect(await kubectl(`get ${CRD} -o jsonpath={.spec.names.kind}`)).toBe('RadiusRelease');
  });

  test('each shard of the chart has its own pods and objects, and the components select all of them', async () => {
    const chart = [...helmArguments('gitops', ['network-policy', 'openshift']), '--set=shards={one,two}'];
    await output('helm', ['install', ...chart, '--wait']);
    const { items } = JSON.parse(await kubectl('get deployments -n gitops -o json'));
    const podsOf = ({ matchLabels }) =>
      kubectl(`get pods -n gitops -o name -l ${Object.entries(matchLabels).map((pair) => pair.join('='))}`);
    for (const { spec } of items) expect((await podsOf(spec.selector)).split('\n')).toHaveLength(1);
    expect(
      items.map(({ metadata, spec }) => [metadata.name, spec.template.spec.containers[0].args.at(-1)]),
    ).toEqual([
      [NAME, '--watch-label-selector=!sharding.fluxcd.io/key'],
      [`${NAME}-one`, '--watch-label-selector=sharding.fluxcd.io/key=one'],
      [`${NAME}-two`, '--watch-label-selector=sharding.fluxcd.io/key=two'],
    ]);
    const components = byName(await kustomize('gitops', COMPONENTS));
    const policy = components[`NetworkPolicy/allow-${NAME}`].spec;
    for (const selector of [
      policy.ingress[0].from[0].podSelector,
      components[`PodMonitor/${NAME}`].spec.selector,
    ])
      expect((await podsOf(selector)).split('\n')).toHaveLength(3);
    expect((await run('flux-radius', ['check'])).stderr).toContain(`✔ ${NAME}-two: 1/1 ready`);
    expect(await kubectl(`auth can-i --list -n gitops --as=system:serviceaccount:gitops:${NAME}`)).toMatch(
      /^securitycontextconstraints.* \[nonroot-v2\] +\[use\]$/m,
    );
    await output('helm', ['uninstall', 'flux-radius', '--namespace=gitops', '--wait']);
  });

  test("a namespace's viewer can list releases by Flux's categories, and its admin cannot write one", async () => {
    await apply(await kustomize('flux-system', []));
    await kubectl('wait crds --all --for=condition=Established');
    const release = {
      apiVersion: 'radius.contrib.fluxcd.io/v1alpha1',
      kind: 'RadiusRelease',
      metadata: { name: 'shop', namespace: 'default' },
      spec: { interval: '1h', prune: true, sourceRef: { kind: 'GitRepository', name: 'shop' } },
    };
    await apply(stringify(release));
    for (const role of ['view', 'admin'])
      await kubectl(`create rolebinding ${role} -n default --clusterrole=${role} --user=${role}`);
    // A cache of its own, since kubectl would go by the categories that it saw in an earlier test.
    const get = (what) => kubectl(`get ${what} -n default -o name --as=view --cache-dir=${path('viewer')}`);
    for (const what of ['rr', 'all', 'fluxcd', 'fluxcd-appliers'])
      await eventually(async () =>
        expect(await get(what)).toContain('radiusrelease.radius.contrib.fluxcd.io/shop'),
      );
    expect(
      (await run('kubectl', ['auth', 'can-i', 'create', 'radiusreleases', '--as=admin'])).stdout.trim(),
    ).toBe('no');

    await deleteCrds('radiuspolicies.radius.contrib.fluxcd.io');
    expect((await run('flux-radius', ['check'])).stderr).toContain('⚠️ this cluster has no RadiusPolicy CRD');
  });

  test('the plugin installs, upgrades, and refuses a second controller', async () => {
    const first = await install(`--image=${IMAGE}`);
    expect(first.stderr).toContain(`of the context ${await kubectl('config current-context')}\n`);
    expect(first.stderr).toContain(`✔ Deployment/flux-system/${NAME} created`);
    expect(first).toMatchObject({ code: 0, stderr: expect.stringMatching(/✔ install finished\n$/) });

    const changes = ['--log-level=debug', '--events-addr=', '--image-pull-secret=pull'];
    const second = await install(`--image=${IMAGE_REPOSITORY}:next`, ...changes);
    expect(second.stderr).toContain(`✔ ClusterRole/${NAME} unchanged`);
    expect(second.stderr).toContain(`✔ Deployment/flux-system/${NAME} configured`);
    const { items } = JSON.parse(await kubectl('get pods -n flux-system -o json'));
    expect(items.filter(({ metadata }) => !metadata.deletionTimestamp)).toMatchObject([
      {
        spec: {
          imagePullSecrets: [{ name: 'pull' }],
          containers: [
            { image: `${IMAGE_REPOSITORY}:next`, args: ['--log-level=debug', '--enable-leader-election'] },
          ],
        },
        status: { phase: 'Running' },
      },
    ]);

    expect(await install('-n', 'gitops', `--image=${IMAGE}`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('is installed in flux-system, and a cluster can have only one'),
    });
  });

  test('the plugin writes nothing if the cluster lacks the kind of a component', async () => {
    expect(await install(`--image=${IMAGE}`, '--components-extra=pod-monitor')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('the cluster has no kind PodMonitor'),
    });
    expect(await kubectl('get crds -o name')).toBe('');
  });

  test('the plugin makes its namespace, and says what holds up the rollout', async () => {
    const args = ['-n', 'fresh', '--image=example.test/does-not-exist'];
    // Repeated, since a busy machine may not get as far as the pod within one timeout.
    await eventually(async () => {
      const { code, stderr } = await install(...args, '--timeout=3s');
      expect(stderr).toMatch(/network-policy[^]*ErrImagePull: failed to pull[^]*✗ timed out after 3s/);
      expect(code).toBe(1);
    });
  });
});
