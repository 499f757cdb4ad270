import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { MIB } from '../../pkg/base/limits.ts';
import { parseOptions } from './options.ts';

/** These two are measured, and docs/performance.md and docs/limits.md give them. */
const AT_REST_WITH_1000_RELEASES = 187 * MIB;
const COMPILING_BICEP = 400 * MIB;

const deployment = readFileSync(new URL('../../deploy/base/deployment.yaml', import.meta.url), 'utf8');
const { containers, volumes } = parse(deployment).spec.template.spec;
const { limits, concurrent, bicepProcesses, artifactCacheSize } = parseOptions(['node', 'main'], {});
const bytes = (quantity) => parseInt(quantity) * { Mi: MIB, Gi: 1024 * MIB }[quantity.slice(-2)];

test("the pod's memory holds every worker and every Bicep at the default limits", () => {
  const values = concurrent * 2 * limits.evaluationBytes;
  expect(AT_REST_WITH_1000_RELEASES + values + bicepProcesses * COMPILING_BICEP).toBeLessThanOrEqual(
    bytes(containers[0].resources.limits.memory),
  );
});

test('its temporary folder holds a full cache, and the largest artifact for every worker', () => {
  const inUse = concurrent * (limits.artifactBytes + limits.unpackedBytes);
  expect(artifactCacheSize * MIB + inUse).toBeLessThanOrEqual(bytes(volumes[0].emptyDir.sizeLimit));
});
