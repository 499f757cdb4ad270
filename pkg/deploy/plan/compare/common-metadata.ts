import { isValueObject, type Value, type ValueObject } from '../../../arm/value.ts';
import { isObjectId } from '../../../kube/object-id.ts';

export interface CommonMetadata {
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

/** As in Flux, it wins over what an object declares, and does not reach a pod template. */
export function withCommonMetadata(
  id: string,
  manifest: ValueObject,
  common: CommonMetadata = {},
): ValueObject {
  const { metadata } = manifest;
  if (!isObjectId(id) || !isValueObject(metadata)) return manifest;
  const merged = (['labels', 'annotations'] as const).flatMap((field): [string, Value][] => {
    const [own, added] = [metadata[field] ?? {}, common[field] ?? {}];
    return Object.keys(added).length > 0 && isValueObject(own) ? [[field, { ...own, ...added }]] : [];
  });
  return { ...manifest, metadata: { ...metadata, ...Object.fromEntries(merged) } };
}
