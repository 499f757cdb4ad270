import { join } from 'node:path';
import { adminKubeconfig, applyObjects, getFromCluster, namespace } from '../cluster.ts';
import { adminToken, ensureKeyPair, kubeconfig } from '../credentials.ts';
import { repository } from '../toolchain.ts';
import { answers, type ProcessDefinition } from './definition.ts';

// Tests count what was written to Radius from this log.
export const auditPolicy = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived', 'ResponseStarted', 'Panic'],
  rules: [{ level: 'Metadata', resources: [{ group: 'api.ucp.dev' }] }],
};

const workloadControllers = [
  'deployment-controller',
  'replicaset-controller',
  'job-controller',
  'ttl-after-finished-controller',
  'garbage-collector-controller',
  'namespace-controller',
  'serviceaccount-controller',
  'clusterrole-aggregation-controller',
];

/** What real pods need too: the cluster's certificate, the addresses of Services, and a node without taints. */
const realNodeControllers = [
  'root-ca-certificate-publisher-controller',
  'endpoints-controller',
  'endpointslice-controller',
  'node-lifecycle-controller',
  'statefulset-controller',
];

export const etcd: ProcessDefinition = {
  prepare: (state) => ({
    program: 'etcd',
    args: [
      `--data-dir=${state.path('etcd')}`,
      `--listen-client-urls=${state.url('etcd')}`,
      `--advertise-client-urls=${state.url('etcd')}`,
      `--listen-peer-urls=${state.url('etcdPeer')}`,
      `--initial-advertise-peer-urls=${state.url('etcdPeer')}`,
      `--initial-cluster=default=${state.url('etcdPeer')}`,
      // A single member has nobody to wait for before it elects itself.
      '--heartbeat-interval=20',
      '--election-timeout=100',
    ],
  }),
  ready: [answers('etcd', '/health')],
};

export const apiServer: ProcessDefinition = {
  needs: ['etcd'],
  async prepare(state) {
    const serving = await ensureKeyPair(state, 'kube-apiserver', [
      'IP:127.0.0.1',
      'DNS:localhost',
      'IP:10.96.0.1',
      'DNS:kubernetes.default.svc',
    ]);
    const token = adminToken(state);
    state.write(adminKubeconfig, kubeconfig(state, token));
    return {
      program: 'kube-apiserver',
      args: [
        `--etcd-servers=${state.url('etcd')}`,
        '--bind-address=127.0.0.1',
        '--advertise-address=127.0.0.1',
        '--endpoint-reconciler-type=none',
        `--secure-port=${state.port('apiServer')}`,
        `--tls-cert-file=${serving.certificate}`,
        `--tls-private-key-file=${serving.key}`,
        `--service-account-key-file=${serving.certificate}`,
        `--service-account-signing-key-file=${serving.key}`,
        '--service-account-issuer=https://kubernetes.default.svc',
        '--service-cluster-ip-range=10.96.0.0/16',
        `--token-auth-file=${state.write('tokens.csv', `${token},admin,admin,system:masters\n`)}`,
        '--authorization-mode=RBAC',
        state.hasRealNode
          ? '--kubelet-preferred-address-types=Hostname'
          : '--disable-admission-plugins=ServiceAccount',
        `--audit-policy-file=${state.write('audit-policy.json', JSON.stringify(auditPolicy))}`,
        `--audit-log-path=${join(state.dir, 'audit.log')}`,
        // Without this, open watches hold up a shutdown for a minute.
        '--shutdown-watch-termination-grace-period=1s',
      ],
    };
  },
  ready: [
    (state) => getFromCluster(state, '/readyz'),
    (state) => getFromCluster(state, '/api/v1/namespaces/default'),
    (state) => applyObjects(state, [namespace('flux-system')]),
  ],
};

export const controllerManager: ProcessDefinition = {
  needs: ['kube-apiserver'],
  prepare: (state) => ({
    program: 'kube-controller-manager',
    args: [
      `--kubeconfig=${state.path(adminKubeconfig)}`,
      `--controllers=${[...workloadControllers, ...(state.hasRealNode ? realNodeControllers : [])].join(',')}`,
      '--leader-elect=false',
      '--secure-port=0',
      '--kube-api-qps=200',
      '--kube-api-burst=400',
    ],
  }),
  ready: [
    // It serves no port, but filling the aggregated roles is the first thing it does.
    async (state) => {
      const role = await getFromCluster(state, '/apis/rbac.authorization.k8s.io/v1/clusterroles/admin');
      if (!(JSON.parse(role) as { rules: unknown[] | null }).rules?.length) {
        throw new Error('the ClusterRole admin has no rules yet');
      }
    },
  ],
};

export const kubelet: ProcessDefinition = {
  needs: ['kube-apiserver'],
  prepare: (state) => ({
    program: 'node',
    args: [join(repository, 'e2e/stack/servers/kubelet.ts'), String(state.port('kubeletHealth'))],
    env: { KUBECONFIG: state.path(adminKubeconfig) },
  }),
  ready: [answers('kubeletHealth', '/')],
};
