import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { suggest } from './completion/suggest.ts';
import { fromGoSyntax } from './go-flags.ts';
import { createProgram } from './program.ts';

test.each([
  ['create a --prune=true --export=false', 'create a --prune'],
  ['-n=apps resume a --wait=false', '-n apps resume a --no-wait'],
  ['-n get get --no-header=true -o=json', '-n get get --no-header -o json'],
  ['create a --parameter --prune=true --path=a=b', 'create a --parameter --prune=true --path=a=b'],
  ['create a --prune=maybe', 'create a --prune=maybe'],
])('%s is read as %s', (written, read) => {
  expect(fromGoSyntax(createProgram(), written.split(' ')).join(' ')).toBe(read);
});

test.each([
  ['-n apps tree s', { prefix: 's', from: 'releases' }],
  ['tree shop ', { from: [] }],
  ['suspend a -n apps b ', { from: 'releases', taken: ['a', 'b'] }],
  ['rollback shop ', { from: 'versions', taken: ['shop'] }],
  ['approve shop ', { from: 'plans', taken: ['shop'] }],
  ['diff shop --path ', { from: 'files' }],
  ['create ', { from: [] }],
  ['create a --source=Git', { prefix: 'Git', from: 'sources' }],
  ['get -n ', { from: 'namespaces' }],
  ['--context ', { from: 'contexts' }],
  ['get -o ', { from: ['json', 'yaml', 'wide'] }],
  ['completion ', { from: ['bash', 'zsh', 'fish'] }],
  ['build ', { from: 'files' }],
  ['build . --template-source ', { from: 'files' }],
  ['--kubeconfig ', { from: 'files' }],
  ['re', { from: expect.arrayContaining([expect.stringMatching(/^resume\t\w/)]) }],
  [
    'get --',
    {
      from: expect.arrayContaining(
        [/^--watch\t/, /^--namespace\t/].map((each) => expect.stringMatching(each)),
      ),
    },
  ],
])('completing "%s"', (line, suggestion) => {
  expect(suggest(createProgram(), line.split(' '))).toMatchObject(suggestion);
});

test('the manual names every command and flag', () => {
  const manual = ['cli', 'install']
    .map((page) => readFileSync(new URL(`../docs/${page}.md`, import.meta.url), 'utf8'))
    .join();
  const program = createProgram();
  const words = [
    ...program.commands.map((command) => `\`${command.name()}`),
    ...[program, ...program.commands].flatMap(({ options }) => options.map(({ long }) => long)),
  ];
  expect(words.filter((word) => !manual.includes(word))).toEqual([]);
});
