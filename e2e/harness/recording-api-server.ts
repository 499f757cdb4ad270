// A stand-in for an API server that notes who called it and how, and two proxies that lead only to it.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer as createHttpServer, type RequestListener } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { type Duplex, pipeline } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { outputOf } from './program.ts';

export interface Call {
  /** The path of the server's URL, which tells the clusters of a kubeconfig apart. */
  cluster: string;
  /** Those that say who is calling. */
  headers: Record<string, string[] | undefined>;
  certificate?: string;
  /** What a proxy was asked for. */
  tunnel?: string;
}

export interface RecordingApiServer extends AsyncDisposable {
  ports: Record<'https' | 'http' | 'proxy' | 'socks', number>;
  /** The first call that `work` causes, if any. */
  callDuring(work: () => Promise<unknown>): Promise<Call | undefined>;
}

/** Writes `server.crt`, `client.crt` and their keys into `folder`. */
export async function startRecordingApiServer(folder: string): Promise<RecordingApiServer> {
  for (const name of ['server', 'client'])
    await outputOf('openssl', [
      ...['req', '-x509', '-nodes', '-days', '2', '-subj', `/CN=${name}`],
      ...['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1'],
      ...['-addext', 'subjectAltName=IP:127.0.0.1,DNS:kube.localhost'],
      ...['-keyout', join(folder, `${name}.key`), '-out', join(folder, `${name}.crt`)],
    ]);
  const [key, cert] = await Promise.all(['key', 'crt'].map((end) => readFile(join(folder, `server.${end}`))));

  let calls: Call[] = [];
  let tunnel: string | undefined;
  const record: RequestListener = ({ url = '', headersDistinct, socket }, response) => {
    const headers = Object.entries(headersDistinct).filter(([name]) =>
      /^(authorization|impersonate-)/.test(name),
    );
    calls.push({
      cluster: url.slice(0, url.indexOf('/api')),
      headers: Object.fromEntries(headers),
      certificate: socket instanceof TLSSocket ? socket.getPeerX509Certificate()?.subject : undefined,
      tunnel,
    });
    response.writeHead(200, { 'content-type': 'application/json' }).end('{"items":[],"metadata":{}}');
  };
  const relay = (socket: Duplex, asked: string): void => {
    tunnel = asked;
    pipeline(socket, connect(ports.https, '127.0.0.1'), socket, () => undefined);
  };
  const proxy = createHttpServer().on('connect', ({ url = '', headers }, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    relay(socket, `${url} ${headers['proxy-authorization'] ?? ''}`.trim());
  });
  const socks = createServer((socket) => {
    socket.once('data', () => {
      socket.write(Buffer.from([5, 0]));
      socket.once('data', (request: Buffer) => {
        socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
        // A name follows five bytes of header, and the port follows the name.
        relay(socket, `socks ${request.subarray(5, -2).toString()}`);
      });
    });
  });

  const [servers, sockets] = [new Set<Server>(), new Set<Socket>()];
  const listen = async (server: Server): Promise<number> => {
    servers.add(server.on('connection', (socket) => sockets.add(socket)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return (server.address() as AddressInfo).port;
  };
  const ports = {
    https: await listen(
      createHttpsServer({ key, cert, requestCert: true, rejectUnauthorized: false }, record),
    ),
    http: await listen(createHttpServer(record)),
    proxy: await listen(proxy),
    socks: await listen(socks),
  };
  return {
    ports,
    async callDuring(work) {
      [calls, tunnel] = [[], undefined];
      await work();
      return calls[0];
    },
    async [Symbol.asyncDispose]() {
      for (const socket of sockets) socket.destroy();
      await Promise.all([...servers].map((server) => once(server.close(), 'close')));
    },
  };
}
