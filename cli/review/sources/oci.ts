import { writeFile } from 'node:fs/promises';
import { RE2JS } from 're2js';
import { dig, digArray, digString } from '../../../pkg/base/json/json.ts';
import { limitExceeded, LIMITS } from '../../../pkg/base/limits.ts';
import { type Address, AddressError, parseAddress } from '../../../pkg/bicep/registry/address.ts';
import { RegistryClient } from '../../../pkg/bicep/registry/client.ts';
import type { Credential } from '../../../pkg/bicep/registry/credentials.ts';
import { RegistryError } from '../../../pkg/bicep/registry/error.ts';
import { SHRINK_ARTIFACT } from '../../../pkg/flux/download.ts';
import { unpack } from '../../../pkg/flux/unpack.ts';
import { newestTag } from './semver.ts';
import { asPacked } from './source-ignore.ts';
import type { Fetched, SourceSpec } from './source-spec.ts';

interface Pull {
  spec: SourceSpec;
  client: RegistryClient;
  credentials: Credential[];
  store: string;
  signal: AbortSignal;
}

/** Pulls what an OCIRepository names. Its files are kept in `store`. */
export async function fetchOci(
  spec: SourceSpec,
  credentials: Credential[],
  store: string,
  signal: AbortSignal,
): Promise<Fetched> {
  const address = addressOf(spec);
  const request = { spec, client: new RegistryClient(), credentials, store, signal };
  try {
    return await pull(address, request).catch((error: unknown) => {
      if (!spec.insecure || !(error instanceof RegistryError) || error.problem !== 'outage') throw error;
      // A pull request can set `insecure`, so no credential goes over plain HTTP.
      return pull({ ...address, isPlainHttp: true }, { ...request, credentials: [] });
    });
  } catch (error) {
    if (!(error instanceof RegistryError)) throw error;
    const problem =
      error.problem === 'denied' ? 'was denied: give its credentials with --registry-config' : error.message;
    const version = spec.ref?.digest ?? spec.ref?.semver ?? address.version;
    throw new Error(`${address.host}/${address.repository} at ${version} ${problem}`, { cause: error });
  } finally {
    request.client.close();
  }
}

function addressOf({ url = '', ref = {} }: SourceSpec): Address {
  const version = ref.digest === undefined ? `:${ref.tag ?? 'latest'}` : `@${ref.digest}`;
  // Docker Hub is known by one name and serves from another.
  const repository = url.replace(/^oci:\/\/(index\.)?docker\.io\//, 'oci://registry-1.docker.io/');
  try {
    return parseAddress(repository.replace(/^oci:\/\//, 'br:') + version, undefined);
  } catch (error) {
    if (!(error instanceof AddressError)) throw error;
    throw new Error('its url and ref are no address: write oci://<registry>/<path>, with the tag in ref', {
      cause: error,
    });
  }
}

async function pull(written: Address, request: Pull): Promise<Fetched> {
  const { spec, client, credentials, store, signal } = request;
  const address = { ...written, version: await versionOf(written, request) };
  const { mediaType, operation } = spec.layerSelector ?? {};
  const manifest = await client.manifest(address, credentials, signal);
  const layer = digArray(manifest.content, 'layers').find(
    (each) => mediaType === undefined || digString(each, 'mediaType') === mediaType,
  );
  const [digest = '', size] = [digString(layer, 'digest'), dig(layer, 'size')];
  if (!/^sha256:[a-f\d]{64}$/.test(digest) || typeof size !== 'number' || size < 1)
    throw new Error(`${address.version} has no layer of files: publish it with flux push artifact`);
  if (size > LIMITS.artifactBytes)
    throw limitExceeded('its artifact', LIMITS, 'artifactBytes', SHRINK_ARTIFACT);

  const archive = `${store}.tar.gz`;
  await writeFile(archive, await client.layer(address, { digest, size }, credentials, signal));
  const { tree } = await unpack(archive, store, LIMITS, signal);
  return {
    revision: address.version,
    tree: operation === 'copy' ? tree : asPacked(tree, 'OCIRepository', spec),
  };
}

async function versionOf(address: Address, { spec, client, credentials, signal }: Pull): Promise<string> {
  const { digest, semver, semverFilter = '' } = spec.ref ?? {};
  if (digest !== undefined || semver === undefined) return address.version;
  const filter = RE2JS.compile(semverFilter);
  const tags = await client.tags(address, credentials, signal);
  return newestTag(
    tags.filter((tag) => filter.matcher(tag).find()),
    semver,
  );
}
