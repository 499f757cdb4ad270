// Libraries of hundreds of modules are loaded once for each worker, and not again for each test file.
import { jest } from '@jest/globals';

/** It is set by jest-environment.ts. */
declare const requireInWorker: (name: string) => object;

for (const name of ['@kubernetes/client-node', 'typebox', 'typebox/value'])
  jest.unstable_mockModule(name, () => requireInWorker(name));
