import type { KubeObject } from '../../../pkg/kube/objects.ts';

interface Container {
  name: string;
  image: string;
}

export interface Pod extends KubeObject {
  metadata: KubeObject['metadata'] & { deletionGracePeriodSeconds?: number };
  spec: { containers: Container[] };
  status?: { containerStatuses?: Container[] };
}

/** Only the images count, so a test may give a pod any other state and it stays. */
export function isReported({ spec, status }: Pod): boolean {
  return spec.containers.every(({ name, image }) =>
    status?.containerStatuses?.some((reported) => reported.name === name && reported.image === image),
  );
}

/** What a kubelet would report once it had tried to start the pod. */
export function startedStatus(pod: Pod, now: string): object {
  const ready = pod.spec.containers.every(canPull);
  const readiness = ready ? { status: 'True' } : { status: 'False', reason: 'ContainersNotReady' };
  return {
    phase: ready ? 'Running' : 'Pending',
    startTime: now,
    conditions: [
      { type: 'PodScheduled', status: 'True' },
      { type: 'Initialized', status: 'True' },
      { type: 'ContainersReady', ...readiness },
      { type: 'Ready', ...readiness },
    ].map((condition) => ({ ...condition, lastTransitionTime: now })),
    containerStatuses: pod.spec.containers.map((container) => containerStatus(container, now)),
  };
}

function containerStatus(container: Container, now: string): object {
  const { name, image } = container;
  const runs = canPull(container);
  const state = runs
    ? { running: { startedAt: now } }
    : { waiting: { reason: 'ErrImagePull', message: `failed to pull image "${image}": not found` } };
  return { name, image, imageID: runs ? image : '', ready: runs, started: runs, restartCount: 0, state };
}

function canPull({ image }: Container): boolean {
  return !image.includes('does-not-exist');
}
