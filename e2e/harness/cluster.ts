import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { RADIUS_RELEASE } from '../../api/names.ts';
import type { RadiusRelease } from '../../api/release.ts';
import { plainTransport, type Transport } from '../../pkg/http/transport.ts';
import { KubeClient } from '../../pkg/kube/client.ts';
import { KubeConnection } from '../../pkg/kube/connection.ts';
import { objectKey } from '../../pkg/kube/objects.ts';
import { RadiusClient } from '../../pkg/radius/client/client.ts';
import { Informer } from '../../pkg/runtime/informer.ts';
import type { Stack } from '../stack/stack.ts';
import { brokenInvariants } from './invariants.ts';

interface AuditEntry {
  verb: string;
  requestURI: string;
  requestReceivedTimestamp: string;
  user: { username: string };
}

interface RadiusRequest {
  /** Such as `PUT Applications.Core/containers/web`. */
  line: string;
  at: number;
}

/** An administrator's view of a stack. It checks every status of every release as it is written. */
export class Cluster {
  readonly stack: Stack;
  readonly kube: KubeClient;
  /** Not through the API server, so that a test's own calls stay out of the audit log. */
  readonly radius: RadiusClient;
  readonly releases: Informer<RadiusRelease>;
  readonly violations: string[] = [];
  /** Every state of every release, oldest first, by namespace and name. */
  readonly history = new Map<string, RadiusRelease[]>();
  readonly #closing = new AbortController();
  readonly #transports: Transport[];

  constructor(stack: Stack) {
    const [connection, direct] = [
      new KubeConnection({ kubeconfig: stack.env.KUBECONFIG }),
      plainTransport(stack.env.RADIUS_URL),
    ];
    this.#transports = [connection, direct];
    this.stack = stack;
    this.kube = new KubeClient(connection, 'e2e');
    this.radius = new RadiusClient({ transport: direct, pathPrefix: '' });
    // Some tests stop the API server on purpose.
    this.releases = new Informer(this.kube, RADIUS_RELEASE, { onError: () => undefined });
    this.releases.onChange((_before, release) => {
      if (release === undefined) return;
      const key = objectKey(release.metadata);
      this.history.set(key, [...(this.history.get(key) ?? []), release]);
      for (const invariant of brokenInvariants(release)) {
        this.violations.push(`${key} breaks "${invariant}": ${JSON.stringify(release.status?.conditions)}`);
      }
    });
    void this.releases.run(this.signal);
  }

  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  /** What the controller has asked of Radius in a group, from the API server's audit log. */
  async requestsTo(group: string): Promise<RadiusRequest[]> {
    const lines = (await readFile(join(this.stack.dir, 'audit.log'), 'utf8')).split('\n').slice(0, -1);
    return lines
      .filter((line) => line.includes(group))
      .flatMap((line) => {
        const { verb, requestURI, user, requestReceivedTimestamp } = JSON.parse(line) as AuditEntry;
        const [, inGroup, resource = 'the group'] =
          /resourcegroups\/([^/?]+)(?:\/providers\/([^?]+))?/i.exec(requestURI) ?? [];
        const method = { get: 'GET', update: 'PUT', patch: 'PATCH', delete: 'DELETE' }[verb];
        return method && inGroup === group && user.username.endsWith(':flux-radius-controller')
          ? [{ line: `${method} ${resource}`, at: Date.parse(requestReceivedTimestamp) }]
          : [];
      });
  }

  async writesTo(group: string): Promise<string[]> {
    return (await this.requestsTo(group)).flatMap(({ line }) => (line.startsWith('GET') ? [] : line));
  }

  /** Runs the controller with more flags and variables, until the result is disposed of. */
  async restartController(...settings: (string | NodeJS.ProcessEnv)[]): Promise<AsyncDisposable> {
    const restart = async (flags?: string[], env?: NodeJS.ProcessEnv): Promise<void> => {
      await this.stack.stop('controller', 'SIGKILL');
      await this.stack.start('controller', flags, env);
    };
    await restart(
      settings.filter((each) => typeof each === 'string'),
      settings.find((each) => typeof each !== 'string'),
    );
    return { [Symbol.asyncDispose]: () => restart() };
  }

  close(): void {
    this.#closing.abort();
    for (const transport of this.#transports) transport.close();
  }
}
