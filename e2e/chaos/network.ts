import { EventEmitter } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Proxy, type ProxyOptions, startProxy } from '../harness/proxy.ts';

export const NETWORK_FAULTS = ['cut', 'stall', 'garble'] as const;
export type NetworkFault = (typeof NETWORK_FAULTS)[number];

const STALL_MS = 2000;

/** The way from the controller to Radius. It emits `request` with the method and URL of each. */
export class Network extends EventEmitter<{ request: [line: string] }> {
  /** One for each of the next requests, where undefined lets it be. Radius gets every request whole. */
  faults: (NetworkFault | undefined)[] = [];

  open(radiusUrl: string): Promise<Proxy> {
    return startProxy(radiusUrl, { handle: this.#handle });
  }

  readonly #handle: ProxyOptions['handle'] = (request, response, forward) => {
    this.emit('request', `${request.method ?? ''} ${request.url ?? ''}`);
    const fault = this.faults.shift();
    forward(fault && ((reply) => spoil(fault, reply, response)));
  };
}

function spoil(fault: NetworkFault, reply: IncomingMessage, response: ServerResponse): 'handled' {
  reply.resume();
  const { 'content-length': length, ...headers } = reply.headers;
  if (fault === 'garble') response.writeHead(reply.statusCode ?? 200, headers).end('{"value":[{"id":"\u0000');
  else setTimeout(() => response.destroy(), fault === 'stall' ? STALL_MS : 0);
  return 'handled';
}
