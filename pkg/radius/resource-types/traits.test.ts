import { expect, test } from '@jest/globals';
import { traitsOfType } from './traits.ts';

test.each([
  'Applications.Core/environments',
  'RADIUS.CORE/ENVIRONMENTS',
  'Radius.Core/recipePacks',
  'Radius.Core/terraformSettings',
  'Radius.Core/helmSettings',
  'Microsoft.Resources/deployments',
  'System.Resources/resourceproviders',
])("%s decides what runs with Radius's rights", (type) => {
  expect(traitsOfType(type).isAdministered).toBe(true);
});

test.each(['Acme.Core/environments', 'Acme.Core/applications', 'Acme.Data/dbSettings'])(
  'the name of %s does not make it one of the core types',
  (type) => {
    expect(traitsOfType(type)).toEqual(traitsOfType('Radius.Data/mySqlDatabases'));
  },
);
