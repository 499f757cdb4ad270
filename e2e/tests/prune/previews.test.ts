// Applies docs/examples/previews. Filling in the templates for each pull request stands in for the two generators.
import { cpSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import pLimit from 'p-limit';
import { parseAllDocuments, stringify } from 'yaml';
import { type RadiusRelease, readyCondition } from '../../../api/release.ts';
import { generate } from '../../harness/argo-cd.ts';
import { deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { outputOf } from '../../harness/program.ts';
import { TestRelease } from '../../harness/release.ts';
import { Scenario } from '../../harness/scenario.ts';
import { GitSource } from '../../harness/sources.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster } = useStack();
const EXAMPLE = fileURLToPath(new URL('../../../docs/examples/previews', import.meta.url));
const NUMBERS = Array.from({ length: 20 }, (_, index) => index + 1);
/** Each close lists all of Radius. */
const PATIENCE_MS = 1_800_000;

const kubectl = (args: string[], input?: string) =>
  outputOf('kubectl', args, { input, env: cluster.stack.env });
const releaseOf = (number: number) => new TestRelease(cluster, 'previews', `shop-pr-${number}`);

/** They queue for the controller, so the test's patience starts again with each of its requests to Radius. */
async function untilAll(
  numbers: number[],
  isDone: (release: RadiusRelease | undefined) => boolean,
): Promise<void> {
  const pending = () => numbers.map(releaseOf).filter((each) => !isDone(cluster.releases.get(each)));
  const requests = () => statSync(join(cluster.stack.dir, 'audit.log')).size;
  while (pending().length > 0) {
    const before = requests();
    await eventually(() => {
      if (requests() === before) expect(pending().map((each) => cluster.releases.get(each))).toEqual([]);
    }, 250);
  }
}

/** The last object of a file, with its placeholders filled. One that the generator does not have is an error. */
function stamp(file: string, placeholder: RegExp, values: Record<string, string>) {
  const template = JSON.stringify(parseAllDocuments(readFileSync(join(EXAMPLE, file), 'utf8')).at(-1));
  return JSON.parse(
    template.replace(placeholder, (whole, key: string) => {
      if (values[key] === undefined) throw new Error(`${file}: ${whole} is not a value of a pull request`);
      return values[key];
    }),
  );
}

/** The manifests of a pull request, source first. Odd ones are Argo CD's, and even ones Flux's. */
async function manifestsOf(number: number, sha: string, shop: GitSource): Promise<string[]> {
  if (number % 2 === 0) {
    const { spec } = stamp('resourceset.yaml', /<< inputs\.(\w+)(?: \| quote)? >>/g, {
      id: String(number),
      sha,
    });
    spec.resources[0].spec.url = shop.url;
    return spec.resources.map((each: object) => stringify(each));
  }
  const values = { number: String(number), head_sha: sha };
  const { metadata, spec } = stamp('applicationset.yaml', /\{\{\.(\w+)\}\}/g, values).spec.template;
  const { stdout, stderr } = await generate(cluster.stack, {
    repository: shop.place.folder,
    name: metadata.name,
    namespace: spec.destination.namespace,
    revision: spec.source.targetRevision,
    path: spec.source.path,
    parameters: spec.source.plugin.parameters,
  });
  expect(stderr).toBe('');
  return stdout.split(/^---$/m).slice(1);
}

/** Every line of Radius and of the cluster that names a preview. Events expire by themselves. */
async function traces(): Promise<string[]> {
  const { radius, signal } = cluster;
  const groups = { id: '/planes/radius/local/resourcegroups', apiVersion: '2023-10-01-preview' };
  const lists = (await radius.types(signal)).map((type) => radius.list(type, undefined, signal));
  const records = (await Promise.all([radius.items(groups, signal), ...lists])).flat();
  const kinds =
    'namespaces,radiusreleases,gitrepositories,configmaps,secrets,deployments,pods,services,roles';
  const columns = '--output=custom-columns=:kind,:metadata.namespace,:metadata.name';
  const objects = (await kubectl(['get', kinds, '--all-namespaces', columns])).split('\n');
  return [...records.map(({ id }) => id as string), ...objects].filter((line) => line.includes('shop-pr-'));
}

test(
  'twenty previews open and close, and leave nothing but what they shared',
  async () => {
    const shared = await Scenario.create(cluster, 'shop-shared');
    await using _untrusting = await cluster.restartController(`--trusted-namespaces=${shared.name}`);
    const catalog = extender('catalog', "host: 'catalog.example.test'");
    await shared.setData('ConfigMap', 'files', {
      ...environmentFiles(shared.name),
      ...deployment('catalog', catalog),
    });
    const platform = await shared.release('platform', { sourceRef: { kind: 'ConfigMap', name: 'files' } });
    await kubectl(['apply', '-f', join(EXAMPLE, 'account.yaml')]);
    await platform.ready();
    const sharedState = async () => [
      await shared.writes(),
      await shared.resource('Applications.Core/extenders/catalog'),
      await shared.resource('Applications.Core/environments/prod'),
      await kubectl(['get', 'namespace', shared.name, 'previews', '--output=yaml']),
    ];
    const before = await sharedState();

    const shop = new GitSource(shared.placeFor('shop'));
    cpSync(join(EXAMPLE, 'shop'), shop.place.folder, { recursive: true });
    await shop.push({});
    const sha = await outputOf('git', ['rev-parse', 'HEAD'], { cwd: shop.place.folder });
    const previews = await pLimit(2).map(NUMBERS, (number) => manifestsOf(number, sha, shop));
    const send = (verb: string[], manifests: (string | undefined)[]) =>
      kubectl([...verb, '-f', '-'], manifests.join('\n---\n'));
    const remove = (manifests: (string | undefined)[]) => send(['delete', '--wait=false'], manifests);

    const [lasting, hasty] = [previews.slice(0, 18), previews.slice(18)];
    await send(['apply'], lasting.flat());
    await untilAll(NUMBERS.slice(0, 18), (release) => release?.status?.lastAppliedRevision !== undefined);
    const open = await traces();
    for (const name of NUMBERS.slice(0, 18).map((number) => `shop-pr-${number}`)) {
      const own = `/${name}/providers/Applications.Core/environments/${name}$`;
      for (const trace of [own, `^Namespace .* ${name}$`, `^Deployment +${name}-shop +web$`])
        expect(open).toContainEqual(expect.stringMatching(new RegExp(trace, 'i')));
    }
    expect(await kubectl(['get', 'deployment/web', '-n', 'shop-pr-1-shop', '--output=yaml'])).toMatch(
      new RegExp(`CONNECTION_CATALOG_HOST.*ghcr.io/example/shop:${sha}`, 's'),
    );

    // Two close as soon as they have begun to write.
    await send(['apply'], hasty.flat());
    await Promise.all(
      hasty.map(async (manifests, index) => {
        await eventually(async () =>
          expect((await releaseOf(19 + index).get()).status?.inventory?.entries[0]).toBeDefined(),
        );
        await remove(manifests);
      }),
    );

    // Six lose their source first, six their release, and six both at once, in the foreground as Argo CD deletes.
    const [sourceFirst, releaseFirst, together] = [
      lasting.slice(0, 6),
      lasting.slice(6, 12),
      lasting.slice(12),
    ];
    await remove([...sourceFirst.map(([source]) => source), ...releaseFirst.map(([, release]) => release)]);
    await untilAll(
      NUMBERS.slice(0, 6),
      (release) => release !== undefined && readyCondition(release)?.reason === 'ArtifactFailed',
    );
    await untilAll(NUMBERS.slice(6, 12), (release) => release === undefined);
    expect(await traces()).toContainEqual(expect.stringMatching(/^Deployment +shop-pr-1-shop /));
    await remove([...sourceFirst.map(([, release]) => release), ...releaseFirst.map(([source]) => source)]);
    await send(['delete', '--wait=false', '--cascade=foreground'], together.flat());
    await untilAll(NUMBERS, (release) => release === undefined);

    await eventually(async () => expect(await traces()).toEqual([]), 2000);
    expect(await sharedState()).toEqual(before);
    await platform.delete();
    await platform.gone();
    await kubectl(['delete', '-f', join(EXAMPLE, 'account.yaml'), '--wait=false']);
  },
  PATIENCE_MS,
);
