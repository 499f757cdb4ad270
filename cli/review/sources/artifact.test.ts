import { hash } from 'node:crypto';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import tar from 'tar-stream';
import { serve } from '../../../pkg/http/testing/loopback-server.ts';
import { plainTransport } from '../../../pkg/http/transport.ts';
import { createScratch } from '../../../pkg/base/scratch.ts';
import { fetchArtifact } from './artifact.ts';

const pack = tar.pack();
pack.entry({ name: 'app.bicep' }, '');
pack.finalize();
const archive = gzipSync(await buffer(pack));

/** One server is both the API server and the artifact's own. */
async function fetchFrom(urlFor, digest = `sha256:${hash('sha256', archive)}`) {
  const paths = [];
  await using server = await serve((request, response) => {
    paths.push(request.url);
    response.end(archive);
  });
  await using scratch = await createScratch('diff-test');
  const artifact = { url: urlFor(server.url), revision: 'main', digest };
  const { signal } = new AbortController();
  const tree = await fetchArtifact(plainTransport(server.url), artifact, join(scratch.path, 'store'), signal);
  return { paths, files: await tree.list('') };
}

test("a Service's artifact comes through the API server", async () => {
  expect(await fetchFrom(() => 'http://source-controller.flux-system.svc.cluster.local./a/b.tar.gz')).toEqual(
    {
      paths: ['/api/v1/namespaces/flux-system/services/source-controller:80/proxy/a/b.tar.gz'],
      files: ['app.bicep'],
    },
  );
});

test('any other comes directly, and is verified', async () => {
  const direct = (url) => `${url}/a/b.tar.gz`;
  expect(await fetchFrom(direct)).toEqual({ paths: ['/a/b.tar.gz'], files: ['app.bicep'] });
  await expect(fetchFrom(direct, 'sha256:00')).rejects.toThrow(
    /through the API server .* or directly .*digest/,
  );
});
