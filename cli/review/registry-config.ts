import { readFile } from 'node:fs/promises';
import { decodeFile } from '../../pkg/base/text.ts';
import { type Credential, parseDockerConfig } from '../../pkg/bicep/registry/credentials.ts';

export async function readRegistryConfig(file: string | undefined): Promise<Credential[]> {
  if (file === undefined) return [];
  const credentials = parseDockerConfig(decodeFile(await readFile(file)));
  if (credentials) return credentials;
  throw new Error(`${file} is not a Docker config: name a file with "auths", such as ~/.docker/config.json`);
}
