// What a freeze means for one run.
import { FREEZE_OVERRIDE } from '../../../api/names.ts';
import { Reason } from '../../../api/reasons.ts';
import { type Failure, waiting } from '../../../pkg/base/failure.ts';
import type { Json } from '../../../pkg/base/json/json.ts';
import { timestamp } from '../../../pkg/base/time.ts';
import { keyedDigest } from '../../../pkg/deploy/inventory/digest.ts';
import type { ActiveFreeze, Policies } from '../../../release/policy/policies.ts';
import type { Inputs } from '../../../release/render.ts';
import { asJson } from '../history/snapshot.ts';
import type { Run } from '../run.ts';
import { publish } from '../status/publish.ts';

export class Freeze {
  readonly #run: Run;
  readonly #policies: Policies;
  readonly #inputs: Inputs | undefined;

  /** A release that is being deleted has no inputs. */
  constructor(run: Run, policies: Policies, inputs: Inputs | undefined) {
    this.#run = run;
    this.#policies = policies;
    this.#inputs = inputs;
  }

  /** The freeze that keeps changes from going out now. If one is overridden instead, that is recorded. */
  check(): ActiveFreeze | undefined {
    const freeze = this.#policies.freezeAt(Date.now());
    const { release, outcome, services } = this.#run;
    const override = release.metadata.annotations?.[FREEZE_OVERRIDE];
    if (freeze?.thaw === undefined || override !== this.#idOf(freeze)) return freeze;

    const isKnown = [release.status?.freeze, outcome.freeze].some(
      (each) => each?.id === override && each.overridden,
    );
    outcome.freeze = { id: override, until: untilOf(freeze), overridden: true };
    if (isKnown) return undefined;
    const revision = this.#inputs?.sources[0]?.artifact.revision;
    const subject = revision === undefined ? 'the deletion of the release' : `the revision ${revision}`;
    const message = `the freeze of ${namesOf(freeze)} was overridden for ${subject}`;
    // It is told before the first write, since the run may never get to its report.
    publish(release, outcome, [{ type: 'Warning', reason: Reason.FreezeOverridden, message }], services);
    return undefined;
  }

  /** Notes in the outcome that a change waits, and says so. */
  refuse(freeze: ActiveFreeze): Failure {
    const { release, outcome } = this.#run;
    if (freeze.thaw === undefined)
      return waiting(
        'Frozen',
        `changes wait, since a freeze of ${namesOf(freeze)} does not compile: ask its owner to mend it`,
      );
    const until = untilOf(freeze);
    outcome.freeze = { id: this.#idOf(freeze), until };
    const { name, namespace } = release.metadata;
    const command = `flux radius approve ${name} -n ${namespace} --override-freeze`;
    const when = until === undefined ? 'with no end in sight' : `until ${until}`;
    return waiting('Frozen', `changes are frozen by ${namesOf(freeze)} ${when}: wait, or run ${command}`);
  }

  /** An override covers one revision with one spec and one set of values, during one freeze. */
  #idOf(freeze: ActiveFreeze): string {
    const { metadata, spec } = this.#run.release;
    const { approvePlan, suspend, ...wanted } = spec;
    const { sources = [], secrets, configMaps } = this.#inputs ?? {};
    const revisions = sources.map(({ artifact }) => [artifact.revision, artifact.digest]);
    const facts: Json = asJson([metadata.uid, wanted, revisions, secrets, configMaps, untilOf(freeze)]);
    return `freeze-${keyedDigest(this.#run.services.identity.key, facts)}`;
  }
}

function untilOf({ thaw }: ActiveFreeze): string | undefined {
  return thaw?.isEnd ? timestamp(new Date(Math.ceil(thaw.time / 1000) * 1000)) : undefined;
}

function namesOf({ policies }: ActiveFreeze): string {
  return `the ${policies.length === 1 ? 'policy' : 'policies'} ${policies.join(', ')}`;
}
