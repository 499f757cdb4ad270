// What the one policy of a random history demands. Its parts are fixed, so the model needs neither CEL nor cron.
import type { PolicySpec, RadiusPolicy } from '../../../api/policy.ts';
import type { RadiusRelease } from '../../../api/release.ts';
import { digString, type JsonObject } from '../../../pkg/base/json/json.ts';
import { POLICIES } from '../stand-ins/api-server.ts';
import type { Commit } from '../stand-ins/repository.ts';
import type { World } from '../world.ts';
import { nameOf } from './declared.ts';

export const POLICY_PARTS = {
  validation: {
    validations: [
      {
        match: ['Applications.Core/containers/*'],
        expression: "!resource.properties.container.image.endsWith(':2')",
      },
    ],
  },
  retain: { retain: ['*/*/db', '*/*/api'] },
  deletes: { requireApproval: [{ actions: ['Delete'], match: ['*/*/db', '*/*/web'] }] },
  everything: {
    requireApproval: [{ actions: ['Create', 'Update', 'Delete'], match: ['*/*/db', '*/*/web'] }],
  },
  freeze: { freezes: [{ from: '1970-01-01T00:00:00Z', to: '2999-01-01T00:00:00Z' }] },
} satisfies Record<string, PolicySpec>;

export function policyOf(world: World): PolicySpec {
  return (world.api.list(POLICIES)[0] as RadiusPolicy | undefined)?.spec ?? {};
}

export function isForbidden({ validations }: PolicySpec, properties: JsonObject): boolean {
  return validations !== undefined && (digString(properties, 'container', 'image')?.endsWith(':2') ?? false);
}

export function isRetainedBy({ retain }: PolicySpec, id: string): boolean {
  return isAmong(retain, id);
}

export function asksApproval({ requireApproval = [] }: PolicySpec, method: string, id: string): boolean {
  const action = method === 'DELETE' ? 'Delete' : 'Update';
  return requireApproval.some(({ actions, match }) => actions.includes(action) && isAmong(match, id));
}

export function isFrozen({ freezes }: PolicySpec): boolean {
  return freezes !== undefined;
}

/** The commit that was healthy last, which a freeze lets a release repair. */
export function runningCommit({ status }: RadiusRelease, world: World): Commit | undefined {
  const running = status?.history?.find(({ version }) => version === status.runningVersion);
  return running && world.commit(running.revision);
}

function isAmong(patterns: string[] = [], id: string): boolean {
  return patterns.some((pattern) => nameOf(pattern) === nameOf(id));
}
