// What the rules need to know of the past: every state of every resource, and what each run has done.
import type { PolicySpec } from '../../../api/policy.ts';
import type { RadiusRelease } from '../../../api/release.ts';
import type { JsonObject } from '../../../pkg/base/json/json.ts';
import { POLICIES, RELEASES } from '../stand-ins/api-server.ts';
import type { Deployment } from '../stand-ins/deployments.ts';
import type { Resource } from '../stand-ins/radius.ts';
import type { Commit } from '../stand-ins/repository.ts';
import type { Happening, World } from '../world.ts';
import { ownerOf } from './declared.ts';
import { isFrozen, policyOf, runningCommit } from './policy.ts';

export interface ResourceState {
  resource: Resource | undefined;
  /** Whether the last request that Radius accepted for it was a person's. */
  isByHand: boolean;
  /** What a release last sent. Undefined after a release has deleted it. */
  lastSent: JsonObject | undefined;
}

export interface Run {
  startedAt: number;
  startedAtMs: number;
  /** When Radius ended the run's last PUT, or when the run started if it has sent none. */
  wroteAt: number;
  /** The commits and passwords that were the newest at some time during the run start at these indexes. */
  firstCommit: number;
  firstPassword: number;
  hasMetFault: boolean;
  /** The lower-case IDs of its PUTs. */
  sent: Set<string>;
}

export interface Plan {
  summary: string;
  /** One of each is what the plan was made from. */
  commits: Commit[];
  passwords: string[];
}

/** The values that each key has had. A time is a count of happenings, since many share one millisecond. */
class Timelines<T> {
  readonly #changes = new Map<string, { at: number; value: T }[]>();
  readonly #initial: T;

  constructor(initial: T) {
    this.#initial = initial;
  }

  add(key: string, at: number, value: T): void {
    const changes = this.#changes.get(key.toLowerCase()) ?? [];
    this.#changes.set(key.toLowerCase(), changes);
    changes.push({ at, value });
  }

  /** When the key last got such a value, or 0. */
  lastTime(key: string, matches: (value: T) => boolean): number {
    return this.#changes.get(key.toLowerCase())?.findLast(({ value }) => matches(value))?.at ?? 0;
  }

  /** The value at that time, and all the later ones. */
  since(key: string, time: number): T[] {
    const changes = this.#changes.get(key.toLowerCase()) ?? [];
    const first = changes.findLastIndex(({ at }) => at <= time);
    const values = changes.slice(Math.max(first, 0)).map(({ value }) => value);
    return first < 0 ? [this.#initial, ...values] : values;
  }
}

export class Past {
  now = 0;
  readonly resources = new Timelines<ResourceState>({
    resource: undefined,
    isByHand: false,
    lastSent: undefined,
  });
  readonly workloads = new Timelines<Deployment | undefined>(undefined);
  readonly releases = new Timelines<RadiusRelease | undefined>(undefined);
  /** The plans that a status has shown, by ID. */
  readonly plans = new Map<string, Plan>();
  readonly policies: PolicySpec[] = [];
  readonly world: World;
  readonly #runs = new Map<string, Run>();
  readonly #requests = new Map<string, Omit<ResourceState, 'resource'>>();

  constructor(world: World) {
    this.world = world;
  }

  /** The run in progress, or else the last one. */
  runOf(release: string): Run {
    const run = this.#runs.get(release);
    if (run === undefined) throw new Error(`${release} has never run`);
    return run;
  }

  /** One state of each release that has ever run. */
  everyRelease(): RadiusRelease[] {
    return [...this.#runs.keys()].flatMap((name) => this.releases.since(name, 0).findLast(Boolean) ?? []);
  }

  /** All the states of the resources that have carried the release's tag since that time. */
  statesOwnedBy(release: string, time: number): Resource[] {
    return [...this.#requests.keys()]
      .flatMap((id) => this.resources.since(id, time))
      .flatMap(({ resource }) => (resource && ownerOf(resource) === release ? [resource] : []));
  }

  note(happening: Happening): void {
    const { world } = this;
    const now = ++this.now;
    switch (happening.kind) {
      case 'run started':
        this.#runs.set(happening.release, {
          startedAt: now,
          startedAtMs: Date.now(),
          wroteAt: now,
          firstCommit: world.commits.length - 1,
          firstPassword: world.passwords.length - 1,
          hasMetFault: false,
          sent: new Set(),
        });
        break;
      case 'sent':
        if (happening.call.method === 'PUT')
          this.runOf(happening.call.release).sent.add(happening.call.path.toLowerCase());
        break;
      case 'fault':
        this.runOf(happening.call.release).hasMetFault = true;
        break;
      case 'accepted': {
        const { method, writer, properties } = happening;
        const id = happening.id.toLowerCase();
        const sent = method === 'PUT' ? properties : undefined;
        const isByHand = writer === undefined;
        this.#requests.set(id, { isByHand, lastSent: isByHand ? this.#requests.get(id)?.lastSent : sent });
        break;
      }
      case 'ended': {
        const run = happening.writer === undefined ? undefined : this.runOf(happening.writer);
        if (happening.method === 'PUT' && run?.sent.has(happening.id.toLowerCase())) run.wroteAt = now;
        break;
      }
      case 'resource': {
        const { isByHand = false, lastSent } = this.#requests.get(happening.id.toLowerCase()) ?? {};
        this.resources.add(happening.id, now, {
          resource: world.radius.get(happening.id),
          isByHand,
          lastSent,
        });
        break;
      }
      case 'workload':
        this.workloads.add(happening.key, now, world.deployments.get(happening.key));
        break;
      case 'object':
        if (happening.plural === POLICIES) this.policies.push(policyOf(world));
        if (happening.plural === RELEASES)
          this.#noteRelease(
            (happening.after ?? happening.before)?.metadata.name ?? '',
            happening.after as RadiusRelease | undefined,
          );
        break;
      default:
    }
  }

  #noteRelease(name: string, release: RadiusRelease | undefined): void {
    this.releases.add(name, this.now, release);
    const plan = release?.status?.pendingPlan;
    if (plan === undefined || this.plans.has(plan.id)) return;
    const { commits, passwords } = this.world;
    const { firstCommit, firstPassword } = this.runOf(name);
    const held = release?.status?.lastAttemptedRevision;
    // In a freeze, the plan may be one that repairs the running version.
    const repaired =
      release && isFrozen(policyOf(this.world)) ? runningCommit(release, this.world) : undefined;
    this.plans.set(plan.id, {
      summary: plan.summary,
      commits: [
        ...(held === undefined ? commits.slice(firstCommit) : [this.world.commit(held)]),
        ...(repaired ? [repaired] : []),
      ],
      passwords: passwords.slice(firstPassword),
    });
  }
}
