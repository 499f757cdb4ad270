// Stands in for Git and Bicep: a tree of declarations becomes templates that are compiled already.
import { hash } from 'node:crypto';
import { stalled } from '../../../pkg/base/failure.ts';
import { type JsonObject, parseJson } from '../../../pkg/base/json/json.ts';
import type { Compiler, CompileRequest } from '../../../pkg/bicep/compiler.ts';
import { DocumentReader } from '../../../pkg/bicep/scan/document.ts';

export const PLANE = '/planes/radius/local';
export const API_VERSION = '2023-10-01-preview';
export const GROUP = 'shop';

const GENERATED = "[concat(parameters('guid'), ' ', deployment().name)]";

export const TYPES = {
  environment: 'Applications.Core/environments',
  application: 'Applications.Core/applications',
  container: 'Applications.Core/containers',
  cache: 'Applications.Datastores/redisCaches',
  vault: 'Applications.Core/secretStores',
};

export interface Declaration {
  kind: keyof typeof TYPES;
  name: string;
  /** A container's image tag, a cache's size, a vault's key, or the tag of an environment's recipe. */
  version: string;
  group?: string;
  replicas?: number;
  /** The cache that a container connects to. */
  uses?: string;
  /** It takes the secure parameter: a cache or a vault as a secret, and an environment as its namespace. */
  hasSecret?: boolean;
  environment?: string;
  /** The name of a cache's recipe. Radius's stand-in runs the default one whatever it says. */
  recipe?: string;
  /** Its tag `generated` holds a value of `newGuid()`, and the deployment's name. */
  hasGeneratedTag?: boolean;
  /** Its name ends in the deployment's. The model takes no notice of that. */
  hasGeneratedName?: boolean;
  /** It has `@onlyIfNotExists()`. The model takes no notice of that. */
  onlyIfAbsent?: boolean;
}

export interface SourceFile {
  resources: Declaration[];
  isBroken?: boolean;
  /** It follows the template's text, and makes the version large. */
  padding?: string;
  /** Its path, where that is not the template's with another extension. The model takes no notice of it. */
  parameterFile?: string;
  /** The cache whose size is the template's output. Another file may declare it. */
  output?: string;
  /** More of the compiled template: declarations under `resources`, and `outputs`. The model takes no notice of it. */
  more?: { resources?: JsonObject; outputs?: JsonObject };
}

/** By path, without the extension. A release selects the files of one folder. */
export type Tree = Record<string, SourceFile>;

export interface Commit {
  revision: string;
  /** A revert has the digest of the commit that it returns to. */
  digest: string;
  tree: Tree;
  files: Record<string, string>;
}

export function idOf({ kind, name, group = GROUP }: Pick<Declaration, 'kind' | 'name' | 'group'>): string {
  return `${PLANE}/resourceGroups/${group}/providers/${TYPES[kind]}/${name}`;
}

export function hostOf(cache: string): string {
  return `${cache}.example`;
}

export function recipeOf({ version }: Declaration): string {
  return `recipes.example/redis:${version}`;
}

/** What Radius must be sent. A template gives expressions for `secret` and `host`. */
export function propertiesOf(declaration: Declaration, secret: string, host?: string): JsonObject {
  const { kind, name, version, group = GROUP, replicas = 1, uses, hasSecret } = declaration;
  const environment = idOf({ kind: 'environment', name: declaration.environment ?? 'env', group });
  const application = idOf({ kind: 'application', name: 'app', group });
  switch (kind) {
    case 'environment':
      return {
        compute: { kind: 'kubernetes', namespace: hasSecret ? secret : `${group}-${name}` },
        recipes: {
          [TYPES.cache]: { default: { templateKind: 'bicep', templatePath: recipeOf(declaration) } },
        },
      };
    case 'application':
      return { environment };
    case 'cache':
      return {
        environment,
        recipe: { ...(declaration.recipe && { name: declaration.recipe }), parameters: { size: version } },
        ...(hasSecret && { secrets: { password: secret } }),
      };
    case 'vault':
      return { data: { [version]: { value: hasSecret ? secret : 'public' } } };
    case 'container':
      return {
        application,
        container: {
          image: `${name}:${version}`,
          env: uses ? { HOST: { value: host ?? hostOf(uses) } } : {},
        },
        extensions: [{ kind: 'manualScaling', replicas }],
        connections: uses ? { cache: { source: idOf({ kind: 'cache', name: uses, group }) } } : {},
      };
  }
}

export function commitOf(tree: Tree, number: number, folders: string[]): Commit {
  const files = Object.fromEntries(folders.map((folder) => [`${folder}/.gitkeep`, '']));
  for (const [path, file] of Object.entries(tree).sort(([one], [other]) => one.localeCompare(other))) {
    files[`${path}.bicep`] = file.isBroken
      ? 'broken'
      : `// ${JSON.stringify(templateOf(file))}\n// ${file.padding ?? ''}`;
    files[file.parameterFile ?? `${path}.bicepparam`] =
      `using './${path.slice(path.lastIndexOf('/') + 1)}.bicep'`;
  }
  return { revision: `r${number}`, digest: `sha256:${hash('sha256', JSON.stringify(files))}`, tree, files };
}

function templateOf({ resources, output, more }: SourceFile): JsonObject {
  const definitions: JsonObject = {};
  for (const declaration of resources) {
    const { kind, name } = declaration;
    // The host is known only once the cache has been deployed, so the container has to be planned again.
    const cache = resources.find((each) => each.name === declaration.uses)?.name;
    const host = cache && `[reference('${cache}').properties.status.host]`;
    definitions[name] = {
      ...(declaration.onlyIfAbsent && { '@options': { onlyIfNotExists: [] } }),
      import: 'radius',
      type: `${TYPES[kind]}@${API_VERSION}`,
      properties: {
        name: declaration.hasGeneratedName ? `[concat('${name}-', deployment().name)]` : name,
        ...(declaration.hasGeneratedTag && { tags: { generated: GENERATED } }),
        properties: propertiesOf(declaration, "[parameters('password')]", host),
      },
      dependsOn: cache ? [cache] : [],
    };
  }
  const outputs: JsonObject = {};
  if (output !== undefined) {
    const type = `${TYPES.cache}@${API_VERSION}`;
    definitions[output] ??= { import: 'radius', type, existing: true, properties: { name: output } };
    outputs.size = { type: 'string', value: `[reference('${output}').properties.recipe.parameters.size]` };
  }
  return {
    languageVersion: '2.0',
    parameters: {
      password: { type: 'securestring' },
      ...(resources.some((each) => each.hasGeneratedTag) && {
        guid: { type: 'string', defaultValue: '[newGuid()]' },
      }),
    },
    resources: { ...definitions, ...more?.resources },
    outputs: { ...outputs, ...more?.outputs },
  };
}

/** A template's whole text is a comment that holds its compiled form. Any other text does not compile. */
export const compiler = {
  documents: new DocumentReader(),
  compile({ document }: CompileRequest): Promise<unknown> {
    const json = document.path.endsWith('.bicepparam') ? '{}' : /^\/\/ (.*)/.exec(document.text)?.[1];
    if (json === undefined) return Promise.reject(stalled('BuildFailed', `${document.path} is broken`));
    const files = [{ name: document.path, document, modules: new Map() }];
    return Promise.resolve({ output: parseJson(json), size: json.length, files, warnings: [] });
  },
} as unknown as Compiler;
