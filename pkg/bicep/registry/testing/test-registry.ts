import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { createScratch } from '../../../base/scratch.ts';
import { type ArtifactKind, LAYER_TYPES } from '../registries.ts';

export interface KeyPair {
  key: string;
  cert: string;
}

export async function loopbackKeyPair(): Promise<KeyPair> {
  await using scratch = await createScratch('key-pair');
  const [key, cert] = [join(scratch.path, 'key'), join(scratch.path, 'cert')];
  await promisify(execFile)('openssl', [
    ...['req', '-x509', '-nodes', '-days', '2', '-subj', '/CN=registry', '-newkey', 'rsa:2048'],
    ...['-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', key, '-out', cert],
  ]);
  return { key: await readFile(key, 'utf8'), cert: await readFile(cert, 'utf8') };
}

/** Serves what was published, for the cases in which a registry has to misbehave. The end-to-end tests use a real one. */
export interface TestRegistry extends AsyncDisposable {
  host: string;
  connections: number;
  /** `<path and query> <authorization> <body>`, trimmed. */
  requests: string[];
  /** Answers instead of the registry, by ending the response. */
  intercept?: (request: IncomingMessage, response: ServerResponse) => void;
  /** Returns the manifest's digest. */
  publish(repository: string, tag: string, content: string | Buffer, kind?: ArtifactKind): string;
}

export async function startRegistry(keyPair: KeyPair): Promise<TestRegistry> {
  const contents = new Map<string, string | Buffer>();
  const server = createServer(keyPair, (request, response) => {
    void text(request).then((body) => {
      const { url = '', headers } = request;
      registry.requests.push(`${url} ${headers.authorization ?? ''} ${body}`.trim());
      registry.intercept?.(request, response);
      if (response.writableEnded) return;
      const content = contents.get(url);
      if (content === undefined) response.writeHead(404).end();
      else
        response
          .writeHead(200, {
            'docker-content-digest': digestOf(content),
            'content-length': Buffer.byteLength(content),
          })
          .end(content);
    });
  });
  await once(server.on('connection', () => registry.connections++).listen(0, '127.0.0.1'), 'listening');

  const registry: TestRegistry = {
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    connections: 0,
    requests: [],
    publish(repository, tag, content, kind = 'module') {
      const layer = {
        mediaType: LAYER_TYPES[kind],
        digest: digestOf(content),
        size: Buffer.byteLength(content),
      };
      const manifest = JSON.stringify({ schemaVersion: 2, layers: [layer] });
      contents.set(`/v2/${repository}/blobs/${layer.digest}`, content);
      for (const version of [tag, digestOf(manifest)])
        contents.set(`/v2/${repository}/manifests/${version}`, manifest);
      return digestOf(manifest);
    },
    async [Symbol.asyncDispose]() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
  return registry;
}

function digestOf(content: string | Buffer): string {
  return `sha256:${hash('sha256', content)}`;
}
