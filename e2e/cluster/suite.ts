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

/** The images that those files deploy. Each is given to the cluster as a container that only waits. */
export const WORKLOAD_IMAGES = ['web:1', 'web:2', 'web:3', 'demo:1', 'redis:1'].map(
  (name) => `example.test/${name}`,
);
