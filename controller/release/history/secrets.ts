// The Secrets that hold a release's versions. A restore from a backup gives the release a new UID and strips
// the Secrets' owners, and may lose the status too. So each Secret says whose it is and which version it holds.
import { hash } from 'node:crypto';
import { Check } from 'typebox/value';
import { API_GROUP } from '../../../api/names.ts';
import { ownerReferenceTo, type RadiusRelease } from '../../../api/release.ts';
import { type HistoryEntry, VersionDetails } from '../../../api/release-status.ts';
import { dig, digString, type Json } from '../../../pkg/base/json/json.ts';
import { timestamp } from '../../../pkg/base/time.ts';
import type { KubeClient } from '../../../pkg/kube/client.ts';
import { type KubeObject, type ObjectMeta, SECRET } from '../../../pkg/kube/objects.ts';
import { nameOfPart, readSnapshot, type Snapshot } from '../../../release/history/snapshot.ts';
import { digestOf } from './snapshot.ts';

export const KEPT_VERSIONS = 10;

/** What a Secret can hold, less room for its metadata. */
const PART_BYTES = 1_000_000;
const TYPE = `${API_GROUP}/history`;
const RELEASE_LABEL = `${API_GROUP}/history-of`;
const ENTRY_ANNOTATION = `${API_GROUP}/history-entry`;

export type StoredEntry = HistoryEntry & { secret: string };

export class HistorySecrets {
  readonly #release: RadiusRelease;
  readonly #kube: KubeClient;
  readonly #signal: AbortSignal;

  constructor(release: RadiusRelease, kube: KubeClient, signal: AbortSignal) {
    this.#release = release;
    this.#kube = kube;
    this.#signal = signal;
  }

  /**
   * Returns the history, newest first, and makes the release the owner of its Secrets. `listed` is what the status has.
   * It asks Kubernetes nothing once the status lists only Secrets that are named after the present UID.
   */
  async claim(listed: HistoryEntry[], key: Buffer): Promise<StoredEntry[]> {
    const settled = listed.filter(
      (entry): entry is StoredEntry => entry.secret === this.#ownName(entry.version),
    );
    if (listed.length > 0 && settled.length === listed.length) return settled;

    const marked = await this.#list({ labelSelector: `${RELEASE_LABEL}=${this.#label}` });
    // Without a status to vouch for them, Secrets with another owner are those of a deleted release of this name.
    const ours = marked.filter((secret) => listed.length > 0 || this.#isOwned(secret) || isOrphan(secret));
    for (const secret of ours.filter((each) => !this.#isOwned(each)))
      await this.#patch({ name: secret.metadata.name, ownerReferences: [ownerReferenceTo(this.#release)] });

    if (listed.length === 0) {
      const entries = ours.flatMap((secret) => entryOf(secret) ?? []);
      return entries.sort((a, b) => b.version - a.version).slice(0, KEPT_VERSIONS);
    }
    const history: StoredEntry[] = [];
    for (const entry of listed) {
      const secret = ours.find((each) => entryOf(each)?.version === entry.version)?.metadata.name;
      history.push(secret === undefined ? await this.#claimUnmarked(entry, key) : { ...entry, secret });
    }
    return history;
  }

  /** The Secrets are reused in turn. There is one to spare, so a new version never overwrites one that is listed. */
  nameAfter(newest: StoredEntry | undefined, version: number): string {
    return newest ? newest.secret.replace(/\d+$/, slotOf(version)) : this.#ownName(version);
  }

  /** A large version continues in further Secrets. The first is written last, so it never names parts that are missing. */
  async write(entry: StoredEntry, bytes: Buffer): Promise<void> {
    const { namespace } = this.#release.metadata;
    const parts = Math.ceil(bytes.length / PART_BYTES);
    for (let part = parts; part >= 1; part--) {
      const { annotations, ...shared } = this.#metadataOf(entry);
      const own = { namespace, name: nameOfPart(entry.secret, part), ...(part === 1 && { annotations }) };
      const data = {
        snapshot: bytes.subarray((part - 1) * PART_BYTES, part * PART_BYTES).toString('base64'),
        ...(part === 1 && parts > 1 && { parts: btoa(String(parts)) }),
      };
      await this.#kube.apply(SECRET, { metadata: { ...shared, ...own }, type: TYPE, data }, this.#signal);
    }
  }

  /** Undefined if a part is missing or damaged. */
  read(name: string): Promise<Snapshot | undefined> {
    return readSnapshot(this.#kube, { namespace: this.#release.metadata.namespace, name }, this.#signal);
  }

  /** Earlier controllers stored a version with no label. After a restore, only its content shows whose it is. */
  async #claimUnmarked(entry: HistoryEntry, key: Buffer): Promise<StoredEntry> {
    const mark = async (secret: string): Promise<StoredEntry> => {
      await this.#patch(this.#metadataOf({ ...entry, secret }));
      return { ...entry, secret };
    };
    const ownName = this.#ownName(entry.version);
    if ((await this.read(ownName))?.version === entry.version) return mark(ownName);

    for (const secret of await this.#list({ fieldSelector: `type=${TYPE}` })) {
      const { name, labels } = secret.metadata;
      if (labels?.[RELEASE_LABEL] || !isOrphan(secret) || !name.endsWith(`.${slotOf(entry.version)}`))
        continue;
      const snapshot = await this.read(name);
      if (snapshot?.version === entry.version && digestOf(snapshot, key) === entry.digest) return mark(name);
    }
    return { ...entry, secret: ownName };
  }

  #metadataOf({ secret, ...entry }: StoredEntry): ObjectMeta {
    return {
      name: secret,
      labels: { [RELEASE_LABEL]: this.#label },
      annotations: { [ENTRY_ANNOTATION]: JSON.stringify(entry) },
      ownerReferences: [ownerReferenceTo(this.#release)],
    };
  }

  /** It is a hash, since a release's name may be too long for a label. */
  get #label(): string {
    return hash('sha256', this.#release.metadata.name).slice(0, 32);
  }

  #ownName(version: number): string {
    return `flux-radius.history.${this.#release.metadata.uid ?? ''}.${slotOf(version)}`;
  }

  #isOwned({ metadata }: KubeObject): boolean {
    return metadata.ownerReferences?.some(({ uid }) => uid === this.#release.metadata.uid) ?? false;
  }

  async #list(selectors: { labelSelector?: string; fieldSelector?: string }): Promise<KubeObject[]> {
    const selection = { ...selectors, namespace: this.#release.metadata.namespace, metadataOnly: true };
    return (await this.#kube.list(SECRET, selection, this.#signal)).items;
  }

  async #patch(metadata: ObjectMeta): Promise<void> {
    const name = { namespace: this.#release.metadata.namespace, name: metadata.name };
    await this.#kube.patch(
      SECRET,
      name,
      { type: 'merge', body: { metadata }, answersMetadataOnly: true },
      this.#signal,
    );
  }
}

function slotOf(version: number): string {
  return String(version % (KEPT_VERSIONS + 1));
}

function isOrphan({ metadata }: KubeObject): boolean {
  return !metadata.ownerReferences?.length;
}

/** Whoever may write Secrets can edit the annotation, and the API server would refuse a status with a malformed entry. */
function entryOf({ metadata: { name, annotations } }: KubeObject): StoredEntry | undefined {
  try {
    const entry = JSON.parse(annotations?.[ENTRY_ANNOTATION] ?? '') as Json;
    const [revision = '', digest = '', time = ''] = ['revision', 'digest', 'deployedAt'].map((field) =>
      digString(entry, field),
    );
    const version = Number(dig(entry, 'version'));
    if (!Number.isSafeInteger(version) || !name.endsWith(`.${slotOf(version)}`)) return undefined;
    const details = Check(VersionDetails, entry) ? entry : {};
    return { ...details, version, revision, digest, deployedAt: timestamp(new Date(time)), secret: name };
  } catch {
    return undefined;
  }
}
