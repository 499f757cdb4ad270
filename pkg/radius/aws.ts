// Finds out which AWS resource a declaration means, since a template does not say which properties make its name.
import type { JsonObject } from '../base/json/json.ts';
import type { RadiusReader } from './api.ts';
import { RadiusError } from './errors.ts';
import { CORE_API_VERSION, isPathSegment } from './ids.ts';

export interface AwsResource {
  id: string;
  exists: boolean;
}

/**
 * `collection` is the ID of a type within an account and region. Undefined if the properties lack a part of the name,
 * as they do where AWS chooses it. Radius's `:get` takes a minute to say that a resource is absent, so it is only
 * asked which property is missing, and a plain read decides.
 */
export async function findAwsResource(
  radius: Pick<RadiusReader, 'get' | 'invoke'>,
  collection: string,
  properties: JsonObject,
  signal: AbortSignal,
): Promise<AwsResource | undefined> {
  const naming: Record<string, string> = {};
  const idSoFar = (): string => `${collection}/${Object.values(naming).join('|')}`;
  for (;;) {
    const missing = await radius
      .invoke({ id: collection, apiVersion: CORE_API_VERSION }, ':get', { properties: naming }, signal)
      .then(() => undefined, missingProperty);
    if (missing === undefined) return { id: idSoFar(), exists: true };
    const value = properties[missing];
    if (typeof value !== 'string' || !isPathSegment(value) || missing in naming) return undefined;
    naming[missing] = value;
    try {
      const live = await radius.get({ id: idSoFar(), apiVersion: CORE_API_VERSION }, signal);
      return { id: idSoFar(), exists: live !== undefined };
    } catch (error) {
      // AWS refuses a name that has too few parts.
      if (!(error instanceof RadiusError) || error.status !== 400) throw error;
    }
  }
}

function missingProperty(error: unknown): string {
  const name = error instanceof RadiusError && /mandatory property (\S+) is missing/.exec(error.message)?.[1];
  if (!name) throw error;
  return name;
}
