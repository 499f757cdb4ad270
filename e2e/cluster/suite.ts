/** The end-to-end files that stop no process, read no process's files, and count on no stand-in's behaviour. */
export const CLUSTER_SUITE = [
  'deploy/engines-agree',
  'deploy/story',
  'deploy/deploy',
  'faults/failures',
  'deploy/drift',
  'prune/prune',
  'deploy/rollback',
  'deploy/large-release',
  'flux/labelled-source',
  'install/api',
];

/** For jest: the files of `make e2e-node`, and those above, which meet Radius's real engine nowhere else. */
export const CLUSTER_SELECTION = [
  'e2e/tests/pods/',
  ...CLUSTER_SUITE.map((name) => `e2e/tests/${name}.test.ts`),
  ...['--selectProjects', 'pods', 'e2e'],
];

/** The images that those files deploy. */
export const WORKLOAD_IMAGES = ['web:1', 'web:2', 'web:3', 'demo:1', 'redis:1'].map(
  (name) => `example.test/${name}`,
);
