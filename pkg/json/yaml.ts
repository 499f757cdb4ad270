import { stringify } from 'yaml';

/** YAML 1.1, as Kubernetes reads it: there an unquoted `on` or `no` is a boolean. */
export function toYaml(value: unknown): string {
  return stringify(value, { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false });
}

/** Documents as the flux CLI prints them, each after a separator. */
export function toYamlDocuments(values: unknown[]): string {
  return values.map((value) => `---\n${toYaml(value)}`).join('');
}
