// Takes back the patch in deploy/flux, whichever version of it was applied.
import { RADIUS_CREDENTIAL, RADIUS_RELEASE } from '../../api/names.ts';
import { CRD, crdName, type KubeObject } from '../../pkg/kube/objects.ts';
import { allowedKinds, type Crd, kindEnumPath, NOTIFICATION_KINDS } from '../check/crds.ts';
import type { Cluster } from '../cluster.ts';

const OUR_KINDS: unknown[] = [RADIUS_RELEASE.kind, RADIUS_CREDENTIAL.kind];

export interface Unpatch extends KubeObject {
  /** A JSON patch, which fails if the lists have changed since they were read. */
  operations: object[];
}

export async function findFluxPatches({ kube, signal }: Cluster): Promise<Unpatch[]> {
  const found = NOTIFICATION_KINDS.map(async (kind) => {
    const crd = await kube.get<Crd>(CRD, { name: crdName(kind) }, signal);
    const operations = (crd?.spec.versions ?? []).flatMap(({ schema }, index) => {
      const kinds = allowedKinds(kind, schema.openAPIV3Schema) ?? [];
      const others = kinds.filter((each) => !OUR_KINDS.includes(each));
      if (others.length === kinds.length) return [];
      const path = `/spec/versions/${index}/schema/openAPIV3Schema/${kindEnumPath(kind).join('/')}`;
      return [
        { op: 'test', path, value: kinds },
        { op: 'replace', path, value: others },
      ];
    });
    return crd && operations.length > 0 ? [{ metadata: crd.metadata, operations }] : [];
  });
  return (await Promise.all(found)).flat();
}
