import { isRolloutReport } from '../../../api/config-map-source.ts';
import { APPROVED_PLAN, FREEZE_OVERRIDE } from '../../../api/names.ts';
import { type RadiusRelease, sourceKey, sourcesOf } from '../../../api/release.ts';
import { type InputWatch, Superseded } from '../../../pkg/deploy/access/permit.ts';
import { isBehindSpec } from '../../../pkg/flux/sources.ts';
import { objectKey } from '../../../pkg/kube/objects.ts';
import { dataReadBy } from '../../../release/values.ts';
import { labelsOf, policiesByLabels } from '../../policy/selection.ts';
import { editionOf } from '../../policy/triggers.ts';
import type { Watches } from '../../watch/watches.ts';

/** How soon a run that is waiting for Radius notices that its inputs have changed. */
const CHECK_EVERY_MS = 250;

/** Names an input if it has changed since the function was made. */
type ChangeTest = () => string | undefined;

/** Call it before the run reads its sources and values, so that no change falls between the two. */
export function followInputs(release: RadiusRelease, watches: Watches): InputWatch & Disposable {
  const isDeleted = release.metadata.deletionTimestamp !== undefined;
  const tests = [
    specTest(release, watches),
    ...[APPROVED_PLAN, FREEZE_OVERRIDE].map((annotation) => consentTest(annotation, release, watches)),
    policyTest(release, watches),
    // These matter to a release that is being deleted too, since a commit may give its files to a sibling.
    ...sourceTests(release, watches),
    ...(isDeleted ? [] : dataTests(release, watches)),
  ];
  const controller = new AbortController();
  const look = (): void => {
    const changed = tests.map((test) => test()).find((name) => name !== undefined);
    if (changed !== undefined) controller.abort(new Superseded(`${changed} has changed`));
  };
  const timer = setInterval(look, CHECK_EVERY_MS);
  return {
    signal: controller.signal,
    check() {
      look();
      controller.signal.throwIfAborted();
    },
    [Symbol.dispose]: () => clearInterval(timer),
  };
}

/** The run has read its release from the API server, so the cache may be behind it. Only a newer state counts. */
function specTest({ metadata }: RadiusRelease, watches: Watches): ChangeTest {
  let wasCached = false;
  const test = (): string | undefined => {
    const cached = watches.releases.get(metadata)?.metadata;
    if (cached === undefined || cached.uid !== metadata.uid) return wasCached ? 'the release' : undefined;
    wasCached = true;
    const isNewer =
      (cached.generation ?? 0) > (metadata.generation ?? 0) ||
      (cached.deletionTimestamp !== undefined && metadata.deletionTimestamp === undefined);
    return isNewer ? 'the release' : undefined;
  };
  test();
  return test;
}

/** An annotation changes no generation, and yet a person who takes back an approval or an override expects the run to stop. */
function consentTest(annotation: string, { metadata }: RadiusRelease, watches: Watches): ChangeTest {
  const given = metadata.annotations?.[annotation];
  let wasCached = false;
  const test = (): string | undefined => {
    const isCached = watches.releases.get(metadata)?.metadata.annotations?.[annotation] === given;
    wasCached ||= isCached;
    return given !== undefined && wasCached && !isCached ? `the annotation ${annotation}` : undefined;
  };
  test();
  return test;
}

function policyTest({ metadata }: RadiusRelease, watches: Watches): ChangeTest {
  const editionsNow = (): string =>
    policiesByLabels(labelsOf(metadata.namespace, watches), watches).flatMap(editionOf).join();
  const editions = editionsNow();
  return () => (editionsNow() === editions ? undefined : 'a policy');
}

function sourceTests(release: RadiusRelease, watches: Watches): ChangeTest[] {
  return sourcesOf(release).map((name) => {
    if (name.kind === 'ConfigMap') return versionTest(name, watches);
    const before = watches.source(name);
    const digest = before?.status?.artifact?.digest;
    return () => {
      const after = watches.source(name);
      // An artifact that vanishes is being rebuilt after a restart of source-controller, and comes back the same.
      const isSame =
        after?.metadata.uid === before?.metadata.uid &&
        (after?.status?.artifact?.digest ?? digest) === digest;
      const hasNewSpec =
        after && after.metadata.generation !== before?.metadata.generation && isBehindSpec(after);
      return isSame && !hasNewSpec ? undefined : sourceKey(name);
    };
  });
}

function dataTests(release: RadiusRelease, watches: Watches): ChangeTest[] {
  return dataReadBy(release).map((name) => versionTest(name, watches));
}

function versionTest(name: { kind: string; namespace: string; name: string }, watches: Watches): ChangeTest {
  const informer = watches.data.get(name.kind);
  const before = informer?.get(name);
  const version = before?.metadata.resourceVersion;
  return () => {
    const after = informer?.get(name);
    const isSame = after?.metadata.resourceVersion === version || isRolloutReport(before, after);
    return isSame ? undefined : `${name.kind}/${objectKey(name)}`;
  };
}
