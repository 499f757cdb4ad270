import { dig, digArray, digString, type JsonObject } from '../../base/json/json.ts';
import { type ObjectIdentity, parseObjectId } from '../../kube/object-id.ts';
import { foldId } from '../ids.ts';

/** The IDs of what Radius has made for a resource, and deletes along with it. */
export function managedOutputs(record: JsonObject | undefined): string[] {
  return digArray(record, 'properties', 'status', 'outputResources')
    .filter((output) => dig(output, 'radiusManaged') !== false)
    .flatMap((output) => digString(output, 'id') ?? []);
}

/**
 * Radius drops a dynamic resource's outputs with each write, so it deletes none that its Bicep recipe has ceased to make.
 * Terraform has a state, and deletes those itself.
 */
export function abandonedOutputs(before: JsonObject | undefined, after: JsonObject | undefined): string[] {
  if (digString(before, 'properties', 'status', 'recipe', 'templateKind') !== 'bicep') return [];
  const kept = new Set(managedOutputs(after).map(foldId));
  return managedOutputs(before).filter((id) => !kept.has(foldId(id)));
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
