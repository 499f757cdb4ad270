import { APPROVED_PLAN } from '../../api/names.ts';
import type { PolicySpec } from '../../api/policy.ts';
import type { RadiusRelease } from '../../api/release.ts';
import type { ReleaseSpec } from '../../api/release-spec.ts';
import { RECONCILE_ANNOTATION } from '../../pkg/flux/sources.ts';
import { Controller } from './controller.ts';
import { needsApproval, readyOf } from './model/declared.ts';
import { Referee } from './model/referee.ts';
import { POLICIES, RELEASES } from './stand-ins/api-server.ts';
import { Clock } from './stand-ins/clock.ts';
import type { Call } from './stand-ins/network.ts';
import {
  commitOf,
  type Declaration,
  GROUP,
  idOf,
  PLANE,
  propertiesOf,
  type Tree,
} from './stand-ins/repository.ts';
import { Transcript } from './transcript.ts';
import { World } from './world.ts';

const NAMESPACE = 'test';
const FOLDERS = ['a', 'b', 'c'];
/** Far more than any release needs to come to rest. */
const MOST_CALLS = 20_000;
const MOST_ROUNDS = 12;
const INTERVAL_MS = 60_000;

/** The real reconciler among stand-ins, with what people can do to it. The referee judges all that happens. */
export class Simulation implements AsyncDisposable {
  readonly clock = new Clock();
  readonly world: World;
  readonly transcript: Transcript;
  readonly referee: Referee;
  readonly controller: Controller;
  readonly #namespaces = new Set([NAMESPACE]);
  #lastCall: Call | undefined;
  #awaited: ((call: Call) => boolean) | undefined;

  constructor(seed = 1) {
    this.world = new World(seed);
    this.transcript = new Transcript(this.world);
    this.referee = new Referee(this.world, (violation) => this.transcript.note(`BROKEN: ${violation}`));
    this.controller = new Controller(this.world);
    this.world.listen((happening) => {
      if (happening.kind === 'sent' && this.#awaited?.(happening.call)) this.#lastCall = happening.call;
    });
    this.rotateSecret();
  }

  commit(tree: Tree): void {
    const commit = commitOf(tree, this.world.commits.length + 1, FOLDERS);
    this.world.commits.push(commit);
    this.transcript.noteCommit(commit);
    for (const namespace of this.#namespaces) this.publishArtifact(namespace);
  }

  /** Gives the namespace's source the newest commit. */
  publishArtifact(namespace: string): void {
    const { revision, digest } = this.world.head;
    const artifact = { url: 'http://artifact.invalid', revision, digest };
    this.#namespaces.add(namespace);
    this.#storeSecret(namespace);
    this.world.api.store('gitrepositories', { metadata: { namespace, name: 'git' }, status: { artifact } });
  }

  rotateSecret(): void {
    this.world.passwords.push(`hunter${this.world.passwords.length + 1}xyzzy`);
    if (this.world.passwords.length > 1) this.transcript.note('the Secret changes');
    for (const namespace of this.#namespaces) this.#storeSecret(namespace);
  }

  /** By default it selects the folder of its name. */
  create(name: string, fields: Partial<ReleaseSpec> = {}, namespace = NAMESPACE): void {
    this.transcript.note(`create release ${name} ${JSON.stringify(fields)}`);
    const spec: ReleaseSpec = {
      sourceRef: { kind: 'GitRepository', name: 'git' },
      path: name,
      group: GROUP,
      interval: '1h',
      prune: true,
      parametersFrom: [{ kind: 'Secret', name: 'values' }],
      ...fields,
    };
    const status = { observedGeneration: -1 };
    this.world.api.store(RELEASES, { metadata: { namespace, name, generation: 1 }, spec, status });
  }

  edit(name: string, fields: Partial<ReleaseSpec>): void {
    const release = this.world.release(name);
    if (release === undefined) return;
    const spec = JSON.parse(JSON.stringify({ ...release.spec, ...fields })) as ReleaseSpec;
    if (JSON.stringify(spec) === JSON.stringify(release.spec)) return;
    this.transcript.note(`edit ${name} ${JSON.stringify(fields, (_key, value: unknown) => value ?? null)}`);
    const metadata = { ...release.metadata, generation: (release.metadata.generation ?? 0) + 1 };
    this.world.api.store(RELEASES, { ...release, metadata, spec });
  }

  /** Replaces the one policy, or deletes it. */
  setPolicy(spec: PolicySpec | undefined): void {
    const { api } = this.world;
    const generation = (api.get(POLICIES, { name: 'rules' })?.metadata.generation ?? 0) + 1;
    if (spec === undefined && generation === 1) return;
    this.transcript.note(`set the policy to ${JSON.stringify(spec ?? null)}`);
    if (spec === undefined) api.delete(POLICIES, { name: 'rules' });
    else api.store(POLICIES, { metadata: { name: 'rules', generation }, spec });
  }

  approve(name: string): void {
    const release = this.world.release(name);
    const id = release?.status?.pendingPlan?.id;
    if (release === undefined || id === undefined) return;
    if (needsApproval(release)) return this.edit(name, { approvePlan: id });
    this.transcript.note(`approve ${id} of ${name}`);
    const annotations = { ...release.metadata.annotations, [APPROVED_PLAN]: id };
    this.world.api.store(RELEASES, { ...release, metadata: { ...release.metadata, annotations } });
  }

  /** It replaces all annotations, so random histories also take approvals back. */
  requestReconcile(name: string): void {
    const release = this.world.release(name);
    if (release === undefined) return;
    this.transcript.note(`request a reconcile of ${name}`);
    const annotations = { [RECONCILE_ANNOTATION]: `after ${release.metadata.resourceVersion ?? ''}` };
    this.world.api.store(RELEASES, { ...release, metadata: { ...release.metadata, annotations } });
  }

  delete(name: string): void {
    const release = this.world.release(name);
    if (release === undefined) return;
    this.transcript.note(`delete release ${name}`);
    this.world.api.delete(RELEASES, release.metadata);
  }

  /** Creates or changes a resource through Radius, as a person would. One that exists keeps its tags. */
  putByHand(declaration: Declaration): void {
    const { radius, passwords } = this.world;
    const [id, group] = [idOf(declaration), `${PLANE}/resourceGroups/${declaration.group ?? GROUP}`];
    this.transcript.note(`by hand: PUT ${declaration.name}:${declaration.version}`);
    if (!radius.get(group)) radius.put(group, {});
    radius.put(id, {
      tags: radius.get(id)?.tags ?? {},
      properties: propertiesOf(declaration, passwords.at(-1) ?? ''),
    });
  }

  deleteByHand(declaration: Declaration): void {
    this.transcript.note(`by hand: DELETE ${declaration.name}`);
    this.world.radius.delete(idOf(declaration));
  }

  restart(how: 'crash' | 'shutdown'): void {
    this.transcript.note(`${how} of the controller`);
    this.controller.restart(how);
  }

  release(name: string): RadiusRelease {
    const release = this.world.release(name);
    if (release === undefined) throw new Error(`there is no release ${name}`);
    return release;
  }

  /** `Ready`, or the reason why the release is not. */
  verdict(name: string): string {
    const ready = readyOf(this.release(name));
    return ready?.status === 'True' ? 'Ready' : (ready?.reason ?? 'none');
  }

  /** Lets time pass until the condition holds or all is at rest. Returns whether it holds. */
  async until(condition: () => boolean): Promise<boolean> {
    const most = this.world.network.arrivals + MOST_CALLS;
    const isEndless = (): boolean => this.world.network.arrivals > most;
    await this.clock.until(
      () => condition() || isEndless() || !(this.world.isBusy || this.controller.isBusy),
    );
    if (isEndless()) this.referee.report(6, 'the controller never comes to rest');
    return condition();
  }

  /** Returns whether such a call was sent. It is then on its way, and has not arrived. */
  untilSent(matches: (call: Call) => boolean): Promise<boolean> {
    [this.#awaited, this.#lastCall] = [matches, undefined];
    return this.until(() => this.#lastCall !== undefined);
  }

  async untilIdle(): Promise<void> {
    await this.until(() => false);
  }

  /** Ends the faults, lets intervals pass until nothing changes any more, and has the referee judge the end. */
  async settle(): Promise<void> {
    const { network, deployments, radius, api } = this.world;
    await this.untilIdle();
    this.transcript.note('changes and faults stop');
    network.mend();
    deployments.recover();
    await this.untilIdle();
    const state = (): string =>
      JSON.stringify([
        api
          .releases()
          .map(({ metadata, status }) => [
            this.verdict(metadata.name),
            status?.remediation,
            status?.inventory?.rendered,
          ]),
        radius.resources().map(({ id, properties, state, recipe }) => [id, properties, state, recipe]),
      ]);
    for (let round = 1; round <= MOST_ROUNDS && this.referee.violations.length === 0; round++) {
      const before = state();
      const writes = this.transcript.writes.length;
      await this.clock.pass(INTERVAL_MS);
      this.controller.wakeAll();
      await this.untilIdle();
      const writers = this.transcript.writes.slice(writes).map(({ release }) => release);
      // A release that fails may write again for ever, but one that is Ready must have nothing left to write.
      const isQuiet = writers.every((name) => this.world.release(name) && this.verdict(name) !== 'Ready');
      if (state() !== before || !isQuiet || this.controller.owesVerdict) continue;
      this.referee.judgeEnd();
      return;
    }
    if (this.referee.violations.length === 0)
      this.referee.report(6, `things still change after ${MOST_ROUNDS} intervals`);
  }

  /** Throws, with all that has happened, if a rule was broken. */
  check(): void {
    const [first] = this.referee.violations;
    if (first !== undefined) throw new Error(`${first}\n\n${this.transcript.toString()}`);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.controller.stop();
    await this.clock.until(() => !this.controller.isBusy);
    this.clock[Symbol.dispose]();
  }

  #storeSecret(namespace: string): void {
    const metadata = { namespace, name: 'values' };
    const data = { password: Buffer.from(this.world.passwords.at(-1) ?? '').toString('base64') };
    if (
      JSON.stringify(Reflect.get(this.world.api.get('secrets', metadata) ?? {}, 'data')) !==
      JSON.stringify(data)
    )
      this.world.api.store('secrets', { metadata, data });
  }
}
