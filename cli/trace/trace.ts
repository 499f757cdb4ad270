import type { RadiusRelease } from '../../api/release.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import { Observer } from '../../pkg/radius/observer.ts';
import type { Cluster } from '../cluster.ts';
import { unlessForbidden } from '../diff/forbidden.ts';
import { log } from '../output.ts';
import { radiusAccess } from '../radius-access.ts';
import { listReleases } from '../release/find.ts';
import { type Holder, holdersByInventory, holdersByRadius, holdersOfResource } from './holders.ts';
import { lineageOf, type Link } from './lineage.ts';
import { type Trace, traceOf } from './report.ts';

/** There are several if releases have resources of one name in different groups. */
export async function trace(
  cluster: Cluster,
  written: string,
  releaseNamespace: string | undefined,
): Promise<Trace[]> {
  const parts = written.replace(/^\/planes\//i, 'planes/').split('/');
  const [kind = '', name = ''] = parts;
  if (parts.length < 2 || parts.includes(''))
    throw new Error(
      'write it as <kind>/<name>, such as pod/web-5d9c7-x2x4z or Applications.Core/containers/web',
    );
  const [releases, links] = await Promise.all([
    visibleReleases(cluster, releaseNamespace),
    parts.length === 2 ? lineageOf(cluster, kind, name) : [],
  ]);

  const holders =
    links.length > 0 ? await holdersOfObject(cluster, releases, links) : holdersOfResource(releases, written);
  if (holders.length > 0) return holders.map((holder) => traceOf(holder, links));
  if (links.length > 0) throw new Error(`no release in context ${cluster.context} has made ${written}`);
  const asObject =
    parts.length === 2
      ? `, and the namespace ${cluster.namespace} has no such object: check the name, and -n`
      : ': check its type and name';
  throw new Error(`no release has a resource ${written}${asObject}`);
}

async function holdersOfObject(
  cluster: Cluster,
  releases: RadiusRelease[],
  links: Link[],
): Promise<Holder[]> {
  const holders = holdersByInventory(releases, links);
  if (holders.length > 0) return holders;
  const observer = new Observer(radiusAccess(cluster).radius, cluster.signal);
  return holdersByRadius(releases, links, observer).catch((error: unknown) => {
    cluster.signal.throwIfAborted();
    throw new Error(
      `no release lists it, and Radius could not be asked what it has made: ${errorMessage(error)}`,
    );
  });
}

function visibleReleases(cluster: Cluster, namespace: string | undefined): Promise<RadiusRelease[]> {
  if (namespace !== undefined) return listReleases(cluster, { namespace });
  return unlessForbidden(listReleases(cluster, {}), () => {
    log.warning(
      `only the releases in ${cluster.namespace} are searched, since you may not list all: --release-namespace names another namespace`,
    );
    return listReleases(cluster, { namespace: cluster.namespace });
  });
}
