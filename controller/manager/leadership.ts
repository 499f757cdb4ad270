import { hash, randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { LEASE_PREFIX } from '../../api/names.ts';
import type { KubeClient } from '../../pkg/kube/client.ts';
import { Election } from '../../pkg/runtime/lease.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import type { Logger } from './logger.ts';
import type { Options } from './options.ts';

export type Leadership = Pick<Election, 'isLeader' | 'win' | 'hold' | 'resign'>;

const UNCONTESTED: Leadership = {
  isLeader: true,
  win: () => Promise.resolve(),
  hold: () => new Promise(() => undefined),
  resign: () => Promise.resolve(),
};

/** Each shard has a Lease of its own. */
export function leadershipOf(
  options: Options,
  kube: KubeClient,
  log: Logger,
  annotations: () => Record<string, string>,
): Leadership {
  if (!options.enableLeaderElection) return UNCONTESTED;
  const { text: selector } = options.watchLabelSelector;
  const shard = selector === '' ? '' : `-${hash('sha256', selector).slice(0, 8)}`;
  return new Election(kube, {
    lease: { namespace: options.namespace, name: LEASE_PREFIX + shard },
    identity: `${hostname()}_${randomUUID()}`,
    annotations,
    durationMs: options.leaderElectionLeaseDuration,
    renewDeadlineMs: options.leaderElectionRenewDeadline,
    retryMs: options.leaderElectionRetryPeriod,
    onError: (error) =>
      log.error({ error: errorMessage(error) }, 'the Lease cannot be read or written; retrying'),
  });
}
