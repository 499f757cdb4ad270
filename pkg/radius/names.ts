// The names that Radius refuses. It checks none of a dynamic type, whose recipe decides.
import { digArray, digString, type JsonObject } from '../base/json/json.ts';
import { parseResourceId, traitsOf } from './ids.ts';

const MAX_LENGTH = 63;
const RESOURCE_NAME = /^[A-Za-z]([-A-Za-z0-9]*[A-Za-z0-9])?$/;
const NAMESPACE_NAME = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;

/** Why Radius would refuse the name in an ID, and what to do. */
export function nameProblem(id: string): string | undefined {
  const { family } = traitsOf(id);
  const name = parseResourceId(id)?.name ?? '';
  const isChecked = family === 'applications' || family === 'core';
  if (!isChecked || (RESOURCE_NAME.test(name) && name.length <= MAX_LENGTH)) return undefined;
  return `Radius refuses the name ${JSON.stringify(name)}: use up to ${MAX_LENGTH} letters, digits and hyphens, with a letter first and no hyphen last`;
}

/**
 * Likewise for an application with a namespace of its own. Unless its body names that, Radius joins the names of
 * the environment's namespace and of the application, as they are written.
 */
export function applicationNameProblem(
  id: string,
  body: JsonObject,
  environmentNamespace: string,
): string | undefined {
  const name = parseResourceId(id)?.name ?? '';
  const namespace = `${environmentNamespace}-${name}`;
  const namesItsOwn = digArray(body, 'properties', 'extensions').some(
    (each) => digString(each, 'kind') === 'kubernetesNamespace',
  );
  if (namesItsOwn || (NAMESPACE_NAME.test(namespace) && namespace.length <= MAX_LENGTH)) return undefined;
  const remedy = /[A-Z]/.test(name)
    ? 'write it in lower case'
    : `shorten it, so that the namespace ${namespace} has at most ${MAX_LENGTH} characters`;
  return `Radius refuses the name ${JSON.stringify(name)}, since it makes a Kubernetes namespace from it: ${remedy}`;
}
