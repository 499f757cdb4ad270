// Under `make e2e-cluster` this is the check of our evaluator. The local stack's engine is a stand-in that uses
// that same evaluator, so there it checks only that a hand-off passes on all that a template needs.
import { expect, test } from '@jest/globals';
import { parseJson, stringifyJson } from '../../../pkg/base/json/json.ts';
import { withoutWriteTag } from '../../../pkg/radius/tags.ts';
import { application, container, CORE, deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { Scenario } from '../../harness/scenario.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster } = useStack();

const CASES = {
  'parameters of every type': {
    'app.bicep': application(
      'shop',
      "param replicas int\nparam debug bool\nparam args array\nparam labels object\nparam tier string = 'front'",
      `resource web 'Applications.Core/containers@${CORE}' = {
        name: 'web'
        tags: { tier: tier }
        properties: {
          application: app.id
          container: { image: 'example.test/web:1', args: args, env: { DEBUG: { value: string(debug) } } }
          extensions: [{ kind: 'manualScaling', replicas: replicas }, { kind: 'kubernetesMetadata', labels: labels }]
        }
      }`,
    ),
    'app.bicepparam': `using './app.bicep'
      param replicas = 2
      param debug = true
      param args = ['[not an expression]', 'caf\u00e9']
      param labels = { team: 'checkout' }`,
  },
  'loops, conditions and functions': deployment(
    'app',
    "param names array = ['one', 'two', 'three']",
    'func shout(text string) string => toUpper(text)',
    `resource each 'Applications.Core/extenders@${CORE}' = [for (name, i) in names: if (i != 1) {
      name: name
      properties: {
        environment: environment
        resourceProvisioning: 'manual'
        hashes: [uniqueString(name), guid(name), base64(name)]
        text: [shout(name), format('{0:D3}', i), string({ a: [i, null] }), join(sort(names, (a, b) => a < b), '/')]
        merged: union({ a: { b: 1 } }, { a: { c: i } }, toObject(names, key => key, key => length(key)))
        subnet: cidrSubnet('10.0.0.0/16', 24, i)
        fallback: json('null') ?? 'none'
      }
    }]`,
  ),
  'modules, references and secrets': {
    'db.bicep': deployment(
      'db',
      'param host string',
      extender('db', "host: host\nsecrets: { password: 'for-the-test' }"),
      'output id string = db.id',
    )['db.bicep'],
    'app.bicep': application(
      'shop',
      "module data 'db.bicep' = { name: 'data', params: { environment: environment, host: 'db.example.test' } }",
      container('web', undefined, 'connections: { db: { source: data.outputs.id } }'),
      extender('cache', "port: 6379\nsecrets: { token: 'for-the-test' }"),
      extender('client', 'port: cache.properties.port\ntokenLength: length(cache.listSecrets().token)'),
    ),
    'app.bicepparam': "using './app.bicep'",
  },
};

/** The records of a deployment, by ID, without the scenario's name. */
async function storedBy(engine, files) {
  const s = await Scenario.create(cluster);
  try {
    await (
      await s.release('platform', { sourceRef: (await s.git('platform', environmentFiles(s.name))).ref })
    ).ready();
    const release = await s.release('shop', { sourceRef: (await s.git('app', files)).ref, engine });
    const { inventory, deployments } = await release.ready();
    expect(deployments.map((each) => each.engine)).toEqual([engine]);

    const stored = {};
    for (const entry of inventory.entries) {
      const { systemData, ...record } = withoutWriteTag(
        (await cluster.radius.get(entry, cluster.signal)).record,
      );
      record.properties.status?.outputResources?.sort((a, b) => a.id.localeCompare(b.id));
      stored[entry.id.replace(/.*\/providers\//i, '')] = record;
    }
    return parseJson(
      stringifyJson(stored).replaceAll(s.name, 'name').replaceAll('resourcegroups', 'resourceGroups'),
    );
  } finally {
    await s.abandon();
  }
}

test.each(Object.entries(CASES))(
  "Direct and Radius's engine store the same resources for %s",
  async (_name, files) => {
    const direct = await storedBy('Direct', files);
    expect(Object.keys(direct).length).toBeGreaterThan(1);
    expect(await storedBy('Radius', files)).toEqual(direct);
  },
);
