// Stand-ins for the API server, source-controller and Bicep, around the real reconciler.
import { hash } from 'node:crypto';
import { RADIUS_RELEASE } from '../../api/names.ts';
import type { RadiusRelease } from '../../api/release.ts';
import type { ReleaseStatus } from '../../api/release-status.ts';
import { createLogger } from '../../controller/manager/logger.ts';
import { parseOptions } from '../../controller/manager/options.ts';
import { Readers } from '../../controller/watch/readers.ts';
import { reconcileRelease } from '../../controller/release/reconcile.ts';
import type { Services } from '../../controller/manager/services.ts';
import type { Compiler, CompileRequest } from '../../pkg/bicep/compiler.ts';
import { DocumentReader } from '../../pkg/bicep/scan/document.ts';
import { parseJson, stringifyJson } from '../../pkg/base/json/json.ts';
import type { Patch } from '../../pkg/kube/client.ts';
import type { ObjectName, ResourceKind } from '../../pkg/kube/objects.ts';
import { stalled } from '../../pkg/base/failure.ts';
import { memoryTree } from '../../pkg/base/source/memory-tree.ts';
import type { Faults } from './faults.ts';
import { MemoryRadius } from './memory-radius.ts';

export const NAMESPACE = 'test';
const options = parseOptions(['node', 'controller'], {});
const log = createLogger('silent');
const ignore = (): undefined => undefined;

/** A template's whole text is a comment that holds its compiled form. Any other text does not compile. */
export const compiler = {
  documents: new DocumentReader(),
  compile({ document }: CompileRequest): Promise<unknown> {
    const json = document.path.endsWith('.bicepparam') ? '{}' : /^\/\/ (.*)/.exec(document.text)?.[1];
    if (json === undefined) return Promise.reject(stalled('BuildFailed', `${document.path} is broken`));
    return Promise.resolve({
      output: parseJson(json),
      files: [{ document, modules: new Map() }],
      warnings: [],
    });
  },
} as unknown as Compiler;

export class MemoryCluster {
  readonly radius = new MemoryRadius();
  readonly releases = new Map<string, RadiusRelease>();
  /** The files of the one source that every release reads. */
  files: Record<string, string> = {};

  /** Each reconcile starts with nothing in memory, as after a restart. */
  async reconcile(name: string, faults: Faults): Promise<void> {
    const digest = hash('sha256', JSON.stringify(this.files));
    const source = {
      metadata: { name: 'git' },
      status: { artifact: { url: 'http://artifact.invalid', revision: digest, digest } },
    };
    const services = {
      options,
      log,
      compiler,
      readers: new Readers(ignore),
      identity: { clusterId: 'cluster', key: Buffer.from('key') },
      kube: this.#kube(faults),
      radius: this.radius.through(faults),
      releases: () => Promise.resolve(structuredClone([...this.releases.values()])),
      watches: { source: () => source, sources: new Map(), data: new Map(), releases: { get: ignore } },
      artifacts: { open: () => Promise.resolve({ tree: memoryTree(this.files), [Symbol.dispose]: ignore }) },
      events: { record: ignore },
      metrics: { stage: (_name: string, work: () => unknown) => work(), reconciled: ignore, forget: ignore },
    } as unknown as Services;
    await reconcileRelease({ namespace: NAMESPACE, name }, services, new AbortController().signal).catch(
      (error: unknown) => {
        if (!/did not arrive/.test(String(error))) throw error;
      },
    );
  }

  #kube(faults: Faults): object {
    return {
      get: (kind: ResourceKind, { name }: ObjectName) =>
        faults.call(() => (kind === RADIUS_RELEASE ? this.releases.get(name) : undefined)),
      list: () => faults.call(() => ({ items: [] })),
      apply: () => faults.call(ignore),
      patch: (_kind: ResourceKind, { name }: ObjectName, { subresource, body }: Patch) =>
        faults.call(() => {
          const release = this.releases.get(name);
          const stored = parseJson(stringifyJson(body)) as unknown;
          if (release && subresource) release.status = (stored as { value: ReleaseStatus }[])[1]?.value;
          else if (release) release.metadata.finalizers = (stored as RadiusRelease).metadata.finalizers;
        }),
    };
  }
}
