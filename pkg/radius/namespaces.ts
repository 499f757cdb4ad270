import { digArray, digString, type Json, type JsonObject } from '../base/json/json.ts';
import { namespaceId, parseObjectId } from '../kube/object-id.ts';
import { foldId, isApplicationId, isEnvironmentId, parseResourceId } from './ids.ts';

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

/** Where an `Applications.Core` application will run, as far as that is known. */
export async function applicationNamespace(
  id: string,
  body: JsonObject,
  propertiesOf: (id: string) => Promise<JsonObject | undefined>,
): Promise<string | undefined> {
  const own = digArray(body, 'properties', 'extensions').find(
    (each) => digString(each, 'kind') === 'kubernetesNamespace',
  );
  const environment = digString(body, 'properties', 'environment') ?? '';
  if (own !== undefined || parseResourceId(environment) === undefined) return digString(own, 'namespace');
  const namespace = namespaceOf(await propertiesOf(environment));
  return namespace && `${namespace}-${parseResourceId(id)?.name ?? ''}`;
}

export function namespaceOf(environment: JsonObject | undefined): string | undefined {
  return (
    digString(environment, 'compute', 'namespace') ??
    digString(environment, 'providers', 'kubernetes', 'namespace')
  );
}
