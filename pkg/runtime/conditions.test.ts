import { expect, test } from '@jest/globals';
import { nextConditions, shorten } from './conditions.ts';

const state = (type, status, message = '') => ({ type, status, reason: 'Reason', message });

test('the time of a transition moves only with the status, and unwanted conditions go', () => {
  const before = nextConditions(
    undefined,
    [state('Ready', 'True'), state('Healthy', 'True'), state('Stalled', 'True')],
    1,
    'then',
  );
  expect(
    nextConditions(before, [state('Ready', 'True', 'new'), state('Healthy', 'False')], 2, 'now'),
  ).toEqual([
    { ...state('Ready', 'True', 'new'), observedGeneration: 2, lastTransitionTime: 'then' },
    { ...state('Healthy', 'False'), observedGeneration: 2, lastTransitionTime: 'now' },
  ]);
});

test('a long message is cut, and stays well-formed text', () => {
  expect(nextConditions([], [state('Ready', 'False', 'x'.repeat(40_000))], 1, '')[0].message).toHaveLength(
    8000,
  );
  expect(shorten('ab😀cd', 4).isWellFormed()).toBe(true);
  expect(shorten('abcd', 4)).toBe('abcd');
});
