import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { open, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { createScratch } from '../../../pkg/base/scratch.ts';
import { outputOf } from '../../harness/program.ts';
import { StackState } from '../state.ts';
import { installImages, repository } from '../toolchain.ts';
import { inNode } from './namespaces.ts';

export const CONTROLLER_REPOSITORY = 'example.test/flux-radius-controller';

/** The toolchain's stand-ins for what the Dockerfile would download. */
const STAND_INS = {
  NODE_IMAGE: 'localhost/node',
  BICEP_IMAGE: 'localhost/bicep',
  RADIUS_TYPES_IMAGE: 'localhost/radius-types',
};

/**
 * Builds the Dockerfile as it is, writes the image to `archive`, and returns its tag.
 * The tag comes from the image's content, so that a changed controller is rolled out.
 */
export async function buildController(archive: string): Promise<string> {
  const buildah = join((await installImages()).images, 'bin/buildah');
  await using scratch = await createScratch('image');
  const output = await outputOf(buildah, [
    ...['build', '--layers', '--quiet', '--network=host', '--pull=never'],
    ...Object.entries(STAND_INS).map(([name, image]) => `--build-arg=${name}=${image}`),
    ...(await npmMounts(scratch.path)).map((mount) => `--volume=${mount}:ro`),
    repository,
  ]);
  const id = output.slice(output.lastIndexOf('\n') + 1);
  const tag = id.slice(0, 12);
  await outputOf(buildah, ['push', id, `docker-archive:${archive}:${CONTROLLER_REPOSITORY}:${tag}`]);
  return tag;
}

/** `npm ci` in the build uses the registry and the certificates that it uses on this machine. */
async function npmMounts(folder: string): Promise<string[]> {
  const certificates = process.env.NODE_EXTRA_CA_CERTS;
  const settings = [`registry=${await outputOf('npm', ['config', 'get', 'registry'])}`];
  if (certificates) settings.push('cafile=/run/npm-ca.crt');
  await writeFile(join(folder, 'npmrc'), settings.join('\n'));
  return [
    `${folder}/npmrc:/opt/node/etc/npmrc`,
    ...(certificates ? [`${certificates}:/run/npm-ca.crt`] : []),
  ];
}

/** Gives the node of the stack in `dir` the images in a Docker or OCI archive. */
export async function importImage(dir: string, archive: string): Promise<void> {
  const state = StackState.read(resolve(dir));
  if (!state.hasRealNode) throw new Error('this stack has no real node; `make up NODE=real` starts one');
  // The node's root may be unable to open the file, so it reads it from its input.
  await using file = await open(archive);
  const { program, args } = inNode(state, 'ctr', '--namespace=k8s.io', 'images', 'import', '-');
  const ctr = spawn(program, args, { stdio: [file.fd, 'ignore', 'pipe'] });
  const [problem] = await Promise.all([ctr.stderr && text(ctr.stderr), once(ctr, 'close')]);
  if (ctr.exitCode !== 0) throw new Error(`the node did not take ${archive}: ${String(problem).trim()}`);
}
