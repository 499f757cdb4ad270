import { readFile } from 'node:fs/promises';
import { openCompiler } from '../../pkg/bicep/open-compiler.ts';
import { type Credential, parseDockerConfig } from '../../pkg/bicep/registry/credentials.ts';
import { decodeFile } from '../../pkg/base/text.ts';
import { isPathSegment } from '../../pkg/radius/ids.ts';
import type { TemplateSource } from '../../pkg/render/compile/find-template.ts';
import { describeDelegation } from '../../pkg/render/delegation.ts';
import { preview, type ResourcePreview } from '../../pkg/render/preview.ts';
import { render } from '../../pkg/render/render.ts';
import { createScratch } from '../../pkg/base/scratch.ts';
import type { Place } from '../../pkg/base/source/tree.ts';
import { survey } from '../init/adopt/survey.ts';
import { interruptible } from '../interruption.ts';
import { readLocalTypes } from '../types/local-manifests.ts';
import { Checkouts } from './checkout.ts';

export interface BuildOptions {
  templateSource?: [string, string][];
  parameter?: [string, string][];
  env?: [string, string][];
  resourceType?: string[];
  group: string;
  environment?: string;
  application?: string;
  include?: string[];
  exclude?: string[];
  bicepPath: string;
  allowedRegistries?: string[];
  registryConfig?: string;
}

export interface Built {
  resources: ResourcePreview[];
  /** Which files Radius's engine would deploy, and why. */
  handOffs: string[];
  warnings: string[];
  errors: string[];
}

async function readCredentials(file: string | undefined): Promise<Credential[]> {
  if (file === undefined) return [];
  const credentials = parseDockerConfig(decodeFile(await readFile(file)));
  if (credentials) return credentials;
  throw new Error(`${file} is not a Docker config: name a file with "auths", such as ~/.docker/config.json`);
}

async function suggestTemplates(place: Place): Promise<string[]> {
  if (!(await place.source.tree.hasFolder(place.path))) return [];
  const { entries } = await survey(place);
  const paths = entries
    .filter(({ parameterFiles }) => parameterFiles.length === 0)
    .map(({ document }) => place.source.describe(document.path));
  return paths.length > 0 && paths.length === entries.length
    ? [
        `to deploy ${paths.join(', ')}, run flux radius init, which writes the parameter files; build also takes a template`,
      ]
    : [];
}

/** Renders files on disk with the controller's own code. */
export async function renderLocal(path: string, options: BuildOptions): Promise<Built> {
  const { group, environment, application, include, exclude, bicepPath } = options;
  if (!isPathSegment(group))
    throw new Error(`${JSON.stringify(group)} cannot be a group: use letters, digits and hyphens`);
  const checkouts = new Checkouts();
  const place = await checkouts.place(path);
  const templateSources: TemplateSource[] = [];
  for (const [alias, folder] of options.templateSource ?? [])
    templateSources.push({ alias, ...(await checkouts.place(folder)) });
  const resourceTypes = options.resourceType && (await readLocalTypes(options.resourceType));

  using interruption = interruptible();
  await using scratch = await createScratch('flux-radius');
  await using compiler = await openCompiler({
    bicepPath,
    allowedRegistries: options.allowedRegistries,
    folder: scratch.path,
    typesPath: process.env.FLUX_RADIUS_TYPES,
  });
  const rendering = await render({
    ...place,
    include,
    exclude,
    templateSources,
    resourceTypes,
    compiler,
    group,
    values: (options.parameter ?? []).map(([name, text]) => ({
      name,
      text,
      origin: `--parameter ${name}`,
      mustBeDeclared: true,
    })),
    variables: new Map(options.env),
    registryAccess: { credentials: await readCredentials(options.registryConfig), modules: new Map() },
    releaseName: group,
    named: { environment, application },
    chosen: {},
    observer: undefined,
    attempt: '',
    signal: interruption.signal,
  });

  const { files } = rendering;
  const errors = [...new Set(files.flatMap(({ failure }) => failure?.message ?? []))];
  const warnings = [...new Set([...rendering.warnings, ...files.flatMap((file) => file.warnings)])];
  if (files.length === 0) warnings.push(...(await suggestTemplates(place)));
  const handOffs = files.flatMap(({ path: file, delegationReason }) =>
    delegationReason === undefined ? [] : describeDelegation(file, delegationReason),
  );
  return { resources: errors.length > 0 ? [] : preview(rendering), handOffs, warnings, errors };
}
