import type { ValueObject } from '../../pkg/arm/value.ts';
import { digObject } from '../../pkg/base/json/json.ts';
import { memo } from '../../pkg/base/memo.ts';
import { type SensitiveFields, sensitiveFieldsOf } from '../../pkg/bicep/extensions/sensitive-fields.ts';
import { concealSensitive } from '../../pkg/deploy/plan/compare/sensitive.ts';
import { registeredType } from '../../pkg/radius/ids.ts';
import type { TypeDeclaration } from '../../pkg/radius/resource-types/manifest.ts';
import { TypeSchema } from '../../pkg/radius/resource-types/schema.ts';
import type { Rendering } from '../../pkg/render/render.ts';

/** Marks the fields of a body that its type calls sensitive, in any API version. */
export type Concealer = (type: string, body: ValueObject) => Promise<ValueObject>;

/** The controller asks Radius for a type's schema. Here the manifests and the templates' extensions have to tell. */
export function concealerFor({ files }: Rendering, declared: TypeDeclaration[] = []): Concealer {
  const archives = new Map(
    files.flatMap(({ extensions = [] }) => extensions).map((each) => [each.digest, each]),
  );
  const known = new Map<string, Promise<SensitiveFields[][]>>();
  return async (type, body) => {
    const manifests = declared
      .filter(({ id }) => registeredType(id)?.toLowerCase() === type.toLowerCase())
      .flatMap(({ definition }) => Object.values(digObject(definition.apiVersions)))
      .map((schema) => new TypeSchema(digObject(schema)));
    const extensions = await memo(known, type, () =>
      Promise.all(archives.values().map((archive) => sensitiveFieldsOf(archive, type))),
    );
    return [...manifests, ...extensions.flat()].reduce(concealSensitive, body);
  };
}
