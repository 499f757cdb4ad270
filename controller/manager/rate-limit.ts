import { sleep } from '../../pkg/base/time.ts';
import type { Transport } from '../../pkg/http/transport.ts';

export interface RateFlags {
  /** Without it there is no limit but the API server's own, as in Flux on any cluster with Priority and Fairness. */
  kubeApiQps?: number;
  kubeApiBurst: number;
}

/** Lets a burst of requests through at once, and spaces out those that follow, in the order of their coming. */
export function rateLimited(transport: Transport, { kubeApiQps, kubeApiBurst }: RateFlags): Transport {
  if (kubeApiQps === undefined) return transport;
  const spacingMs = 1000 / kubeApiQps;
  /** When the whole burst will be available again. */
  let refilledAt = 0;
  return {
    async send(request) {
      const now = performance.now();
      refilledAt = Math.max(refilledAt, now) + spacingMs;
      const waitMs = refilledAt - now - kubeApiBurst * spacingMs;
      if (waitMs > 0) {
        await sleep(waitMs, request.signal).catch((error: unknown) => {
          // Requests that give up must not use up the turns of later ones, or the queue would only ever grow.
          refilledAt -= spacingMs;
          throw error;
        });
      }
      return transport.send(request);
    },
    close: () => transport.close(),
  };
}
