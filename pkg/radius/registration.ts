/** What Radius registers by itself, in the background, after it has begun to answer. */
const BUILT_IN =
  /^(Applications\.(Core|Dapr|Datastores|Messaging)|Radius\.(AI|Compute|Core|Data|Messaging|Security|Storage)|Microsoft\.Resources)$/i;

const UNREGISTERED =
  /resource type "([^"/]+)\/[^"]+" is not registered|not found for resource provider "([^"]+)"/;

/** The built-in provider that a refusal finds incomplete. A misspelt type gets the same refusal. */
export function incompleteProvider(refusal: string | undefined): string | undefined {
  const [, ofType, ofLocation] = UNREGISTERED.exec(refusal ?? '') ?? [];
  const namespace = ofType ?? ofLocation ?? '';
  return BUILT_IN.test(namespace) ? namespace : undefined;
}
