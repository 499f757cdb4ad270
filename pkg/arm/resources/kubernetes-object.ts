import { isJsonObject, type Json, type JsonObject } from '../../base/json/json.ts';
import { CLUSTER_WIDE_KINDS } from '../../kube/cluster-wide-kinds.ts';
import { apiVersionOf, objectId } from '../../kube/object-id.ts';
import { isPathSegment } from '../../radius/ids.ts';
import { EvaluationError } from '../expression/errors.ts';
import { settingExpression } from './extension-config.ts';
import { concealSecretData } from './secret-data.ts';
import { type ResourceDefinition, type Template, versionedType } from '../template.ts';
import {
  hasUnknown,
  isValueObject,
  membersOf,
  reveal,
  revealNominal,
  Secret,
  Unknown,
  type Value,
  type ValueObject,
} from '../value.ts';

const OBJECT_TYPE = /^([a-z0-9][a-z0-9.-]*)\/([A-Za-z][A-Za-z0-9]*)@([a-z][a-z0-9-]*)$/;

/** Evaluates a part of a declaration once, and blames the declaration for what `check` throws. */
type EvaluatePart = (part: string, json: Json, check: (value: Value) => Value) => Value;

/** The settings of `extension kubernetes`, if the resource is an object of that extension. */
export function kubernetesConfig(
  { imports, extensions }: Template,
  definition: ResourceDefinition,
): JsonObject | undefined {
  const alias = definition.import ?? definition.extension ?? '';
  const [older, newer] = [imports?.[alias], extensions?.[alias]];
  if (
    !/^kubernetes$/i.test(older?.provider ?? newer?.name ?? '') ||
    !OBJECT_TYPE.test(versionedType(definition))
  )
    return undefined;
  if (older) return older.config ?? {};
  return {
    namespace: settingExpression(alias, 'namespace'),
    kubeConfig: settingExpression(alias, 'kubeConfig'),
  };
}

/** What sets an instance of `extension kubernetes` apart from one of Radius. */
export class KubernetesObject {
  readonly #group: string;
  readonly #kind: string;
  readonly #version: string;
  readonly #declared: JsonObject;
  readonly #isExisting: boolean;
  readonly #config: JsonObject;
  readonly #evaluate: EvaluatePart;

  constructor(definition: ResourceDefinition, config: JsonObject, evaluate: EvaluatePart) {
    [, this.#group = '', this.#kind = '', this.#version = ''] =
      OBJECT_TYPE.exec(versionedType(definition)) ?? [];
    this.#declared = definition.properties ?? {};
    this.#isExisting = definition.existing === true;
    this.#config = config;
    this.#evaluate = evaluate;
  }

  name(): string | Unknown {
    const place = this.#place();
    return place instanceof Unknown ? new Unknown() : place.name;
  }

  id(): string | Unknown {
    const place = this.#place();
    return place instanceof Unknown
      ? new Unknown()
      : objectId({ group: this.#group, kind: this.#kind, ...place });
  }

  /** The manifest that is applied. */
  body(): ValueObject {
    return this.#evaluate('body', this.#declared, (declared) => {
      if (!isValueObject(declared)) throw new EvaluationError('an object must have plain keys');
      const { apiVersion, kind, metadata, ...rest } = declared;
      const { namespace, ...described } = isValueObject(metadata) ? metadata : {};
      const place = this.#place();
      return this.#concealed({
        apiVersion: apiVersionOf(this.#group, this.#version),
        kind: this.#kind,
        metadata:
          place instanceof Unknown || metadata instanceof Unknown
            ? new Unknown()
            : { ...described, ...place },
        ...rest,
      });
    }) as ValueObject;
  }

  /** What `reference()` gives. Without a record, only the name and namespace are known. */
  reference(record: ValueObject | undefined, full: boolean): Value {
    const place = this.#place();
    const object = record
      ? this.#concealed(membersOf(record.object) ?? {})
      : new Unknown(place instanceof Unknown ? {} : { metadata: new Unknown(place) });
    return full ? { properties: object } : object;
  }

  /** What `reference()` gives when the object's condition is false. */
  excluded(full: boolean): Value {
    const object = { metadata: this.#place() };
    return full ? { properties: object } : object;
  }

  #concealed(object: ValueObject): ValueObject {
    return this.#group === 'core' && this.#kind === 'Secret' ? concealSecretData(object) : object;
  }

  #place(): { name: string; namespace?: string } | Unknown {
    const { metadata = null } = this.#declared;
    const { kubeConfig = '', namespace = '' } = this.#config;
    // Labels may read what is not known yet, or does not exist.
    const naming = isJsonObject(metadata)
      ? { name: metadata.name ?? null, namespace: metadata.namespace ?? null }
      : metadata;
    return this.#evaluate('place', [naming, namespace, kubeConfig], (values) => {
      const [own = null, fallback = null, cluster = null] = values as Value[];
      if (hasUnknown(cluster) || own instanceof Unknown) return new Unknown();
      if (reveal(cluster)) {
        throw new EvaluationError(
          "the kubeConfig of extension kubernetes must be '': objects go to the cluster of the release",
        );
      }
      if (fallback === null) {
        throw new EvaluationError(
          "extension kubernetes has no settings: add with { namespace: '…', kubeConfig: '' }, or an extensionConfig to the parameter file",
        );
      }
      const written = isValueObject(own) ? own : { name: own };
      const chosen = written.namespace ?? (fallback === '' ? 'default' : fallback);
      const open = (name: Value = null): Value => (this.#isExisting ? revealNominal(name) : name);
      const place: ValueObject = { name: checkName('name', open(written.name)) };
      if (chosen !== '' && !CLUSTER_WIDE_KINDS.has(`${this.#group}/${this.#kind}`))
        place.namespace = checkName('namespace', open(chosen));
      return hasUnknown(place) ? new Unknown() : place;
    }) as { name: string; namespace?: string } | Unknown;
  }
}

function checkName(role: 'name' | 'namespace', value: Value): string | Unknown {
  if (value instanceof Unknown || (typeof value === 'string' && isPathSegment(value))) return value;
  throw new EvaluationError(
    value instanceof Secret
      ? `a ${role} cannot come from a secure value, since it shows in status and events: use an ordinary parameter`
      : `the object has no valid ${role}: set metadata.${role} to lower-case letters, digits and hyphens`,
  );
}
