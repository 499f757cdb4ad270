// Holds a release's resources to the validations of its policies.
import { isValueObject, Secret, Unknown, type Value } from '../../pkg/arm/value.ts';
import type { Answer } from '../../pkg/base/cel/condition.ts';
import { bind, Concealed, type Data } from '../../pkg/base/cel/values.ts';
import { stalled } from '../../pkg/base/failure.ts';
import { isWholeFloat } from '../../pkg/base/json/exact.ts';
import type { Admission, Candidate, Subject } from '../../pkg/deploy/access/admission.ts';
import { shortId } from '../../pkg/radius/ids.ts';
import type { CompiledPolicy, Rule } from './compile.ts';

/** What an expression sees as `release`. */
export type ReleaseFacts = Record<'name' | 'namespace' | 'group', string>;

export class Validator implements Admission {
  /** The names of the policies with a rule that something has broken, whether it denies or warns. */
  readonly violated = new Set<string>();
  readonly warnings = new Set<string>();
  /** The rules that need a value which is not known yet. A preview tells of them, since it gets no later chance. */
  readonly undecided = new Set<string>();
  readonly #policiesFor: (subject: Subject) => CompiledPolicy[];
  readonly #release: ReleaseFacts;

  constructor(policiesFor: (subject: Subject) => CompiledPolicy[], release: ReleaseFacts) {
    this.#policiesFor = policiesFor;
    this.#release = release;
  }

  covers(subject: Subject): boolean {
    return this.#policiesFor(subject).some(({ rules }) => rules.some(({ matches }) => matches(subject)));
  }

  async judge(candidate: Candidate): Promise<void> {
    const applying = this.#policiesFor(candidate).flatMap(({ name, rules }) =>
      rules.filter(({ matches }) => matches(candidate)).map((rule) => ({ name, rule })),
    );
    const oldResource = applying.some(({ rule }) => rule.readsOldResource)
      ? await candidate.oldResource()
      : null;
    const bindings = bind({
      resource: toData(candidate.resource),
      oldResource: toData(oldResource),
      release: this.#release,
    });

    const denials: string[] = [];
    const start = `${candidate.at}: ${nameOf(candidate)}`;
    for (const { name, rule } of applying) {
      if (rule.condition === undefined) {
        // Nothing has broken such a rule, so what already runs is left in peace.
        if (candidate.isDue)
          denials.push(
            `${start} cannot be written while ${rule.field} of the policy ${name} does not compile: ask its owner to mend it`,
          );
        continue;
      }
      const answer = rule.condition(bindings);
      const complaint = complaintOf(name, rule, answer, candidate);
      if (complaint === undefined && answer !== true)
        this.undecided.add(
          `${start} has yet to meet ${rule.field} of the policy ${name}, which reads a value that is not known here`,
        );
      if (complaint === undefined) continue;
      this.violated.add(name);
      if (rule.denies) denials.push(`${start} ${complaint}`);
      else this.warnings.add(`${start} ${complaint}`);
    }
    if (denials.length > 0) throw stalled('PolicyViolation', denials.join('\n'));
  }
}

function complaintOf(
  policy: string,
  rule: Rule,
  answer: Answer,
  { isDelegated }: Candidate,
): string | undefined {
  if (answer === true) return undefined;
  if (answer === false) return `breaks the policy ${policy}: ${rule.message}`;
  const undecided = (why: string): string =>
    `cannot be shown to meet ${rule.field} of the policy ${policy}, since ${why}: ${rule.message}`;
  if ('error' in answer) return undecided(`its expression fails (${answer.error})`);
  if (answer.concealed === 'secure') return undecided('the rule reads a secure value');
  // It is asked again before the write, when the value is known.
  return isDelegated ? undecided("the rule reads what only Radius's engine will know") : undefined;
}

function nameOf({ id, type, name = '*' }: Subject): string {
  if (id !== undefined) return shortId(id);
  return type === undefined ? 'the module' : `${type}/${name}`;
}

function toData(value: Value): Data {
  if (value instanceof Secret) return new Concealed('secure');
  if (value instanceof Unknown) return new Concealed('unknown');
  if (Array.isArray(value)) return value.map(toData);
  if (!isValueObject(value)) return isWholeFloat(value) ? Number(value) : value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, toData(member)]));
}
