import { MODULE_TYPE } from '../../../arm/template.ts';
import { digString } from '../../../base/json/json.ts';
import type { Address, RadiusReader } from '../../../radius/api.ts';
import { foldId, parseResourceId, resourceId } from '../../../radius/ids.ts';
import { isFinalState } from '../../../radius/polling.ts';

const API_VERSION = '2020-10-01';
const MODULE_ID = /\/Microsoft\.Resources\/deployments\/([^/]+)$/i;

/** A resource that a deployment has written, or is writing. */
export interface Operation {
  id: string;
  isRunning: boolean;
}

export function deploymentAddress(group: string, name: string): Address {
  return { id: resourceId({ group, type: MODULE_TYPE, name }), apiVersion: API_VERSION };
}

/** What a deployment and its modules have touched so far. Empty if the engine does not know it. */
export async function listOperations(
  radius: RadiusReader,
  { group, name }: { group: string; name: string },
  signal: AbortSignal,
): Promise<Operation[]> {
  const operations = new Map<string, Operation>();
  const deployments = new Set([name]);
  for (const deployment of deployments) {
    const { id: parent, apiVersion } = deploymentAddress(group, deployment);
    for (const { properties } of await radius.items({ id: `${parent}/operations`, apiVersion }, signal)) {
      const id = digString(properties, 'targetResource', 'id');
      if (id === undefined) continue;
      const state = digString(properties, 'provisioningState');
      const module = MODULE_ID.exec(id)?.[1];
      if (module !== undefined) deployments.add(module);
      else if (isWrite(id, digString(properties, 'provisioningOperation'), state))
        operations.set(foldId(id), { id, isRunning: !isFinalState(state) });
    }
  }
  return [...operations.values()];
}

function isWrite(id: string, operation: string | undefined, state: string | undefined): boolean {
  if (parseResourceId(id)) return /^Create$/i.test(operation ?? 'Create');
  // No tag will tell whose a cloud resource is, and a write may have failed because it is someone else's.
  return /^Create$/i.test(operation ?? '') && /^Succeeded$/i.test(state ?? '');
}
