import { expect, test } from '@jest/globals';
import { blamesRequest, RadiusError } from './errors.ts';

const FETCH = 'RecipeLanguageFailure: failed to fetch repository from the path "example.test/redis:1"';

test.each([
  [`${FETCH}: dial tcp 10.0.0.1:443: connect: connection refused`, false],
  [`${FETCH}: HEAD "https://example.test/v2/redis/manifests/1": response status code 503`, false],
  ['RecipeDownloadFailed: fatal: unable to access the module: The requested URL returned error: 502', false],
  ['Internal: etcdserver: request timed out', false],
  [`${FETCH}: example.test/redis:1: not found`, true],
  [`${FETCH}: dial tcp: lookup exmaple.test: no such host`, true],
  ['RecipeDeploymentFailed: cannot reach the database that it was given: connection refused', true],
])("an operation that fails with %j is the request's fault: %s", (message, expected) => {
  expect(blamesRequest(new RadiusError(undefined, message))).toBe(expected);
});
