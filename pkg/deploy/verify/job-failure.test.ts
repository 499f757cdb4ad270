import { Readable } from 'node:stream';
import { expect, test } from '@jest/globals';
import { KubeClient } from '../../kube/client.ts';
import { Account } from '../../objects/account.ts';
import { ObjectStore } from '../../objects/object-store.ts';
import { Workloads } from '../../workloads/workloads.ts';
import { explainJobFailure } from './job-failure.ts';

const job = { metadata: { namespace: 'shop', name: 'migrate', uid: 'job' }, spec: {} };
const podOf = (name, owner, creationTimestamp) => ({
  metadata: { namespace: 'shop', name, creationTimestamp, ownerReferences: [{ uid: owner }] },
  spec: { containers: [{ name: 'main', envFrom: [{ secretRef: { name: 'db' } }] }] },
  status: { containerStatuses: [{ name: 'main', state: { terminated: { exitCode: 2, reason: 'Error' } } }] },
});
const FORBIDDEN = {
  message: 'pods "last" is forbidden: User "x" cannot get resource "pods/log" in API group ""',
};

/** The controller may read every log here, and the release's account only if it is told so. */
function explain({ mayReadLogs }) {
  const answer = ({ path, headers }) => {
    if (path.includes('/pods/last/log?container=main&tailLines=10'))
      return headers['impersonate-user'] && !mayReadLogs
        ? [403, FORBIDDEN]
        : [200, 'login with from-the-cluster\nand from-the-release\nno such table\n'];
    if (path.includes('/secrets/db')) return [200, { data: { password: btoa('from-the-cluster') } }];
    if (path.includes('/serviceaccounts/')) return [200, { metadata: {} }];
    const items = [podOf('first', 'job', '1'), podOf('last', 'job', '2'), podOf('stranger', 'other', '3')];
    return [200, { items, metadata: {} }];
  };
  const send = async (request) => {
    const [statusCode, body] = answer(request);
    const text = typeof body === 'string' ? body : JSON.stringify(body);
    return Object.assign(Readable.from([Buffer.from(text)]), { statusCode, headers: {} });
  };
  const kube = new KubeClient({ send }, 'test');
  const { signal } = new AbortController();
  return explainJobFailure(job, 'BackoffLimitExceeded', {
    observer: { signal },
    workloads: new Workloads(kube, signal),
    objects: new ObjectStore(
      new Account({ kube, name: { namespace: 'shop', name: 'shop' }, isRemote: false }),
    ),
    secrets: new Set(['from-the-release']),
  });
}

test("a failed Job shows the end of its last pod's log, without the secrets of the release or of the pod", async () => {
  expect(await explain({ mayReadLogs: true })).toBe(
    'BackoffLimitExceeded; pod last: container main exited with code 2 (Error). Its last lines:\nlogin with (secure)\nand (secure)\nno such table',
  );
});

test('an account that may not read logs gets the exit code, and is told what it lacks', async () => {
  const message = await explain({ mayReadLogs: false });
  expect(message).toMatch(
    /exited with code 2 .*Its log is not shown: .*pods\/log.*service account shop\/shop/,
  );
  expect(message).not.toContain('no such table');
});
