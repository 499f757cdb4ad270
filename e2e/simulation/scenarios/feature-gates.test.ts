import { afterEach, expect, jest, test } from '@jest/globals';
import { readyCondition } from '../../../api/release.ts';
import { options } from '../services.ts';
import { cache, Shop, tree } from './shop.ts';

// The simulation finds its one source by name, whatever the kind.
const EXTERNAL = { kind: 'ExternalArtifact', name: 'git' };

async function createWith(shop, spec) {
  await shop.start({}, {});
  shop.commit(tree({ a: [cache('db')] }));
  shop.create('a', spec);
  await shop.untilIdle();
}

afterEach(() => void jest.restoreAllMocks());

test.each([
  ['sourceRef', { sourceRef: EXTERNAL }],
  ['templateSources', { templateSources: [EXTERNAL] }],
])('with its gate off, an ExternalArtifact in %s is refused', async (_field, spec) => {
  jest.replaceProperty(options.featureGates, 'ExternalArtifact', false);
  await using shop = new Shop();
  await createWith(shop, spec);
  expect(readyCondition(shop.release('a'))).toMatchObject({
    reason: 'AccessDenied',
    message: expect.stringMatching(
      /ExternalArtifact.*git cannot be used, .* --feature-gates=ExternalArtifact=false/,
    ),
  });
  expect(shop.newWrites()).toEqual([]);

  shop.edit('a', { sourceRef: { kind: 'GitRepository', name: 'git' }, templateSources: undefined });
  await shop.untilIdle();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT db:1']]);
});

test('by default, an ExternalArtifact is deployed', async () => {
  await using shop = new Shop();
  await createWith(shop, { sourceRef: EXTERNAL });
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT db:1']]);
});
