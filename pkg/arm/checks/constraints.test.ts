// `@validate()`, in the form that Bicep's own tests show it to compile to.
import { expect, test } from '@jest/globals';
import { checkSupport } from './support.ts';
import { rootScope } from '../testing/templates.ts';
import { reveal } from '../value.ts';

const name = {
  type: 'string',
  validate: ["[lambda('x', startsWith(lambdaVariables('x'), variables('prefix')))]", 'start it with shop'],
};
const NAME = { $ref: '#/definitions/name' };
const variants = { propertyName: 'kind', mapping: { a: { type: 'object', properties: { n: NAME } } } };

function parameter(type, value) {
  const template = { definitions: { name }, variables: { prefix: 'shop' }, parameters: { p: type } };
  checkSupport(template);
  return reveal(rootScope(template, {}, { p: value }).parameter('p'));
}

test.each([
  [name, (text) => text, '"p" is refused by @validate(): start it with shop'],
  [{ ...NAME, validate: ["[lambda('x', true())]"] }, (text) => text, '"p" is refused'],
  [{ type: 'array', items: NAME }, (text) => ['shop', text], '"p" at /1 is refused'],
  [{ type: 'object', properties: { n: NAME } }, (text) => ({ N: text }), '"p" at /N is refused'],
  [{ type: 'object', discriminator: variants }, (text) => ({ kind: 'a', n: text }), '"p" at /n is refused'],
  [{ type: 'secureObject', additionalProperties: NAME }, (text) => ({ key: text }), '"p" has a part that is'],
])('a value of %j has to satisfy it', (type, holding, message) => {
  expect(parameter(type, holding('shop-1'))).toEqual(holding('shop-1'));
  expect(() => parameter(type, holding('other'))).toThrow(message);
});

test('null is not given to it', () => {
  expect(parameter({ ...NAME, nullable: true }, null)).toBe(null);
});

test('its own error does not quote a secret', () => {
  const type = { type: 'securestring', validate: ["[lambda('x', greater(int(lambdaVariables('x')), 1))]"] };
  expect(() => parameter(type, 'hunter2')).toThrow('the reason is withheld');
});

test('an output has to satisfy it', () => {
  const template = { variables: { prefix: 'shop' }, outputs: { o: { ...name, value: 'other' } } };
  expect(() => rootScope(template).output('o')).toThrow('its value is refused by @validate()');
});
