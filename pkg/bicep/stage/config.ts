import jsonc, { type ParseError } from 'jsonc-parser';
import { LRUCache } from 'lru-cache';
import { digArray, digString, isJsonObject, type Json, type JsonObject } from '../../base/json/json.ts';
import { LIMITS, type Limits } from '../../base/limits.ts';
import { nearest } from '../../base/nearest.ts';
import { foldersAbove, joinPath, type Place, type SourceFile } from '../../base/source/tree.ts';
import { checkJsonBounds, readBounded } from '../scan/bounds.ts';
import { refuseMishaps } from '../scan/mishaps.ts';
import { buildFailed, type TextFile } from '../text-file.ts';
import { decodeFile } from '../../base/text.ts';

/** In one folder, the first wins. On Windows and macOS, Bicep finds a config in any letter case. */
const CONFIG_NAMES = [
  'bicepconfig.json',
  'bicepconfig.JSON',
  'bicepConfig.json',
  'BicepConfig.json',
  'BICEPCONFIG.JSON',
  '.bicepconfig',
  '.BICEPCONFIG',
];

const REQUIRED_FEATURES = {
  // Older Bicep needs these for Radius; newer Bicep ignores them.
  extensibility: true,
  extensionRegistry: true,
  extendableParamFiles: true,
  // Symbolic names lead from a compiled resource back to its line.
  symbolicNameCodegen: true,
};

/** Features that change only what a file may say or how it is compiled. Many are no longer experiments. */
const PASSED_FEATURES = [
  ...Object.keys(REQUIRED_FEATURES),
  ...`assertions azExtensionConfig compileTimeImports desiredStateConfiguration existingNullIfNotFound
    externalInputFunction imports legacyFormatter microsoftGraphPreview moduleExtensionConfigs moduleIdentity
    multilineStringInterpolation onlyIfNotExists optionalModuleNames paramsFiles patch prettyPrinting
    providerRegistry publishSource resourceDerivedTypes resourceInfoCodegen resourceTypedParamsAndOutputs
    runtimeValuesInTagsAndSku secureOutputs sourceMapping thisNamespace typedVariables userDefinedConstraints
    userDefinedFunctions userDefinedTypes waitAndRetry waitUntil`.split(/\s+/),
];

/** Features that run programs, or fetch from places that the scanner does not see. Bicep is not told of them. */
const DROPPED_FEATURES = [
  'deployCommands',
  'dynamicTypeLoading',
  'localDeploy',
  'ociEnabled',
  'testFramework',
];

function isAmong(features: string[], name: string): boolean {
  return features.some((feature) => feature.toLowerCase() === name.toLowerCase());
}

export interface Config extends TextFile {
  settings: JsonObject;
}

const CACHED_CHARACTERS = 2_000_000;

const parsed = new LRUCache<string, Pick<Config, 'text' | 'settings'>>({
  maxSize: CACHED_CHARACTERS,
  sizeCalculation: ({ text }) => text.length + 500,
});

/** The nearest config within the file's own source. */
export async function findConfig(
  { source, path: from }: Place,
  limits = LIMITS,
): Promise<Config | undefined> {
  for (const folder of foldersAbove(from)) {
    for (const path of CONFIG_NAMES.map((name) => joinPath(folder, name))) {
      const file = await source.tree.file(path);
      if (file === undefined) continue;
      const config = parsed.get(file.digest) ?? (await readConfig({ source, path }, file, limits));
      parsed.set(file.digest, config);
      return { ...config, source, path };
    }
  }
  return undefined;
}

async function readConfig(
  place: Place,
  content: SourceFile,
  limits: Limits,
): Promise<Pick<Config, 'text' | 'settings'>> {
  const file = { ...place, text: decodeFile(await readBounded(place, content, limits)) };
  refuseMishaps(file);
  checkJsonBounds(file, limits);
  return { text: file.text, settings: parseSettings(file) };
}

function parseSettings(file: TextFile): JsonObject {
  const errors: ParseError[] = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const settings = (jsonc.parse(file.text, errors, options) as Json | undefined) ?? {};
  if (errors[0]) {
    const problem = jsonc.printParseErrorCode(errors[0].error);
    throw buildFailed(file, errors[0].offset, `this is not valid JSON (${problem}): correct it here`);
  }
  if (!isJsonObject(settings)) throw buildFailed(file, 0, 'the config must be a JSON object: put it in { }');
  if ('extends' in settings) {
    throw buildFailed(
      file,
      settingOffset(file, 'extends'),
      'a config cannot extend another here: copy the settings in',
    );
  }
  const cache = settings.cacheRootDirectory;
  // One inside the source is only ignored.
  if (typeof cache === 'string' && /^([/\\~]|\w:)|\.\./.test(cache)) {
    throw buildFailed(
      file,
      settingOffset(file, 'cacheRootDirectory'),
      'cacheRootDirectory leaves the source: remove it, since the controller has a cache of its own',
    );
  }
  const unknown = enabledFeatures(settings).find(
    (name) => !isAmong([...PASSED_FEATURES, ...DROPPED_FEATURES], name),
  );
  if (unknown !== undefined) {
    const meant = nearest(unknown, PASSED_FEATURES);
    throw buildFailed(
      file,
      settingOffset(file, 'experimentalFeaturesEnabled', unknown),
      `the experimental feature ${JSON.stringify(unknown)} is not known here: ${meant === undefined ? 'remove it' : `did you mean "${meant}"?`}`,
    );
  }
  return settings;
}

export function settingOffset(file: TextFile, ...keys: string[]): number {
  const root = jsonc.parseTree(file.text);
  return (root && jsonc.findNodeAtLocation(root, keys)?.offset) ?? 0;
}

/**
 * The implicit extensions that Bicep is not told of, since each template is made to declare them instead.
 * Bicep leaves an implicit one out of the compiled template, whose resources then pass for Azure's.
 */
export function implicitExtensions(config: Config | undefined): string[] {
  return digArray(config?.settings, 'implicitExtensions').filter(needsDeclaration);
}

function needsDeclaration(name: Json): name is string {
  return typeof name === 'string' && /^[a-z_]\w*$/i.test(name) && name !== 'az' && name !== 'sys';
}

/** The config that Bicep sees: only settings that affect nothing but the compiled result. */
export function stagedSettings(config: Config | undefined, extensions: Record<string, string>): JsonObject {
  const { analyzers, implicitExtensions: implicit } = config?.settings ?? {};
  const staysImplicit = Array.isArray(implicit)
    ? implicit.filter((name) => !needsDeclaration(name))
    : implicit;
  const version = digString(config?.settings, 'bicep', 'version');
  const features = enabledFeatures(config?.settings ?? {})
    .filter((name) => isAmong(PASSED_FEATURES, name))
    .map((name): [string, Json] => [name, true]);
  return {
    ...(analyzers === undefined ? {} : { analyzers }),
    ...(staysImplicit === undefined ? {} : { implicitExtensions: staysImplicit }),
    ...(version === undefined ? {} : { bicep: { version } }),
    experimentalFeaturesEnabled: { ...Object.fromEntries(features), ...REQUIRED_FEATURES },
    extensions,
    // Bicep is given no address of a registry. If one slipped through, it would run `az` for a token.
    cloud: { credentialPrecedence: ['Environment'] },
  };
}

function enabledFeatures({ experimentalFeaturesEnabled: features }: JsonObject): string[] {
  return isJsonObject(features) ? Object.keys(features).filter((name) => features[name] === true) : [];
}
