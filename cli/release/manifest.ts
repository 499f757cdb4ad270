import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { RADIUS_RELEASE } from '../../api/names.ts';
import type { RadiusRelease } from '../../api/release.ts';
import { ReleaseSpec } from '../../api/release-spec.ts';
import { objectName } from '../../api/schema.ts';

type Metadata = Pick<RadiusRelease['metadata'], 'name' | 'namespace' | 'labels'>;

const LABEL_WORD = '[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?';

const SCHEMA = {
  type: 'object',
  properties: {
    metadata: {
      type: 'object',
      properties: {
        name: objectName('The name of the release.'),
        labels: {
          type: 'object',
          propertyNames: { pattern: `^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?${LABEL_WORD}$` },
          additionalProperties: { type: 'string', pattern: `^(${LABEL_WORD})?$` },
        },
      },
    },
    spec: ReleaseSpec,
  },
};

let validate: ValidateFunction | undefined;

/** A release that fits the CRD's schema. Its CEL rules are left to the API server. */
export function releaseManifest(metadata: Metadata, spec: unknown): RadiusRelease {
  validate ??= new Ajv({
    allErrors: true,
    verbose: true,
    keywords: ['x-kubernetes-validations', 'x-kubernetes-preserve-unknown-fields'],
    strictSchema: false,
  }).compile(SCHEMA);
  const { apiVersion, kind } = RADIUS_RELEASE;
  const manifest = { apiVersion, kind, metadata, spec };
  if (validate(manifest)) return manifest as RadiusRelease;
  const errors = (validate.errors ?? []).filter(({ keyword }) => keyword !== 'propertyNames');
  throw new Error(errors.map(explain).join('\n'));
}

function explain({ instancePath, data, message = '', params }: ErrorObject): string {
  const { allowedValues } = params as { allowedValues?: string[] };
  const value = typeof data === 'string' ? ` ${JSON.stringify(data)}` : '';
  const rule = allowedValues ? `must be one of ${allowedValues.join(', ')}` : message;
  return `${instancePath.slice(1).replaceAll('/', '.').replaceAll('~1', '/')}${value} ${rule}`;
}
