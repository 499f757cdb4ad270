// The Bicep recipes of the tests, which Radius pulls from the stack's registry and the engine's stand-in runs.
import { hash } from 'node:crypto';
import { join } from 'node:path';
import { digObject, type JsonObject } from '../../../pkg/base/json/json.ts';
import type { Cluster } from '../cluster.ts';
import { outputOf } from '../program.ts';
import { repository } from '../../stack/toolchain.ts';

/** Publishes each recipe of this folder as `recipes/<name>`, with the tags v1 and v2. */
export async function publishBicepRecipes({ stack }: Cluster): Promise<void> {
  const all = join(repository, 'e2e/harness/recipes/all.bicep');
  const compiled = JSON.parse(await outputOf('bicep', ['build', '--stdout', all])) as JsonObject;
  for (const [name, module] of Object.entries(digObject(compiled, 'resources'))) {
    const template = digObject(module, 'properties', 'template');
    for (const tag of ['v1', 'v2']) {
      const parameters = { ...digObject(template, 'parameters'), tag: { type: 'string', defaultValue: tag } };
      await pushTemplate(`http://${stack.env.REGISTRY}/v2/recipes/${name}`, tag, { ...template, parameters });
    }
  }
}

/** `bicep publish` would do this, but it speaks only HTTPS. Radius takes the first layer for the template. */
async function pushTemplate(url: string, tag: string, template: JsonObject): Promise<void> {
  const send = async (method: string, path: string, type: string, body: string): Promise<void> => {
    const response = await fetch(url + path, { method, headers: { 'content-type': type }, body });
    if (!response.ok) throw new Error(`${method} ${url}${path}: ${await response.text()}`);
  };
  const upload = async (mediaType: string, content: string): Promise<JsonObject> => {
    const digest = `sha256:${hash('sha256', content)}`;
    await send('POST', `/blobs/uploads/?digest=${digest}`, 'application/octet-stream', content);
    return { mediaType, digest, size: Buffer.byteLength(content) };
  };
  const manifest = {
    schemaVersion: 2,
    mediaType: 'application/vnd.oci.image.manifest.v1+json',
    config: await upload('application/vnd.ms.bicep.module.config.v1+json', '{}'),
    layers: [await upload('application/vnd.ms.bicep.module.layer.v1+json', JSON.stringify(template))],
  };
  await send('PUT', `/manifests/${tag}`, manifest.mediaType, JSON.stringify(manifest));
}
