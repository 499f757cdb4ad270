// JSON and YAML that are safe on a terminal and still parse to the same values.
import { parseDocument, Scalar, visit } from 'yaml';
import { stringifyJson } from '../pkg/base/json/json.ts';
import { toYaml } from '../pkg/base/json/yaml.ts';
import type { DataFormat } from './flags.ts';
import { printable } from './output.ts';

export function formatData(value: unknown, format: DataFormat): string {
  return printable(format === 'json' ? `${stringifyJson(value, 2)}\n` : escapableYaml(value));
}

/** One line of JSON, or one YAML document, for each value. */
export function formatStream(values: unknown[], format: DataFormat): string {
  const item = (value: unknown): string =>
    format === 'json' ? `${stringifyJson(value)}\n` : `---\n${escapableYaml(value)}`;
  return printable(values.map(item).join(''));
}

/** YAML reads an escape only between double quotes. */
function escapableYaml(value: unknown): string {
  const text = toYaml(value);
  if (printable(text) === text) return text;
  const document = parseDocument(text, { version: '1.1', intAsBigInt: true });
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === 'string' && printable(node.value) !== node.value)
        node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document.toString({ lineWidth: 0, directives: false });
}
