// Runs a Bicep recipe that declares only Kubernetes objects. Unlike in other deployments, they are really applied.
import { randomUUID } from 'node:crypto';
import { expand, type ResourceStep } from '../../../../pkg/arm/expand.ts';
import { Facts } from '../../../../pkg/arm/facts.ts';
import { Scope } from '../../../../pkg/arm/scope.ts';
import { reveal } from '../../../../pkg/arm/value.ts';
import { dig, digObject, digString, type JsonObject } from '../../../../pkg/base/json/json.ts';
import type { KubeClient } from '../../../../pkg/kube/client.ts';
import { parseObjectId } from '../../../../pkg/kube/object-id.ts';
import type { KubeObject } from '../../../../pkg/kube/objects.ts';
import { inOrder } from './order.ts';

/** Radius's Bicep driver names its deployments so. */
export function isRecipe(deploymentId: string): boolean {
  return /\/recipe\d+$/.test(deploymentId);
}

/** Returns the outputs, as a deployment's record has them. */
export async function runRecipe(group: string, body: JsonObject, kube: KubeClient): Promise<JsonObject> {
  const facts = new Facts();
  const template = digObject(body, 'properties', 'template');
  const scope = new Scope(
    template,
    { group, facts, newGuid: () => randomUUID(), now: new Date() },
    {
      name: () => '',
      argument: (name) => dig(body, 'properties', 'parameters', name, 'value'),
      modules: [],
      keyPrefix: '',
    },
  );
  for (const step of inOrder(expand(scope)))
    if (step.kind === 'resource') facts.tell(step, { object: await apply(step, kube) });
  return Object.fromEntries(
    Object.entries(scope.outputs()).map(([name, value]) => [
      name,
      { type: digString(template, 'outputs', name, 'type') ?? '', value: reveal(value) },
    ]),
  );
}

async function apply(step: ResourceStep, kube: KubeClient): Promise<JsonObject> {
  const object = parseObjectId(step.id);
  if (object === undefined) throw new Error(`the stand-in runs no recipe that declares a ${step.type}`);
  const manifest = reveal(step.body()) as KubeObject & JsonObject;
  const [apiVersion, signal] = [digString(manifest, 'apiVersion') ?? '', AbortSignal.timeout(30_000)];
  const path = `${apiVersion.includes('/') ? '/apis' : '/api'}/${apiVersion}`;
  const { resources } = await kube.request<{ resources: { name: string; kind: string }[] }>({
    method: 'GET',
    path,
    signal,
  });
  const plural = resources.find(({ name, kind }) => kind === object.kind && !name.includes('/'))?.name;
  if (plural === undefined) throw new Error(`the cluster has no kind ${object.kind} in ${apiVersion}`);
  return kube.apply({ apiVersion, kind: object.kind, plural }, manifest, signal);
}
