import { expect, test } from '@jest/globals';
import { Facts } from '../../arm/facts.ts';
import { Secret, Unknown } from '../../arm/value.ts';
import { asFailure } from '../../base/failure.ts';
import { buildGraph } from './graph.ts';

const facts = new Facts();
const id = (name) => `/planes/radius/local/resourceGroups/g/providers/A.B/things/${name}`;

function resource(key, { after = [], mentions, reads, name = key } = {}) {
  const body = () => ({
    mentions: mentions ?? null,
    reads: reads ? (facts.ask({ id: id(reads) }) ?? new Unknown()) : null,
  });
  return { kind: 'resource', key, after, id: id(name), origin: { name: key }, body };
}

const file = (...steps) => ({
  path: 'file',
  expand: () => steps,
  locate: () => 'file:1:1',
  explain: asFailure,
});
const order = (...files) => buildGraph(files, facts).nodes.map(({ step }) => step.key);

test('a resource comes after what it names or reads, in any file and letter case, even inside a secret', () => {
  const files = [
    file(resource('web', { mentions: new Secret({ nested: id('APP').toUpperCase() }) })),
    file(resource('app', { reads: 'env' })),
    file(resource('env')),
  ];
  expect(order(...files)).toEqual(['env', 'app', 'web']);
  expect(order(...files.toReversed())).toEqual(['env', 'app', 'web']);
});

test('an environment comes after a recipe pack of its group that it names by a bare name', () => {
  const core = (key, group, path, properties = {}) => ({
    ...resource(key),
    id: `/planes/radius/local/resourceGroups/${group}/providers/Radius.Core/${path}`,
    body: () => ({ properties }),
  });
  const files = [
    file(core('env', 'g', 'environments/env', { recipePacks: ['Data'] })),
    file(core('namesake', 'other', 'recipePacks/data')),
    file(core('pack', 'g', 'recipePacks/data')),
  ];
  expect(order(...files)).toEqual(['pack', 'env', 'namesake']);
});

test('in a circle, a mere mention gives way to a read or a dependsOn', () => {
  const [mentioner, reader] = [
    file(resource('a', { mentions: id('b') })),
    file(resource('b', { reads: 'a' })),
  ];
  expect(order(mentioner, reader)).toEqual(['a', 'b']);
  expect(order(reader, mentioner)).toEqual(['a', 'b']);
  expect(order(file(resource('b', { after: ['a'] }), resource('a', { reads: 'b' })))).toEqual(['a', 'b']);
});

test('a circle of dependsOn fails its own file alone, and is named', () => {
  const circular = file(resource('a', { after: ['b'] }), resource('b', { after: ['a'] }));
  const { nodes, failures } = buildGraph([circular, file(resource('c'))], facts);
  expect(nodes.map(({ step }) => step.key)).toEqual(['c']);
  expect(failures.get(circular)).toMatchObject({
    reason: 'BuildFailed',
    message: expect.stringContaining('a → b → a'),
  });
});

test('of two declarations of one resource, the one that can go first writes it', () => {
  const graph = buildGraph(
    [file(resource('late', { name: 'x', after: ['early'] }), resource('early', { name: 'X' }))],
    facts,
  );
  expect([...graph.declarations.values()].map((nodes) => nodes.map(({ step }) => step.key))).toEqual([
    ['early', 'late'],
  ]);
});

test('a chain of thousands does not overflow the stack', () => {
  const chain = Array.from({ length: 20_000 }, (_, index) =>
    resource(`r${index}`, { after: [`r${index + 1}`] }),
  );
  expect(order(file(...chain)).at(0)).toBe('r19999');
});
