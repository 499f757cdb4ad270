import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { useStack } from '../../harness/suite.ts';
import { repository } from '../../stack/toolchain.ts';

const { cluster, inScenario } = useStack();

const read = async (path) => parse(await readFile(join(repository, 'deploy/components', path), 'utf8'));

async function shippedQueries() {
  const rules = await read('prometheus-rules/prometheus-rules.yaml');
  const dashboard = await read('grafana-dashboard/flux-radius.json');
  return [
    ...rules.spec.groups.flatMap((group) => group.rules.map(({ expr }) => expr)),
    ...dashboard.panels.flatMap(({ targets }) => targets.map(({ expr }) => expr)),
    ...dashboard.templating.list.flatMap(({ query }) => /^label_values\((.*), \w+\)$/.exec(query)?.[1] ?? []),
  ];
}

/** Each metric of a query, with the text that one of its samples must hold. */
function selectorsOf(query) {
  const grouped = [...query.matchAll(/\bby \((.*?)\)/g)].flatMap(([, labels]) => labels.split(', '));
  const bare = query.replace(/\b(by|on) \(.*?\)|\[.*?\]|\b(and|or|unless)\b/g, '').replace(/\s+\(/g, '(');
  return [...bare.matchAll(/\b([a-z]\w*)\b(?!\()(?:\{(.*?)\})?/g)].map(([, name, matchers = '']) => ({
    name,
    parts: [
      ...grouped.map((label) => `${label}="`),
      ...[...matchers.matchAll(/(\w+)([=!~]+)".*?"/g)].map(([whole, label, operator]) =>
        operator === '=' ? whole : `${label}="`,
      ),
    ],
  }));
}

test(
  'the controller serves every metric and label that the rules and the dashboard name',
  inScenario(async (scenario) => {
    const files = { ...environmentFiles(scenario.name), ...deployment('app', extender('cache')) };
    const release = await scenario.release('shop', { sourceRef: (await scenario.git('shop', files)).ref });
    await release.ready();
    // The second run hits the caches, and by its end the first has been counted.
    await release.request();
    await release.ready();

    const samples = (await (await fetch(cluster.stack.env.METRICS_URL)).text()).split('\n');
    const isServed = ({ name, parts }) =>
      samples.some((line) => line.split(/[{ ]/)[0] === name && parts.every((part) => line.includes(part)));
    const selectors = (await shippedQueries()).map(selectorsOf);
    expect(selectors).not.toContainEqual([]);
    expect(selectors.flat().filter((selector) => !isServed(selector))).toEqual([]);
  }),
);
