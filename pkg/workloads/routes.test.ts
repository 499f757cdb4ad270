import { expect, test } from '@jest/globals';
import { routeRefusal } from './routes.ts';

test.each([
  [{ type: 'Accepted', status: 'False', observedGeneration: 2 }, 'Why: because'],
  [{ type: 'ResolvedRefs', status: 'False' }, 'Why: because'],
  [{ type: 'Accepted', status: 'False', observedGeneration: 1 }, undefined],
  [{ type: 'Accepted', status: 'True', observedGeneration: 2 }, undefined],
  [{ type: 'PartiallyInvalid', status: 'False', observedGeneration: 2 }, undefined],
])('a route of generation 2 with the condition %j is refused: %s', (condition, refusal) => {
  const status = { parents: [{ conditions: [{ ...condition, reason: 'Why', message: 'because' }] }] };
  expect(routeRefusal({ metadata: { generation: 2 }, status })).toBe(refusal);
});
