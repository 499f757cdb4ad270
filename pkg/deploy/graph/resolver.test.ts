import { expect, test } from '@jest/globals';
import { Facts } from '../../arm/facts.ts';
import { Unknown } from '../../arm/value.ts';
import { Observer } from '../../radius/observer.ts';
import { Resolver } from './resolver.ts';

function read(type, provisioningState) {
  const get = async () => ({ record: { properties: { provisioningState } } });
  const facts = new Facts();
  const question = { id: `/planes/radius/local/resourceGroups/g/providers/${type}/x`, apiVersion: 'v' };
  const resolver = new Resolver(facts, new Observer({ get }, new AbortController().signal));
  return resolver.resolve(() => facts.ask(question) ?? new Unknown());
}

test.each(['Accepted', 'Updating', 'Failed'])(
  'a template does not read a dynamic resource that is %s',
  async (state) => {
    await expect(read('Radius.Data/redisCaches', state)).rejects.toMatchObject({
      reason: 'DependencyNotReady',
    });
    await expect(read('Applications.Core/containers', state)).resolves.toHaveProperty('properties');
  },
);
