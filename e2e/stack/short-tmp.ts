// Folders directly in /tmp, for what cannot use the stack's own. A link in the state leads to each.
import { existsSync, mkdtempSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import type { StackState } from './state.ts';

export function freshTmp(state: StackState, link: string): string {
  removeTmp(state, link);
  const tmp = mkdtempSync('/tmp/flux-radius-');
  symlinkSync(tmp, state.path(link));
  return tmp;
}

export function removeTmp(state: StackState, link: string): void {
  const path = state.path(link);
  if (existsSync(path)) rmSync(readlinkSync(path), { recursive: true, maxRetries: 3 });
  rmSync(path, { force: true });
}
