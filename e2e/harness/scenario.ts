import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { RADIUS_RELEASE } from '../../api/names.ts';
import type { RadiusRelease } from '../../api/release.ts';
import type { ReleaseSpec } from '../../api/release-spec.ts';
import type { JsonObject } from '../../pkg/base/json/json.ts';
import { SOURCE_KINDS } from '../../pkg/flux/sources.ts';
import { CONFIG_MAP, type KubeObject, NAMESPACE, POD, SECRET } from '../../pkg/kube/objects.ts';
import type { Address } from '../../pkg/radius/api.ts';
import { CORE_API_VERSION, CORE_NAMESPACES, groupId } from '../../pkg/radius/ids.ts';
import type { Condition } from '../../pkg/runtime/conditions.ts';
import type { Cluster } from './cluster.ts';
import type { Files } from './files.ts';
import { outputOf } from './program.ts';
import { TestRelease } from './release.ts';
import { GitSource, OciSource, type SourcePlace } from './sources.ts';

const RADIUS_RECORDS = '/apis/ucp.dev/v1alpha1/namespaces/radius-system/resources';

export interface Pod extends KubeObject {
  spec: JsonObject;
  status?: { conditions?: Condition[] };
}

/** One story, in a namespace and a Radius group of its own, which both have its name. */
export class Scenario {
  readonly cluster: Cluster;
  readonly name: string;

  private constructor(cluster: Cluster, name: string) {
    this.cluster = cluster;
    this.name = name;
  }

  static async create(cluster: Cluster, name = `t${randomBytes(4).toString('hex')}`): Promise<Scenario> {
    await cluster.kube.apply(NAMESPACE, { metadata: { name } }, cluster.signal);
    return new Scenario(cluster, name);
  }

  async git(name: string, files: Files, message?: string): Promise<GitSource> {
    const source = new GitSource(this.placeFor(name));
    await source.commit(files, message);
    return source;
  }

  async oci(name: string, files: Files): Promise<OciSource> {
    const source = new OciSource(this.placeFor(name));
    await source.commit(files);
    return source;
  }

  placeFor(name: string): SourcePlace {
    return {
      cluster: this.cluster,
      namespace: this.name,
      name,
      folder: join(this.cluster.stack.dir, 'work', this.name, name),
    };
  }

  /** Its interval is an hour, so whatever happens has been triggered. */
  async release(
    name: string,
    spec: Pick<ReleaseSpec, 'sourceRef'> & Partial<ReleaseSpec>,
  ): Promise<TestRelease> {
    const release = {
      metadata: { namespace: this.name, name },
      spec: { interval: '1h', prune: true, group: this.name, ...spec },
    };
    await this.cluster.kube.create<RadiusRelease>(RADIUS_RELEASE, release, this.cluster.signal);
    return new TestRelease(this.cluster, this.name, name);
  }

  async setData(kind: 'Secret' | 'ConfigMap', name: string, values: Record<string, string>): Promise<void> {
    const encode = (value: string): string =>
      kind === 'Secret' ? Buffer.from(value).toString('base64') : value;
    const data = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, encode(value)]));
    const object = { metadata: { namespace: this.name, name }, data };
    await this.cluster.kube.apply(kind === 'Secret' ? SECRET : CONFIG_MAP, object, this.cluster.signal);
  }

  /** Of `Type/name` in the scenario's group, or without one, of the group. */
  address(resource?: string): Address {
    const id = groupId(this.name) + (resource === undefined ? '' : `/providers/${resource}`);
    return {
      id,
      apiVersion: resource?.startsWith('Radius.') ? CORE_NAMESPACES['Radius.Core'] : CORE_API_VERSION,
    };
  }

  /** What Radius has stored. */
  async resource(resource?: string): Promise<JsonObject | undefined> {
    return (await this.cluster.radius.get(this.address(resource), this.cluster.signal))?.record;
  }

  /** Writes to Radius as a person with another tool would. */
  async putByHand(resource: string | undefined, body: JsonObject): Promise<void> {
    const { radius, signal } = this.cluster;
    const address = this.address(resource);
    await radius.put(address, { location: 'global', ...body }, await radius.get(address, signal), signal);
  }

  /** Runs kubectl in the namespace of an application. */
  kubectl(application: string, ...args: string[]): Promise<string> {
    return outputOf('kubectl', ['--namespace', `${this.name}-${application}`, ...args], {
      env: this.cluster.stack.env,
    });
  }

  async deleteByHand(resource: string): Promise<void> {
    const { radius, signal } = this.cluster;
    const live = await radius.get(this.address(resource), signal);
    if (live) await radius.delete(this.address(resource), live, signal);
  }

  writes(): Promise<string[]> {
    return this.cluster.writesTo(this.name);
  }

  /** What the controller wrote to Radius while `action` ran. */
  async writesDuring(action: () => Promise<unknown>): Promise<string[]> {
    const before = (await this.writes()).length;
    await action();
    return (await this.writes()).slice(before);
  }

  /** Like `writesDuring`, with the reads. */
  async requestsDuring(action: () => Promise<unknown>): Promise<string[]> {
    const before = (await this.cluster.requestsTo(this.name)).length;
    await action();
    return (await this.cluster.requestsTo(this.name)).slice(before).map(({ line }) => line);
  }

  /** The ready pods of an application whose environment has the scenario's name as its namespace. */
  async readyPods(application: string): Promise<Pod[]> {
    const { items } = await this.cluster.kube.list<Pod>(
      POD,
      { namespace: `${this.name}-${application}` },
      this.cluster.signal,
    );
    return items.filter(
      ({ metadata, status }) =>
        !metadata.deletionTimestamp &&
        status?.conditions?.some((each) => each.type === 'Ready' && each.status === 'True'),
    );
  }

  /** Removes the releases and leaves their resources, so that nothing keeps retrying during later tests. */
  async abandon(): Promise<void> {
    const { items } = await this.cluster.kube.list<RadiusRelease>(
      RADIUS_RELEASE,
      { namespace: this.name },
      this.cluster.signal,
    );
    for (const { metadata } of items) {
      const release = new TestRelease(this.cluster, this.name, metadata.name);
      // It may have gone since the list.
      await release.patch({ spec: { deletionPolicy: 'Orphan' } }).catch(() => undefined);
      await release.delete();
    }
  }

  /** Erases the sources and Radius's records, since each that stays would slow down every later list and restart. */
  async forget(): Promise<void> {
    const { kube, signal } = this.cluster;
    const sources = [SOURCE_KINDS.GitRepository, SOURCE_KINDS.OCIRepository].map(
      ({ apiVersion, plural }) => `/apis/${apiVersion}/namespaces/${this.name}/${plural}`,
    );
    const records = `${RADIUS_RECORDS}?labelSelector=ucp.dev/scope-resourcegroups=${this.name}`;
    for (const path of [...sources, records]) await kube.request({ method: 'DELETE', path, signal });
  }
}
