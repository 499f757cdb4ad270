const MAX_LINES = 50;

/** One item a line, with a count in place of those beyond `most`. */
export function listing(lines: string[], most = MAX_LINES): string {
  const more = lines.length > most ? [`and ${lines.length - most} more`] : [];
  return [...lines.slice(0, most), ...more].join('\n');
}
