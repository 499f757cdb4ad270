import { isDeepStrictEqual } from 'node:util';
import { routeData } from '../../release/remotes.ts';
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
  for (const [kind, informer] of watches.data) {
    informer.onChange((before, after) => {
      const { namespace, name } = (after ?? before)?.metadata ?? {};
      for (const credential of watches.credentials.values()) {
        const read = [{ kind: SECRET.kind, name: secretOf(credential) }, ...routeData(credential)];
        const isRead = read.some((each) => each.kind === kind && each.name === name);
        if (isRead && credential.metadata.namespace === namespace) enqueue(objectKey(credential.metadata));
      }
    });
  }
}
