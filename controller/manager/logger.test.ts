import { expect, test } from '@jest/globals';
import { createLogger } from './logger.ts';

function linesOf(logEncoding) {
  const lines = [];
  const log = createLogger({ logLevel: 'info', logEncoding }, { write: (line) => lines.push(line) });
  log.debug('hidden');
  log.info('Started');
  log.child({ name: 'shop' }).error({ error: 'a\nb' }, 'two\nlines');
  return lines.map((line) => line.replace(/\d{4}-[\d\-T:.]+Z/, 'NOW'));
}

test('the console encoding has one line of columns for each entry', () => {
  expect(linesOf('console')).toEqual([
    'NOW\tINFO\tStarted\n',
    'NOW\tERROR\ttwo\\nlines\t{"name":"shop","error":"a\\nb"}\n',
  ]);
});

test('the JSON encoding has the keys that flux logs reads', () => {
  expect(linesOf('json')[0]).toBe('{"level":"info","ts":"NOW","msg":"Started"}\n');
});
