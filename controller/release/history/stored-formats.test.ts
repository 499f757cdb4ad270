// Data as format 1 stores it. Every later version has to keep opening these very texts.
import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { decompress } from '../../../release/history/snapshot.ts';
import { initialOutcome, inventoryStatus } from '../outcome.ts';
import { restoreSources, restoreSpec } from './snapshot.ts';

const INVENTORY = `{"version": 1, "claims": ["/planes/radius/local/resourceGroups/g/providers/A.B/things/two"],
  "rendered": {"generation": 3, "digests": ["sha256:00"]},
  "entries": [{"id": "/planes/radius/local/resourceGroups/g/providers/A.B/things/one", "apiVersion": "v",
    "files": ["app.bicepparam"], "fingerprint": "a.b.c.d.e", "record": "f.g", "secretFields": ["/properties/key"],
    "workloads": [{"key": "Deployment/shop/one", "digest": "h.i"}], "departing": true}]}`;

const SNAPSHOT = `{"format": 1, "version": 4, "configMaps": {},
  "spec": {"sourceRef": {"kind": "GitRepository", "name": "git"}, "path": "apps", "parameters": {"big": 9223372036854775807}},
  "sources": [{"kind": "GitRepository", "namespace": "n", "name": "git", "files": {"apps/app.bicepparam": "dXNpbmcgbm9uZQ=="},
    "artifact": {"url": "http://gone.invalid", "revision": "main@sha1:00", "digest": "sha256:00"}}]}`;

test('an inventory opens whole', () => {
  const inventory = JSON.parse(INVENTORY);
  expect(inventoryStatus(initialOutcome({ status: { inventory } }))).toEqual(inventory);
});

test('a version of the history opens whole, and replaces only what decides the rendering', async () => {
  const snapshot = await decompress(gzipSync(SNAPSHOT));
  expect(restoreSpec({ interval: '1m', path: 'moved', include: ['x'] }, snapshot)).toEqual({
    interval: '1m',
    sourceRef: { kind: 'GitRepository', name: 'git' },
    path: 'apps',
    parameters: { big: 9223372036854775807n },
  });
  const [{ source }] = restoreSources(snapshot);
  expect(String(await (await source.tree.file('apps/app.bicepparam')).read())).toBe('using none');
});
