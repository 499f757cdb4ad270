import { Document, isNode, parseAllDocuments, type Tags, visit } from 'yaml';
import { integer, type Json } from './json.ts';

export class YamlError extends Error {
  readonly offset: number;

  constructor(offset: number, message: string) {
    super(message);
    this.offset = offset;
  }
}

export interface YamlDocument {
  value: Json;
  /** Where the value under these keys is, or else the nearest one above it. */
  offsetOf(keys: string[]): number;
}

/** The documents that are not empty, as Kubernetes reads them: `yes` is a boolean, and a date is text. */
export function fromYaml(text: string): YamlDocument[] {
  const customTags = (tags: Tags): Tags =>
    tags.filter(
      (tag) => typeof tag === 'string' || !(tag.tag.endsWith(':timestamp') || tag.format === 'TIME'),
    );
  const options = { version: '1.1', intAsBigInt: true, prettyErrors: false, customTags } as const;
  // Bicep has 64-bit integers, which a number would round.
  const reviver = (_key: unknown, value: unknown): unknown =>
    typeof value === 'bigint' ? integer(value) : value;

  return parseAllDocuments(text, options).flatMap((document): YamlDocument[] => {
    const [error] = document.errors;
    if (error) throw new YamlError(error.pos[0], error.message);
    const offsetOf = (keys: string[]): number => {
      const node = document.getIn(keys, true);
      return (
        (isNode(node) ? node.range?.[0] : undefined) ?? (keys.length > 0 ? offsetOf(keys.slice(0, -1)) : 0)
      );
    };
    try {
      const value = document.toJS({ reviver }) as Json;
      return value === null ? [] : [{ value, offsetOf }];
    } catch (thrown) {
      // An alias without its anchor, or too many of them.
      throw new YamlError(offsetOf([]), (thrown as Error).message);
    }
  });
}

/** YAML 1.1, as Kubernetes reads it: there an unquoted `on` or `no` is a boolean. */
export function toYaml(value: unknown): string {
  const document = new Document(value, { version: '1.1', aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, node) {
      // As a block, lines of only spaces would be read as indentation.
      if (typeof node.value === 'string' && /^[ \t]+$/m.test(node.value)) node.type = 'QUOTE_DOUBLE';
    },
  });
  return document.toString({ lineWidth: 0, directives: false, doubleQuotedMinMultiLineLength: Infinity });
}

/** Documents as the flux CLI prints them, each after a separator. */
export function toYamlDocuments(values: unknown[]): string {
  return values.map((value) => `---\n${toYaml(value)}`).join('');
}
