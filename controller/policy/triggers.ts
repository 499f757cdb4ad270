import { isDeepStrictEqual } from 'node:util';
import type { RadiusPolicy } from '../../api/policy.ts';
import type { RadiusRelease } from '../../api/release.ts';
import { objectKey } from '../../pkg/kube/objects.ts';
import type { Watches } from '../watch/watches.ts';
import { policiesByLabels, selects, violates } from './selection.ts';

export interface PolicyQueues {
  /** Takes the key of a release that has to be checked again. */
  release: (key: string, cause: string) => void;
  /** Takes the name of a policy whose status may be out of date. */
  policy: (name: string) => void;
}

/** What tells one state of a policy's spec from another. */
export function editionOf(policy: RadiusPolicy | undefined): unknown[] {
  return [policy?.metadata.uid, policy?.metadata.generation];
}

export function connectPolicyTriggers(watches: Watches, queues: PolicyQueues): void {
  const recheck = (isAffected: (release: RadiusRelease) => boolean): void => {
    for (const release of watches.releases.values())
      if (watches.serves(release) && isAffected(release))
        queues.release(objectKey(release.metadata), 'policy');
  };
  const recount = (): void => {
    for (const { metadata } of watches.policies.values()) queues.policy(metadata.name);
  };

  watches.policies.onChange((before, after) => {
    if (isDeepStrictEqual(editionOf(before), editionOf(after))) return;
    if (after) queues.policy(after.metadata.name);
    recheck((release) =>
      [before, after].some((each) => each && (selects(each, release, watches) || violates(release, each))),
    );
  });

  watches.namespaces.onChange((before, after) => {
    const [earlier, later] = [before, after].map((each) => policiesByLabels(each?.metadata.labels, watches));
    if (after === undefined || isDeepStrictEqual(earlier, later)) return;
    recheck(({ metadata }) => metadata.namespace === after.metadata.name);
    recount();
  });

  watches.releases.onChange((...versions) => {
    const [before, after] = versions.map((each) => [each?.metadata.uid, each?.status?.violatedPolicies]);
    if (!isDeepStrictEqual(before, after)) recount();
  });
}
