// The import rules that `make test` enforces. An import of a type counts like any other.

/** Each folder may import only from its own line and from the lines below it. */
const LAYERS = [
  ['e2e', 'scripts'],
  ['controller', 'cli'],
  ['release'],
  ['api'],
  ['pkg/deploy'],
  ['pkg/render'],
  ['pkg/secrets'],
  ['pkg/bicep', 'pkg/arm'],
  ['pkg/radius', 'pkg/workloads', 'pkg/objects', 'pkg/flux'],
  ['pkg/runtime'],
  ['pkg/kube'],
  ['pkg/http'],
  ['pkg/base'],
];

const DEPLOY_LAYERS = [
  ['apply', 'prune', 'preview', 'verify'],
  ['delegate'],
  ['plan'],
  ['graph', 'inventory', 'access'],
].map((folders) => folders.map((folder) => `pkg/deploy/${folder}`));

const within = (folders) => `^(${folders.join('|')})/`;
const forbid = (name, from, to) => ({ name, severity: 'error', from, to });
const oneWay = (layers) =>
  layers
    .slice(1)
    .map((folders, index) =>
      forbid(
        'imports-run-one-way',
        { path: within(folders) },
        { path: within(layers.slice(0, index + 1).flat()) },
      ),
    );

export default {
  forbidden: [
    ...oneWay(LAYERS),
    ...oneWay(DEPLOY_LAYERS),
    forbid(
      'cli-and-controller-stay-apart',
      { path: '^(cli|controller)/' },
      { path: '^(cli|controller)/', pathNot: '^$1/' },
    ),
    forbid(
      'planning-only-reads',
      { path: '^pkg/deploy/(plan|graph|preview|verify)/' },
      { path: '^pkg/deploy/(writer|apply/)' },
    ),
    forbid(
      'kubernetes-client-behind-one-module',
      { pathNot: '^(pkg/kube/connection\\.ts|node_modules/)' },
      { path: '@kubernetes/client-node' },
    ),
    forbid('no-cycles', { pathNot: '^node_modules/' }, { circular: true }),
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
