import { expect, test } from '@jest/globals';
import { releaseFromFlags } from './from-flags.ts';

const create = (flags, name = 'shop') =>
  releaseFromFlags(name, 'apps', { source: 'shop', path: './', interval: '1m', ...flags });

test('the defaults are those of flux create kustomization', () => {
  expect(create({}).spec).toEqual({
    sourceRef: { kind: 'GitRepository', name: 'shop' },
    path: './',
    interval: '1m',
    prune: false,
  });
});

test('references have a kind in any case, a namespace after the last dot, an alias and a path', () => {
  const { spec } = create({
    source: 'ocirepository/shop.v2.platform',
    templateSource: ['app=Bucket/templates.shared:./bicep', 'plain'],
    parametersFrom: ['secret/db.prod'],
  });
  expect(spec.sourceRef).toEqual({ kind: 'OCIRepository', name: 'shop.v2', namespace: 'platform' });
  expect(spec.templateSources).toEqual([
    { alias: 'app', kind: 'Bucket', name: 'templates', namespace: 'shared', path: './bicep' },
    { kind: 'GitRepository', name: 'plain' },
  ]);
  expect(spec.parametersFrom).toEqual([{ kind: 'Secret', name: 'db.prod' }]);
});

test.each([
  ['3', 3],
  ['9223372036854775807', 9223372036854775807n],
  ['true', true],
  ['["a"]', ['a']],
  ['"3"', '3'],
  ['1.10', '1.10'],
  ['1e3', '1e3'],
  ['007', '007'],
  ['a=b,c', 'a=b,c'],
  ['', ''],
])('--parameter p=%s', (text, value) => {
  expect(create({ parameter: [`p=${text}`] }).spec.parameters).toEqual({ p: value });
});

test.each([
  [{ source: 'HelmChart/x' }, 'spec.sourceRef.kind "HelmChart" must be one of GitRepository, OCIRepository'],
  [{ source: 'GitRepository/' }, 'spec.sourceRef.name ""'],
  [{ group: 'a/b' }, 'spec.group "a/b"'],
  [{ label: ['a b=c'] }, 'metadata.labels "a b"'],
  [{ label: ['a=b/c'] }, 'metadata.labels.a "b/c"'],
  [{ path: './../x' }, 'must stay inside the source'],
  [{ interval: '5' }, '--interval: "5" is not a duration'],
  [{ retryInterval: '10ms' }, '--retry-interval: 10ms is less than 1s'],
  [{ env: ['STAGE'] }, '--env: write "STAGE" as NAME=VALUE'],
  [{ envFrom: ['db'] }, 'Secret/<name> or ConfigMap/<name>'],
])('%j is refused', (flags, message) => {
  expect(() => create(flags)).toThrow(message);
});

test('so is a name that Kubernetes would refuse', () => {
  expect(() => create({}, 'Shop')).toThrow('metadata.name "Shop"');
});

test('a dependency has its namespace first, as in flux', () => {
  expect(create({ dependsOn: ['db', 'platform/env'] }).spec.dependsOn).toEqual([
    { name: 'db' },
    { namespace: 'platform', name: 'env' },
  ]);
});
