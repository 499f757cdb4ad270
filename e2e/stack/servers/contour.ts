// Stands in for Contour: it routes nothing, and reports each HTTPProxy as valid, unless its host name
// contains `is-refused`. Usage: contour.ts <health port>
import type { KubeObject } from '../../../pkg/kube/objects.ts';
import { runStandIn } from './stand-in.ts';

interface HttpProxy extends KubeObject {
  spec: { virtualhost?: { fqdn: string } };
  status?: { currentStatus?: string };
}

const HTTP_PROXY = { apiVersion: 'projectcontour.io/v1', kind: 'HTTPProxy', plural: 'httpproxies' };

await runStandIn<HttpProxy>('contour', HTTP_PROXY, async (proxy, client, signal) => {
  const status = proxy.spec.virtualhost?.fqdn.includes('is-refused')
    ? { currentStatus: 'invalid', description: 'the host name is refused' }
    : { currentStatus: 'valid', description: 'Valid HTTPProxy' };
  if (proxy.status?.currentStatus === status.currentStatus) return;
  await client.patch(
    HTTP_PROXY,
    proxy.metadata,
    { type: 'merge', subresource: 'status', body: { status } },
    signal,
  );
});
