// Keeps what `newGuid()` and `deployment().name` give when a parameter file is renamed or moves to another release.
import { isDeepStrictEqual } from 'node:util';
import { type RadiusRelease, sourceKey, sourceName } from '../api/release.ts';
import type { SeedStatus } from '../api/release-status.ts';
import type { FileTree } from '../pkg/base/source/tree.ts';
import { objectKey } from '../pkg/kube/objects.ts';
import { foldId } from '../pkg/radius/ids.ts';
import type { RenderedFile } from '../pkg/render/render.ts';
import type { Seed } from '../pkg/render/seed.ts';
import { isSameGroup } from './neighbours.ts';
import { handOver, provenSeed } from './seed-proof.ts';

/** A parameter file as a release's inventory knows it. */
interface DeployedFile {
  release: RadiusRelease;
  path: string;
  seed: Seed;
  /** Folded. */
  ids: Set<string>;
  isDeparting: boolean;
}

export interface Surroundings {
  /** The releases of the same Radius. */
  neighbours: () => Promise<RadiusRelease[]>;
  /** The present files of the release's source. A rollback has none. */
  tree: FileTree | undefined;
  key: Buffer;
}

/** No file has this seed. */
const NO_SEED: Seed = { release: '', path: '' };

/** A file without a record has its own release and path as its seed. */
export function seedOf(release: RadiusRelease, path: string, records = release.status?.seeds): Seed {
  return records?.find((each) => each.path === path)?.seed ?? { release: objectKey(release.metadata), path };
}

/** Whether the file would declare anything else under another seed. */
export function dependsOnSeed(release: RadiusRelease, { path, sketch }: RenderedFile): boolean {
  return sketch?.(seedOf(release, path)).digest !== sketch?.(NO_SEED).digest;
}

/** The records that the files need. They must have been rendered with the stored records, and not yet been planned. */
export async function assignSeeds(
  release: RadiusRelease,
  files: RenderedFile[],
  { neighbours, tree, key }: Surroundings,
): Promise<SeedStatus[]> {
  const own = deployedFiles(release);
  const [deployed, selected] = [new Set(own.map(({ path }) => path)), new Set(files.map(({ path }) => path))];
  const stored = (release.status?.seeds ?? []).filter(({ path }) => deployed.has(path) || selected.has(path));
  const records = new Map(stored.map((record) => [record.path, record]));
  const isSettled = (path: string): boolean =>
    deployed.has(path) || (records.has(path) && records.get(path)?.awaited === undefined);

  const newFiles = files.filter((file) => file.deployment && !isSettled(file.path));
  const seeded = newFiles.filter((file) => dependsOnSeed(release, file));
  const others = (newFiles.length === 0 ? [] : await neighbours()).filter((other) =>
    isBeside(other, release),
  );
  const gone = own.filter(({ path }) => !selected.has(path));
  const staying: DeployedFile[] = [];
  for (const file of tree && seeded.length > 0 ? others.flatMap(deployedFiles) : [])
    ((await hasLeft(file, release, tree)) ? gone : staying).push(file);

  const inherit = (from: DeployedFile): Seed => handOver(from.seed, from.release, release, key);
  const predecessors = new Map(seeded.map((file) => [file, predecessorsOf(file, gone)]));
  const wanted = [...predecessors.values()].flat().map(({ seed }) => seed);
  for (const [file, [first, ...rest]] of predecessors) {
    const { path, ids = [] } = file;
    const seed = seedOf(release, path, []);
    const holder = staying.find((other) => ids.some((id) => other.ids.has(id)));
    const awaited = records.get(path)?.awaited;
    records.delete(path);
    if (first) {
      const isClear = rest.length === 0 && wanted.filter((each) => isSame(each, first.seed)).length === 1;
      records.set(
        path,
        isClear
          ? { path, seed: inherit(first), unconfirmed: 'Inherited' }
          : { path, seed, unconfirmed: 'InDoubt' },
      );
    }
    // The holder's inventory may be gone by the time that it has let go, so its seed is noted while it is there.
    else if (holder) records.set(path, { path, seed, awaited: inherit(holder) });
    else if (awaited && !staying.some((other) => isSame(other.seed, awaited)))
      records.set(path, { path, seed: awaited, unconfirmed: 'Inherited' });
  }

  const taken = [
    ...records.values().map(({ seed }) => seed),
    ...others.flatMap((other) => other.status?.seeds?.map(({ seed }) => provenSeed(seed, other, key)) ?? []),
  ];
  for (const { path } of newFiles.filter((file) => !records.has(file.path))) {
    const seed = freeSeed(seedOf(release, path, []), taken);
    if (seed.path !== path) records.set(path, { path, seed });
  }

  for (const file of withForeignResources(release, files, own, records)) {
    const seed = seedOf(release, file.path, [...records.values()]);
    if (dependsOnSeed(release, file))
      records.set(file.path, { path: file.path, seed, unconfirmed: 'InDoubt' });
  }
  return [...records.values()];
}

/** Once a plan has been approved and carried out, the seeds that it used are the files' own. */
export function confirmSeeds(release: RadiusRelease, records: SeedStatus[]): SeedStatus[] {
  return records
    .filter(({ path, seed }) => !isSame(seed, seedOf(release, path, [])))
    .map(({ path, seed }) => ({ path, seed }));
}

function deployedFiles(release: RadiusRelease): DeployedFile[] {
  const uses = (release.status?.inventory?.entries ?? []).flatMap((entry) =>
    (entry.files ?? []).map((path) => ({ path, entry })),
  );
  return [...Map.groupBy(uses, ({ path }) => path)].map(([path, own]) => ({
    release,
    path,
    seed: seedOf(release, path),
    ids: new Set(own.map(({ entry }) => foldId(entry.id))),
    isDeparting: own.every(({ entry }) => entry.departing),
  }));
}

/** A seed gives away passwords, so it never passes to a release that could not read those from the resources anyway. */
function isBeside(other: RadiusRelease, release: RadiusRelease): boolean {
  return other.metadata.uid !== release.metadata.uid && isSameGroup(other, release);
}

/** A sibling may not have run since the commit, but the source that it shares shows that the file is gone. */
async function hasLeft(file: DeployedFile, release: RadiusRelease, tree?: FileTree): Promise<boolean> {
  const sourceOf = (each: RadiusRelease): string => sourceKey(sourceName(each, each.spec.sourceRef));
  if (file.isDeparting || file.release.metadata.deletionTimestamp) return true;
  return sourceOf(file.release) === sourceOf(release) && (await tree?.file(file.path)) === undefined;
}

/** Of the files that have gone, those with the most resources that this one declares when it is given their seed. */
function predecessorsOf({ sketch, ids: own = [] }: RenderedFile, gone: DeployedFile[]): DeployedFile[] {
  if (gone.length === 0) return [];
  // Most files have the same names under any seed, which saves an evaluation for each file that has gone.
  const hasFixedNames = isDeepStrictEqual(sketch?.(NO_SEED).ids, own);
  const shared = gone.map(
    ({ seed, ids }) => (hasFixedNames ? own : (sketch?.(seed).ids ?? [])).filter((id) => ids.has(id)).length,
  );
  const most = Math.max(1, ...shared);
  const best = gone.filter((_, index) => shared[index] === most);
  return best.filter((file, index) => best.findIndex(({ seed }) => isSame(seed, file.seed)) === index);
}

/** A file that takes the name which a renamed one had must not get that one's values. */
function freeSeed(own: Seed, taken: Seed[]): Seed {
  for (let count = 1; ; count++) {
    const seed = count === 1 ? own : { ...own, path: `${own.path}#${count}` };
    if (!taken.some((other) => isSame(other, seed))) return seed;
  }
}

/** The files that declare a resource which only files with other seeds have declared so far, and no longer do. */
function withForeignResources(
  release: RadiusRelease,
  files: RenderedFile[],
  own: DeployedFile[],
  records: Map<string, SeedStatus>,
): RenderedFile[] {
  const byId = <T extends { ids?: Iterable<string> }>(all: T[]): Map<string, { file: T }[]> =>
    Map.groupBy(
      all.flatMap((file) => [...(file.ids ?? [])].map((id) => ({ id, file }))),
      ({ id }) => id,
    );
  const [before, assigned] = [byId(own), [...records.values()]];
  const moved = [...byId(files)].flatMap(([id, declarers]) => {
    const keepsSeed = ({ file }: { file: DeployedFile }): boolean =>
      declarers.some(({ file: { path } }) => isSame(seedOf(release, path, assigned), file.seed));
    return (before.get(id)?.some(keepsSeed) ?? true) ? [] : declarers.map(({ file }) => file);
  });
  return [...new Set(moved)];
}

function isSame(one: Seed, other: Seed): boolean {
  return one.release === other.release && one.path === other.path;
}
