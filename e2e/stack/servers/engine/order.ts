import type { OrderStep, ResourceStep, Step } from '../../../../pkg/arm/expand.ts';

/** Each step after all that it depends on. Radius's Go clients sort a template's resources by name. */
export function* inOrder(steps: Step[]): Generator<ResourceStep | OrderStep> {
  for (const done = new Set<string>(); done.size < steps.length;) {
    const step = steps.find(({ key, after }) => !done.has(key) && after.every((each) => done.has(each)));
    if (step === undefined || step.kind === 'undecided')
      throw new Error('the stand-in cannot evaluate this template');
    yield step;
    done.add(step.key);
  }
}
