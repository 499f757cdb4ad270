// Writes the reasons that only wait into Argo CD's health script. With --check, fails if the script is stale.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FAILURE_REASONS } from '../api/reasons.ts';

const SCRIPT = 'deploy/argocd/health.lua';
const STATES = { 'for a person': 'Suspended', 'for its surroundings': 'Progressing' };

const rows = Object.entries(FAILURE_REASONS).flatMap(([reason, { waits }]) =>
  waits ? [`  ${reason} = "${STATES[waits]}",\n`] : [],
);
const file = join(import.meta.dirname, '..', SCRIPT);
const present = readFileSync(file, 'utf8');
const table = /^local waits = \{\n[^}]*\}$/m;
if (!table.test(present)) throw new Error(`${SCRIPT} has no table "waits"`);
const wanted = present.replace(table, `local waits = {\n${rows.join('')}}`);

if (!process.argv.includes('--check')) writeFileSync(file, wanted);
else if (wanted !== present) {
  console.error(`${SCRIPT} is stale: run make generate`);
  process.exitCode = 1;
}
