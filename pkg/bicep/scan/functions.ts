// A function that a newer Bicep adds may read files, so a call is allowed only if its function is known.
import { nearest } from '../../base/nearest.ts';
import { isSymbol, ScanError, type Token } from './lexer.ts';

/** Those of Bicep's namespaces `sys` and `az` that read nothing, or whose reads the scanner follows. */
const KNOWN_FUNCTIONS = new Set(
  `any array base64 base64ToJson base64ToString bool buildUri cidrHost cidrSubnet concat contains dataUri
  dataUriToString dateTimeAdd dateTimeFromEpoch dateTimeToEpoch distinct empty endsWith fail filter first flatten
  format groupBy guid indexOf int intersection items join json last lastIndexOf length like map mapValues max min
  nameof newGuid objectKeys padLeft parseCidr parseUri range reduce replace shallowMerge skip sort split startsWith
  string substring take toLower toObject toUpper trim union uniqueString uri uriComponent uriComponentToString utcNow

  loadFileAsBase64 loadJsonContent loadTextContent loadYamlContent readEnvironmentVariable

  deployer deployment environment extensionResourceId getSecret managementGroup managementGroupResourceId pickZones
  providers reference resourceGroup resourceId roleDefinitions subscription subscriptionResourceId tenant
  tenantResourceId toLogicalZone toLogicalZones toPhysicalZone toPhysicalZones`.split(/\s+/),
);

/** Such as `listKeys()`, which asks a resource when it is deployed. */
const LIST_FUNCTION = /^list/;
const REFUSED_FUNCTIONS = new Set(['loadDirectoryFileInfo', 'readEnvVar', 'readCliArg', 'externalInput']);
/** Keywords that a bracket may follow. */
const KEYWORDS = new Set(['if', 'for', 'in']);
/** After these comes a name, and then a type or parameters, which may begin with a bracket. */
const DECLARING = new Set(['param', 'var', 'output', 'func']);

export function refuseUnknownCalls(tokens: Token[]): void {
  const own = ownFunctions(tokens);
  const namespaces = namespacesOf(tokens);
  /** For each open bracket, whether it holds the parameters of a `func`. */
  const signatures: boolean[] = [];
  for (const [index, token] of tokens.entries()) {
    const [head, before] = [tokens[index - 2], tokens[index - 1]];
    if (isSymbol(token, '(')) signatures.push(isWord(head, 'func') && before?.kind === 'word');
    if (isSymbol(token, ')')) signatures.pop();
    if (token.kind !== 'word' || !isSymbol(tokens[index + 1], '(')) continue;

    const { value: name, start } = token;
    if (REFUSED_FUNCTIONS.has(name))
      throw new ScanError(start, `${name}() is not supported here: pass the value as a parameter`);
    if (KNOWN_FUNCTIONS.has(name) || LIST_FUNCTION.test(name)) continue;
    const isAllowed = isSymbol(before, '.')
      ? // A method of a resource or of an import, or a decorator, reads no file.
        !(head?.kind === 'word' && namespaces.has(head.value)) || isSymbol(tokens[index - 3], '@')
      : own.has(name) ||
        KEYWORDS.has(name) ||
        isSymbol(before, '@') ||
        signatures.at(-1) === true ||
        (before?.kind === 'word' && DECLARING.has(before.value));
    if (isAllowed) continue;
    const meant = nearest(name, [...KNOWN_FUNCTIONS, ...own]);
    const remedy =
      meant === undefined || meant === name
        ? 'declare or import it, or do without it'
        : `did you mean ${meant}()?`;
    throw new ScanError(start, `the function ${name}() is not known here: ${remedy}`);
  }
}

/** Bicep's own namespaces, the file's extensions, and each name that it may have given one, as in `extension sys as s`. */
function namespacesOf(tokens: Token[]): Set<string> {
  const names = tokens.filter((_token, index) => {
    const [head, before] = [tokens[index - 2], tokens[index - 1]];
    return isWord(before, 'extension') || (isWord(before, 'as') && !isSymbol(head, '*'));
  });
  return new Set(['sys', 'az', ...names.map(({ value }) => value)]);
}

/** The names that a file declares with `func`, or imports. */
function ownFunctions(tokens: Token[]): Set<string> {
  const names = new Set<string>();
  let isInImport = false;
  for (const [index, token] of tokens.entries()) {
    const before = tokens[index - 1];
    if (token.kind === 'word' && (isInImport || isWord(before, 'func'))) names.add(token.value);
    if (isSymbol(token, '{')) isInImport = isWord(before, 'import');
    if (isSymbol(token, '}')) isInImport = false;
  }
  return names;
}

function isWord(token: Token | undefined, word: string): boolean {
  return token?.kind === 'word' && token.value === word;
}
