import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { CORE_API_VERSION, PLANE } from '../../pkg/radius/ids.ts';
import { type Files, writeFiles } from './files.ts';
import { outputOf } from './program.ts';
import type { Scenario } from './scenario.ts';

const VERSION = '2026-01-01';

/** Registers a user-defined type in Radius. `files` make `extension queues` work in a source. */
export async function queueType(
  s: Scenario,
  capabilities: string[],
): Promise<{ namespace: string; type: string; files: Files }> {
  const namespace = `Test.${s.name.toUpperCase()}`;
  const text = { type: 'string' };
  const fields = {
    environment: text,
    application: text,
    depth: { type: 'integer' },
    host: { ...text, readOnly: true },
  };
  const registration = {
    '': {},
    '/resourcetypes/queues': { capabilities },
    [`/resourcetypes/queues/apiversions/${VERSION}`]: { schema: { type: 'object', properties: fields } },
    '/locations/global': { resourceTypes: { queues: { apiVersions: { [VERSION]: {} } } } },
  };
  for (const [path, properties] of Object.entries(registration)) {
    const address = {
      id: `${PLANE}/providers/System.Resources/resourceproviders/${namespace}${path}`,
      apiVersion: CORE_API_VERSION,
    };
    await s.cluster.radius.put(address, { location: 'global', properties }, undefined, s.cluster.signal);
  }

  return { namespace, ...(await queueExtension(s, namespace)) };
}

/** The Bicep types of `<namespace>/queues`, as a local archive with its config. */
export async function queueExtension(
  s: Scenario,
  namespace: string,
): Promise<{ type: string; files: Files }> {
  const { folder } = s.placeFor('types');
  const type = `${namespace}/queues@${VERSION}`;
  const members = {
    name: { type: { $ref: '#/0' }, flags: 9 },
    id: { type: { $ref: '#/0' }, flags: 10 },
    properties: { type: { $ref: '#/1' }, flags: 0 },
  };
  await writeFiles(folder, {
    'index.json': JSON.stringify({
      resources: { [type]: { $ref: 'types.json#/3' } },
      resourceFunctions: {},
      settings: { name: 'radiustest', version: '0.0.1', isSingleton: false },
    }),
    'types.json': JSON.stringify([
      { $type: 'StringType' },
      { $type: 'AnyType' },
      { $type: 'ObjectType', name: 'queues', properties: members },
      { $type: 'ResourceType', name: type, scopeType: 0, body: { $ref: '#/2' }, flags: 0 },
    ]),
  });
  await outputOf('bicep', ['publish-extension', 'index.json', '--target', 'queues.tgz'], { cwd: folder });
  const config = JSON.stringify({ extensions: { queues: './queues.tgz' } });
  return {
    type,
    files: { 'queues.tgz': await readFile(join(folder, 'queues.tgz')), 'bicepconfig.json': config },
  };
}
