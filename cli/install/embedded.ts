// scripts/bundle.ts replaces this module with its values, so that the plugin is one file.
import { join } from 'node:path';
import { type DeployFiles, readDeployFiles } from './read-deploy-files.ts';

export const deployFiles: DeployFiles = readDeployFiles(join(import.meta.dirname, '../../deploy'));

/** Only the bundle of a release knows an image. */
export const releaseImage: string | undefined = undefined;
