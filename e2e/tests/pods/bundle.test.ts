import { expect, test } from '@jest/globals';
import { readyCondition } from '../../../api/release.ts';
import { environmentFiles } from '../../harness/bicep.ts';
import { TestCli } from '../../harness/cli.ts';
import { eventually } from '../../harness/eventually.ts';
import { writeFiles } from '../../harness/files.ts';
import { outputOf } from '../../harness/program.ts';
import { TestRelease } from '../../harness/release.ts';
import { useStack } from '../../harness/suite.ts';
import { answerOf, webFiles } from '../../harness/web.ts';

const { cluster, inScenario } = useStack();

test(
  'each update of a bundle by kubectl reaches a pod, with no failure on the way',
  inScenario(async (s) => {
    const { folder } = s.placeFor('shop');
    const release = new TestRelease(cluster, s.name, 'shop');
    for (const tag of ['web:1', 'web:2', 'web:3']) {
      await writeFiles(folder, { ...environmentFiles(s.name), ...webFiles(tag) });
      const { stdout } = await new TestCli(s).ok(`bundle ${folder} --name shop --group ${s.name}`);
      await outputOf('kubectl', ['apply', '--filename=-'], { env: cluster.stack.env, input: stdout });
      await release.ready();
      await eventually(async () => expect(await answerOf(s)).toBe(tag), 500);
    }
    expect(release.history.map(readyCondition).filter((ready) => ready?.status === 'False')).toEqual([]);
    expect((await release.events()).filter(({ type }) => type === 'Warning')).toEqual([]);
  }),
);
