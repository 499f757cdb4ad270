import { formatData, formatStream } from './data.ts';
import type { DataFormat } from './flags.ts';
import { oneLine } from './output.ts';

/** The text of each column, by its heading. */
export type Columns<T> = Record<string, (item: T) => string>;

/** How the objects of one kind are listed. */
export interface View<T, Row> {
  summarise: (object: T) => Row;
  columns: Columns<Row>;
}

export interface ListingOptions {
  output?: DataFormat;
  watch?: boolean;
  header?: boolean;
  allNamespaces?: boolean;
}

/** Formats items as a table in flux's layout, or as data. Later batches line up with the first. */
export class Listing<T extends { namespace?: string }> {
  readonly #columns: Columns<T>;
  readonly #options: ListingOptions;
  #widths: number[] = [];

  constructor(columns: Columns<T>, options: ListingOptions) {
    this.#columns = {
      ...(options.allNamespaces && { NAMESPACE: (item) => item.namespace ?? '' }),
      ...columns,
    };
    this.#options = options;
  }

  format(items: T[]): string {
    const { output, watch, header = true } = this.#options;
    if (output) return watch ? formatStream(items, output) : formatData(items, output);

    const rows = items.map((item) => Object.values(this.#columns).map((cell) => oneLine(cell(item))));
    if (header && this.#widths.length === 0) rows.unshift(Object.keys(this.#columns));
    for (const row of rows)
      this.#widths = row.map((cell, column) => Math.max(cell.length, this.#widths[column] ?? 0));
    const line = (row: string[]): string =>
      row.map((cell, column) => cell.padEnd(this.#widths[column] ?? 0)).join('\t');
    return rows.map((row) => `${line(row).trimEnd()}\n`).join('');
  }
}

/** Cuts commit hashes and digests to eight digits, as flux's tables do. */
export function shortHashes(text: string): string {
  return text.replace(/\b((?:sha\d+|blake3):[0-9a-f]{8})[0-9a-f]{32,}\b/g, '$1');
}
