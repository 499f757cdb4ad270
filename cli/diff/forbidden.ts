import { hasStatus } from '../../pkg/kube/client.ts';

/** The result of a read or, if the user has no right to it, that of `instead`. */
export function unlessForbidden<T>(read: Promise<T>, instead: () => T | Promise<T>): Promise<T> {
  return read.catch((error: unknown) => {
    if (hasStatus(error, 403)) return instead();
    throw error;
  });
}
