import { isDeepStrictEqual } from 'node:util';
import Type, { type Static } from 'typebox';
import type { FileTree } from '../../../pkg/base/source/tree.ts';

const { Optional } = Type;
const text = Optional(Type.String());

/** The fields of Flux's sources that decide which files an artifact holds. */
export const SourceSpec = Type.Object({
  url: text,
  ref: Optional(
    Type.Object({
      branch: text,
      tag: text,
      semver: text,
      semverFilter: text,
      name: text,
      commit: text,
      digest: text,
    }),
  ),
  layerSelector: Optional(Type.Object({ mediaType: text, operation: text })),
  insecure: Optional(Type.Boolean()),
  ignore: text,
  sparseCheckout: Optional(Type.Array(Type.String())),
  recurseSubmodules: Optional(Type.Boolean()),
  include: Optional(Type.Array(Type.Unknown())),
  endpoint: text,
  bucketName: text,
  prefix: text,
});

export type SourceSpec = Static<typeof SourceSpec>;

/** What a source's own server has for it. */
export interface Fetched {
  revision: string;
  tree: FileTree;
}

export function contentFields(spec: SourceSpec): SourceSpec {
  return Object.fromEntries(
    Object.entries(spec).filter(
      ([field, value]) => Object.hasOwn(SourceSpec.properties, field) && value !== false,
    ),
  );
}

export function hasSameContent(one: SourceSpec, other: SourceSpec): boolean {
  return isDeepStrictEqual(contentFields(one), contentFields(other));
}

/** Whether it names a published version, which a working tree is not. */
export function isPinned({ url, ref }: SourceSpec): boolean {
  return url?.startsWith('oci://') === true || (ref?.tag ?? ref?.semver ?? ref?.commit) !== undefined;
}
