import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { propertyRuns } from '../../base/testing/property.ts';
import { EvaluationError } from '../expression/errors.ts';
import { evaluate } from '../expression/evaluate.ts';
import { calledFunctions } from '../expression/parse.ts';
import { shortCircuits } from '../expression/short-circuit.ts';
import { identity } from './equality.ts';
import { builtIns } from './registry.ts';
import { calls, literals } from './testing/bicep-calls.ts';
import { askBicep } from './testing/bicep-oracle.ts';
import { showValue } from './testing/show-value.ts';

const { seed: SEED, numRuns: RUNS_PER_FUNCTION } = propertyRuns(1, 30);
const BATCH = 2500;

/** Bicep 0.29 cannot call these, so only examples check them. */
const BEYOND_THE_ORACLE = [
  'buildUri',
  'distinct',
  'fail',
  'float',
  'indexFromEnd',
  'like',
  'parseUri',
  'tryIndexFromEnd',
];

/** Bicep 0.29 moves a key that union() overrides. The recordings have the order of today's. */
function show(value, source) {
  return value !== undefined && source.startsWith('union(') ? identity(value) : showValue(value);
}

function ourValue(compiled) {
  try {
    return evaluate(compiled, { call: () => undefined });
  } catch (error) {
    if (error instanceof EvaluationError) return undefined;
    throw error;
  }
}

test(
  `every pure function agrees with Bicep (seed ${SEED})`,
  async () => {
    const samples = [...Object.values(calls), literals].map((source, index) =>
      fc.sample(source, { seed: (SEED * 1000 + index) % 2 ** 31, numRuns: RUNS_PER_FUNCTION }),
    );
    const sources = (await Promise.all(samples)).flat();
    const verdicts = [];
    for (let start = 0; start < sources.length; start += BATCH) {
      verdicts.push(...(await askBicep(sources.slice(start, start + BATCH))));
    }

    const differences = verdicts
      .map(({ source, compiled, value }) => ({
        source,
        bicep: show(value, source),
        ours: show(ourValue(compiled), source),
      }))
      .filter(({ bicep, ours }) => bicep !== ours);
    expect(differences).toEqual([]);

    const succeeded = verdicts.filter(({ value }) => value !== undefined);
    const compared = succeeded.flatMap(({ compiled }) => [...calledFunctions(compiled)]);
    const covered = new Set([...compared, ...BEYOND_THE_ORACLE].map((name) => name.toLowerCase()));
    expect([...builtIns.keys(), ...shortCircuits.keys()].filter((name) => !covered.has(name))).toEqual([]);
    expect(succeeded.length).toBeGreaterThan(verdicts.length / 2);
    expect(succeeded.length).toBeLessThan(verdicts.length);
  },
  6000 * RUNS_PER_FUNCTION,
);
