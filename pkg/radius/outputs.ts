import { dig, digArray, digString, type JsonObject } from '../base/json/json.ts';
import { type ObjectIdentity, parseObjectId } from '../kube/object-id.ts';

/** The IDs of what Radius has made for a resource, and deletes along with it. */
export function managedOutputs(record: JsonObject | undefined): string[] {
  return digArray(record, 'properties', 'status', 'outputResources')
    .filter((output) => dig(output, 'radiusManaged') !== false)
    .flatMap((output) => digString(output, 'id') ?? []);
}

export function hasAutoscaler(record: JsonObject | undefined): boolean {
  return outputObjects(record).some(
    ({ kind }) => kind === 'horizontalpodautoscaler' || kind === 'keda.sh/scaledobject',
  );
}

/**
 * The Kubernetes objects among a resource's outputs. Radius takes the kind of most that Terraform has made from a
 * type such as `kubernetes_stateful_set_v1`, and puts them in the group `core`. So a kind here is in lower case,
 * without a version, and the group is left out.
 */
export function outputObjects(record: JsonObject | undefined): Omit<ObjectIdentity, 'group'>[] {
  return digArray(record, 'properties', 'status', 'outputResources').flatMap((output) => {
    const object = parseObjectId(digString(output, 'id') ?? '');
    if (object === undefined) return [];
    const { group, kind, namespace, name } = object;
    // Another API group may have a kind of the same name, as OpenKruise has a StatefulSet.
    const prefix = group.includes('.') ? `${group}/` : '';
    return { kind: (prefix + kind).toLowerCase().replace(/v\d+(beta\d+)?$/, ''), namespace, name };
  });
}
