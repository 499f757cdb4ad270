import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { outputOf } from '../../harness/program.ts';
import { adminKubeconfig, applyObjects, getFromCluster, kubectl } from '../cluster.ts';
import type { PortName } from '../ports.ts';
import { answers, type ProcessDefinition } from '../processes/definition.ts';
import type { StackState } from '../state.ts';
import { repository } from '../toolchain.ts';
import { inNode, kubernetesProgram, nodePath, writeForNode } from './namespaces.ts';
import { BRIDGE, DNS_ADDRESS, NODE_ADDRESS, POD_RANGE, SERVICE_RANGE } from './network.ts';

/** The API server calls the kubelet by the node's name, so with this one the kubelet can listen on loopback. */
const NODE_NAME = 'localhost';

/** The stack's processes that pods call, each by a Service in flux-system. */
const LOCAL_SERVICES: Record<string, PortName> = {
  'source-controller': 'sourceStorage',
  'notification-controller': 'events',
  git: 'git',
  registry: 'registry',
};

const podNetwork = {
  cniVersion: '1.0.0',
  name: 'pods',
  plugins: [
    {
      type: 'bridge',
      bridge: BRIDGE,
      isGateway: true,
      // A pod reaches the other pods and the Services, and has no route to anything else.
      ipam: { type: 'host-local', ranges: [[{ subnet: POD_RANGE }]], routes: [{ dst: SERVICE_RANGE }] },
    },
  ],
};

export const containerd: ProcessDefinition = {
  isOptional: true,
  needs: ['namespaces'],
  prepare(state) {
    writeForNode(state, 'pods.conflist', JSON.stringify(podNetwork));
    const config = `version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "localhost/pause:latest"
  disable_cgroup = true
  disable_apparmor = true
  restrict_oom_score_adj = true
[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "${nodePath(state, 'bin')}"
  conf_dir = "${nodePath(state, '.')}"
`;
    return inNode(state, 'containerd', `--config=${writeForNode(state, 'containerd.toml', config)}`);
  },
  ready: [
    (state) => {
      const { program, args } = inNode(state, 'ctr', 'version');
      return outputOf(program, args);
    },
  ],
};

const kubeletConfig = {
  apiVersion: 'kubelet.config.k8s.io/v1beta1',
  kind: 'KubeletConfiguration',
  featureGates: { KubeletInUserNamespace: true },
  containerRuntimeEndpoint: 'unix:///run/containerd/containerd.sock',
  // The machine's cgroups are left alone, so no limit is enforced.
  cgroupsPerQOS: false,
  enforceNodeAllocatable: [],
  failSwapOn: false,
  makeIPTablesUtilChains: false,
  address: '127.0.0.1',
  authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
  authorization: { mode: 'AlwaysAllow' },
  clusterDNS: [DNS_ADDRESS],
  clusterDomain: 'cluster.local',
  resolvConf: '',
  volumePluginDir: '/run/kubelet-plugins',
  // An image that was collected could not be pulled again.
  imageGCHighThresholdPercent: 100,
  evictionHard: { 'nodefs.available': '0%', 'imagefs.available': '0%' },
};

export const realKubelet: ProcessDefinition = {
  isOptional: true,
  needs: ['containerd', 'kube-controller-manager', 'kube-scheduler', 'services'],
  prepare: (state) =>
    inNode(
      state,
      'kubelet',
      `--config=${writeForNode(state, 'kubelet.yaml', JSON.stringify(kubeletConfig))}`,
      `--kubeconfig=${writeForNode(state, 'kubeconfig', readFileSync(state.path(adminKubeconfig), 'utf8'))}`,
      `--hostname-override=${NODE_NAME}`,
      `--node-ip=${NODE_ADDRESS}`,
    ),
  ready: [
    (state) => getFromCluster(state, `/api/v1/nodes/${NODE_NAME}`),
    (state) => kubectl(state, ['wait', `node/${NODE_NAME}`, '--for=condition=Ready']),
  ],
};

export const scheduler: ProcessDefinition = {
  isOptional: true,
  needs: ['namespaces', 'kube-apiserver'],
  prepare: (state) => ({
    program: kubernetesProgram(state, 'kube-scheduler'),
    args: [`--kubeconfig=${state.path(adminKubeconfig)}`, '--leader-elect=false', '--secure-port=0'],
  }),
  ready: [],
};

/** A stand-in for kube-proxy and CoreDNS. */
export const services: ProcessDefinition = {
  isOptional: true,
  needs: ['namespaces', 'kube-apiserver'],
  async prepare(state) {
    await applyObjects(state, localServices(state));
    return {
      program: 'node',
      args: [join(repository, 'e2e/stack/servers/services/main.ts'), String(state.port('servicesHealth'))],
      env: { KUBECONFIG: state.path(adminKubeconfig) },
    };
  },
  ready: [answers('servicesHealth', '/')],
};

function localServices(state: StackState): object[] {
  return Object.entries(LOCAL_SERVICES).map(([name, port]) => ({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name, namespace: 'flux-system' },
    spec: { ports: [{ name: 'http', port: 80, targetPort: state.port(port) }] },
  }));
}
