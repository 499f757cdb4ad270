#!/usr/bin/env node
import { errorMessage } from '../pkg/base/thrown.ts';
import { log } from './output.ts';
import { run } from './program.ts';

// A reader such as `head` may stop early.
process.stdout.on('error', () => process.exit());
// Progress that nobody reads is no reason to leave work half done.
process.stderr.on('error', () => undefined);

try {
  await run(process.argv.slice(2));
} catch (error) {
  // A command with several errors joins them like this.
  for (const message of errorMessage(error).split('\n✗ ')) log.failure(message);
  process.exitCode ??= 1;
}
