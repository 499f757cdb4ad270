#!/usr/bin/env node
import { logThrown } from './output.ts';
import { run } from './program.ts';

// A reader such as `head` may stop early.
process.stdout.on('error', () => process.exit());
// Progress that nobody reads is no reason to leave work half done.
process.stderr.on('error', () => undefined);

try {
  await run(process.argv.slice(2));
} catch (error) {
  logThrown(error);
  process.exitCode ??= 1;
}
