import type { IncomingMessage } from 'node:http';
import type { HttpRequest, Transport } from '../../../pkg/http/transport.ts';

export type Server = 'Radius' | 'Kubernetes';

export interface Call {
  server: Server;
  /** The release whose reconcile has sent it. */
  release: string;
  method: HttpRequest['method'];
  path: string;
  query: URLSearchParams;
  headers: Record<string, string>;
  body: string | undefined;
}

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  body?: unknown;
}

export const FAULTS = ['500', '503', 'connection refused', 'reply lost', 'arrives late'] as const;
export type Fault = (typeof FAULTS)[number];

interface Listener {
  sent(call: Call): void;
  answer(call: Call): Reply;
  failed(call: Call, fault: Fault): void;
}

/** Longer than the first retry takes, so that a late call can overtake it. */
const LATE_MS = 1500;

/** Carries each call in a timer of its own, so that anything can happen between any two of them. */
export class Network {
  arrivals = 0;
  inFlight = 0;
  readonly #listener: Listener;
  readonly #outages = new Map<Server, number>();
  #faults: { fault: Fault; matches: (call: Call) => boolean }[] = [];
  #latency: number;

  /** The seed decides which calls overtake which. */
  constructor(seed: number, listener: Listener) {
    this.#latency = seed;
    this.#listener = listener;
  }

  failNext(fault: Fault, matches: (call: Call) => boolean): void {
    this.#faults.push({ fault, matches });
  }

  cutOff(server: Server, ms: number): void {
    this.#outages.set(server, Date.now() + ms);
  }

  mend(): void {
    this.#faults = [];
    this.#outages.clear();
  }

  /** Once `death` has aborted, nothing more is sent, though what is on its way still arrives. */
  transport(server: Server, release: string, death: AbortSignal): Transport {
    const send = async ({
      method,
      headers = {},
      body,
      signal,
      ...request
    }: HttpRequest): Promise<IncomingMessage> => {
      for (const each of [death, signal]) each.throwIfAborted();
      const [path = '', query] = request.path.split('?');
      const call = { server, release, method, path, query: new URLSearchParams(query), headers, body };
      this.#listener.sent(call);
      this.#latency = (this.#latency * 75 + 74) % 65_537;
      const reply = await new Promise<Reply | undefined>((resolve) =>
        this.#after(1 + (this.#latency % 8), () => resolve(this.#deliver(call))),
      );
      for (const each of [death, signal]) each.throwIfAborted();
      if (reply === undefined) throw new Error('the connection was closed');
      return asResponse(reply);
    };
    return { send, close: () => undefined };
  }

  #deliver(call: Call): Reply | undefined {
    this.arrivals++;
    const fault = this.#faultFor(call);
    if (fault === undefined) return this.#listener.answer(call);
    this.#listener.failed(call, fault);
    if (fault === 'reply lost') this.#listener.answer(call);
    if (fault === 'arrives late') this.#after(LATE_MS, () => this.#listener.answer(call));
    if (fault !== '500' && fault !== '503') return undefined;
    const error = { code: 'Internal', message: 'the database did not answer' };
    return {
      status: Number(fault),
      body: call.server === 'Radius' ? { error } : { kind: 'Status', ...error },
    };
  }

  #faultFor(call: Call): Fault | undefined {
    if (Date.now() < (this.#outages.get(call.server) ?? 0)) return 'connection refused';
    const index = this.#faults.findIndex(({ matches }) => matches(call));
    return index < 0 ? undefined : this.#faults.splice(index, 1)[0]?.fault;
  }

  #after(ms: number, arrive: () => void): void {
    this.inFlight++;
    setTimeout(() => {
      this.inFlight--;
      arrive();
    }, ms);
  }
}

/** A real stream would cost more than the call itself, and the clients only iterate over the body. */
function asResponse({ status, headers = {}, body }: Reply): IncomingMessage {
  const chunks = body === undefined ? [] : [Buffer.from(JSON.stringify(body))];
  const response = { statusCode: status, headers, [Symbol.asyncIterator]: () => chunks.values() };
  return response as unknown as IncomingMessage;
}
