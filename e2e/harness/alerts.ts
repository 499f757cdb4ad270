import { FINALIZER } from '../../pkg/flux/sources.ts';
import type { JsonObject } from '../../pkg/base/json/json.ts';
import type { ResourceKind } from '../../pkg/kube/objects.ts';
import { eventually } from './eventually.ts';
import { outputOf } from './program.ts';
import type { Scenario } from './scenario.ts';

const group = 'notification.toolkit.fluxcd.io';
const ALERT: ResourceKind = { apiVersion: `${group}/v1beta3`, kind: 'Alert', plural: 'alerts' };
const PROVIDER: ResourceKind = { apiVersion: `${group}/v1beta3`, kind: 'Provider', plural: 'providers' };
export const RECEIVER: ResourceKind = { apiVersion: `${group}/v1`, kind: 'Receiver', plural: 'receivers' };

export interface ReceivedAlert {
  involvedObject: { kind: string; namespace: string; name: string };
  severity: string;
  reason: string;
  message: string;
  metadata?: Record<string, string>;
  reportingController: string;
}

/** Sends the events of all objects of a kind in the scenario to a Provider: by default, to the stack's sink. */
export async function createAlert(
  { cluster, name: namespace }: Scenario,
  kind: string,
  provider: { type: string } & JsonObject = { type: 'generic', address: cluster.stack.env.ALERTS_URL },
): Promise<void> {
  const metadata = { namespace, name: provider.type };
  await cluster.kube.apply(PROVIDER, { metadata, spec: provider }, cluster.signal);
  const spec = { providerRef: { name: metadata.name }, eventSources: [{ kind, name: '*' }] };
  // A CRD that was just patched takes a moment to accept the new kind.
  await eventually(() =>
    cluster.kube.apply(ALERT, { metadata: { ...metadata, finalizers: [FINALIZER] }, spec }, cluster.signal),
  );
  // The patch also breaks notification-controller's watch, and it drops events for an Alert that it has not seen.
  // It takes this finalizer off once it has.
  await eventually(async () => {
    if ((await cluster.kube.get(ALERT, metadata, cluster.signal))?.metadata.finalizers?.length)
      throw new Error('notification-controller has not seen the Alert');
  });
}

/** What the sink has received from our controller about the scenario. */
export async function receivedAlerts({ cluster, name }: Scenario): Promise<ReceivedAlert[]> {
  const all = (await (await fetch(cluster.stack.env.ALERTS_URL)).json()) as ReceivedAlert[];
  return all.filter(
    (alert) =>
      alert.involvedObject.namespace === name && alert.reportingController === 'flux-radius-controller',
  );
}

/** Applies the shipped patch to Flux's CRDs, until the result is disposed of. */
export async function patchFluxCrds({ cluster }: Scenario): Promise<AsyncDisposable> {
  const kubectl = (...args: string[]): Promise<string> =>
    outputOf('kubectl', args, { env: cluster.stack.env });
  const originals = new Map<string, string>();
  for (const plural of ['alerts', 'receivers']) {
    const crd = `crd/${plural}.${group}`;
    originals.set(crd, await kubectl('get', crd, '--output=jsonpath={.spec.versions}'));
    const file = new URL(`../../deploy/flux/2.9/${plural}.json`, import.meta.url).pathname;
    await kubectl('patch', crd, '--type=json', '--patch-file', file);
  }
  return {
    async [Symbol.asyncDispose]() {
      for (const [crd, versions] of originals)
        await kubectl('patch', crd, '--type=merge', '--patch', `{"spec":{"versions":${versions}}}`);
    },
  };
}
