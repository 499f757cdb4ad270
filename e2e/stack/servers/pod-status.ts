// What a real kubelet was seen to report. A word in a container's image or probe chooses its fate.
import { timestamp } from '../../../pkg/base/time.ts';
import type { KubeObject } from '../../../pkg/kube/objects.ts';

interface Container {
  name: string;
  image: string;
  readinessProbe?: { httpGet?: { path?: string } };
}

export interface Pod extends KubeObject {
  metadata: KubeObject['metadata'] & { deletionGracePeriodSeconds?: number };
  spec: { containers: Container[]; nodeName?: string; restartPolicy?: string };
  status?: { containerStatuses?: Container[] };
}

/** A container's state at one moment. */
interface Moment {
  ready?: boolean;
  restartCount?: number;
  state: Partial<Record<'running' | 'waiting' | 'terminated', object>>;
  lastState?: { terminated: object };
}

/** The time between two moments of a container's life. */
export const STEP_MS = 2000;

/** Only the images count, so a test may give a pod any other state and it stays. */
export function isReported({ spec, status }: Pod): boolean {
  return spec.containers.every(({ name, image }) =>
    status?.containerStatuses?.some((reported) => reported.name === name && reported.image === image),
  );
}

export function failsProbe({ readinessProbe }: Container): boolean {
  return readinessProbe?.httpGet?.path?.includes('does-not-exist') ?? false;
}

/** The statuses that a pod goes through, `STEP_MS` apart. The last one stays. */
export function statusesOf(pod: Pod, start: Date): object[] {
  const at = (step: number): string => timestamp(new Date(start.getTime() + step * STEP_MS));
  const lives = pod.spec.containers.map((container) => lifeOf(container, pod, at));
  return Array.from({ length: Math.max(...lives.map(({ length }) => length)) }, (_, step) =>
    statusAt(
      pod,
      lives.flatMap((life) => life.slice(0, step + 1).slice(-1)),
      at(step),
    ),
  );
}

/** What is reported of a deleted pod just before it goes. */
export function stoppedStatus(pod: Pod, now: Date): object {
  const terminated = { exitCode: 137, reason: 'Error', finishedAt: timestamp(now) };
  const moments = pod.spec.containers.map(() => ({ state: { terminated } }));
  return { ...statusAt(pod, moments, timestamp(now)), phase: 'Failed' };
}

function lifeOf(container: Container, pod: Pod, at: (step: number) => string): Moment[] {
  const { image } = container;
  const running = (step: number): Moment['state'] => ({ running: { startedAt: at(step) } });
  const exit = (step: number, exitCode = 3): { terminated: object } => ({
    terminated: {
      exitCode,
      reason: exitCode ? 'Error' : 'Completed',
      startedAt: at(step - 1),
      finishedAt: at(step),
    },
  });
  if (image.includes('does-not-exist'))
    return [
      {
        state: { waiting: { reason: 'ErrImagePull', message: `failed to pull image "${image}": not found` } },
      },
    ];
  const started = { ready: !failsProbe(container), state: running(0) };
  if (pod.spec.restartPolicy === 'Never')
    return [started, { state: exit(1, image.includes('crashes') ? 3 : 0) }];
  if (!image.includes('crashes')) return [started];
  // The first restart comes at once, and the container shows as terminated for much of each later back-off.
  return [
    started,
    { state: exit(1) },
    { ready: true, restartCount: 1, state: running(2), lastState: exit(1) },
    { restartCount: 1, state: exit(3), lastState: exit(1) },
    { restartCount: 1, state: { waiting: { reason: 'CrashLoopBackOff' } }, lastState: exit(3) },
  ];
}

function statusAt({ spec }: Pod, moments: Moment[], now: string): object {
  const readiness = moments.every(({ ready }) => ready)
    ? { status: 'True' }
    : { status: 'False', reason: 'ContainersNotReady' };
  const hasStarted = ({ state, lastState }: Moment): boolean => !state.waiting || lastState !== undefined;
  const hasEnded = spec.restartPolicy === 'Never' && moments.every(({ state }) => state.terminated);
  const ending = spec.containers.some(({ image }) => image.includes('crashes')) ? 'Failed' : 'Succeeded';
  return {
    phase: hasEnded ? ending : moments.every(hasStarted) ? 'Running' : 'Pending',
    conditions: [
      { type: 'PodScheduled', status: 'True' },
      { type: 'Initialized', status: 'True' },
      { type: 'ContainersReady', ...readiness },
      { type: 'Ready', ...readiness },
    ].map((condition) => ({ ...condition, lastTransitionTime: now })),
    containerStatuses: moments.map((moment, index) => {
      const { name, image } = spec.containers[index] ?? {};
      const [imageID, started] = [hasStarted(moment) ? image : '', moment.state.running !== undefined];
      return { name, image, imageID, started, ready: false, restartCount: 0, ...moment };
    }),
  };
}
