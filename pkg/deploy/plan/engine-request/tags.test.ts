import { expect, test } from '@jest/globals';
import { evaluate } from '../../../arm/expression/evaluate.ts';
import { moduleOf, resource, symbolic } from '../../../arm/testing/templates.ts';
import { withTag } from './tags.ts';

const radius = (properties, more = {}) => ({
  import: 'radius',
  type: 'Radius.Data/things@v1',
  properties,
  ...more,
});

test.each([
  ['absent', undefined, null, {}],
  ['an object', { team: "[parameters('given')]" }, 'shop', { team: 'shop' }],
  ['an expression', "[parameters('given')]", { team: 'shop', owner: 'forged' }, { team: 'shop' }],
  ['an expression that gives null', "[parameters('given')]", null, {}],
])('the tag goes beside tags that are %s', (_form, tags, given, theirs) => {
  const { resources } = withTag({ resources: { it: radius({ name: 'it', tags }) } }, 'owner', "o'ours");
  expect(evaluate(resources.it.properties.tags, { call: () => given })).toEqual({
    ...theirs,
    owner: "o'ours",
  });
});

test('modules are tagged too, but not what is existing or foreign, nor the original', () => {
  const untouched = {
    read: radius({ name: 'read' }, { existing: true }),
    azure: { type: 'Microsoft.Network/dnsZones', name: 'a.test', properties: {} },
    aws: { import: 'aws', type: 'AWS.S3/Bucket@default', properties: {} },
  };
  const around = (inner) => ({
    resources: {
      ...untouched,
      part: { type: 'Microsoft.Resources/deployments', properties: { template: { resources: { inner } } } },
    },
  });
  const template = around(radius({ name: 'inner' }));
  expect(withTag(template, 'owner', 'ours')).toEqual(
    around(radius({ name: 'inner', tags: { owner: 'ours' } })),
  );
  expect(template).toEqual(around(radius({ name: 'inner' })));
});

test('a template with `extensions` in place of `imports` is tagged in the same way', () => {
  const extensions = { r: { name: 'Radius' }, cluster: { name: 'Kubernetes' } };
  const templateWith = (more) => {
    const written = (name) => resource(name, null, { properties: { name, ...more } });
    const resources = {
      outer: written('outer'),
      part: moduleOf('part', symbolic({ inner: written('inner') })),
      read: resource('read', null, { existing: true }),
      // Its type could be one of Radius's, so only the extension behind the alias tells that it is foreign.
      foreign: resource('foreign', null, { extension: 'cluster', type: 'networking.k8s.io/Ingress' }),
    };
    return symbolic(resources, { extensions });
  };
  expect(withTag(templateWith({}), 'owner', 'ours')).toEqual(templateWith({ tags: { owner: 'ours' } }));
});
