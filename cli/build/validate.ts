// Holds a rendering to the validations of the policies in files.
import type { RadiusPolicy } from '../../api/policy.ts';
import type { RadiusRelease } from '../../api/release.ts';
import { foreseeable } from '../../pkg/arm/expand.ts';
import { Failure } from '../../pkg/base/failure.ts';
import { admitAlone } from '../../pkg/deploy/plan/admit.ts';
import type { Rendering } from '../../pkg/render/render.ts';
import { groupMatcherOf } from '../../release/policy/match.ts';
import { Policies } from '../../release/policy/policies.ts';
import { forNamespace } from '../review/policies.ts';
import type { Concealer } from './sensitive.ts';

/** What is known of the release. Without `--release`, only flags tell. */
export interface KnownRelease {
  name: string;
  namespace?: string;
  group?: string;
}

export async function validate(
  { deployments }: Rendering,
  written: RadiusPolicy[],
  { name, namespace, group }: KnownRelease,
  conceal: Concealer,
): Promise<Record<'notes' | 'warnings' | 'errors', string[]>> {
  const { policies, notes } = forNamespace(written, namespace);
  // The group `default` only stands in for an unknown one, and must not take a release out of a policy's reach.
  const applying = policies.map((policy) =>
    group === undefined ? { ...policy, spec: { ...policy.spec, groups: undefined } } : policy,
  );
  for (const policy of written) {
    const { metadata, spec } = policy;
    if (!policies.includes(policy) || (group !== undefined && !groupMatcherOf(spec)(group)))
      notes.push(`the policy ${metadata.name} does not select this release`);
    else if (group === undefined && spec.groups)
      notes.push(
        `there is no --group or --release, so the policy ${metadata.name} is taken to select the group`,
      );
  }

  const release = { metadata: { name, namespace: namespace ?? '' }, spec: { group } } as RadiusRelease;
  const { validator } = new Policies(release, applying);
  const errors = new Set<string>();
  for (const deployment of applying.length > 0 ? deployments : []) {
    for (const step of deployment.expand()) {
      const value = step.kind === 'resource' ? await conceal(step.type, step.body()) : foreseeable(step);
      await admitAlone({ deployment, step }, value, validator).catch((error: unknown) => {
        if (!(error instanceof Failure)) throw error;
        errors.add(error.message);
      });
    }
  }
  return {
    notes: [...notes, ...validator.undecided],
    warnings: [...validator.warnings],
    errors: [...errors],
  };
}
