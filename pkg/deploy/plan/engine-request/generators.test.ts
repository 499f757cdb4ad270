import { expect, test } from '@jest/globals';
import { withoutGenerators } from './request.ts';

const compiledBy = (version, value = 1) => {
  const metadata = { _generator: { version, templateHash: version }, owner: 'shop' };
  return { metadata, resources: [{ properties: { _generator: value, template: { metadata } } }] };
};

test('two versions of Bicep give the same request, apart from what a template itself says', () => {
  expect(withoutGenerators(compiledBy('1'))).toEqual(withoutGenerators(compiledBy('2')));
  expect(withoutGenerators(compiledBy('1'))).not.toEqual(withoutGenerators(compiledBy('1', 2)));
});
