import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { propertyRuns } from '../../pkg/base/testing/property.ts';
import { formatDiff } from './format.ts';

const OBEYED = /[^\P{Cc}\n]|[\p{Bidi_Control}\p{Zl}\p{Zp}]/u;
const hostile = fc.string({
  unit: fc.constantFrom(
    'a',
    ' ',
    '`',
    '```',
    '\n',
    '\r',
    '\t',
    '\u001b[2J',
    '\u0085',
    '\u2028',
    '\u202e',
    '<b>',
    '@all',
    '- delete',
    '::error::',
  ),
});

/** Two changes with a line of detail each, three remarks and an error, with the text wherever it can be. */
function diffWith(text, name = 'shop') {
  const id = `/planes/radius/local/resourceGroups/g/providers/A.B/c/${text}`;
  return {
    namespace: 'apps',
    name,
    changes: [
      {
        id,
        action: 'update',
        causes: [text],
        fields: [{ path: `/${text}`, before: text, after: { [text]: text } }],
      },
      { id, action: 'create', causes: [], fields: [], body: { [text]: [text] } },
    ],
    unseen: [{ id, paths: [text] }],
    held: [text],
    notes: [text],
    warnings: [],
    errors: [text],
  };
}
const linesOf = (diff, format) => formatDiff(diff, format).split('\n');
const starting = (...starts) => starts.map((start) => expect.stringMatching(`^${start}`));
const CHANGES = starting('! update ', '    /', '\\+ create ', '    /');
const REMARKS = starting('# held:', '# not compared: ', '# note:');
const SUMMARY = '1 to create, 1 to update, 1 held, 1 error.';

test("in a terminal, a user's text adds no line and controls nothing", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      expect(formatDiff(diffWith(text), 'text')).not.toMatch(OBEYED);
      expect(linesOf(diffWith(text), 'text')).toEqual([...CHANGES, ...REMARKS, SUMMARY, '']);
    }),
    propertyRuns(1, 100),
  );
});

test("in Markdown, a user's text stays inside code", () => {
  fc.assert(
    fc.property(hostile, hostile, (text, name) => {
      const [heading, ...lines] = linesOf(diffWith(text, name), 'markdown');
      const fence = lines.at(-2);
      expect(lines).toEqual([
        '',
        SUMMARY,
        '',
        `${fence}diff`,
        ...starting('- error:'),
        ...REMARKS,
        ...CHANGES,
        fence,
        '',
      ]);
      expect(lines.slice(4, -2).join()).not.toContain(fence);
      expect(heading).toMatch(/^### RadiusRelease `apps\/[^`]*`$/);
      expect(heading + lines.join()).not.toMatch(OBEYED);
    }),
    propertyRuns(1, 100),
  );
});

test('Markdown fits in a comment, however long a fence its text needs', () => {
  const diff = { ...diffWith(''), errors: ['`'.repeat(50_000)] };
  expect(formatDiff(diff, 'markdown').length).toBeLessThan(65_536);
});
