import { readdir } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { median } from '../bench/samples.ts';
import { controllerChildren, controllerPid, residentMib } from '../harness/controller-process.ts';
import { outputOf } from '../harness/program.ts';
import type { Scenario } from '../harness/scenario.ts';
import type { Stack } from '../stack/stack.ts';
import { StackState } from '../stack/state.ts';
import { Dice } from './dice.ts';
import { Story } from './story.ts';

type Sample = Record<string, number>;

/** How far the last quarter of the run may be above the second. The first is for warming up. */
const TOLERANCE = 1.15;
const COMMIT_EVERY_MS = 5000;

/** Plays commits with no fault. Prints what the controller holds, and returns what did not stay flat. */
export async function soak(s: Scenario, minutes: number): Promise<string[]> {
  const story = new Story(s, new Dice('soak'));
  await story.begin();
  const samples: Sample[] = [];
  for (const end = Date.now() + minutes * 60_000; Date.now() < end;) {
    const pace = setTimeout(COMMIT_EVERY_MS);
    await story.commit();
    await Promise.all(story.releases.map((release) => release.ready()));
    samples.push(await sample(s.cluster.stack));
    await pace;
  }

  console.log(`${samples.length} commits. The median of each quarter:`);
  const problems = await story.differences();
  for (const name of Object.keys(samples[0] ?? {})) {
    const quarters = Map.groupBy(samples, (_each, index) => Math.floor((4 * index) / samples.length));
    const medians = [...quarters.values()].map((quarter) => median(quarter.map((each) => each[name] ?? NaN)));
    console.log(`  ${name}: ${medians.map((each) => each.toFixed(0)).join(', ')}`);
    if (!((medians[3] ?? NaN) <= (medians[1] ?? NaN) * TOLERANCE)) problems.push(`${name} has grown`);
  }
  return problems;
}

async function sample(stack: Stack): Promise<Sample> {
  const pid = controllerPid(stack);
  const folder = `${StackState.read(stack.dir).path('controller-tmp')}/`;
  return {
    'controller, MiB': residentMib([pid]),
    'Bicep, MiB': residentMib(controllerChildren(stack)),
    descriptors: (await readdir(`/proc/${pid}/fd`)).length,
    'disk, KiB': parseInt(await outputOf('du', ['-sk', folder])),
  };
}
