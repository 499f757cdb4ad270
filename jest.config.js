const typescript = {
  testEnvironment: '<rootDir>/scripts/jest-environment.ts',
  setupFiles: ['<rootDir>/scripts/jest-setup.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: {
    '\\.ts$': ['@swc/jest', { jsc: { target: 'esnext', experimental: { keepImportAttributes: true } } }],
  },
  modulePathIgnorePatterns: ['<rootDir>/.stack', '<rootDir>/dist'],
};

export default {
  // The limit only ends a test that hangs; no test asserts a speed.
  testTimeout: 600_000,
  // A worker has its Bicep to end, and a large heap to give back.
  workerGracefulExitTimeout: 10_000,
  testSequencer: '<rootDir>/jest.sequencer.js',
  projects: [
    {
      ...typescript,
      displayName: 'unit',
      testMatch: [
        '<rootDir>/{api,cli,controller,pkg,release}/**/*.test.ts',
        '<rootDir>/e2e/!(tests)/**/*.test.ts',
      ],
    },
    {
      ...typescript,
      displayName: 'e2e',
      testMatch: ['<rootDir>/e2e/tests/!(pods)/**/*.test.ts'],
      globalSetup: '<rootDir>/e2e/harness/global-setup.ts',
      globalTeardown: '<rootDir>/e2e/harness/global-teardown.ts',
    },
    // These need a cluster where containers run, which `make e2e-node` or `make e2e-cluster` starts.
    { ...typescript, displayName: 'pods', testMatch: ['<rootDir>/e2e/tests/pods/*.test.ts'] },
    { ...typescript, displayName: 'argocd', testMatch: ['<rootDir>/e2e/tests/pods/argocd/*.test.ts'] },
  ],
};
