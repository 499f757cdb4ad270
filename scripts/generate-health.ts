// Writes the generated parts of Argo CD's health scripts. With --check, fails if a script is stale.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FAILURE_REASONS } from '../api/reasons.ts';
import { waitingState } from '../api/waiting-state.ts';

const RELEASE_SCRIPT = 'deploy/argocd/health.lua';
const BUNDLE_SCRIPT = 'deploy/argocd/bundle-health.lua';
const WAITS_TABLE = /^local waits = \{\n[^}]*\}$/m;
const WAIT_FUNCTIONS = /^-- A sync waits in a wave.*?^local function wait\(.*?^end$/ms;

const fileOf = (script: string): string => join(import.meta.dirname, '..', script);

function partOf(script: string, pattern: RegExp): string {
  const [part] = pattern.exec(readFileSync(fileOf(script), 'utf8')) ?? [];
  if (part === undefined) throw new Error(`${script} has nothing that matches ${pattern}`);
  return part;
}

function generate(script: string, pattern: RegExp, wanted: string): void {
  if (partOf(script, pattern) === wanted) return;
  if (process.argv.includes('--check')) {
    console.error(`${script} is stale: run make generate`);
    process.exitCode = 1;
    return;
  }
  const text = readFileSync(fileOf(script), 'utf8');
  writeFileSync(
    fileOf(script),
    text.replace(pattern, () => wanted),
  );
}

const rows = Object.keys(FAILURE_REASONS).flatMap((reason) => {
  const state = waitingState(reason);
  return state ? [`  ${reason} = "${state}",\n`] : [];
});
generate(RELEASE_SCRIPT, WAITS_TABLE, `local waits = {\n${rows.join('')}}`);
generate(BUNDLE_SCRIPT, WAIT_FUNCTIONS, partOf(RELEASE_SCRIPT, WAIT_FUNCTIONS));
