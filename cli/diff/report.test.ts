import { expect, test } from '@jest/globals';
import { stalled, waiting } from '../../pkg/base/failure.ts';
import { formatDiff } from './format.ts';
import { reportOf } from './report.ts';

const ID = '/planes/radius/local/resourceGroups/g/providers/A.B/c/web';
const update = (...fields) => ({ id: ID, action: 'update', causes: [], fields });

function report({ changes = [], failures = [], files = [], values = {} }) {
  return reportOf({
    release: { metadata: { namespace: 'apps', name: 'shop' }, spec: {} },
    rendering: { files, warnings: [] },
    preview: { changes, pruneFailures: failures, fileFailures: [], drift: [], unseen: [] },
    values: { secrets: [], lacksVariables: false, ...values },
    siblings: [],
    unread: [],
    notes: [],
  });
}

test.each(['text', 'markdown', 'json'])("a Secret's text, and the text before it, is not in %s", (format) => {
  const diff = report({
    changes: [
      update({ path: '/url', before: 'db://hunter1', after: 'db://hunter2' }),
      { ...update(), action: 'create', body: { args: ['hunter2'] } },
    ],
    files: [{ warnings: ['hunter2'], failure: stalled('BuildFailed', 'not hunter2') }],
    values: { secrets: ['hunter2'] },
  });
  expect(formatDiff(diff, format)).toContain('db://(secure)');
  expect(formatDiff(diff, format)).not.toContain('hunter');
});

test('any old value may be secret if variables come from a Secret that cannot be read', () => {
  const changes = [update({ path: '/url', before: 'hunter1', after: 'default' })];
  expect(report({ changes, values: { lacksVariables: true } }).changes[0].fields[0].before).toBe('(secure)');
});

test('what waits is held, and what fails is an error', () => {
  const diff = report({
    failures: [waiting('PruneHeld', 'in use')],
    files: [{ warnings: [], failure: stalled('BuildFailed', 'broken') }],
  });
  expect(diff).toMatchObject({ held: ['in use'], errors: ['broken'] });
  expect(formatDiff(diff, 'text')).toMatch(
    /^# held: in use\n# note: nothing is deleted.*\n1 held, 1 error.\n$/,
  );
});

test("in Markdown, a user's text cannot leave its code block or its line", () => {
  const hostile = '\n````\n@everyone <img src=x>\u001b[2J';
  const text = formatDiff(report({ changes: [update({ path: hostile, after: hostile })] }), 'markdown');
  expect(text.split('\n').slice(4)).toEqual([
    '`````diff',
    '! update A.B/c/web',
    expect.stringMatching(/^ {4}```` @everyone <img src=x>\\u001b\[2J: \(none\) → "/),
    '`````',
    '',
  ]);
});

test('Markdown fits in a comment, and never loses a delete to that', () => {
  const long = Array.from({ length: 100 }, () => update({ path: '/a', after: 'x'.repeat(1000) }));
  const text = formatDiff(report({ changes: [...long, { ...update(), action: 'delete' }] }), 'markdown');
  expect(text.length).toBeLessThan(65_536);
  expect(text).toMatch(
    /100 to update, 1 to delete.*\n- delete A.B\/c\/web\n.*```\n\n\d+ more lines do not fit/s,
  );
});
