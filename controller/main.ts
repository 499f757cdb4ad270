#!/usr/bin/env node
import { errorMessage } from '../pkg/base/thrown.ts';
import { createLogger } from './manager/logger.ts';
import { parseOptions } from './manager/options.ts';
import { runController } from './manager/run.ts';

const options = parseOptions(process.argv, process.env);
const log = createLogger(options);

// `once`, so that a second signal ends the process at once.
const stop = new AbortController();
for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stop.abort());

try {
  await runController(options, log, stop.signal);
  log.info('Stopped');
} catch (error) {
  if (!stop.signal.aborted) {
    log.error({ error: errorMessage(error) }, 'the controller cannot run');
    process.exitCode = 1;
  }
}
