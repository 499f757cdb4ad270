import { digString, type JsonObject } from '../../base/json/json.ts';
import { parseResourceId, traitsOf } from '../../radius/ids.ts';
import type { Observer } from '../../radius/observer.ts';
import type { WorkloadKey } from '../../workloads/workload.ts';

/** The Deployment that Radius makes for an `Applications.Core` container with this body or record, if its application says where. */
export async function containerWorkload(
  id: string,
  body: JsonObject,
  observer: Observer,
): Promise<WorkloadKey | undefined> {
  const [name, application] = [parseResourceId(id)?.name, digString(body, 'properties', 'application') ?? ''];
  if (name === undefined || !traitsOf(id).isDeployment || !parseResourceId(application)) return undefined;
  const namespace = digString(
    (await observer.read(application))?.record,
    'properties',
    'status',
    'compute',
    'namespace',
  );
  return namespace === undefined ? undefined : `Deployment/${namespace}/${name.toLowerCase()}`;
}
