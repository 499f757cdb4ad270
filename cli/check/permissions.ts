// Lists what a controller of this version denies. It asks the cluster, so it works before an upgrade too.
import { Command } from 'commander';
import pLimit from 'p-limit';
import { DEFAULT_NAMESPACE, RADIUS_CREDENTIAL, RADIUS_RELEASE } from '../../api/names.ts';
import { isRelease } from '../../api/release.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import { hasStatus } from '../../pkg/kube/client.ts';
import { objectKey } from '../../pkg/kube/objects.ts';
import type { Setting } from '../../release/authority.ts';
import type { Need } from '../../release/denial.ts';
import { grantCommands } from '../../release/grant.ts';
import { isTrusted, type Trust, trustOf } from '../../release/trust.ts';
import { findUnmetNeeds } from '../../release/unmet-needs.ts';
import type { Cluster } from '../cluster.ts';
import { trustedNamespacesFlag } from '../flags.ts';
import { radiusAccess } from '../radius-access.ts';
import { listObjects, type Managed } from '../release/find.ts';
import { findController } from './controllers.ts';
import { type Finding, finding } from './finding.ts';

const CONCURRENT_OBJECTS = 8;

/** A denial is only a warning, since a tenant can cause one at will. */
export async function checkPermissions(cluster: Cluster, trustedNamespaces?: string[]): Promise<Finding[]> {
  try {
    const trust = await readTrust(cluster);
    trust.trustedNamespaces = trustedNamespaces ?? trust.trustedNamespaces;
    const setting = { ...radiusAccess(cluster), trust };
    const findings: Finding[] = [];
    for (const kind of [RADIUS_RELEASE, RADIUS_CREDENTIAL]) {
      const objects = (await listObjects({ ...cluster, kind }, {})).filter(
        (object) => !isTrusted(object, trust) && !object.metadata.deletionTimestamp,
      );
      const judged = await pLimit(CONCURRENT_OBJECTS).map(objects, (object) =>
        judge(kind.kind, object, setting, cluster.signal),
      );
      findings.push(...judged.flat());
    }
    return findings.length > 0
      ? findings
      : [finding('success', 'nothing outside the trusted namespaces lacks a permission')];
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    return [finding('warning', `it is not known what the controller denies: ${errorMessage(error)}`)];
  }
}

async function readTrust(cluster: Cluster): Promise<Trust> {
  const controller = await findController(cluster);
  const flags = new Command()
    .addOption(trustedNamespacesFlag(''))
    .option('--default-service-account <name>')
    .exitOverride();
  flags.parseOptions(controller?.spec.template.spec.containers[0]?.args ?? []);
  return trustOf(flags.opts(), controller?.metadata.namespace ?? DEFAULT_NAMESPACE);
}

async function judge(
  kind: string,
  object: Managed,
  setting: Setting,
  signal: AbortSignal,
): Promise<Finding[]> {
  const title = `${kind} ${objectKey(object.metadata)}`;
  const needs: Need[] = [];
  const obstacle = await findUnmetNeeds(object, setting, needs, signal).catch(errorMessage);
  const permissions = needs.map(({ permission }) => permission);
  const commands = needs[0] ? grantCommands(needs[0].account, permissions) : [];
  const hasUncheckedAccount = isRelease(object) && object.spec.kubeConfig && !object.spec.serviceAccountName;
  return [
    commands.length > 0 && [`${title} is denied until you run:`, ...commands].join('\n'),
    obstacle && `${title} cannot be checked in full: ${obstacle}`,
    hasUncheckedAccount &&
      `${title} acts as a service account in the cluster of its kubeConfig too, which is not checked`,
  ].flatMap((message) => (message ? finding('warning', message) : []));
}
