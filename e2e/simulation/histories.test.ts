import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { propertyRuns } from '../../pkg/base/testing/property.ts';
import { histories } from './histories.ts';
import { play } from './play.ts';

const runs = propertyRuns(1, 200);

/** If the histories stopped reaching one of these, the rules about it would hold without being tested. */
const REACHED = [
  ': PUT ',
  ': DELETE ',
  'is gone',
  'is ApprovalRequired',
  'is BuildFailed',
  'is DependencyNotReady',
  'is Frozen',
  'is OwnershipConflict',
  'is PolicyViolation',
  'the policy rules asks for it',
  'the policy rules retains it',
  'is PruneHeld',
  'is RetriesExceeded',
  'held at version',
  'reply lost',
  'crash of the controller',
];

test(
  'the rules of the core hold in random histories of commits, edits, faults and crashes',
  async () => {
    const unreached = new Set(REACHED);
    await fc.assert(
      fc.asyncProperty(histories, async (history) => {
        const transcript = await play(history);
        for (const text of unreached) if (transcript.includes(text)) unreached.delete(text);
      }),
      { ...runs, includeErrorInReport: true },
    );
    expect([...unreached]).toEqual([]);
  },
  runs.numRuns * 3000,
);
