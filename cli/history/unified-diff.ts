// Compares two texts with the system's diff, as kubectl diff does.
import { spawnSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createScratch } from '../../pkg/base/scratch.ts';
import { errorCode } from '../../pkg/base/thrown.ts';
import { oneLine } from '../output.ts';

interface Side {
  label: string;
  content: Buffer;
}

export async function unifiedDiff(before: Side, after: Side): Promise<string> {
  await using scratch = await createScratch('flux-radius');
  // The names are fixed, since a label comes from the cluster and must never become a path.
  await writeFile(join(scratch.path, 'before'), before.content);
  await writeFile(join(scratch.path, 'after'), after.content);
  const { error, status, stdout, stderr } = spawnSync('diff', ['-u', 'before', 'after'], {
    cwd: scratch.path,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const heading = `--- ${oneLine(before.label)}\n+++ ${oneLine(after.label)}\n`;
  if (errorCode(error) === 'ENOENT')
    return `${heading}Put the program diff on PATH to see the lines that differ.\n`;
  if (status !== 0 && status !== 1) throw error ?? new Error(`diff has failed: ${stderr}`);
  const hunks = stdout.search(/^@@ /m);
  return heading + (hunks >= 0 ? stdout.slice(hunks) : status === 1 ? 'The binary contents differ.\n' : '');
}
