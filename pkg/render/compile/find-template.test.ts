import { expect, test } from '@jest/globals';
import { memorySource } from '../../bicep/testing/test-compiler.ts';
import { describePlace } from '../../base/source/tree.ts';
import { findTemplate } from './find-template.ts';

const sourceOf = (paths, prefix) => memorySource(Object.fromEntries(paths.map((path) => [path, ''])), prefix);
const parameters = {
  source: sourceOf(['prod/app.bicep', 'lib/app.bicep']),
  path: 'prod/a.bicepparam',
  text: 'using ',
};

function find(path, sources = {}) {
  const templateSources = Object.entries(sources).map(([alias, paths]) => ({
    alias,
    path: './bicep',
    source: sourceOf(paths, `${alias}:`),
  }));
  return findTemplate(parameters, { path, start: 6 }, templateSources).then(
    describePlace,
    ({ reason, message }) => `${reason}: ${message}`,
  );
}

test.each([
  ['as in Bicep', '../lib/app.bicep', {}, 'lib/app.bicep'],
  [
    'in a sibling checkout',
    '../../shop/x/app.bicep',
    { other: ['x/app.bicep'], shop: ['x/app.bicep'] },
    'shop:x/app.bicep',
  ],
  [
    'in the same place first',
    './app.bicep',
    { a: ['bicep/app.bicep'], b: ['bicep/prod/app.bicep'] },
    'b:bicep/prod/app.bicep',
  ],
  ['as written', 'app.bicep', { a: ['bicep/app.bicep'] }, 'a:bicep/app.bicep'],
])('finds a template %s', async (_name, path, sources, expected) => {
  expect(await find(path, sources)).toBe(expected);
});

test('two matches of one form are ambiguous', async () => {
  expect(await find('app.bicep', { a: ['bicep/app.bicep'], b: ['bicep/app.bicep'] })).toMatch(
    /^AmbiguousTemplate: prod\/a.bicepparam:1:7: the template could be a:bicep\/app.bicep and b:bicep\/app.bicep/,
  );
});

test.each([
  ['app.bicep', { a: [] }, '(tried a:bicep/prod/app.bicep, a:bicep/app.bicep): commit it'],
  ['App.bicep', {}, 'match the letter case of prod/app.bicep'],
  ['../../shop/app.bicep', {}, 'add the repository that holds it to templateSources'],
  ['../../../app.bicep', { a: ['app.bicep'] }, 'it leaves every template source'],
])('%s is not found in %j', async (path, sources, advice) => {
  const outcome = await find(path, sources);
  expect(outcome).toMatch(/^TemplateNotFound: prod\/a.bicepparam:1:7: /);
  expect(outcome).toContain(advice);
});
