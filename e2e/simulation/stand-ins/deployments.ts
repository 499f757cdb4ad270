// Stands in for Kubernetes's Deployments: their field managers, their controller and the kubelet.
import { digObject, digString, type JsonObject } from '../../../pkg/base/json/json.ts';

export interface PodSpec {
  image: string;
  replicas: number;
}

export interface Deployment extends PodSpec {
  /** `namespace/name` */
  key: string;
  uid: string;
  generation: number;
  resourceVersion: number;
  pods: 'starting' | 'ready' | 'crashing';
  /** Who has set each field by hand. Radius owns the others. */
  editors: Partial<Record<keyof PodSpec, string>>;
}

/** What the pods of an image do, by its tag. Those of any other tag are ready at once. */
const IMAGES: Record<string, { afterMs: number; pods: Deployment['pods'] }[]> = {
  slow: [{ afterMs: 4000, pods: 'ready' }],
  crashing: [{ afterMs: 40, pods: 'crashing' }],
  unready: [],
  // Radius reports success for this one, since its pods are ready for a moment.
  fragile: [
    { afterMs: 40, pods: 'ready' },
    { afterMs: 41, pods: 'crashing' },
  ],
};
const QUICK = [{ afterMs: 40, pods: 'ready' } as const];

const FIELDS: Record<keyof PodSpec, JsonObject> = {
  replicas: { 'f:replicas': {} },
  image: { 'f:template': { 'f:spec': { 'f:containers': { 'k:{"name":"main"}': { 'f:image': {} } } } } },
};
const FIELD_NAMES = ['image', 'replicas'] as const;
const REVISION = 'deployment.kubernetes.io/revision';

export class Deployments {
  /** The changes of pods that are still to come. */
  pending = 0;
  /** Radius makes them, and nothing removes them. */
  readonly namespaces = new Set<string>();
  readonly #all = new Map<string, Deployment>();
  readonly #listeners = new Set<(key: string) => void>();
  #versions = 0;

  get(key: string): Deployment | undefined {
    return this.#all.get(key);
  }

  values(): Deployment[] {
    return [...this.#all.values()];
  }

  /** Returns the function that stops listening. */
  onChange(listener: (key: string) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Radius's server-side apply, which does not force. It returns the conflict, if there is one. */
  apply(key: string, spec: PodSpec): string | undefined {
    const before = this.get(key);
    const field = FIELD_NAMES.find((each) => before?.editors[each] && before[each] !== spec[each]);
    if (field)
      return `Apply failed with 1 conflict: conflict with "${before?.editors[field] ?? ''}": ${field}`;
    this.namespaces.add(key.slice(0, key.indexOf('/')));
    const created = { key, uid: `uid-${++this.#versions}`, generation: 0, resourceVersion: 0, editors: {} };
    this.#rollOut(before ?? { ...created, image: '', replicas: 0, pods: 'starting' }, spec);
    return undefined;
  }

  /** As `kubectl set image`, `rollout undo` and `scale` do, it takes over the fields that it changes. */
  edit(key: string, change: Partial<PodSpec>): void {
    const before = this.get(key);
    if (before === undefined) return;
    const editors = { ...before.editors };
    for (const field of FIELD_NAMES)
      if ((change[field] ?? before[field]) !== before[field]) editors[field] = 'kubectl';
    this.#rollOut({ ...before, editors }, { image: before.image, replicas: before.replicas, ...change });
  }

  /** The pods crash until the Deployment's spec changes. */
  crash(key: string): void {
    const before = this.get(key);
    if (before?.pods === 'ready') this.#store({ ...before, pods: 'crashing' });
  }

  /** Ends the crashes that the image is not to blame for. */
  recover(): void {
    for (const each of this.values())
      if (each.pods === 'crashing' && isSoundImage(each.image)) this.#store({ ...each, pods: 'ready' });
  }

  delete(key: string): void {
    if (this.#all.delete(key)) for (const listener of this.#listeners) listener(key);
  }

  setManagedFields(before: Deployment, managedFields: JsonObject[]): void {
    const editors: Deployment['editors'] = {};
    for (const entry of managedFields.filter(({ manager }) => manager !== 'radius-rp')) {
      for (const field of FIELD_NAMES) {
        if (Object.keys(FIELDS[field]).some((name) => name in digObject(entry, 'fieldsV1', 'f:spec')))
          editors[field] = digString(entry, 'manager');
      }
    }
    this.#store({ ...before, editors });
  }

  #rollOut(before: Deployment, spec: PodSpec): void {
    if (before.image === spec.image && before.replicas === spec.replicas) return;
    const { key, uid } = before;
    const generation = before.generation + 1;
    this.#store({ ...before, ...spec, generation, pods: 'starting' });
    for (const { afterMs, pods } of courseOf(spec.image)) {
      this.pending++;
      setTimeout(() => {
        this.pending--;
        const now = this.get(key);
        if (now?.uid === uid && now.generation === generation) this.#store({ ...now, pods });
      }, afterMs);
    }
  }

  #store(deployment: Deployment): void {
    this.#all.set(deployment.key, { ...deployment, resourceVersion: ++this.#versions });
    for (const listener of [...this.#listeners]) listener(deployment.key);
  }
}

function courseOf(image: string): (typeof IMAGES)[string] {
  return IMAGES[image.split(':')[1] ?? ''] ?? QUICK;
}

export function isSoundImage(image: string): boolean {
  return courseOf(image).at(-1)?.pods === 'ready';
}

/** A Deployment, with its newest ReplicaSet and one of its pods, as the API server gives them. */
export function objectsOf(
  deployment: Deployment,
): Record<'deployments' | 'replicasets' | 'pods', JsonObject> {
  const { uid, generation, image, replicas, pods, editors } = deployment;
  const [namespace = '', name = ''] = deployment.key.split('/');
  const annotations = { [REVISION]: String(generation) };
  const labels = { 'radapp.io/application': 'app', 'radapp.io/resource': name };
  const fieldsOf = (editor: string | undefined): JsonObject => ({
    'f:spec': Object.fromEntries(
      FIELD_NAMES.filter((field) => editors[field] === editor).flatMap((field) =>
        Object.entries(FIELDS[field]),
      ),
    ),
  });
  const managedFields: JsonObject[] = [
    { manager: 'radius-rp', operation: 'Apply', fieldsV1: fieldsOf(undefined) },
    ...[...new Set(Object.values(editors))].map((manager) => ({
      manager,
      operation: 'Update',
      fieldsV1: fieldsOf(manager),
    })),
    {
      manager: 'kube-controller-manager',
      operation: 'Update',
      subresource: 'status',
      fieldsV1: { 'f:status': {} },
    },
  ];
  const resourceVersion = String(deployment.resourceVersion);
  const set = `${name}-${generation}`;
  const podStatus: Record<Deployment['pods'], JsonObject> = {
    ready: {},
    starting: { conditions: [{ type: 'Ready', status: 'False', reason: 'ContainersNotReady' }] },
    crashing: { containerStatuses: [{ state: { waiting: { reason: 'CrashLoopBackOff' } } }] },
  };
  return {
    deployments: {
      metadata: { namespace, name, uid, labels, generation, resourceVersion, annotations, managedFields },
      spec: {
        replicas,
        selector: { matchLabels: { app: name } },
        template: { spec: { containers: [{ name: 'main', image }] } },
      },
      status: {
        observedGeneration: generation,
        replicas,
        updatedReplicas: replicas,
        availableReplicas: pods === 'ready' ? replicas : 0,
      },
    },
    replicasets: { metadata: { namespace, name: set, uid: set, annotations, ownerReferences: [{ uid }] } },
    pods: {
      metadata: { namespace, name: `${set}-pod`, ownerReferences: [{ uid: set }] },
      status: podStatus[pods],
    },
  };
}
