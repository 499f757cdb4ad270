// What `build` renders: a path with flags that stand for a release's fields, or a release from a file.
import type { Source } from '../../pkg/base/source/tree.ts';
import type { Compiler } from '../../pkg/bicep/compiler.ts';
import { isPathSegment } from '../../pkg/radius/ids.ts';
import type { TemplateSource } from '../../pkg/render/compile/find-template.ts';
import type { RenderRequest } from '../../pkg/render/render.ts';
import type { ReleaseValue } from '../../pkg/render/values/bind.ts';
import { requestFor, typesOf } from '../../release/render.ts';
import type { ReviewOptions } from '../review/options.ts';
import { type Choice, readProposal } from '../review/proposal.ts';
import { readRegistryConfig } from '../review/registry-config.ts';
import { openSources } from '../review/sources/open.ts';
import { asPacked } from '../review/sources/source-ignore.ts';
import { readVisibleValues } from '../review/values.ts';
import { readLocalTypes } from '../types/local-manifests.ts';
import { Checkouts, describerFor } from './checkout.ts';
import type { KnownRelease } from './validate.ts';

export interface BuildOptions extends ReviewOptions {
  templateSource?: [string, string][];
  parameter?: [string, string][];
  env?: [string, string][];
  resourceType?: string[];
  group?: string;
  environment?: string;
  application?: string;
  include?: string[];
  exclude?: string[];
  choice: Choice;
}

export interface Workspace {
  compiler: Compiler;
  scratch: string;
  signal: AbortSignal;
}

export interface BuildRequest {
  request: RenderRequest;
  release: KnownRelease;
  /** What had to be fetched, and what could not be read. */
  notes: string[];
}

export async function requestOf(
  path: string | undefined,
  options: BuildOptions,
  workspace: Workspace,
): Promise<BuildRequest> {
  if (options.group !== undefined && !isPathSegment(options.group))
    throw new Error(`${JSON.stringify(options.group)} cannot be a group: use letters, digits and hyphens`);
  const { request, release, notes }: BuildRequest = options.release
    ? await ofRelease(options.release, path, options, workspace)
    : {
        request: await ofPath(path, options, workspace),
        release: {
          name: options.choice.name ?? options.group ?? 'default',
          namespace: options.choice.namespace,
        },
        notes: [],
      };
  return {
    request: await withFlags(request, options),
    release: { ...release, group: options.group ?? release.group },
    notes,
  };
}

async function ofPath(
  path: string | undefined,
  options: BuildOptions,
  { compiler, signal }: Workspace,
): Promise<RenderRequest> {
  if (path === undefined) throw new Error('name a folder, a parameter file or a template, or pass --release');
  const checkouts = new Checkouts((tree) => asPacked(tree, 'GitRepository'));
  const place = await checkouts.place(path);
  const templateSources: TemplateSource[] = [];
  for (const [alias, folder] of options.templateSource ?? [])
    templateSources.push({ alias, ...(await checkouts.place(folder)) });
  const group = options.group ?? 'default';
  return {
    ...place,
    templateSources,
    compiler,
    group,
    values: [],
    variables: new Map(),
    registryAccess: { credentials: await readRegistryConfig(options.registryConfig), modules: new Map() },
    releaseName: group,
    named: {},
    chosen: {},
    observer: undefined,
    attempt: '',
    signal,
  };
}

async function ofRelease(
  files: string[],
  path: string | undefined,
  options: BuildOptions,
  { compiler, scratch, signal }: Workspace,
): Promise<BuildRequest> {
  const proposal = await readProposal(files, options.choice);
  const credentials = await readRegistryConfig(options.registryConfig);
  const { sources, notes } = await openSources(
    proposal,
    { ...options, path },
    { credentials, scratch, signal },
  );
  const values = await readVisibleValues(proposal, undefined, signal);
  const onDisk = (source: Source, folder: string | undefined): Source =>
    folder === undefined ? source : { ...source, describe: describerFor(folder) };
  const inputs = {
    ...values,
    release: proposal.release,
    registryCredentials: credentials,
    sources: sources.map((each) => ({ ...each, source: onDisk(each.source, each.folder) })),
  };
  const types = await typesOf(inputs);
  if (values.hidden.size > 0)
    notes.push(`the values of ${[...values.hidden].join(', ')} are in the cluster, and count as unknown`);
  const request = requestFor(inputs, { observer: undefined, signal }, { compiler });
  return {
    request: { ...request, resourceTypes: types.length > 0 ? types : undefined, now: undefined },
    release: { ...proposal.release.metadata, group: request.group },
    notes,
  };
}

/** A flag wins over the release's field. */
async function withFlags(request: RenderRequest, options: BuildOptions): Promise<RenderRequest> {
  const values = (options.parameter ?? []).map(([name, text]): ReleaseValue => ({
    name,
    text,
    origin: `--parameter ${name}`,
    mustBeDeclared: true,
  }));
  const { environment = request.named.environment, application = request.named.application } = options;
  return {
    ...request,
    include: options.include ?? request.include,
    exclude: options.exclude ?? request.exclude,
    group: options.group ?? request.group,
    named: { environment, application },
    values: [...request.values, ...values],
    variables: new Map([...request.variables, ...(options.env ?? [])]),
    resourceTypes: options.resourceType
      ? [...(request.resourceTypes ?? []), ...(await readLocalTypes(options.resourceType))]
      : request.resourceTypes,
  };
}
