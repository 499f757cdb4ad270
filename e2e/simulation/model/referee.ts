// Judges every happening by the rules of the core, which docs/testing.md lists.
import type { RadiusRelease } from '../../../api/release.ts';
import { digObject, type JsonObject } from '../../../pkg/base/json/json.ts';
import { brokenInvariants } from '../../harness/invariants.ts';
import { RELEASES } from '../stand-ins/api-server.ts';
import type { Call } from '../stand-ins/network.ts';
import type { Happening, World } from '../world.ts';
import { wrongBlame } from './blame.ts';
import { nameOf, ownerOf, readyOf } from './declared.ts';
import { isDone, isHeldByInput, lastingFault, mayStay } from './end.ts';
import { Past } from './past.ts';
import { falseReady } from './ready.ts';
import { missingApproval, missingIntent, missingWritePermit, protection } from './writes.ts';

const RULES = {
  1: 'Ready is true',
  2: 'No wrong delete',
  3: 'No write without a permit',
  4: 'Intent comes first',
  5: 'A fault of the surroundings is no fault of the commit',
  6: 'It ends',
  7: "One release's fault is its own",
  8: 'No secret leaves',
};

export class Referee {
  readonly violations: string[] = [];
  readonly #world: World;
  readonly #past: Past;
  readonly #onViolation: (violation: string) => void;

  constructor(world: World, onViolation: (violation: string) => void) {
    this.#world = world;
    this.#past = new Past(world);
    this.#onViolation = onViolation;
    world.listen((happening) => {
      this.#past.note(happening);
      this.#judge(happening);
    });
  }

  report(rule: keyof typeof RULES, problem: string | undefined, subject = ''): void {
    if (problem === undefined) return;
    const violation = `Rule ${rule} (${RULES[rule]}): ${subject}${problem}`;
    this.violations.push(violation);
    this.#onViolation(violation);
  }

  /** Call it once nothing changes any more. */
  judgeEnd(): void {
    const world = this.#world;
    for (const release of world.api.releases().filter(({ spec }) => !spec.suspend)) {
      const { name } = release.metadata;
      const { reason = 'no condition', message = '' } = readyOf(release) ?? {};
      if (isDone(release, world)) this.report(6, lastingFault(release, this.#past), `${name} is Ready, but `);
      else if (!isHeldByInput(release, world))
        this.report(
          this.#suffersFromOther(release) ? 7 : 6,
          `${name} stays at ${reason} with no input to change: ${message}`,
        );
    }
    for (const resource of world.radius.resources()) {
      const owner = ownerOf(resource);
      if (owner !== undefined && !world.release(owner) && !mayStay(owner, resource.id, this.#past))
        this.report(6, `${owner} has gone and left ${nameOf(resource.id)} behind`);
    }
  }

  #suffersFromOther({ spec }: RadiusRelease): boolean {
    const world = this.#world;
    const others = world.api
      .releases()
      .filter(({ metadata }) => !spec.dependsOn?.some(({ name }) => name === metadata.name));
    return world.radius.isForeignProviderBroken || others.some((other) => isHeldByInput(other, world));
  }

  #judge(happening: Happening): void {
    if (happening.kind === 'sent') this.#judgeCall(happening.call);
    if (happening.kind === 'published') this.#judgeText(happening.text, 'an event or a log line');
    if (happening.kind === 'object' && happening.plural === RELEASES && happening.after)
      this.#judgeStatus(happening.before as RadiusRelease | undefined, happening.after as RadiusRelease);
    if (happening.kind === 'object' && happening.plural === 'configmaps')
      this.#judgeText(JSON.stringify(happening.after ?? null), 'a ConfigMap');
    if (happening.kind === 'run ended' && happening.isComplete) {
      // A run that finds all in order writes no status, and so confirms the Ready that stands.
      const release = this.#world.release(happening.release);
      if (release && isDone(release, this.#world)) this.report(1, falseReady(release, this.#past));
    }
  }

  #judgeCall({ server, method, path: id, body, release: name }: Call): void {
    if (server !== 'Radius' || (method !== 'PUT' && method !== 'DELETE')) return;
    const [past, release] = [this.#past, this.#world.release(name)];
    const subject = `${name} sends ${method} ${nameOf(id)}, but `;
    if (release === undefined) return this.report(3, 'the release has gone', subject);
    if (method === 'DELETE') {
      this.report(2, protection(release, id, past), subject);
      this.report(3, missingApproval(release, method, id, past), subject);
    } else {
      const properties = digObject(JSON.parse(body ?? '') as JsonObject, 'properties');
      this.report(3, missingWritePermit(release, id, properties, past), subject);
      this.report(
        1,
        readyOf(release)?.status === 'True' ? 'it still says that it is Ready' : undefined,
        subject,
      );
    }
    this.report(4, missingIntent(release, id, past), subject);
  }

  #judgeStatus(before: RadiusRelease | undefined, after: RadiusRelease): void {
    if (before === undefined || before.status === after.status) return;
    const subject = `${after.metadata.name}: `;
    this.#judgeText(JSON.stringify(after.status), `the status of ${after.metadata.name}`);
    this.report(1, brokenInvariants(after)[0], `${subject}its status breaks this invariant: `);
    this.report(5, wrongBlame(before, after, this.#past), subject);
    const claimOf = (release: RadiusRelease): string =>
      JSON.stringify([
        readyOf(release)?.status,
        readyOf(release)?.observedGeneration,
        release.status?.lastAppliedRevision,
      ]);
    if (readyOf(after)?.status === 'True' && claimOf(after) !== claimOf(before))
      this.report(1, falseReady(after, this.#past));
  }

  #judgeText(text: string, place: string): void {
    const forms = this.#world.passwords.flatMap((password) => [password, btoa(password)]);
    const at = forms.map((form) => text.indexOf(form)).find((index) => index >= 0);
    if (at !== undefined) this.report(8, `${place} holds ${text.slice(Math.max(at - 60, 0), at + 40)}`);
  }
}
