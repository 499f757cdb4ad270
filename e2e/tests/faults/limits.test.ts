import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { gunzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { repeatedGzip, tarEntry } from '../../../pkg/flux/testing/raw-tar.ts';
import { LIMIT_FLAGS, MIB } from '../../../pkg/base/limits.ts';
import { CORE, deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { useStack } from '../../harness/suite.ts';
import { watchController } from '../../limits/memory-watch.ts';
import { packFiles, serveSources } from '../../limits/served-source.ts';

const { cluster, inScenario } = useStack();

// An ordinary process cannot make a cgroup, so Node's heap is capped and the peak is read from /proc.
const CAP_MIB = 512;
const CAPPED = { NODE_OPTIONS: '--max-old-space-size=256' };

const times = (count, make) => Array.from({ length: count }, (_item, index) => make(index));
const nested = (depth) => `${'['.repeat(depth)}1${']'.repeat(depth)}`;
const module = (index) => `module m${index} 'm${index}.bicep' = { name: 'm${index}' }`;
const modules = (depth) =>
  Object.fromEntries(
    times(depth, (index) => [`m${index}.bicep`, index + 1 < depth ? module(index + 1) : '']),
  );
const loop = (
  name,
  count,
) => `resource ${name} 'Applications.Core/extenders@${CORE}' = [for i in range(0, ${count}): {
  name: '${name}-\${i}'
  properties: { environment: environment, resourceProvisioning: 'manual' }
}]`;
const repeat = (name, step) => `reduce(range(0, 9000), 0, (a${name}, b${name}) => ${step})`;

/** `one` is a parameter, so that Bicep leaves what depends on it to the controller. */
const app = (lines, more = {}) => packFiles({ ...deployment('app', 'param one int = 1', ...lines), ...more });
const withValue = (value, ...lines) => app([...lines, extender('e', `value: ${value}`)]);
const withParameter = (value) =>
  app(['param p int'], { 'app.bicepparam': `using './app.bicep'\nparam p = ${value}` });

function* endless() {
  for (const chunk = Buffer.alloc(MIB); ;) yield chunk;
}

const FAR_OVER = {
  artifactBytes: () => (response) => {
    const body = Readable.from(endless(), { highWaterMark: 1 });
    body.pipe(response).on('close', () => body.destroy());
  },
  // 10 GiB, in files that are each too small to give it away.
  unpackedBytes: () => repeatedGzip(tarEntry('zeros', Buffer.alloc(20 * MIB)), 512),
  // Two million entries.
  artifactFiles: () => repeatedGzip(Buffer.concat(times(1000, (index) => tarEntry(`${index}`))), 2000),
  fileBytes: () => packFiles({ ...deployment('app'), 'app.bicep': Buffer.alloc(100 * MIB, ' ') }),
  nesting: () => withValue(nested(100_000)),
  moduleDepth: () => app([module(0)], modules(2000)),
  loopItems: () => app([loop('a', '10000 * one')]),
  resources: () => app(times(100, (index) => loop(`a${index}`, 800))),
  valueBytes: () => withValue("reduce(range(0, 60), string(one), (text, i) => '${text}${text}')"),
  evaluationMs: () => withValue(repeat(1, repeat(2, repeat(3, 'one')))),
  evaluationBytes: () =>
    withValue(
      'length(map(range(0, 9000), i => toUpper(text)))',
      "var text = reduce(range(0, 21), string(one), (text, i) => '${text}${text}')",
    ),
  compileBytes: () => withParameter('length(map(range(0, 9000), i => range(0, 9000)))'),
};

/** Runs a capped controller, with a release beside the bad ones that must keep deploying. */
async function withBystander(s, flags, story) {
  await using _restarted = await cluster.restartController(...flags, CAPPED);
  using memory = watchController(cluster.stack);
  await using sources = await serveSources(s);
  const start = async (name, artifact) =>
    s.release(name.toLowerCase(), { sourceRef: await sources.publish(name.toLowerCase(), artifact) });
  const note = (text) =>
    packFiles({ ...environmentFiles(s.name), ...deployment('note', extender('note', `text: '${text}'`)) });
  const bystander = await start('bystander', await note('first'));
  await bystander.ready();

  async function refuses(artifacts) {
    const text = Object.keys(artifacts).join();
    const releases = await Promise.all(Object.entries(artifacts).map((entry) => start(...entry)));
    await sources.publish('bystander', await note(text));
    await bystander.ready();
    expect((await s.resource('Applications.Core/extenders/note')).properties.text).toBe(text);
    for (const [index, limit] of Object.keys(artifacts).entries()) {
      const { message, isStalled, inventory } = await releases[index].reaches('LimitExceeded');
      expect([message, isStalled, inventory.entries]).toEqual([
        expect.stringContaining(LIMIT_FLAGS[limit].flag),
        true,
        [],
      ]);
    }
  }
  await story({ start, refuses });

  const peaks = memory.peaks();
  console.info(`Peak memory in MiB: ${JSON.stringify(peaks)}`);
  expect(Math.max(peaks.controller, peaks.withBicep)).toBeLessThan(CAP_MIB);
}

test(
  'input far over each default limit is refused, while another release deploys',
  inScenario((s) =>
    // Compile time is by the clock, so a busy machine could reach it first. The next test tries it.
    withBystander(s, ['--max-compile-time=10m'], async ({ refuses }) => {
      // Three at a time, which with the bystander keeps all four workers busy.
      for (const wave of Object.values(
        Object.groupBy(Object.entries(FAR_OVER), (_entry, index) => index % 4),
      )) {
        const artifacts = wave.map(async ([limit, make]) => [limit, await make()]);
        await refuses(Object.fromEntries(await Promise.all(artifacts)));
      }
    }),
  ),
);

const LOWERED = {
  artifactBytes: 1,
  unpackedBytes: 3,
  artifactFiles: 50,
  fileBytes: 1,
  nesting: 20,
  moduleDepth: 3,
  loopItems: 10,
  resources: 11,
  valueBytes: 1,
  evaluationBytes: 6,
  compileBytes: 128,
  compileMs: '15s',
};

test(
  'a release just under every limit deploys, beside one that would compile for days',
  inScenario((s) =>
    withBystander(
      s,
      Object.entries(LOWERED).map(([limit, value]) => `${LIMIT_FLAGS[limit].flag}=${value}`),
      async ({ start, refuses }) => {
        const files = {
          ...deployment(
            'app',
            'param p int',
            `var deep = ${nested(20)}`,
            "var text = reduce(range(0, 20), string(p / p), (text, i) => '${text}${text}')",
            extender('e', 'sizes: [length(deep), length(text), p]'),
            loop('a', 10),
            module(0),
          ),
          'app.bicepparam': "using './app.bicep'\nparam p = length(map(range(0, 40), i => range(0, 9000)))",
          ...modules(3),
          'm2.bicep': '//'.padEnd(MIB),
          noise: randomBytes(MIB - 10_000),
          zeros: Buffer.alloc(MIB - 30_000),
          ...Object.fromEntries(times(43, (index) => [`empty/${index}`, ''])),
        };
        const packed = await packFiles(files);
        expect(Object.keys(files)).toHaveLength(50);
        for (const share of [packed.length / MIB, gunzipSync(packed).length / (3 * MIB)])
          expect(share).toBeCloseTo(0.995, 2);

        const { inventory } = await (await start('under', packed)).ready();
        expect(inventory.entries).toHaveLength(11);
        expect((await s.resource('Applications.Core/extenders/e')).properties.sizes).toEqual([1, MIB, 40]);

        await refuses({
          compileMs: await withParameter(repeat(1, repeat(2, repeat(3, '1')))),
          loopItems: await app([loop('b', 11)]),
        });
      },
    ),
  ),
);
