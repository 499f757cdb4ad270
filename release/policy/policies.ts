import type { PolicyAction, RadiusPolicy } from '../../api/policy.ts';
import { groupOf, type RadiusRelease } from '../../api/release.ts';
import type { Subject } from '../../pkg/deploy/access/admission.ts';
import { groupNamedBy } from '../../pkg/radius/ids.ts';
import { type CompiledPolicy, compilePolicy } from './compile.ts';
import { Validator } from './validator.ts';
import { thawOf } from './windows.ts';

/** A freeze that holds now. */
export interface ActiveFreeze {
  /** The names of the policies that freeze. */
  policies: string[];
  /** When to look again. It is the thaw if `isEnd`. Undefined while one of the freezes does not compile. */
  thaw: { time: number; isEnd: boolean } | undefined;
}

/** What the policies demand of one release, for one rendering. */
export class Policies {
  readonly validator: Validator;
  readonly #all: CompiledPolicy[];
  /** Those that select the release's own group. */
  readonly #own: CompiledPolicy[];

  /** `policies` are those that select the release's namespace, whatever their groups. */
  constructor(release: RadiusRelease, policies: RadiusPolicy[]) {
    const { name, namespace } = release.metadata;
    const group = groupOf(release);
    this.#all = policies.map(compilePolicy).sort((a, b) => a.name.localeCompare(b.name));
    this.#own = this.#all.filter((policy) => policy.selectsGroup(group));
    this.validator = new Validator((subject) => this.#about(subject), { name, namespace, group });
  }

  /** The name of a policy that keeps a resource from being deleted. */
  retainerOf(id: string): string | undefined {
    return this.#about({ id }).find(({ retains }) => retains({ id }))?.name;
  }

  /** Whether any of these actions may need an approval. */
  mayAskApproval(...wanted: PolicyAction[]): boolean {
    return this.#all.some(({ approvals }) =>
      approvals.some(({ actions }) => wanted.some((action) => actions.includes(action))),
    );
  }

  /** The name of a policy that asks for an approval of this action. */
  approverOf(action: PolicyAction, subject: Subject): string | undefined {
    return this.#about(subject).find(({ approvals }) =>
      approvals.some(({ actions, matches }) => actions.includes(action) && matches(subject)),
    )?.name;
  }

  /** A freeze that does not compile holds at all times, since nobody can tell when it was meant to. */
  freezeAt(now: number): ActiveFreeze | undefined {
    const broken = this.#own.filter(({ freezes }) => freezes.includes(undefined));
    if (broken.length > 0) return { policies: broken.map(({ name }) => name), thaw: undefined };
    const active = this.#own.filter(({ freezes }) => freezes.some((windows) => windows?.(now) !== undefined));
    if (active.length === 0) return undefined;
    const all = this.#own.flatMap(({ freezes }) => freezes.filter((windows) => windows !== undefined));
    return { policies: active.map(({ name }) => name), thaw: thawOf(all, now) };
  }

  /** A release of another group can take a resource over, and must not shed the policies of the resource's group by that. */
  #about({ id = '' }: Subject): CompiledPolicy[] {
    const group = this.#own.length === this.#all.length ? undefined : groupNamedBy(id);
    if (group === undefined) return this.#own;
    return this.#all.filter((policy) => this.#own.includes(policy) || policy.selectsGroup(group));
  }
}
