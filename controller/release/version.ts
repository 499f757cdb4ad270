import type { RenderedInputs } from '../../pkg/deploy/inventory/inventory.ts';
import type { Context } from '../../pkg/deploy/plan/context.ts';
import type { Desired } from '../../pkg/deploy/plan/plan.ts';
import { authorizeRelease } from '../../release/context.ts';
import { type Inputs, renderRelease, sourceFor } from '../../release/render.ts';
import type { SourceArtifact } from '../../release/world.ts';
import { Recorder } from './history/snapshot.ts';
import { readAhead } from './read-ahead.ts';
import type { Run } from './run.ts';

/** Why a version is deployed. A repair puts back what the running version has lost, while a freeze holds the present one. */
export type Purpose = 'present' | 'requested rollback' | 'automatic rollback' | 'repair';

/** One set of inputs, rendered. */
export interface Version {
  desired: Desired;
  /** It knows which files the rendering reached. */
  recorder: Recorder;
  /** It is equal for equal files and values. */
  digest: string;
}

export async function renderVersion(
  run: Run,
  inputs: Inputs,
  context: Context,
  isRollback: boolean,
): Promise<Version> {
  const { release, services } = run;
  const recorder = new Recorder(inputs);
  await authorizeRelease(release, context);
  context.health.compile();
  readAhead(run, context);
  const tree = isRollback ? undefined : sourceFor(inputs, release.spec.sourceRef).tree;
  const { rendering, seeds, types } = await services.metrics.stage('render', () =>
    renderRelease(recorder.inputs, context.observer, services, { tree }),
  );
  run.outcome.seeds = seeds;
  const digest = recorder.finish(services.identity.key);
  if (!isRollback) run.outcome.rendered = { digest, recorder };
  return {
    desired: { rendering, types, isRollback },
    recorder,
    digest,
  };
}

/** How the inventory names the present inputs. */
export function renderedInputs({ release }: Run, artifacts: SourceArtifact[]): RenderedInputs {
  return {
    generation: release.metadata.generation ?? 0,
    digests: artifacts.map(({ artifact }) => artifact.digest),
  };
}
