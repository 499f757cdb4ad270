import { closest, distance } from 'fastest-levenshtein';

/** The name that a misspelt one most likely stands for, if any is close. */
export function nearest(name: string, known: string[]): string | undefined {
  const lowered = known.map((candidate) => candidate.toLowerCase());
  const best = known[lowered.indexOf(closest(name.toLowerCase(), lowered))];
  if (best === undefined) return undefined;
  return distance(name.toLowerCase(), best.toLowerCase()) <= Math.max(2, name.length / 3) ? best : undefined;
}
