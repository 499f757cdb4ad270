import { hasStatus } from '../../pkg/kube/client.ts';
import type { Authority } from '../../pkg/deploy/access/access.ts';

/** The result of a read or, if the user has no right to it, that of `instead`. */
export function unlessForbidden<T>(read: Promise<T>, instead: () => T | Promise<T>): Promise<T> {
  return read.catch((error: unknown) => {
    if (hasStatus(error, 403)) return instead();
    throw error;
  });
}

/** Few people may ask what another account is allowed to do. The plan is then shown as if it were allowed. */
export function visibleAuthority(authority: Authority, limits: Set<string>): Authority {
  const unchecked = (): void =>
    void limits.add(
      "the service account's permissions cannot be reviewed, so the controller may yet deny this",
    );
  return {
    demandOnGroup: (...args) => unlessForbidden(authority.demandOnGroup(...args), unchecked),
    demandInCluster: (...args) => unlessForbidden(authority.demandInCluster(...args), unchecked),
    demandOnObject: (...args) => unlessForbidden(authority.demandOnObject(...args), unchecked),
    namespaceMaker: (name) => unlessForbidden(authority.namespaceMaker(name), () => 'nobody' as const),
  };
}
