// Reads the file of Radius's own Flux controller, with the meaning that it has there.
import { isNode, parseAllDocuments } from 'yaml';
import { describeOffset } from '../../pkg/bicep/text.ts';
import { dig, isJsonObject, type Json } from '../../pkg/base/json/json.ts';
import { resolvePath } from '../../pkg/base/source/tree.ts';

export const GITOPS_CONFIG = 'radius-gitops-config.yaml';

const FIELDS = ['name', 'params', 'namespace', 'resourceGroup'] as const;
type Field = (typeof FIELDS)[number];

export interface ConfigEntry {
  /** The template's path, which is also the name of Radius's DeploymentTemplate. */
  name: string;
  params: string | undefined;
  /** Of the DeploymentTemplate, not of the workloads. */
  namespace: string;
  resourceGroup: string;
  /** `file:line:column` of a field, or of the entry if it lacks that field. */
  locate: (field?: string) => string;
}

export interface GitopsConfig {
  entries: ConfigEntry[];
  warnings: string[];
}

export function parseGitopsConfig(file: string, written: string): GitopsConfig {
  const text = written.replace(/\r\n?/g, '\n');
  // Radius reads every value as text, so `resourceGroup: 007` is not 7.
  const options = { schema: 'failsafe', customTags: ['null' as const], merge: true, prettyErrors: false };
  const [document, ...others] = parseAllDocuments(text, options);
  const at = (offset = 0): string => `${file}:${describeOffset(text, offset)}`;
  const locate = (...path: (string | number)[]): string => {
    const node = document?.getIn(path, true);
    if (isNode(node)) return at(node.range?.[0]);
    return path.length > 0 ? locate(...path.slice(0, -1)) : at();
  };

  const [error] = document?.errors ?? [];
  const hardSpace = text.indexOf('\u00a0');
  if (error && hardSpace >= 0)
    throw new Error(`${at(hardSpace)}: this is a no-break space: type a plain one`);
  if (error) throw new Error(`${at(error.pos[0])}: this is not valid YAML: ${error.message}`);
  const list = dig(document?.toJS() as Json | undefined, 'config');
  if (!Array.isArray(list) || list.length === 0)
    throw new Error(`${locate('config')}: config must be a list with an entry such as "- name: app.bicep"`);

  const warnings = others
    .filter((other) => other.toJS() !== null)
    .map(({ range }) => `${at(range[0])}: Radius reads only the first document, so this one is left out`);
  const entries = list.map((item, index) =>
    readEntry(item, (field) => locate('config', index, ...(field ? [field] : [])), warnings),
  );
  for (const entry of entries) {
    const first = entries.find(({ name, namespace }) => name === entry.name && namespace === entry.namespace);
    if (first && first !== entry) {
      throw new Error(
        `${entry.locate()}: this entry overwrites the one at ${first.locate()}, which has the same name and namespace: remove one`,
      );
    }
  }
  return { entries, warnings };
}

function readEntry(item: Json, locate: ConfigEntry['locate'], warnings: string[]): ConfigEntry {
  if (!isJsonObject(item)) throw new Error(`${locate()}: write this entry like "- name: app.bicep"`);
  for (const key of Object.keys(item)) {
    if (!(FIELDS as readonly string[]).includes(key))
      warnings.push(`${locate(key)}: ${key} is left out, because Radius reads only ${FIELDS.join(', ')}`);
  }
  const read = (field: Field): string | undefined => {
    const value = item[field] ?? '';
    if (typeof value !== 'string')
      throw new Error(`${locate(field)}: ${field} must be one value, not a list or map`);
    const isPath = field === 'name' || field === 'params';
    if (isPath && resolvePath('', value) === undefined)
      throw new Error(`${locate(field)}: ${value} leaves the repository: write it from the root`);
    return value || undefined;
  };

  const name = read('name');
  if (!name?.endsWith('.bicep')) throw new Error(`${locate('name')}: name must be the path of a .bicep file`);
  const base = name.slice(0, -'.bicep'.length);
  const [namespace, resourceGroup] = [read('namespace') ?? base, read('resourceGroup') ?? base];
  return { name, params: read('params'), namespace, resourceGroup, locate };
}
