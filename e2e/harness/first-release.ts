import { join } from 'node:path';
import { createScratch } from '../../pkg/base/scratch.ts';
import { repository } from '../stack/toolchain.ts';
import { outputOf, runProgram } from './program.ts';

/** The oldest version that users upgrade from. */
const COMMIT = 'a6f811c326c7dad62159c8955f8bade2875e37be';

export interface FirstRelease extends AsyncDisposable {
  crds: string;
  controller: string;
  plugin: string;
}

/** Builds the controller and the plugin as they were, with the packages that they had, from the repository's history. */
export async function buildFirstRelease(): Promise<FirstRelease> {
  if ((await runProgram('git', ['cat-file', '-e', `${COMMIT}^{commit}`], { cwd: repository })).code !== 0) {
    throw new Error(
      `the upgrade test builds commit ${COMMIT}, which this checkout lacks: use a clone with its history, or run git fetch --unshallow`,
    );
  }
  await using cleanUp = new AsyncDisposableStack();
  const { path: cwd } = cleanUp.use(await createScratch('first-release'));
  await outputOf('git', ['archive', '--output', join(cwd, 'source.tar'), COMMIT], { cwd: repository });
  await outputOf('tar', ['-xf', 'source.tar'], { cwd });
  await outputOf(
    'npm',
    ['ci', '--ignore-scripts', '--include=dev', '--prefer-offline', '--no-audit', '--no-fund'],
    { cwd },
  );
  await outputOf('node', ['scripts/bundle.ts'], { cwd });
  const scratch = cleanUp.move();
  return {
    crds: join(cwd, 'deploy/crds'),
    controller: join(cwd, 'dist/flux-radius-controller.js'),
    plugin: join(cwd, 'dist/flux-radius.js'),
    [Symbol.asyncDispose]: () => scratch.disposeAsync(),
  };
}
