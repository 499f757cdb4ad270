import { describeDelegation } from '../../pkg/render/delegation.ts';
import type { Rendering } from '../../pkg/render/render.ts';

/** What `build` and `diff` both have to say besides their result. */
export interface Remarks {
  /** Which files Radius's engine would deploy, and why. */
  handOffs: string[];
  warnings: string[];
  errors: string[];
}

export function handOffsOf({ files }: Pick<Rendering, 'files'>): string[] {
  return files.flatMap(({ path, delegationReason }) =>
    delegationReason === undefined ? [] : describeDelegation(path, delegationReason),
  );
}

/** For `--strict`. A path without a parameter file is among the warnings. */
export function strictly<T extends Remarks>(remarks: T): T {
  const { errors, warnings, handOffs } = remarks;
  return { ...remarks, errors: [...errors, ...warnings, ...handOffs], warnings: [], handOffs: [] };
}
