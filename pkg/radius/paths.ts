import type { Address } from './api.ts';
import { RadiusError } from './errors.ts';
import { isPathSegment } from './ids.ts';

/** Where the Kubernetes API server serves Radius. */
export const AGGREGATED_PATH = '/apis/api.ucp.dev/v1alpha3';

export function pathOf({ id, apiVersion }: Address): string {
  const segments = id.split('/');
  // A server would read these as another path.
  if (segments[0] !== '' || !segments.slice(1).every(isPathSegment))
    throw new RadiusError(400, `${JSON.stringify(id)} is not the ID of a resource`);
  // Radius's router does not decode the colon of a method such as `:get`, and a path may hold one as it is.
  const path = segments.map(encodeURIComponent).join('/').replaceAll('%3A', ':');
  return `${path}?api-version=${encodeURIComponent(apiVersion)}`;
}
