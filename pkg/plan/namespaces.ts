import { digArray, digString, type Json } from '../json/json.ts';
import { namespaceId, parseObjectId } from '../kube/object-id.ts';
import { foldId, isApplicationId, isEnvironmentId } from '../radius/ids.ts';

/** The folded IDs of the Namespaces that an object is in, or that an environment or application uses. */
export function usedNamespaces(id: string, record: Json = null): string[] {
  const names = [parseObjectId(id)?.namespace];
  if (isEnvironmentId(id) || isApplicationId(id)) {
    names.push(
      digString(record, 'properties', 'compute', 'namespace'),
      digString(record, 'properties', 'providers', 'kubernetes', 'namespace'),
      digString(record, 'properties', 'status', 'compute', 'namespace'),
      ...digArray(record, 'properties', 'extensions').map((each) => digString(each, 'namespace')),
    );
  }
  return [...new Set(names)].flatMap((name) => (name ? [foldId(namespaceId(name))] : []));
}
