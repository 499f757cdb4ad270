// Keeps a release within what etcd stores. The inventory comes first, and the rest gets what is left.
import type { RadiusRelease } from '../../../api/release.ts';
import type { DeploymentStatus, InventoryStatus, ReleaseStatus } from '../../../api/release-status.ts';
import { stringifyJson } from '../../../pkg/base/json/json.ts';
import type { Inventory } from '../../../pkg/deploy/inventory/inventory.ts';
import { foldedName, foldId, shortId, traitsOf } from '../../../pkg/radius/ids.ts';
import { shorten } from '../../../pkg/runtime/conditions.ts';
import { type Failure, stalled } from '../../../pkg/base/failure.ts';

type Entry = InventoryStatus['entries'][number];

const KIB = 1024;
/** etcd's default --max-request-bytes, which managed clusters do not let anyone raise. */
export const ETCD_BYTES = 1536 * KIB;
/** For etcd's own framing, and so that a person can still edit the spec of a full release. */
const HEADROOM = 24 * KIB;
/** For the conditions, warnings, history and a pending plan. */
const BESIDE_INVENTORY = 112 * KIB;

/** The most that an entry gains once it is deployed, and when it departs. */
const LATER_FIELDS = { fingerprint: 'x'.repeat(52), record: 'x'.repeat(13), departing: true };
/** Two parts of a dynamic resource's fingerprint may have a supplement. */
const SUPPLEMENT_BYTES = 18;
const DECLARED_WORKLOAD = /\/apps\/(Deployment|StatefulSet|DaemonSet)\/[^/]+$/i;
const LONGEST_NAMESPACE = 'x'.repeat(63);

const TOO_LARGE = 'the release is too large for its status';
const FILES_LEFT_OUT = `${TOO_LARGE}, so deployments lists only some files, and first those that are not ready: split the release`;

/** As the API server stores it: Go's JSON spells five more characters as escapes. */
export function storedBytes(value: unknown): number {
  const json = stringifyJson(value ?? null);
  return Buffer.byteLength(json) + 5 * (json.match(/[<>&\u2028\u2029]/g)?.length ?? 0);
}

/** Like `shorten`, for text whose characters may each take up to six bytes. */
export function shortenStored(text: string, bytes: number): string {
  let short = shorten(text, bytes);
  for (let size = storedBytes(short) - 2; size > bytes; size = storedBytes(short) - 2)
    short = shorten(short, Math.floor((short.length * bytes) / size));
  return short;
}

/** The bytes that the status may take. In steps, so that a new annotation does not change what is left out. */
export function statusRoom(release: RadiusRelease | undefined): number {
  const rest = storedBytes({ ...release, status: undefined });
  return ETCD_BYTES - HEADROOM - Math.ceil(rest / (8 * KIB)) * 8 * KIB;
}

/**
 * Refuses an inventory that could not be stored once all that it holds and claims is deployed.
 * One that has not grown always passes, so that a full release can still be mended and made smaller.
 */
export function inventoryRefusal(
  inventory: InventoryStatus,
  stored: InventoryStatus | undefined,
  room: number,
): Failure | undefined {
  const { entries, claims = [] } = inventory;
  const model = entries.find(({ files }) => files) ?? { apiVersion: '' };
  const all = [...entries, ...claims.map((id) => ({ ...model, id }))];
  const [needed, available] = [deployedBytes({ ...inventory, entries: all }), room - BESIDE_INVENTORY];
  if (needed <= available || (stored && deployedBytes(inventory) <= deployedBytes(stored))) return undefined;
  const remedy = entries.some(({ departing }) => departing)
    ? 'remove the old resources in one commit and add the new ones in the next, or split the release'
    : 'split the release, or shorten its names and paths';
  return stalled(
    'LimitExceeded',
    `an inventory of ${all.length} resources needs ${Math.ceil(needed / KIB)} KiB, which exceeds the ${Math.floor(available / KIB)} KiB that etcd leaves for it and that no flag can raise: ${remedy}`,
  );
}

/** It leaves out what a deployment fills in, so it is the same before and after one. */
function deployedBytes({ entries, handOffs = [] }: InventoryStatus): number {
  const delegated = new Set(handOffs.map(({ path }) => path));
  let bytes = storedBytes(handOffs.map(({ path }) => ({ path, ...LATER_FIELDS, resources: [] })));
  for (const { id, apiVersion, files = [] } of entries) {
    const name = traitsOf(id).role === 'container' || DECLARED_WORKLOAD.test(id) ? foldedName(id) : undefined;
    const workloads = name && [{ key: `StatefulSet/${LONGEST_NAMESPACE}/${name}`, digest: 'x'.repeat(13) }];
    bytes += storedBytes([{ id, apiVersion, files, ...LATER_FIELDS, secretFields: [''], workloads }]);
    if (traitsOf(id).family === 'dynamic') bytes += SUPPLEMENT_BYTES;
    bytes += files.filter((file) => delegated.has(file)).length * storedBytes([id]);
  }
  return bytes;
}

/** What is left of a refused inventory: the entries that were stored, which are all that may have been written. */
export function withoutGrowth(
  inventory: InventoryStatus,
  stored: InventoryStatus | undefined,
): InventoryStatus {
  const before = new Map(stored?.entries.map((entry) => [foldId(entry.id), entry]));
  const entries = inventory.entries.flatMap((entry) => {
    const earlier = before.get(foldId(entry.id));
    return earlier ? [{ ...entry, files: earlier.files }] : [];
  });
  return { version: inventory.version, entries, handOffs: stored?.handOffs, claims: stored?.claims };
}

/** Leaves out as little as it must, and never what deleting a resource needs. */
export function fitStatus(whole: ReleaseStatus, room: number): ReleaseStatus {
  let status = whole;
  for (const shrink of [withoutLocations, withShortHistory]) {
    if (storedBytes(status) <= room) return status;
    status = shrink(status);
  }
  if (storedBytes(status) <= room) return status;
  const { deployments = [], ...rest } = status;
  const excess = (candidate: ReleaseStatus): number =>
    storedBytes(warn({ ...candidate, deployments: [] }, FILES_LEFT_OUT)) - room;

  let fitted: ReleaseStatus = rest;
  for (const shrink of [withoutClaims, withWholeBodiesSecret, withoutBaselines]) {
    const bytes = excess(fitted);
    if (bytes > 0 && fitted.inventory) fitted = shrink(fitted, fitted.inventory, bytes);
  }
  const listed = mostTelling(deployments, -excess(fitted));
  if (listed.length < deployments.length) fitted = warn(fitted, FILES_LEFT_OUT);
  return { ...fitted, deployments: status.deployments && listed };
}

/** Without its baseline, a resource could drift unseen. So a release whose status has no room for one is not Ready. */
export function baselineRefusal(fitted: ReleaseStatus, whole: Inventory): Failure | undefined {
  const lost = fitted.inventory?.entries.find(({ id, record }) => !record && whole.get(id)?.record);
  const message = `${TOO_LARGE}, which has no room to note what ${shortId(lost?.id ?? '')} runs: split the release`;
  return lost && stalled('LimitExceeded', message);
}

function withoutLocations({ locations, ...status }: ReleaseStatus): ReleaseStatus {
  return status;
}

/** A rollback needs none of what this leaves out, and `history --diff` reads it from the Secrets. */
function withShortHistory({ failedAttempts, ...status }: ReleaseStatus): ReleaseStatus {
  return { ...status, history: status.history?.map(({ sources, causes, changes, ...entry }) => entry) };
}

/** Without `rendered`, other releases know that the entries are not all that this one declares. */
function withoutClaims(status: ReleaseStatus, inventory: InventoryStatus): ReleaseStatus {
  if (inventory.claims === undefined) return status;
  return { ...status, inventory: { ...inventory, claims: undefined, rendered: undefined } };
}

/** The empty pointer is the whole body, so a plan hides more and never less. */
function withWholeBodiesSecret(
  status: ReleaseStatus,
  inventory: InventoryStatus,
  bytes: number,
): ReleaseStatus {
  const entries = saving(bytes, inventory.entries, (entry) => ({
    ...entry,
    secretFields: entry.secretFields && [''],
  }));
  return { ...status, inventory: { ...inventory, entries } };
}

/** Only Radius knows how many workloads a recipe makes, so those cannot be refused in advance. */
function withoutBaselines(status: ReleaseStatus, inventory: InventoryStatus, bytes: number): ReleaseStatus {
  const entries = saving(bytes, inventory.entries, ({ record, workloads, ...entry }) => entry);
  return { ...status, inventory: { ...inventory, entries } };
}

/** Shrinks the entries that gain most by it, until enough is saved. */
function saving(bytes: number, entries: Entry[], shrink: (entry: Entry) => Entry): Entry[] {
  const gains = entries.map((entry) => ({ entry, gain: storedBytes(entry) - storedBytes(shrink(entry)) }));
  const chosen = new Set<Entry>();
  let saved = 0;
  for (const { entry, gain } of gains.sort((a, b) => b.gain - a.gain)) {
    if (saved >= bytes) break;
    saved += gain;
    chosen.add(entry);
  }
  return entries.map((entry) => (chosen.has(entry) ? shrink(entry) : entry));
}

function mostTelling(deployments: DeploymentStatus[], bytes: number): DeploymentStatus[] {
  const urgency = ({ state, warnings }: DeploymentStatus): number =>
    state === 'Ready' ? Number(warnings !== undefined) : state === 'Waiting' ? 2 : 3;
  let left = bytes;
  const kept = new Set(
    deployments
      .toSorted((a, b) => urgency(b) - urgency(a))
      .filter((deployment) => (left -= storedBytes(deployment) + 1) >= 0),
  );
  return deployments.filter((deployment) => kept.has(deployment));
}

function warn(status: ReleaseStatus, warning: string): ReleaseStatus {
  return { ...status, warnings: [...new Set([...(status.warnings ?? []), warning])] };
}
