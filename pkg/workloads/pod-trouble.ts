// Why a pod is not healthy, as far as the pod itself tells.
import { dig, digArray, digString, type Json } from '../base/json/json.ts';
import type { Pod } from './workload.ts';

export interface Trouble {
  message: string;
  /** Waiting will not help. */
  isHopeless: boolean;
  /** A container has exited. The message is the same whether it is down or up again, so that the status stays calm. */
  hasExited?: boolean;
  /** All that is missing is that it stays up for this much longer. */
  recoversInMs?: number;
}

/** Kubernetes retries these for ever, but only a change will end them. */
const HOPELESS =
  /^(ErrImagePull|ImagePullBackOff|ErrImageNeverPull|InvalidImageName|CrashLoopBackOff|CreateContainerConfigError)$/;

/** After a run of this length, the kubelet too forgets a container's earlier crashes. */
const LONG_RUN_MS = 600_000;
const LEAST_STAY_MS = 30_000;

export function podTrouble(pod: Pod): Trouble | undefined {
  return worstTrouble([restartTrouble(pod), startTrouble(pod)]) ?? probeTrouble(pod) ?? unmetCondition(pod);
}

/** The gravest one. Of equals it is always the same, so that a status does not change for nothing. */
export function worstTrouble(troubles: (Trouble | undefined)[]): Trouble | undefined {
  const rank = ({ isHopeless, hasExited, recoversInMs }: Trouble): number =>
    (isHopeless ? 4 : 0) + (hasExited ? 2 : 0) + (recoversInMs === undefined ? 1 : 0);
  return troubles
    .filter((each) => each !== undefined)
    .sort((a, b) => rank(b) - rank(a) || a.message.localeCompare(b.message))[0];
}

/** For a container that has exited, until it has stayed up. */
export function restartTrouble(pod: Pod): Trouble | undefined {
  const hasDoneItsWork = (container: Json): boolean =>
    dig(container, 'state', 'terminated', 'exitCode') === 0;
  const containers = [
    ...digArray(pod.status, 'initContainerStatuses').filter((each) => !hasDoneItsWork(each)),
    ...digArray(pod.status, 'containerStatuses'),
  ];
  return worstTrouble(containers.map((container) => exitTrouble(pod, container)));
}

/** What keeps a pod from starting at all. */
export function startTrouble(pod: Pod): Trouble | undefined {
  const hopeless = containerStatuses(pod)
    .map((container) => dig(container, 'state', 'waiting'))
    .find((state) => HOPELESS.test(digString(state, 'reason') ?? ''));
  if (hopeless !== undefined) return { message: describe(pod, hopeless), isHopeless: true };
  return unmetCondition(pod, 'PodScheduled');
}

export function containerStatuses({ status }: Pod): Json[] {
  return ['initContainerStatuses', 'containerStatuses'].flatMap((field) => digArray(status, field));
}

export function containersOf(podSpec: Json | undefined): Json[] {
  return ['initContainers', 'containers'].flatMap((field) => digArray(podSpec, field));
}

/** Such as `container web exited with code 137 (OOMKilled)`. */
export function describeExit(container: Json, exit: Json): string {
  const reason = digString(exit, 'reason');
  // The message of any other exit is what the container has written, and that may be secret.
  const detail = reason === 'StartError' ? `${reason}: ${digString(exit, 'message') ?? ''}` : reason;
  const code = Number(dig(exit, 'exitCode'));
  return `container ${digString(container, 'name') ?? ''} exited with code ${code}${detail ? ` (${detail})` : ''}`;
}

function exitTrouble(pod: Pod, container: Json): Trouble | undefined {
  const [present, earlier] = ['state', 'lastState'].map((field) => dig(container, field, 'terminated'));
  const exit = present ?? earlier;
  if (exit === undefined) return undefined;
  const lastRunMs = timeOf(earlier, 'finishedAt') - timeOf(earlier, 'startedAt');
  const wasShort = lastRunMs < LONG_RUN_MS;
  const trouble = {
    message: `pod ${pod.metadata.name}: ${describeExit(container, exit)}, and has not stayed up since`,
    hasExited: true,
  };

  const running = dig(container, 'state', 'running');
  if (running === undefined) {
    const isBackingOff = dig(container, 'state', 'waiting', 'reason') === 'CrashLoopBackOff';
    return { ...trouble, isHopeless: isBackingOff || (present !== undefined && wasShort) };
  }
  // It has to outlast its last run clearly, or one that crashes every minute would look healthy in between.
  const stayMs = Math.min(Math.max(2 * lastRunMs, LEAST_STAY_MS), LONG_RUN_MS);
  const leftMs = timeOf(running, 'startedAt') + stayMs - Date.now();
  if (!wasShort || !(leftMs > 0)) return undefined;
  return { ...trouble, isHopeless: false, recoversInMs: dig(container, 'ready') ? leftMs : undefined };
}

/** Only a probe keeps a container that runs from being ready. */
function probeTrouble(pod: Pod): Trouble | undefined {
  for (const status of containerStatuses(pod)) {
    if (dig(status, 'state', 'running') === undefined || dig(status, 'ready') === true) continue;
    const name = digString(status, 'name') ?? '';
    const container = containersOf(pod.spec).find((each) => dig(each, 'name') === name);
    const kind = dig(status, 'started') === false && dig(container, 'startupProbe') ? 'startup' : 'readiness';
    const probe = dig(container, `${kind}Probe`);
    if (probe === undefined) continue;
    const message = `pod ${pod.metadata.name}: container ${name} has not passed its ${kind} probe (${describeProbe(probe)})`;
    return { message, isHopeless: false };
  }
  return undefined;
}

/** A command, a header or a query may hold a secret that the release does not know, so those are left out. */
function describeProbe(probe: Json): string {
  const portOf = (handler: string): string => JSON.stringify(dig(probe, handler, 'port'));
  if (dig(probe, 'httpGet')) {
    const [path] = (digString(probe, 'httpGet', 'path') ?? '/').split('?');
    return `GET ${path ?? ''} on port ${portOf('httpGet')}`;
  }
  if (dig(probe, 'tcpSocket')) return `TCP on port ${portOf('tcpSocket')}`;
  return dig(probe, 'grpc') ? `gRPC on port ${portOf('grpc')}` : 'a command';
}

function unmetCondition(pod: Pod, type?: string): Trouble | undefined {
  const unmet = digArray(pod.status, 'conditions').find(
    (each) =>
      dig(each, 'status') === 'False' &&
      dig(each, 'reason') &&
      (type ?? dig(each, 'type')) === dig(each, 'type'),
  );
  return unmet === undefined ? undefined : { message: describe(pod, unmet), isHopeless: false };
}

function describe({ metadata }: Pod, state: Json): string {
  return `pod ${metadata.name}: ${[digString(state, 'reason'), digString(state, 'message')].filter(Boolean).join(': ')}`;
}

/** NaN if there is no such time. */
function timeOf(state: Json | undefined, field: string): number {
  return Date.parse(digString(state, field) ?? '');
}
