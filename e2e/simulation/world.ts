// Everything around the controller, and what has happened to it.
import type { RadiusRelease } from '../../api/release.ts';
import type { JsonObject } from '../../pkg/base/json/json.ts';
import type { KubeObject } from '../../pkg/kube/objects.ts';
import { ApiServer } from './stand-ins/api-server.ts';
import { Deployments } from './stand-ins/deployments.ts';
import { type Call, Network } from './stand-ins/network.ts';
import { Radius } from './stand-ins/radius.ts';
import type { Commit } from './stand-ins/repository.ts';

export type Happening =
  | { kind: 'sent'; call: Call }
  | { kind: 'fault'; call: Call; fault: string }
  | { kind: 'object'; plural: string; before: KubeObject | undefined; after: KubeObject | undefined }
  | { kind: 'resource'; id: string }
  | { kind: 'workload'; key: string }
  | {
      kind: 'accepted';
      method: 'PUT' | 'DELETE';
      id: string;
      writer: string | undefined;
      properties: JsonObject;
    }
  | {
      kind: 'ended';
      method: 'PUT' | 'DELETE';
      id: string;
      writer: string | undefined;
      error: string | undefined;
    }
  | { kind: 'run started'; release: string }
  | { kind: 'run ended'; release: string; isComplete: boolean }
  /** An event or a line of the log. */
  | { kind: 'published'; text: string };

export class World {
  readonly commits: Commit[] = [];
  /** The values that the releases' Secret has had, oldest first. */
  readonly passwords: string[] = [];
  /** The controller reads it at each start. */
  key = 'key';
  bicepVersion = '1';
  readonly deployments = new Deployments();
  readonly api = new ApiServer(this.deployments, (plural, before, after) =>
    this.tell({ kind: 'object', plural, before, after }),
  );
  readonly radius = new Radius(this.deployments, {
    accepted: (method, id, writer, properties) =>
      this.tell({ kind: 'accepted', method, id, writer, properties }),
    ended: (method, id, writer, error) => this.tell({ kind: 'ended', method, id, writer, error }),
    changed: (id) => this.tell({ kind: 'resource', id }),
  });
  readonly network: Network;
  readonly #listeners: ((happening: Happening) => void)[] = [];

  constructor(seed: number) {
    this.network = new Network(seed, {
      sent: (call) => this.tell({ kind: 'sent', call }),
      answer: (call) => (call.server === 'Radius' ? this.radius : this.api).answer(call),
      failed: (call, fault) => this.tell({ kind: 'fault', call, fault }),
    });
    this.deployments.onChange((key) => this.tell({ kind: 'workload', key }));
  }

  get head(): Commit {
    return this.commit(`r${this.commits.length}`);
  }

  get isBusy(): boolean {
    return this.network.inFlight + this.radius.inFlight + this.deployments.pending > 0;
  }

  commit(revision: string | undefined): Commit {
    const commit = this.commits.find((each) => each.revision === revision);
    if (commit === undefined) throw new Error(`there is no commit ${revision ?? ''}`);
    return commit;
  }

  /** No two releases of a simulation share a name, even in different namespaces. */
  release(name: string | undefined): RadiusRelease | undefined {
    return this.api.releases().find(({ metadata }) => metadata.name === name);
  }

  listen(listener: (happening: Happening) => void): void {
    this.#listeners.push(listener);
  }

  tell(happening: Happening): void {
    for (const listener of this.#listeners) listener(happening);
  }
}
