import { isDeepStrictEqual } from 'node:util';
import { routeSecrets } from '../../release/remotes.ts';
import { objectKey, SECRET } from '../../pkg/kube/objects.ts';
import { requestOf } from '../watch/triggers.ts';
import type { Watches } from '../watch/watches.ts';
import { secretOf } from './desired.ts';

/** A cluster has few credentials, so none of this needs an index. */
export function connectCredentialTriggers(watches: Watches, enqueue: (key: string) => void): void {
  watches.credentials.onChange((before, after) => {
    const [was, is] = [before, after].map((each) => [requestOf(each), each && watches.serves(each)]);
    const changed = after ?? before;
    if (changed === undefined || isDeepStrictEqual(was, is)) return;
    // When one goes, a younger one may take its place.
    for (const { metadata } of [changed, ...(after ? [] : watches.credentials.values())])
      enqueue(objectKey(metadata));
  });
  watches.data.get(SECRET.kind)?.onChange((before, after) => {
    const { namespace, name = '' } = (after ?? before)?.metadata ?? {};
    for (const credential of watches.credentials.values()) {
      const isRead = [secretOf(credential), ...routeSecrets(credential)].includes(name);
      if (isRead && credential.metadata.namespace === namespace) enqueue(objectKey(credential.metadata));
    }
  });
}
