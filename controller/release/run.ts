import type { RadiusRelease } from '../../api/release.ts';
import type { InputWatch } from '../../pkg/deploy/access/permit.ts';
import type { Services } from '../manager/services.ts';
import type { Outcome } from './outcome.ts';

/** One reconcile of one release. */
export interface Run {
  release: RadiusRelease;
  services: Services;
  outcome: Outcome;
  /** The IDs that its last run read from Radius. */
  lastRead: string[];
  /** Aborts at the release's timeout, and at a shutdown. */
  signal: AbortSignal;
  inputWatch: InputWatch;
  /** To be called once the artifacts are known. */
  onStart: () => void;
  /** To be called when all that is left is to wait for Radius, so that a slow recipe holds no worker. */
  startWaiting: () => void;
}
