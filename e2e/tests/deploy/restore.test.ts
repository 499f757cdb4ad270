import { expect, test } from '@jest/globals';
import { CONFIG_MAP, SECRET } from '../../../pkg/kube/objects.ts';
import { loseAndRestore, ownedBy } from '../../harness/backup.ts';
import { deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

const version = (text) =>
  deployment('app', extender('db', `text: '${text}'`), `output ${text} string = 'here'`);

for (const withStatus of [true, false]) {
  test(
    `a release that is restored ${withStatus ? 'with' : 'without'} its status keeps its history and its outputs`,
    inScenario(async (s) => {
      const source = await s.git('all', { ...environmentFiles(s.name), ...version('one') });
      const writeOutputsTo = { configMapName: 'out', secretName: 'out' };
      const release = await s.release('shop', { sourceRef: source.ref, writeOutputsTo });
      await release.ready();
      await source.commit(version('two'));
      const { history } = await release.ready();
      const outputs = () =>
        Promise.all(
          [CONFIG_MAP, SECRET].map(async (kind) =>
            Object.keys(
              (await cluster.kube.get(kind, { namespace: s.name, name: 'out' }, cluster.signal)).data,
            ),
          ),
        );

      const backup = await release.get();
      // New outputs start another run. The status shows the suspension only once that run has ended.
      await release.patch({ spec: { suspend: true } });
      await release.ready();
      await loseAndRestore(s, release, { backup, withStatus });
      await release.patch({ spec: { suspend: null } });
      await release.request();
      expect((await release.ready()).history).toEqual(history);
      expect(await ownedBy(s, await release.get())).toHaveLength(4);

      await source.commit(version('three'));
      expect((await release.ready()).history.map((entry) => entry.version)).toEqual([3, 2, 1]);
      expect(await outputs()).toEqual([['three'], ['three']]);
      await release.patch({ spec: { rollbackTo: 1 } });
      await release.ready();
      expect((await s.resource('Applications.Core/extenders/db')).properties.text).toBe('one');
    }),
  );
}
