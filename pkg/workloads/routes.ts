// Radius waits for the gateway of an `Applications.Core` route to accept it, but not for one that a recipe has made.
import { dig, digArray, digString, type JsonObject } from '../base/json/json.ts';
import type { ObjectName, ResourceKind } from '../kube/objects.ts';
import { outputObjects } from '../radius/recipes/outputs.ts';
import type { Workload } from './workload.ts';

const GROUP = 'gateway.networking.k8s.io';
const VERSIONS = {
  HTTPRoute: 'v1',
  GRPCRoute: 'v1',
  TLSRoute: 'v1alpha2',
  TCPRoute: 'v1alpha2',
  UDPRoute: 'v1alpha2',
};
const KINDS = new Map(
  Object.entries(VERSIONS).map(([kind, version]): [string, ResourceKind] => [
    `${GROUP}/${kind.toLowerCase()}`,
    { apiVersion: `${GROUP}/${version}`, kind, plural: `${kind.toLowerCase()}s` },
  ]),
);

export interface Route extends ObjectName {
  kind: ResourceKind;
}

/** The Gateway API's routes among a Radius resource's outputs. */
export function routesOf(record: JsonObject | undefined): Route[] {
  return outputObjects(record).flatMap(({ kind: written, ...name }) => {
    const kind = KINDS.get(written);
    return kind ? { kind, ...name } : [];
  });
}

/** What a gateway holds against the present spec of a route, if one does. */
export function routeRefusal({ metadata, status }: Workload): string | undefined {
  const refusal = digArray(status, 'parents')
    .flatMap((parent) => digArray(parent, 'conditions'))
    .find(
      (condition) =>
        ['Accepted', 'ResolvedRefs'].includes(digString(condition, 'type') ?? '') &&
        dig(condition, 'status') === 'False' &&
        (dig(condition, 'observedGeneration') ?? metadata.generation) === metadata.generation,
    );
  return refusal === undefined
    ? undefined
    : [digString(refusal, 'reason'), digString(refusal, 'message')].filter(Boolean).join(': ');
}
