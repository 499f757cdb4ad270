import { expect, test } from '@jest/globals';
import { RADIUS_RELEASE } from '../../../api/names.ts';
import { environmentFiles } from '../../harness/bicep.ts';
import { outputOf } from '../../harness/program.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

const sourceRef = { kind: 'GitRepository', name: 'absent' };

test(
  'the API server refuses a spec that could never work',
  inScenario(async (s) => {
    const refusals = [
      [{ interval: '5' }, 'spec.interval'],
      [{ interval: '0s' }, 'must be at least 1s'],
      [{ timeout: '1d' }, 'spec.timeout'],
      [{ prune: undefined }, 'spec.prune: Required'],
      [{ path: 'apps/../../other' }, 'must stay inside the source'],
      [{ templateSources: [{ ...sourceRef, path: '..' }] }, 'must stay inside the source'],
      [{ sourceRef: { kind: 'HelmChart', name: 'x' } }, 'Unsupported value: "HelmChart"'],
      [{ group: 'a/b' }, 'spec.group'],
      [{ parametersFrom: [{ kind: 'Secret', name: 'db', parameter: 'password' }] }, 'parameter needs a key'],
      [{ dependsOn: [{ kind: 'HelmRelease', name: 'a' }] }, 'give the apiVersion'],
      [{ dependsOn: [{ apiVersion: 'apps/v1', name: 'a' }] }, 'give the kind'],
      [{ kubeConfig: {} }, 'exactly one of secretRef and configMapRef'],
    ];
    for (const [spec, message] of refusals)
      await expect(s.release('bad', { sourceRef, ...spec })).rejects.toThrow(message);
  }),
);

test(
  'dependsOn needs no apiVersion for our own kinds, and kubeConfig takes a Secret alone',
  inScenario(async (s) => {
    const dependsOn = [
      { name: 'a' },
      { kind: 'RadiusRelease', name: 'b' },
      { kind: 'RadiusCredential', name: 'c' },
    ];
    const spec = { sourceRef, suspend: true, dependsOn, kubeConfig: { secretRef: { name: 'prod' } } };
    expect((await (await s.release('shop', spec)).get()).spec).toMatchObject(spec);
  }),
);

test(
  'the group cannot be changed, added or removed',
  inScenario(async (s) => {
    const named = await s.release('named', { sourceRef });
    const unnamed = await s.release('unnamed', { sourceRef, group: undefined });
    await expect(named.patch({ spec: { group: 'other' } })).rejects.toThrow('group is immutable');
    await expect(named.patch({ spec: { group: null } })).rejects.toThrow('group is immutable');
    await expect(unnamed.patch({ spec: { group: 'other' } })).rejects.toThrow('group is immutable');
  }),
);

test(
  'of radius, only insecure can change, and a token waits for it',
  inScenario(async (s) => {
    const radius = { url: cluster.stack.env.RADIUS_URL, secretRef: { name: 'auth' } };
    await s.setData('Secret', 'auth', { token: 'sesame' });
    const { ref } = await s.git('all', environmentFiles(s.name));
    const release = await s.release('remote', { sourceRef: ref, radius });
    expect(await release.reaches('AccessDenied')).toMatchObject({
      isStalled: true,
      message: expect.stringContaining('radius.insecure'),
    });
    expect(await s.resource()).toBeUndefined();
    for (const change of [
      null,
      { url: `${radius.url}/` },
      { secretRef: null },
      { secretRef: { name: 'other' } },
    ])
      await expect(release.patch({ spec: { radius: change } })).rejects.toThrow('radius is immutable');
    await release.patch({ spec: { radius: { insecure: true } } });
    await release.ready();
  }),
);

test(
  'a release that no controller has seen is not healthy to kstatus, and its integers are exact',
  inScenario(async (s) => {
    const release = await s.release('new', {
      sourceRef,
      suspend: true,
      parameters: { big: 9223372036854775807n },
    });
    expect(await release.get()).toMatchObject({ status: { observedGeneration: -1 } });
    expect((await release.get()).spec.parameters.big).toBe(9223372036854775807n);
  }),
);

test(
  'kubectl lists releases with their readiness, also in the category fluxcd',
  inScenario(async (s) => {
    await (await s.release('shop', { sourceRef })).reaches('ArtifactFailed');
    const table = await outputOf('kubectl', ['get', 'fluxcd', '-n', s.name], { env: cluster.stack.env });
    expect(table).toMatch(/^NAME +AGE +READY +STATUS\n\S*shop +\S+ +False +GitRepository\/.*does not exist/);
  }),
);

test(
  'an inventory from a newer controller is left as it is, and Orphan still frees the release',
  inScenario(async (s) => {
    const release = await s.release('shop', { sourceRef });
    await release.reaches('ArtifactFailed');
    await release.patch({ spec: { suspend: true } });
    const inventory = {
      version: 99,
      entries: [{ id: s.address('Applications.Core/extenders/x').id, apiVersion: 'v' }],
    };
    const witness = await s.release('witness', { sourceRef });
    await witness.reaches('ArtifactFailed');
    await cluster.kube.patch(
      RADIUS_RELEASE,
      release,
      { type: 'merge', subresource: 'status', body: { status: { inventory } } },
      cluster.signal,
    );

    await release.patch({ spec: { suspend: false } });
    await release.delete();
    await witness.request();
    await witness.reaches('ArtifactFailed');
    expect((await release.get()).status.inventory).toEqual(inventory);

    await release.patch({ spec: { deletionPolicy: 'Orphan' } });
    await release.gone();
  }),
);
