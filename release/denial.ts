import { Failure } from '../pkg/base/failure.ts';
import type { Authority } from '../pkg/deploy/access/access.ts';
import { describePermission, type Permission } from '../pkg/kube/access-review.ts';
import { objectKey, type ObjectName } from '../pkg/kube/objects.ts';
import { grantCommands } from './grant.ts';

/** A permission that an account lacks. */
export interface Need {
  account: Required<ObjectName>;
  /** What needs it, as the subject of a sentence. */
  deed: string;
  permission: Permission;
  /** What it would be denied next. The command grants that too. */
  later?: Permission[];
  /** It is needed in the cluster of the release's kubeConfig. */
  isRemote?: boolean;
}

/** Its message ends with the command that cures it. All its needs are those of one account in one cluster. */
export class Denial extends Failure {
  readonly needs: Need[];

  constructor(first: Need, ...others: Need[]) {
    const needs = [first, ...others];
    const causes = needs.map(({ deed, permission }) => `${deed} needs ${describePermission(permission)}`);
    const how = howToGrant(
      first.account,
      needs.flatMap(({ permission, later = [] }) => [permission, ...later]),
      first.isRemote,
    );
    const remedy = `grant it to the service account ${objectKey(first.account)}${how}`;
    super('stalled', 'AccessDenied', `${causes.join(', and ')}: ${remedy}`);
    this.needs = needs;
  }
}

/** The end of a denial's message. */
export function howToGrant(
  account: Required<ObjectName>,
  permissions: Permission[],
  isRemote = false,
): string {
  const where = isRemote ? ' in the cluster of its kubeConfig' : '';
  return `${where} with \`${grantCommands(account, permissions).join(' && ')}\``;
}

/** Catches a denial and adds its needs to the list, so that all that is missing can be named at once. */
export function noteIn(needs: Need[]): (error: unknown) => void {
  return (error) => {
    if (!(error instanceof Denial)) throw error;
    needs.push(...error.needs);
  };
}

/** An authority that allows everything, and notes what the given one denies. */
export function notingAuthority(authority: Authority, needs: Need[]): Authority {
  const note = noteIn(needs);
  return {
    ...authority,
    demandOnGroup: (...args) => authority.demandOnGroup(...args).catch(note),
    demandInCluster: (...args) => authority.demandInCluster(...args).catch(note),
    demandOnObject: (...args) => authority.demandOnObject(...args).catch(note),
  };
}

export function denyIfAny([first, ...others]: Need[]): void {
  if (first) throw new Denial(first, ...others);
}
