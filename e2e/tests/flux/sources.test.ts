import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { SOURCE_KINDS } from '../../../pkg/flux/sources.ts';
import { deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { writeFiles } from '../../harness/files.ts';
import { outputOf } from '../../harness/program.ts';
import { GitSource, TestSource } from '../../harness/sources.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

const files = (s, text) => ({
  ...environmentFiles(s.name),
  ...deployment('app', extender('note', `text: '${text}'`)),
});
const noteText = async (s) => (await s.resource('Applications.Core/extenders/note'))?.properties.text;

test.concurrent(
  'a Bucket is deployed, and so is a change to it',
  inScenario(async (s) => {
    const { dir, env } = cluster.stack;
    await s.setData('Secret', 's3', { accesskey: env.S3_ACCESS_KEY, secretkey: env.S3_SECRET_KEY });
    class Bucket extends TestSource {
      async publish() {}
      spec() {
        return { endpoint: env.S3_ENDPOINT, bucketName: s.name, insecure: true, secretRef: { name: 's3' } };
      }
    }
    const bucket = new Bucket('Bucket', { ...s.placeFor('all'), folder: join(dir, 'buckets', s.name) });
    await bucket.commit(files(s, 'one'));
    const release = await s.release('shop', { sourceRef: bucket.ref });
    await release.ready();
    expect(await noteText(s)).toBe('one');

    const revision = await bucket.commit(files(s, 'changed'));
    expect((await release.ready()).lastAppliedRevision).toBe(revision);
    expect(await noteText(s)).toBe('changed');
  }),
);

test.concurrent(
  'an ExternalArtifact is deployed only when its bytes match its digest',
  inScenario(async (s) => {
    let served;
    await using server = createServer((_request, response) =>
      response.writeHead(served ? 200 : 404).end(served),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');

    // The test is the artifact's producer, as any controller may be.
    const metadata = { namespace: s.name, name: 'generated' };
    const produce = async (text) => {
      const { folder } = s.placeFor('generated');
      await writeFiles(folder, files(s, text));
      await outputOf('tar', ['-czf', `${folder}.tgz`, '-C', folder, '.']);
      const bytes = await readFile(`${folder}.tgz`);
      const artifact = {
        url: `http://127.0.0.1:${server.address().port}/a.tar.gz`,
        path: 'a.tar.gz',
        revision: text,
        digest: `sha512:${createHash('sha512').update(bytes).digest('hex')}`,
        lastUpdateTime: '2026-01-01T00:00:00Z',
      };
      const patch = { type: 'merge', subresource: 'status', body: { status: { artifact } } };
      await cluster.kube.patch(SOURCE_KINDS.ExternalArtifact, metadata, patch, cluster.signal);
      return bytes;
    };
    await cluster.kube.apply(SOURCE_KINDS.ExternalArtifact, { metadata, spec: {} }, cluster.signal);
    const release = await s.release('shop', { sourceRef: { kind: 'ExternalArtifact', name: 'generated' } });
    expect((await release.reaches('ArtifactFailed')).message).toContain('has no artifact yet');

    const first = await produce('one');
    expect((await release.reaches('ArtifactFailed')).message).toContain('not in storage');
    served = first;
    await release.ready();
    expect(await noteText(s)).toBe('one');

    const second = await produce('two');
    expect(await release.reaches('ArtifactFailed')).toMatchObject({
      message: expect.stringContaining('has the digest sha512:'),
      isStalled: false,
      lastAppliedRevision: 'one',
    });
    served = second;
    await release.ready();
    expect(await noteText(s)).toBe('two');
    server.closeAllConnections();
  }),
);

test.concurrent(
  'a release that comes before its source, in another namespace, waits for it',
  inScenario(async (s) => {
    const source = new GitSource({ ...s.placeFor(s.name), namespace: 'flux-system' });
    const release = await s.release('shop', { sourceRef: { ...source.ref, namespace: 'flux-system' } });
    expect(await release.reaches('ArtifactFailed')).toMatchObject({
      message: expect.stringContaining(`GitRepository/flux-system/${s.name} does not exist`),
      isStalled: false,
    });
    await source.commit(files(s, 'one'));
    await release.ready();
    expect(await noteText(s)).toBe('one');
  }),
);
