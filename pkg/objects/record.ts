// How a Kubernetes object passes for a Radius resource.
import { digObject, digString, type Json, type JsonObject } from '../base/json/json.ts';
import { childPointer, omitPointers } from '../base/json/pointer.ts';
import { OWNER_TAG, ownerOf, PRUNE_TAG } from '../radius/tags.ts';
import { appliedFields } from './applied-fields.ts';

/** Not the controller's own, which applies a release's outputs and history. */
export const FIELD_MANAGER = 'flux-radius';

const OWNER_ANNOTATION = 'radius.contrib.fluxcd.io/owner';
const PRUNE_ANNOTATION = 'radius.contrib.fluxcd.io/prune';
/** It may hold a copy of a Secret's data. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** `object` is what a template can read, and `applied` what drift is judged by. */
export function toRecord(id: string, live: JsonObject): JsonObject {
  const tag = (name: string, annotation: string): JsonObject => {
    const value = digString(live, 'metadata', 'annotations', annotation);
    return value === undefined ? {} : { [name]: value };
  };
  const without = (object: JsonObject, annotation: string): Json =>
    omitPointers(object, ['/metadata/managedFields', childPointer('/metadata/annotations', annotation)]);
  return {
    id,
    tags: { ...tag(OWNER_TAG, OWNER_ANNOTATION), ...tag(PRUNE_TAG, PRUNE_ANNOTATION) },
    object: without(live, LAST_APPLIED),
    applied: without(appliedFields(live, FIELD_MANAGER), OWNER_ANNOTATION),
    // It is its own output, so that a Deployment counts as a workload.
    properties: { status: { outputResources: [{ id }] } },
  };
}

/** The manifest for a body that carries an owner tag. */
export function toManifest(body: JsonObject, resourceVersion: string | undefined): JsonObject {
  const metadata = digObject(body, 'metadata');
  const annotations = { ...digObject(metadata, 'annotations'), [OWNER_ANNOTATION]: ownerOf(body) ?? '' };
  return {
    ...digObject(omitPointers(body, [childPointer('/tags', OWNER_TAG)])),
    metadata: { ...metadata, annotations, ...(resourceVersion === undefined ? {} : { resourceVersion }) },
  };
}
