import { randomUUID } from 'node:crypto';
import { digArray, digString, type JsonObject } from '../../../base/json/json.ts';
import type { Address, RadiusApi, RadiusReader } from '../../../radius/api.ts';
import { errorMessage } from '../../../base/thrown.ts';
import { blamesRequest, innermostError } from '../../../radius/errors.ts';
import { foldId, parseResourceId } from '../../../radius/ids.ts';
import { isFinalState, poll, provisioningState } from '../../../radius/polling.ts';
import { deploymentAddress, listOperations, type Operation } from './operations.ts';

export interface EngineAccess {
  radius: RadiusReader;
  group: string;
  signal: AbortSignal;
  /** Ends the wait for a deployment, which goes on in the engine. */
  until?: AbortSignal;
  /** Is called at each poll, and a last time when the deployment has ended. */
  onProgress(operations: Operation[]): Promise<void>;
}

export type Ending =
  | { kind: 'succeeded'; resources: string[] }
  | { kind: 'failed'; message: string }
  /** The engine keeps its work in memory, so a restart loses it. */
  | { kind: 'forgotten'; message: string };

const SUBMISSIONS = 3;
const FORGOTTEN: Ending = { kind: 'forgotten', message: 'it lost the deployment' };

/** Has Radius's engine deploy a request. Nothing is sent before `onSubmit` has resolved for its name. */
export async function runDeployment(
  request: JsonObject,
  engine: EngineAccess,
  radius: Pick<RadiusApi, 'submit'>,
  onSubmit: (name: string) => Promise<void>,
): Promise<Ending> {
  const { group, signal } = engine;
  for (let submitted = 0; submitted < SUBMISSIONS; submitted++) {
    const name = `flux-radius-${randomUUID()}`;
    await onSubmit(name);
    let operation: Address | undefined;
    try {
      operation = await radius.submit(deploymentAddress(group, name), request, signal);
    } catch (error) {
      if (blamesRequest(error)) return { kind: 'failed', message: errorMessage(error) };
      throw error;
    }
    const ending = await followDeployment(name, engine, operation);
    if (ending.kind !== 'forgotten') return ending;
  }
  return { kind: 'forgotten', message: `it lost the deployment ${SUBMISSIONS} times: see why it restarts` };
}

/** Waits for a deployment to end. If no operation is given, it polls the deployment's own record. */
export function followDeployment(name: string, engine: EngineAccess, operation?: Address): Promise<Ending> {
  const { radius, group, signal, until } = engine;
  const address = deploymentAddress(group, name);
  const reported = new Set<string>();
  return poll(
    async (): Promise<Ending | undefined> => {
      const progress = (await radius.get(operation ?? address, signal))?.record;
      if (progress === undefined) return FORGOTTEN;
      const operations = await listOperations(radius, { group, name }, signal);
      for (const { id } of operations) reported.add(id);
      await engine.onProgress(operations);

      const state = digString(progress, 'status') ?? provisioningState(progress) ?? 'Running';
      if (!isFinalState(state)) return undefined;
      if (!/^Succeeded$/i.test(state)) {
        const cause = innermostError(progress) ?? innermostError(progress.properties);
        return { kind: 'failed', message: cause ?? `the deployment ended as ${state}` };
      }
      const result = operation ? (await radius.get(address, signal))?.record : progress;
      return result ? success(result, [...reported]) : FORGOTTEN;
    },
    until ? AbortSignal.any([signal, until]) : signal,
  );
}

/**
 * What a file wrote before and lacks here is pruned, and no tag protects a cloud resource. So the deployment's
 * operations stand in for a missing list, and a cloud resource that they wrote is kept whatever the list says.
 */
function success({ properties }: JsonObject, reported: string[]): Ending {
  const listed = digArray(properties, 'outputResources').flatMap((each) => digString(each, 'id') ?? []);
  const known = new Set(listed.map(foldId));
  const unlisted = reported.filter(
    (id) => !known.has(foldId(id)) && (listed.length === 0 || !parseResourceId(id)),
  );
  return { kind: 'succeeded', resources: [...listed, ...unlisted] };
}
