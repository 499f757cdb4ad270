import type { Command } from 'commander';
import { booleanOption, durationOption } from './parsers.ts';

/** Flux's own flags, with its defaults. */
export interface ElectionFlags {
  enableLeaderElection: boolean;
  leaderElectionReleaseOnCancel: boolean;
  leaderElectionLeaseDuration: number;
  leaderElectionRenewDeadline: number;
  leaderElectionRetryPeriod: number;
}

export function addElectionFlags(command: Command): void {
  command
    .addOption(booleanOption('--enable-leader-election', 'let only one replica work at a time', false))
    .addOption(booleanOption('--leader-election-release-on-cancel', 'hand over at once on SIGTERM', true))
    .addOption(
      durationOption(
        '--leader-election-lease-duration <duration>',
        'how long others wait for a silent leader',
        '35s',
      ),
    )
    .addOption(
      durationOption(
        '--leader-election-renew-deadline <duration>',
        'how long a leader works without a renewal',
        '30s',
      ),
    )
    .addOption(
      durationOption(
        '--leader-election-retry-period <duration>',
        'how often the Lease is renewed or tried',
        '5s',
      ),
    );
}

export function checkElectionFlags(command: Command): void {
  const {
    leaderElectionLeaseDuration: lease,
    leaderElectionRenewDeadline: deadline,
    leaderElectionRetryPeriod: retry,
  } = command.opts<ElectionFlags>();
  if (!(lease > deadline && deadline > retry && retry > 0))
    command.error(
      'error: make the lease duration longer than the renew deadline, and that longer than the retry period',
    );
}
