import { NAMESPACE, objectKey } from '../../pkg/kube/objects.ts';
import { accountExists } from '../../pkg/objects/account.ts';
import type { Cluster } from '../cluster.ts';
import { log } from '../output.ts';
import type { Grant } from './from-flags.ts';
import { rbacObjects } from './rbac.ts';

export async function applyGrant({ kube, signal }: Cluster, grant: Grant): Promise<void> {
  for (const object of rbacObjects(grant)) {
    const { apiVersion, kind, metadata } = object;
    const { namespace, name } = metadata;
    // Radius makes an environment's namespace only when it deploys, and the role has to be there before that.
    if (namespace !== undefined && !(await kube.get(NAMESPACE, { name: namespace }, signal))) {
      await kube.create(NAMESPACE, { metadata: { name: namespace } }, signal);
      log.success(`Namespace/${namespace} created`);
    }
    await kube.apply({ apiVersion, kind, plural: `${kind.toLowerCase()}s` }, object, signal);
    log.success(`${[kind, namespace ?? [], name].flat().join('/')} applied`);
  }
  if (!(await accountExists(kube, grant.account, signal)))
    log.warning(`the service account ${objectKey(grant.account)} does not exist yet`);
}
