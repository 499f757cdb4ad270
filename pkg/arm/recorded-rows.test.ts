// Expressions and checks of values that were recorded with the image's Bicep, which runs Azure's own evaluator.
import { expect, test } from '@jest/globals';
import { recordedRows } from '../bicep/testing/recordings.ts';
import { EvaluationError } from './expression/errors.ts';
import { evaluate } from './expression/evaluate.ts';
import { showValue } from './functions/testing/show-value.ts';
import { TemplateError } from './template-error.ts';
import { rootScope } from './testing/templates.ts';
import { reveal } from './value.ts';

/** The rows write 1.0 as 1, as whatever leaves the evaluator does. `bicep-agreement` tells the two apart. */
function show(value) {
  return showValue(value === undefined ? undefined : reveal(value));
}

function attempt(evaluation) {
  try {
    return evaluation();
  } catch (error) {
    if (error instanceof EvaluationError || error instanceof TemplateError) return undefined;
    throw error;
  }
}

function differences(rows) {
  expect(rows).not.toEqual([]);
  return rows
    .map(({ source, compiled, value }) => {
      const ours = attempt(() => evaluate(compiled, { call: () => undefined }));
      return { source, azure: show(value), ours: show(ours) };
    })
    .filter(({ azure, ours }) => azure !== ours);
}

test("each expression has Azure's value, or fails as it does there", () => {
  expect(differences(recordedRows('functions'))).toEqual([]);
});

test("each value gets Azure's verdict on its type", () => {
  const wrong = recordedRows('validation').filter(({ definitions, parameter, value, refused }) => {
    const scope = rootScope({ definitions, parameters: { p: parameter } }, {}, { p: value });
    return (attempt(() => scope.parameter('p')) === undefined) !== (refused !== undefined);
  });
  expect(wrong).toEqual([]);
});
