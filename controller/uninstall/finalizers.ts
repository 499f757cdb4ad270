// Kubernetes ends a namespace's pods before it deletes the other objects there. A controller that waited for its
// releases to be deleted would be gone by then, and their finalizers would hold the namespace for ever.
import pLimit from 'p-limit';
import { CONTROLLER_SELECTOR, RADIUS_CREDENTIAL, RADIUS_RELEASE } from '../../api/names.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import { FINALIZER } from '../../pkg/flux/sources.ts';
import { hasStatus, type KubeClient } from '../../pkg/kube/client.ts';
import { DEPLOYMENT, type KubeObject, NAMESPACE } from '../../pkg/kube/objects.ts';
import { setFinalizer } from '../../pkg/runtime/finalizer.ts';
import { Informer } from '../../pkg/runtime/informer.ts';
import type { Logger } from '../manager/logger.ts';
import { holdsTooling } from './cause.ts';

const CONCURRENT_PATCHES = 16;

/** Frees the releases and credentials in Flux's namespace or the controller's as soon as that is being deleted. */
export class UninstallWatch {
  readonly #kube: KubeClient;
  readonly #ownNamespace: string;
  readonly #log: Logger;
  readonly #terminating: Informer<KubeObject>;
  #hadDeployment = false;

  /** What it writes is right for any replica of any shard, so `kube` needs no Lease. */
  constructor(kube: KubeClient, ownNamespace: string, log: Logger) {
    this.#kube = kube;
    this.#ownNamespace = ownNamespace;
    this.#log = log;
    this.#terminating = new Informer(kube, NAMESPACE, {
      fieldSelector: 'status.phase=Terminating',
      metadataOnly: true,
      onError: (error) =>
        log.error({ error: errorMessage(error) }, 'the watch of namespaces failed; retrying'),
    });
  }

  async start(signal: AbortSignal): Promise<void> {
    this.#terminating.onChange((before, after) => {
      if (after && !before && this.isRemoving(after.metadata.name))
        void this.#reporting(this.#free(after.metadata.name, signal));
    });
    void this.#terminating.run(signal);
    await this.#terminating.tried;
    this.#hadDeployment = await this.#hasDeployment(signal).catch(() => false);
  }

  /** Nothing may be deployed from such a namespace, since its Secrets and sources vanish one by one. */
  isRemoving(name: string): boolean {
    const namespace = this.#terminating.get({ name });
    return namespace !== undefined && holdsTooling(namespace, this.#ownNamespace);
  }

  /** The controller's last chance, if no other pod will follow this one. It never rejects. */
  beforeExit(signal: AbortSignal): Promise<void> {
    return this.#reporting(
      this.#isLastPod(signal).then((isLast) => (isLast ? this.#free(this.#ownNamespace, signal) : undefined)),
    );
  }

  /** `flux uninstall` deletes the Deployments that are labelled as Flux's before it deletes their namespace. */
  async #isLastPod(signal: AbortSignal): Promise<boolean> {
    const namespace = await this.#kube.get(NAMESPACE, { name: this.#ownNamespace }, signal);
    if (namespace?.metadata.deletionTimestamp) return true;
    return this.#hadDeployment && !(await this.#hasDeployment(signal));
  }

  async #hasDeployment(signal: AbortSignal): Promise<boolean> {
    const selection = { namespace: this.#ownNamespace, labelSelector: CONTROLLER_SELECTOR };
    const { items } = await this.#kube.list(DEPLOYMENT, { ...selection, metadataOnly: true }, signal);
    return items.some(({ metadata }) => metadata.deletionTimestamp === undefined);
  }

  async #free(namespace: string, signal: AbortSignal): Promise<void> {
    for (const kind of [RADIUS_RELEASE, RADIUS_CREDENTIAL]) {
      const { items } = await this.#kube
        .list(kind, { namespace, metadataOnly: true }, signal)
        .catch((error: unknown) => {
          if (hasStatus(error, 404)) return { items: [] };
          throw error;
        });
      const held = items.filter(({ metadata }) => metadata.finalizers?.includes(FINALIZER));
      await pLimit(CONCURRENT_PATCHES).map(held, async (object) => {
        await setFinalizer(this.#kube, kind, object, { finalizer: FINALIZER, present: false }, signal);
        this.#log.info(
          { controllerKind: kind.kind, namespace, name: object.metadata.name },
          'Removed the finalizer for an uninstall, so what it has in Radius will stay',
        );
      });
    }
  }

  #reporting(work: Promise<void>): Promise<void> {
    return work.catch((error: unknown) =>
      this.#log.error(
        { error: errorMessage(error) },
        'finalizers may be left after an uninstall: flux radius uninstall removes them',
      ),
    );
  }
}
