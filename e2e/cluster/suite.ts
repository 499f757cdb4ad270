/** The end-to-end files that stop no process, read no process's files, and count on no stand-in's behaviour. */
export const CLUSTER_SUITE = [
  ...['engines-agree', 'story', 'deploy', 'failures', 'drift', 'prune', 'rollback'],
  ...['large-release', 'labelled-source', 'api'],
];

/** The images that those files deploy. Each is given to the cluster as a container that only waits. */
export const WORKLOAD_IMAGES = ['web:1', 'web:2', 'web:3', 'demo:1', 'redis:1'].map(
  (name) => `example.test/${name}`,
);
