import { afterAll, expect, test } from '@jest/globals';
import { openWarmCompiler } from '../bicep/testing/test-compiler.ts';
import { preview } from './preview.ts';
import { failuresOf, renderFiles } from './testing/render-files.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());

function render(lines, kubeConfig = '') {
  const head = `param ns string = 'shop'\nextension kubernetes with { namespace: ns, kubeConfig: '${kubeConfig}' }`;
  return renderFiles(bicep.compiler, { 'main.bicep': [head, ...lines].join('\n') }, { path: 'main.bicep' });
}

async function previewOf(...lines) {
  const rendering = await render(lines);
  expect(failuresOf(rendering)).toEqual([]);
  return preview(rendering);
}

test("the namespace is the object's own, else the extension's, and none for a cluster-wide kind", async () => {
  const objects = await previewOf(
    "resource a 'core/ConfigMap@v1' = { metadata: { name: 'a' } }",
    "resource b 'core/ConfigMap@v1' = { metadata: { name: 'b', namespace: 'own' } }",
    "resource c 'core/Namespace@v1' = { metadata: { name: 'c' } }",
    "resource d 'example.test/Issuer@v1' = { metadata: { name: 'd', namespace: '' } }",
  );
  expect(objects.map(({ id, body }) => [id.replace('/planes/kubernetes/local', ''), body.metadata])).toEqual([
    ['/namespaces/shop/providers/core/ConfigMap/a', { name: 'a', namespace: 'shop' }],
    ['/namespaces/own/providers/core/ConfigMap/b', { name: 'b', namespace: 'own' }],
    ['/providers/core/Namespace/c', { name: 'c' }],
    ['/providers/example.test/Issuer/d', { name: 'd' }],
  ]);
});

test("a name is known before its object exists, and a Secret's data is masked though it is plain text", async () => {
  const [secret, settings] = await previewOf(
    "resource s 'core/Secret@v1' = { metadata: { name: 's' }, data: { a: 'YQ==' }, stringData: { b: 'b' } }",
    "resource c 'core/ConfigMap@v1' = {\nmetadata: { name: 'c' }\ndata: { at: '${s.metadata.name}.${s.metadata.namespace}', type: s.type }\n}",
  );
  expect(secret.body).toEqual({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 's', namespace: 'shop' },
    data: { a: '(secure)', b: '(secure)' },
  });
  expect(settings.body.data).toEqual({ at: 's.shop', type: '(known after deployment)' });
});

test.each([
  ["'a'", 'YQ==', "the kubeConfig of extension kubernetes must be ''"],
  ["'a/b'", '', 'the object has no valid name'],
  ['hidden', '', 'a name cannot come from a secure value'],
])('the name %s with the kubeConfig %j is refused', async (name, kubeConfig, problem) => {
  const lines = [
    `resource a 'core/ConfigMap@v1' = { metadata: { name: ${name} } }`,
    "@secure()\nparam hidden string = 'x'",
  ];
  const [failure] = failuresOf(await render(lines, kubeConfig));
  expect(failure).toContain('BuildFailed: main.bicep:3:10');
  expect(failure).toContain(problem);
});
