import { readFile } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import { CORE, deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

test(
  'a name that would change a URL is never sent, tags arrive as written, and a path or a message stays one log line',
  inScenario(async (s) => {
    const [names, tag] = [
      ['db?force=true', 'db#a', 'db%2F..%2Fother', 'd b', 'dé'],
      'a "b" & <c>\\d\n${e} é',
    ];
    const odd = (name) => `resource odd 'Applications.Core/extenders@${CORE}' = {
      name: '${name}'
      properties: { environment: environment, resourceProvisioning: 'manual', value: 'odd' }
    }`;
    const tagged = extender('db', "value: 'plain'").replace(
      "name: 'db'",
      "name: 'db'\ntags: { note: loadTextContent('tag.txt') }",
    );
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      ...deployment('db', tagged),
      'tag.txt': tag,
    });
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();
    const stored = await s.resource('Applications.Core/extenders/db');
    expect(stored.tags.note).toBe(tag);

    const forged = '","name":"forged';
    await source.commit({
      ...Object.assign({}, ...names.map((name, index) => deployment(`odd${index}`, odd(name)))),
      ...deployment('up', odd('..')),
      [`${forged}.bicepparam`]: "using './missing.bicep'",
    });
    const { deployments } = await release.reaches('TemplateNotFound');
    expect(deployments.find(({ path }) => path === 'up.bicepparam').message).toMatch(
      /^up.bicep:3.*cannot be a name/,
    );
    expect(await s.resource('Applications.Core/extenders/db')).toEqual(stored);
    expect(deployments.filter(({ path }) => path.startsWith('odd')).map(({ message }) => message)).toEqual(
      names.map((name) => expect.stringContaining(`Radius refuses the name ${JSON.stringify(name)}`)),
    );
    expect((await s.writes()).slice(3)).toEqual([]);

    const lines = (await readFile(`${cluster.stack.dir}/controller.log`, 'utf8'))
      .split('\n')
      .filter((line) => line.includes('forged'));
    expect(lines.map((line) => JSON.parse(line).name)).toEqual(Array(Math.max(lines.length, 1)).fill('shop'));
  }),
);
