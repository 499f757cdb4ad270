import pLimit from 'p-limit';
import type { Failure } from '../../base/failure.ts';
import { DEFAULT_PACK, usesDefaultPack } from '../../radius/default-pack.ts';
import type { Deployment } from '../../render/deployment.ts';
import { type Permit, Superseded } from '../access/permit.ts';
import { finishSubmission } from '../delegate/submissions.ts';
import { declaringFiles, isResourceNode, type Node, walk } from '../graph/graph.ts';
import type { Drift } from '../plan/compare/drift.ts';
import { secretPointers } from '../plan/compare/field-changes.ts';
import { assessDelegation, settleDelegation } from '../plan/delegation.ts';
import { addFailure, addWait, type FileFailures, stepFailure } from '../plan/failures.ts';
import type { Action, Delegate, Plan, Write } from '../plan/plan.ts';
import { isUndecided, isWriter, type Planner, writeKey } from '../plan/planner.ts';
import { groupAddress } from '../plan/prerequisites.ts';
import { CONCURRENT_OPERATIONS, type Writer } from '../writer.ts';
import { createShared, registerType } from './shared-resources.ts';
import { submitFile } from './submit.ts';
import type { Applying } from './applying.ts';
import { writeResource } from './write.ts';

export interface ApplyOptions {
  planner: Planner;
  writer: Writer;
  /** What earlier rounds have written, by `writeKey`. It is not written again. */
  written: ReadonlySet<string>;
}

/** What happened to a plan. */
export interface Applied {
  /** By `writeKey`, as is `failed`. */
  written: string[];
  failed: Map<string, Failure>;
  /** The plan's own failures, and those of its actions. */
  failures: FileFailures;
  /** Drift that was left as it is. */
  drift: string[];
  /** The IDs that an earlier round has written, and that are due again. */
  changedAgain: string[];
  /** The nodes that still cannot be evaluated. */
  undecided: Node[];
  /** The IDs of the actions that the permit lacked. */
  withheld: string[];
}

/** A node is `done`, or has to wait for a `later` round or run, or is blocked by the failure of the given file. */
type Progress = 'done' | 'later' | Deployment;

/** Carries out those actions of a plan that the permit allows, and no others. Throws `Superseded` if it was cut short. */
export function applyPlan(plan: Plan, permit: Permit, options: ApplyOptions): Promise<Applied> {
  return new Applier(plan, permit, options).run();
}

class Applier {
  readonly #plan: Plan;
  readonly #options: ApplyOptions;
  readonly #applying: Applying;
  readonly #limit = pLimit(CONCURRENT_OPERATIONS);
  readonly #actions = new Map<Node, Write | Delegate>();
  readonly #withheld: Set<Action>;
  readonly #result: Applied;
  #superseded: Superseded | undefined;

  constructor(plan: Plan, permit: Permit, options: ApplyOptions) {
    this.#plan = plan;
    this.#options = options;
    this.#applying = { round: options.planner.round, writer: options.writer, inputWatch: permit.inputWatch };
    for (const action of plan.actions) if ('node' in action) this.#actions.set(action.node, action);
    this.#withheld = new Set(plan.actions.filter(({ id }) => !permit.allows('write', id)));
    this.#result = {
      written: [],
      failed: new Map(),
      failures: new Map(plan.failures),
      drift: [],
      changedAgain: [],
      undecided: [],
      withheld: [...this.#withheld].map(({ id }) => id),
    };
  }

  async run(): Promise<Applied> {
    const { actions, graph, drift, outdated } = this.#plan;
    const { journal } = this.#options.writer;
    this.#leave(drift);
    // Any write may rest on a type or a group. Other actions hold up only the nodes that come after them.
    const isAllWithheld = this.#withheld
      .values()
      .some((action) => !('node' in action) || this.#withheld.size === actions.length);
    if (isAllWithheld || outdated.length > 0) return this.#result;
    if (actions.length > 0) this.#applying.inputWatch.check();
    // Radius knows nothing of a resource until its type is registered, so the rest is planned again afterwards.
    if (actions.some(({ kind }) => kind === 'register')) return this.#registerTypes();
    try {
      await this.#recordIntent();
      for (const action of actions) if (action.kind === 'prepare') await createShared(action, this.#applying);
      await walk<Progress>(graph.nodes, (node, earlier) => this.#visit(node, earlier));
    } finally {
      journal.withdrawIntents();
    }
    if (this.#superseded) throw this.#superseded;
    return this.#result;
  }

  async #registerTypes(): Promise<Applied> {
    for (const action of this.#plan.actions) {
      if (action.kind !== 'register' || this.#isChangedAgain(action, action.id)) continue;
      await registerType(action, this.#applying);
      this.#result.written.push(action.id);
    }
    return this.#result;
  }

  async #recordIntent(): Promise<void> {
    const { actions, graph, ownsGroup } = this.#plan;
    const { journal } = this.#options.writer;
    const group = groupAddress(this.#applying.round.group);
    if (ownsGroup) journal.enter(group);
    else if (ownsGroup === false) journal.forget(group.id);

    const writes = actions.filter(
      (action): action is Write =>
        (action.kind === 'write' || action.kind === 'deferred') &&
        !this.#withheld.has(action) &&
        !this.#options.written.has(keyOf(action)),
    );
    for (const { id, node, assessment } of writes) {
      const [files, secretFields] = [declaringFiles(graph, id), secretPointers(assessment.value)];
      journal.intendWrite({ id, apiVersion: node.step.apiVersion, files, secretFields });
    }
    if (writes.length > 0 || ownsGroup) await journal.save();
  }

  async #visit(node: Node, earlier: Progress[]): Promise<Progress> {
    const { deployment } = node;
    const { failures, failed } = this.#result;
    if (this.#options.planner.isSettled(node, this.#plan.graph)) return 'done';
    const blocker = this.#plan.blocked.get(node) ?? earlier.find((progress) => typeof progress !== 'string');
    if (blocker) {
      addWait(failures, deployment, blocker);
      return blocker;
    }
    if (earlier.includes('later') || this.#superseded) return 'later';

    const action = this.#actions.get(node);
    if (action && this.#withheld.has(action)) return 'later';
    try {
      if (action === undefined) return await this.#pass(node);
      return await (action.kind === 'delegate'
        ? this.#delegate(action)
        : this.#limit(() => this.#write(action)));
    } catch (error) {
      if (error instanceof Superseded) {
        this.#superseded = error;
        return 'later';
      }
      const failure = stepFailure(node, error, this.#applying.round.observer.signal);
      if (action) failed.set(keyOf(action), failure);
      addFailure(failures, deployment, failure);
      return deployment;
    }
  }

  /** For a node without an action. What was written before it may have made more of it known. */
  async #pass(node: Node): Promise<Progress> {
    const { planner } = this.#options;
    const { graph, skipped } = this.#plan;
    if (skipped.has(node)) return 'later';
    await planner.check(node, graph);
    if (isUndecided(node)) return this.#postpone(node);
    // A resource of a delegated file whose name became known only after the submission was written by that submission.
    if (isResourceNode(node) && isWriter(node, graph)) planner.round.resolver.settle(node.step.id);
    return 'done';
  }

  async #write(planned: Write): Promise<Progress> {
    const { round } = this.#applying;
    const action = planned.kind === 'deferred' ? await this.#options.planner.planAgain(planned) : planned;
    const { body, isDue, drift } = action.assessment;
    if (body === undefined) return this.#postpone(action.node);
    if (isDue) {
      if (this.#isChangedAgain(action, keyOf(action))) return 'later';
      // Only a plan that knows the body can include the default pack, and the next one will.
      if (usesDefaultPack(body) && !(await round.observer.read(DEFAULT_PACK.id)))
        return this.#postpone(action.node);
      await writeResource(action, body, this.#applying);
      this.#result.written.push(keyOf(action));
    } else this.#leave(drift);
    round.resolver.settle(action.id);
    return 'done';
  }

  async #delegate(action: Delegate): Promise<Progress> {
    const { round, writer, inputWatch } = this.#applying;
    const { graph } = this.#plan;
    await finishSubmission(action.id, round, writer.journal, { until: inputWatch.signal });
    // Whatever is still pending comes after this file, so the engine will read it as it is now.
    const assessment = await assessDelegation(action.node, graph, () => false, round);
    if (assessment.isDue) {
      if (this.#isChangedAgain(action, keyOf(action))) return 'later';
      await submitFile({ ...action, assessment }, graph, this.#applying);
      this.#result.written.push(keyOf(action));
    } else this.#leave(assessment.drift);
    settleDelegation(action.node, assessment, round.resolver);
    return 'done';
  }

  #isChangedAgain({ id }: Action, key: string): boolean {
    const wasWritten = this.#options.written.has(key);
    if (wasWritten) this.#result.changedAgain.push(id);
    return wasWritten;
  }

  #postpone(node: Node): Progress {
    this.#result.undecided.push(node);
    return 'later';
  }

  /** Leaves resources as they are, and notes how they have drifted. */
  #leave({ found, baselines }: Drift): void {
    this.#result.drift.push(...found);
    for (const [id, baseline] of baselines) this.#options.writer.journal.rebase(id, baseline);
  }
}

function keyOf({ id, node }: Write | Delegate): string {
  return writeKey(node) ?? id;
}
