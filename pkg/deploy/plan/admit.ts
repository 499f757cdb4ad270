// Shows what a file declares to the rules of `Admission`, with its secure values concealed.
import type { ResourceStep, Step } from '../../arm/expand.ts';
import { concealSecretData } from '../../arm/resources/secret-data.ts';
import { MODULE_TYPE } from '../../arm/template.ts';
import { isValueObject, Unknown, type Value, type ValueObject } from '../../arm/value.ts';
import { digObject, type JsonObject } from '../../base/json/json.ts';
import { omitPointers, childPointer } from '../../base/json/pointer.ts';
import { apiVersionOf, isObjectId, objectType, parseObjectId } from '../../kube/object-id.ts';
import { parseResourceId } from '../../radius/ids.ts';
import { OWNER_TAG, ownerOf, withoutWriteTag } from '../../radius/tags.ts';
import type { Deployment } from '../../render/deployment.ts';
import { concealFields } from '../../secrets/redact.ts';
import type { Admission, Candidate, Subject } from '../access/admission.ts';
import { secretPointers } from './compare/field-changes.ts';
import { concealSensitive } from './compare/sensitive.ts';
import type { Context } from './context.ts';

/** `value` is the body of a resource step, or what can be foreseen of any other step of a delegated file. */
export async function admit(
  { deployment, step }: { deployment: Deployment; step: Step },
  { value, isDue }: { value: Value; isDue: boolean },
  context: Context,
): Promise<void> {
  const { admission } = context;
  const subject = admission && subjectOf(step, value);
  if (subject === undefined || !admission?.covers(subject)) return;
  const views =
    step.kind === 'resource'
      ? await viewsOf(step, value, context)
      : { resource: foreseenView(step, subject, value), oldResource: () => Promise.resolve(new Unknown()) };
  const isDelegated = deployment.delegation !== undefined;
  await admission.judge({ ...subject, ...views, at: deployment.locate(step.origin), isDelegated, isDue });
}

/** Like `admit`, where there is no Radius to ask. The caller has marked the sensitive fields of `value`. */
export async function admitAlone(
  { deployment, step }: { deployment: Deployment; step: Step },
  value: Value,
  admission: Admission,
): Promise<void> {
  const subject = subjectOf(step, value);
  if (subject === undefined || !admission.covers(subject)) return;
  const resource =
    step.kind === 'resource' ? view(step.id, objectOf(value)) : foreseenView(step, subject, value);
  const isDelegated = deployment.delegation !== undefined;
  // In a delegated file an unknown value denies, though the controller does read the old resource there.
  const old = isDelegated && step.kind === 'resource' ? null : new Unknown();
  const oldResource = (): Promise<Value> => Promise.resolve(old);
  await admission.judge({
    ...subject,
    resource,
    oldResource,
    at: deployment.locate(step.origin),
    isDelegated,
    isDue: true,
  });
}

/** Undefined for a step that declares nothing. */
export function subjectOf(step: Step, value: Value): Subject | undefined {
  if (step.kind === 'resource') return { id: step.id };
  const foreign = step.kind === 'order' ? step.foreign : undefined;
  const type = step.kind === 'undecided' ? step.type : foreign?.type;
  if (type === undefined) return undefined;
  if (type === MODULE_TYPE) return {};
  const id = foreign?.objectId();
  if (typeof id === 'string') return { id };
  const name = id === undefined && isValueObject(value) ? value.name : undefined;
  return { type, name: typeof name === 'string' ? name : undefined };
}

async function viewsOf(
  step: ResourceStep,
  value: Value,
  context: Context,
): Promise<Pick<Candidate, 'resource' | 'oldResource'>> {
  const { id, apiVersion } = step;
  const { observer, ownership, inventory } = context;
  const schema = await observer.schemas.of(step);
  const body = concealSensitive(objectOf(value), schema);
  const oldResource = async (): Promise<Value> => {
    const record = (await observer.read(id, apiVersion))?.record;
    if (record === undefined) return null;
    const owner = ownerOf(record) ?? ownership.owner;
    const stored =
      owner === ownership.owner ? inventory.get(id)?.secretFields : await ownership.secretFields(owner, id);
    // A field that is secure now may have been so before, whatever an inventory remembers.
    const secure = concealFields(asDeclared(id, record), [
      ...(stored ?? []),
      ...(secretPointers(body) ?? []),
    ]);
    return view(id, concealSensitive(objectOf(secure), schema));
  };
  return { resource: view(id, body), oldResource };
}

function asDeclared(id: string, record: JsonObject): JsonObject {
  return digObject(
    isObjectId(id)
      ? record.object
      : omitPointers(withoutWriteTag(record), [childPointer('/tags', OWNER_TAG)]),
  );
}

/** A Kubernetes object is shown as it is. */
function view(id: string, body: ValueObject): Value {
  if (isObjectId(id)) return objectType(id) === 'core/Secret' ? concealSecretData(body) : body;
  const { type = '', name = '' } = parseResourceId(id) ?? {};
  return { id, type, name, properties: body.properties ?? {}, tags: body.tags ?? {} };
}

function foreseenView(step: Step, { id, type, name }: Subject, value: Value): Value {
  // The value of an undecided step is what it waits for, and then its body.
  const known = step.kind === 'undecided' && Array.isArray(value) ? value[1] : value;
  const object = id === undefined ? undefined : parseObjectId(id);
  if (id !== undefined && object && step.kind === 'order' && isValueObject(known)) {
    const { group, kind, namespace } = object;
    const metadata = isValueObject(known.metadata)
      ? { ...known.metadata, ...(namespace === undefined ? {} : { namespace }) }
      : new Unknown();
    const apiVersion = apiVersionOf(group, step.foreign?.apiVersion ?? '');
    return view(id, { ...known, apiVersion, kind, metadata });
  }
  // A Radius or cloud type has a dot in its namespace and a capital before it, which no API group of Kubernetes has.
  if (type === undefined || !/^[A-Z]\w*\./.test(type) || !isValueObject(known)) return new Unknown();
  const tags = known.tags ?? (step.kind === 'undecided' ? {} : new Unknown());
  return { id: new Unknown(), type, name: name ?? new Unknown(), properties: known.properties ?? {}, tags };
}

function objectOf(value: Value): ValueObject {
  return isValueObject(value) ? value : {};
}
