// What a user wrote must come out of init's files and commands as it went in.
import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { parseAllDocuments } from 'yaml';
import { createScratch } from '../../pkg/base/scratch.ts';
import { propertyRuns } from '../../pkg/base/testing/property.ts';
import { formatStream } from '../data.ts';
import { migration } from './migration.ts';
import { initialise } from './run.ts';
import { RELEASES_FILE, SOURCE_FILE } from './scaffold.ts';
import { starter } from './starter.ts';

const PIECES = [
  'no',
  '010',
  ' ',
  ': ',
  ' #',
  "'",
  '"',
  '\\',
  '\n---\n',
  '$(echo run)',
  '`echo run`',
  '${a}',
  ';',
  '*',
  '&a',
  'é',
  '\u001b',
  '\u2028',
];
const hostile = fc.string({ unit: fc.constantFrom(...PIECES), minLength: 1 });
const source = { name: 'shop', namespace: 'apps', branch: 'main' };

/** The objects of a written file, as Kubernetes reads them. */
function written(objects) {
  return parseAllDocuments(formatStream(objects, 'yaml'), { version: '1.1' }).map((document) =>
    document.toJS(),
  );
}

/** The words that a shell passes to the programs of the steps, none of which is run. */
function wordsOf(steps) {
  const recorders = ['git', 'flux', 'kubectl'].map((name) => `${name}() { printf '%s\\0' "$@" >&3; }`);
  const script = ['exec 3>&1', ...recorders, ...steps.flatMap(({ commands }) => commands)].join('\n');
  return execFileSync('sh', ['-c', script], { encoding: 'utf8' }).split('\0');
}

test('the starter keeps any folder, branch and URL', () => {
  fc.assert(
    fc.property(hostile, hostile, hostile, (folder, branch, path) => {
      const url = `ssh://git@example.com/${path}`;
      const { files, manifests, steps } = starter({ ...source, branch, url }, { prefix: `${folder}/` });
      expect(written(manifests[SOURCE_FILE])).toMatchObject([{ spec: { url, ref: { branch } } }]);
      expect(written(manifests[RELEASES_FILE]).map(({ spec }) => spec.path)).toEqual([
        `./${folder}/dev`,
        `./${folder}/prod`,
      ]);
      expect(files).toEqual(starter(source, undefined).files);
      expect(wordsOf(steps)).toEqual(expect.arrayContaining([url, `HEAD:${branch}`, `--url=${url}`]));
    }),
    propertyRuns(1, 20),
  );
});

test('a migration keeps any path and namespace', async () => {
  await using scratch = await createScratch('init-test');
  const file = join(scratch.path, "it's $(echo run).yaml");
  await fc.assert(
    fc.asyncProperty(hostile, hostile, async (base, namespace) => {
      const name = `${base}.bicep`;
      await writeFile(file, formatStream([{ config: [{ name, namespace, resourceGroup: 'no' }] }], 'yaml'));
      const { manifests, steps } = await migration(file, source);
      expect(written(manifests[RELEASES_FILE])).toMatchObject([
        {
          metadata: { name: expect.stringMatching(/^[a-z0-9-]+$/) },
          spec: { path: `./${name}`, group: 'no' },
        },
      ]);
      expect(wordsOf(steps)).toEqual(
        expect.arrayContaining(["it's $(echo run).yaml", namespace, `deploymenttemplate/${name}`]),
      );
    }),
    propertyRuns(1, 20),
  );
});

test('a namespace that is no name is refused, since commands hold it unquoted', async () => {
  await using scratch = await createScratch('init-test');
  await expect(initialise(scratch.path, 'a; echo run', {})).rejects.toThrow(
    '--namespace: "a; echo run" cannot be a name',
  );
});
