import { isBuiltInNamespace } from '../resource-types/traits.ts';

const UNREGISTERED =
  /resource type "([^"/]+)\/[^"]+" is not registered|not found for resource provider "([^"]+)"/;

/** The built-in provider that a refusal finds incomplete. A misspelt type gets the same refusal. */
export function incompleteProvider(refusal: string | undefined): string | undefined {
  const [, ofType, ofLocation] = UNREGISTERED.exec(refusal ?? '') ?? [];
  const namespace = ofType ?? ofLocation ?? '';
  return isBuiltInNamespace(namespace) ? namespace : undefined;
}
