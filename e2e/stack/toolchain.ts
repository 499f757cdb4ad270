import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const repository = resolve(fileURLToPath(import.meta.url), '../../..');

/** The tests set `E2E_BUNDLES` after `make build`, since a bundle starts in less than half the time. */
export const EXECUTABLES = process.env.E2E_BUNDLES
  ? {
      plugin: join(repository, 'dist/flux-radius.js'),
      controller: join(repository, 'dist/flux-radius-controller.js'),
    }
  : { plugin: join(repository, 'cli/main.ts'), controller: join(repository, 'controller/main.ts') };

export interface Toolchain {
  /** The folders that hold its programs. */
  bins: string[];
  radiusTypes: string;
  radiusModule: string;
  fluxModules: string;
}

/** What only the optional processes need. */
export interface Extras {
  /** Holds `bin` and `modules`. */
  flux: string;
  crdModules: string;
}

export interface ArgoCd {
  program: string;
  /** Its Go module, which holds the manifests. */
  module: string;
  /** An archive of its image. */
  image: string;
}

const printVariables = `
  exports=$("$0" "$1") || exit
  PATH=
  eval "$exports"
  for name in "\${@:2}"; do printf '%s\\n' "\${!name}"; done`;

export async function installToolchain(): Promise<Toolchain> {
  const variables = await install('stack', ['PATH', 'FLUX_RADIUS_TYPES', 'RADIUS_MODULE', 'FLUX_MODULES']);
  return {
    bins: variables.PATH.split(delimiter).filter(Boolean),
    radiusTypes: variables.FLUX_RADIUS_TYPES,
    radiusModule: variables.RADIUS_MODULE,
    fluxModules: variables.FLUX_MODULES,
  };
}

export async function installExtras(): Promise<Extras> {
  const variables = await install('e2e', ['FLUX_EXTRAS', 'CRD_MODULES']);
  return { flux: variables.FLUX_EXTRAS, crdModules: variables.CRD_MODULES };
}

/** A Debian 13 root, and the folder of the toolchain's Bicep. */
export async function installDebian(): Promise<{ root: string; bicep: string }> {
  const variables = await install('debian', ['DEBIAN_ROOT', 'BICEP_FOLDER']);
  return { root: variables.DEBIAN_ROOT, bicep: variables.BICEP_FOLDER };
}

/** The folder of containerd and its helpers, and that of the images, which holds `bin/buildah` and `archives`. */
export async function installImages(): Promise<{ containerd: string; images: string }> {
  const variables = await install('images', ['CONTAINERD_PROGRAMS', 'IMAGES_FOLDER']);
  return { containerd: variables.CONTAINERD_PROGRAMS, images: variables.IMAGES_FOLDER };
}

export async function installArgoCd(): Promise<ArgoCd> {
  const { ARGOCD_FOLDER: folder, ARGOCD_IMAGE: image } = await install('argocd', [
    'ARGOCD_FOLDER',
    'ARGOCD_IMAGE',
  ]);
  return { program: join(folder, 'bin/argocd'), module: join(folder, 'modules/argo-cd'), image };
}

/** Installs what is missing, with progress on stderr, and returns these of the level's variables. */
async function install<Name extends string>(level: string, names: Name[]): Promise<Record<Name, string>> {
  const script = spawn(
    'bash',
    ['-c', printVariables, join(repository, 'e2e/toolchain/env'), level, ...names],
    {
      env: process.env,
      stdio: ['ignore', 'pipe', 'inherit'],
    },
  );
  const [output] = await Promise.all([text(script.stdout), once(script, 'close')]);
  const values = output.split('\n');
  if (names.some((_name, index) => !values[index])) {
    throw new Error('the toolchain could not be installed; the reason is printed above');
  }
  return Object.fromEntries(names.map((name, index) => [name, values[index]])) as Record<Name, string>;
}
