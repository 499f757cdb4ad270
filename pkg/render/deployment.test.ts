// The template language, from what the real Bicep emits to the steps of a deployment.
import { afterAll, describe, expect, test } from '@jest/globals';
import { mask, reveal } from '../arm/value.ts';
import { EXTENDER, extender, extenderBody, radiusTemplate } from '../bicep/testing/templates.ts';
import { openWarmCompiler } from '../bicep/testing/test-compiler.ts';
import { failuresOf, propertiesByName, renderFiles } from './testing/render-files.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());

const UNKNOWN = '(known after deployment)';
const id = (name) => `/planes/radius/local/resourceGroups/g/providers/Applications.Core/extenders/${name}`;

function render(lines, files = {}, request = {}) {
  return renderFiles(
    bicep.compiler,
    { 'main.bicep': radiusTemplate(...lines), ...files },
    { path: 'main.bicep', ...request },
  );
}

const properties = async (...args) => propertiesByName(await render(...args));

/** For each resource's name, the names of all that must be deployed before it. */
async function order(...args) {
  const rendering = await render(...args);
  expect(failuresOf(rendering)).toEqual([]);
  const steps = new Map(rendering.deployments[0].expand().map((step) => [step.key, step]));
  const before = ({ after }) => after.flatMap((key) => [steps.get(key), ...before(steps.get(key))]);
  const resources = (all) => [...new Set(all)].filter(({ kind }) => kind === 'resource');
  const name = (step) => step.id.split('/').at(-1);
  return Object.fromEntries(
    resources(steps.values()).map((step) => [name(step), resources(before(step)).map(name).sort().join(' ')]),
  );
}

describe('values', () => {
  test('variables, loops, types and functions, imported or not', async () => {
    const { web } = await properties(
      [
        "import { double, port, base } from 'lib.bicep'",
        "import * as lib from 'lib.bicep'",
        'param first port = { number: 0 }',
        'param note string?',
        'var ports = [for (offset, i) in [10, 20]: double(first.number + base) + offset + i]',
        "func label(n int, prefix string) string => '${prefix}-${lib.double(n)}'",
        extender(
          'web',
          "ports: ports, labels: map(ports, p => label(p, 'p')), note: note ?? '[none]', pairs: [for p in ports: { '${p}': true }]",
        ),
      ],
      {
        'lib.bicep':
          '@export()\nvar base = 1\n@export()\ntype port = { number: int }\n@export()\nfunc double(n int) int => n * 2',
      },
    );
    expect(web).toMatchObject({
      ports: [12, 23],
      labels: ['p-24', 'p-46'],
      note: '[none]',
      pairs: [{ 12: true }, { 23: true }],
    });
  });

  test('64-bit integers stay exact', async () => {
    const { web } = await properties([
      'param n int = 9223372036854775807',
      extender('web', 'v: [n, n - 1, -9223372036854775808]'),
    ]);
    expect(web.v).toEqual([2n ** 63n - 1n, 2n ** 63n - 2n, -(2n ** 63n)]);
  });

  test('secure values, and all that is made from them, are masked', async () => {
    const { web, inner } = await properties(
      [
        "@secure()\nparam password string = 'hunter2'",
        "param login { user: string, @secure()\nkey: string } = { user: 'me', key: 'hunter2' }",
        "module m 'm.bicep' = { name: 'm', params: { plain: password } }",
        extender('web', "url: 'db://${password}', login: login, echo: m.outputs.echo"),
      ],
      {
        'm.bicep': radiusTemplate(
          'param plain string',
          extender('inner', 'v: base64(plain)'),
          'output echo string = plain',
        ),
      },
    );
    expect([web, inner]).toMatchObject([
      { url: '(secure)', login: { user: 'me', key: '(secure)' }, echo: '(secure)' },
      { v: '(secure)' },
    ]);
  });

  test('newGuid() and utcNow() are steady if the caller can make them so, and unknown otherwise', async () => {
    const lines = [
      'param ids array = [newGuid(), newGuid()]',
      'param other string = newGuid()',
      "param day string = utcNow('yyyy-MM-dd')",
      'param now string = utcNow()',
      extender('web', 'ids: [...ids, other], times: [day, now]'),
    ];
    const request = { newGuid: (label) => label, now: new Date('2026-02-03T04:05:06Z') };
    const { web } = await properties(lines, {}, request);
    expect([new Set(web.ids).size, web.times]).toEqual([3, ['2026-02-03', '20260203T040506Z']]);
    expect((await properties(lines, {}, request)).web).toEqual(web);
    expect((await properties(lines)).web.times).toEqual([UNKNOWN, UNKNOWN]);
  });
});

describe('order', () => {
  test('conditions leave resources out, and what they guard is not evaluated', async () => {
    expect(
      await order([
        'param names array = []',
        `resource off '${EXTENDER}' = if (!empty(names)) ${extenderBody('names[0]')}`,
        `resource some '${EXTENDER}' = [for i in range(0, 3): if (i != 1) ${extenderBody("'s${i}'")}]`,
        `resource none '${EXTENDER}' = [for name in names: ${extenderBody('name')}]`,
        extender('web', "a: empty(names) ? '' : off.id, b: empty(names) ? '' : none[0].id, c: some[2].id"),
      ]),
    ).toEqual({ s0: '', s2: '', web: 's2' });
  });

  test('a batch waits for the one before, and a dependent for the whole loop', async () => {
    expect(
      await order([
        `@batchSize(2)\nresource w '${EXTENDER}' = [for i in range(0, 5): ${extenderBody("'w${i}'")}]`,
        `resource last '${EXTENDER}' = { name: 'last', dependsOn: [w], properties: { environment: 'e' } }`,
      ]),
    ).toEqual({ w0: '', w1: '', w2: 'w0 w1', w3: 'w0 w1', w4: 'w0 w1 w2 w3', last: 'w0 w1 w2 w3 w4' });
  });

  test('modules nest, loop, and pass values both ways', async () => {
    const lines = [
      extender('first'),
      "@batchSize(1)\nmodule m 'outer.bicep' = [for name in ['a', 'b']: { name: name, params: { name: name, tags: [for i in range(0, 2): '${name}${i}'], peer: first.id } }]",
      "module off 'inner.bicep' = if (1 == 2) { name: 'off', params: { name: 'off' } }",
      extender('web', 'id: m[1].outputs.id, tags: m[0].outputs.tags'),
    ];
    const files = {
      'outer.bicep': [
        'param name string\nparam tags array\nparam peer string',
        "module inner 'inner.bicep' = { name: '${deployment().name}-inner', params: { name: name } }",
        'output id string = inner.outputs.id\noutput tags array = [for tag in tags: toUpper(tag)]',
      ].join('\n'),
      'inner.bicep': radiusTemplate(
        'param name string',
        extender('r', 'by: deployment().name', 'name'),
        'output id string = r.id',
      ),
    };
    expect(await properties(lines, files)).toMatchObject({
      a: { by: 'a-inner' },
      web: { id: id('b'), tags: ['A0', 'A1'] },
    });
    expect(await order(lines, files)).toEqual({ first: '', a: 'first', b: 'a first', web: 'a b first' });
  });
});

describe('facts', () => {
  test('existing resources, properties and secrets are asked for, and then used', async () => {
    const { deployments, facts } = await render([
      `resource db '${EXTENDER}' existing = { name: 'db' }`,
      extender('web', 'id: db.id, host: db.properties.host, password: db.listSecrets().password'),
    ]);
    const [existing, web] = deployments[0].expand();
    expect(existing).toMatchObject({ kind: 'order', existingId: id('db') });

    const { value, questions } = facts.collect(web.body);
    expect(mask(value).properties).toMatchObject({ id: id('db'), host: UNKNOWN, password: UNKNOWN });
    expect(questions).toMatchObject([{ id: id('db') }, { id: id('db'), method: { name: 'listSecrets' } }]);

    facts.tell(questions[0], { id: id('db').toLowerCase(), properties: { host: 'h' } });
    facts.tell(questions[1], { password: 'hunter2' });
    const answered = facts.collect(web.body);
    expect(answered.questions).toEqual([]);
    expect(mask(answered.value).properties).toMatchObject({ id: id('db'), host: 'h', password: '(secure)' });
    expect(reveal(answered.value).properties.password).toBe('hunter2');
  });

  test("a module's resources stay undecided until its arguments are known", async () => {
    const { deployments, facts } = await render(
      [extender('db'), "module m 'm.bicep' = { name: 'm', params: { names: db.properties.shards } }"],
      {
        'm.bicep': radiusTemplate(
          'param names array',
          `resource r '${EXTENDER}' = [for name in names: ${extenderBody('name')}]`,
        ),
      },
    );
    const steps = () => deployments[0].expand().filter(({ kind }) => kind !== 'order');
    const [, undecided] = steps();
    expect(undecided.kind).toBe('undecided');
    facts.tell(facts.collect(undecided.probe).questions[0], { properties: { shards: ['x', 'y'] } });
    expect(steps().map((step) => step.id)).toEqual(['db', 'x', 'y'].map(id));
  });
});

describe('refusals', () => {
  const module = (settings) => `module m 'empty.bicep' = { name: 'm', ${settings} }`;

  test.each([
    [
      "resource r 'Microsoft.Storage/storageAccounts@2023-01-01' existing = { name: 'r' }",
      '2:10',
      'the Azure resource type Microsoft.Storage/storageAccounts',
    ],
    [
      "resource a 'Microsoft.Sql/servers@2021-11-01' existing = {\n  name: 'a'\n  resource b 'databases' existing = { name: 'b' }\n}",
      '4:12',
      'the Azure resource type Microsoft.Sql/servers/databases',
    ],
    [module("scope: resourceGroup('other')"), '2:8', 'a module with a scope of its own'],
    ['param p string = environment().name', '2:7', 'the function environment()'],
    ['var v = subscription().id', '2:5', 'the function subscription()'],
    ['var v = [for i in range(0, 1): tenant().tenantId]', '2:5', 'the function tenant()'],
    ['output o string = subscription().id', '2:8', 'the function subscription()'],
    [
      extender('r', "v: resourceId('Microsoft.Web/sites', 'a')"),
      '2:10',
      'resourceId() of anything but a Radius resource',
    ],
  ])('%j in a module is named, with its line', async (text, position, construct) => {
    const files = { 'lib/m.bicep': radiusTemplate(text), 'lib/empty.bicep': '// empty' };
    const lines = ["module m 'lib/m.bicep' = { name: 'm' }", extender('known')];
    expect(failuresOf(await render(lines, files, { engine: 'Direct' }))).toEqual([
      expect.stringContaining(
        `BuildFailed: lib/m.bicep:${position}: the Direct engine cannot run ${construct}`,
      ),
    ]);
    const delegated = await render(lines, files);
    expect(delegated.files[0].delegationReason).toBe(`lib/m.bicep:${position} uses ${construct}`);
    expect(propertiesByName(delegated)).toHaveProperty('known');
  });

  test.each([
    [
      'a division by zero',
      ['param n int = 0', 'var v = 1 / n', extender('r', 'v: v')],
      /^BuildFailed: main.bicep:3:5: "v" cannot be evaluated/,
    ],
    [
      'a secure name',
      ["@secure()\nparam p string = 'a'", extender('r', '', 'p')],
      /^BuildFailed: main.bicep:4:10: .* a name cannot come from a secure value/,
    ],
    [
      "a module's bad argument",
      ['param n int = 0', "module m 'm.bicep' = { name: 'm', params: { n: n } }"],
      /^InvalidParameters: main.bicep:3:8: .* at least 1 \(declared at m.bicep:2:7\)/,
    ],
    [
      'a long loop',
      ['param n int = 801', `resource r '${EXTENDER}' = [for i in range(0, n): ${extenderBody("'r${i}'")}]`],
      /^LimitExceeded: main.bicep:3:10: .* 800 items/,
    ],
  ])('%s is found before any write', async (_name, lines, expected) => {
    const files = { 'm.bicep': '@minValue(1)\nparam n int' };
    expect(failuresOf(await render(lines, files))).toEqual([expect.stringMatching(expected)]);
  });
});
