// A new controller or Bicep can give a resource another name for the same files, and that must not delete the old one.
import manifest from '../../package.json' with { type: 'json' };
import type { Inventory } from '../../pkg/deploy/inventory/inventory.ts';
import type { Plan } from '../../pkg/deploy/plan/plan.ts';
import { foldId, shortId } from '../../pkg/radius/ids.ts';
import type { Run } from './run.ts';

/** Names all that turns files into resources. It is known once a file has been compiled. */
export function rendererOf({ services }: Run): string {
  return `flux-radius ${manifest.version}, Bicep ${services.compiler.bicepVersion ?? 'unknown'}`;
}

/**
 * Each resource that leaves a file which gains a new one of its type. The upgrade may have come together with a
 * commit, so it is not asked whether the files have changed.
 */
export function possibleRenames({ declarations }: Plan, inventory: Inventory): string[] {
  const placesOf = (id: string, files: string[] = []): string[] =>
    files.map((path) => `${path} ${foldId(id.slice(0, id.lastIndexOf('/')))}`);
  const arriving = new Map<string, string>();
  for (const [id, files] of declarations.files) {
    if (inventory.get(id)?.fingerprint !== undefined) continue;
    for (const place of placesOf(id, files)) if (!arriving.has(place)) arriving.set(place, id);
  }
  const declared = new Set([...declarations.files.keys(), ...declarations.implied].map(foldId));
  return inventory.entries().flatMap(({ id, files }) => {
    const [successor] = placesOf(id, files).flatMap((place) => arriving.get(place) ?? []);
    if (successor === undefined || declared.has(foldId(id))) return [];
    return `${shortId(id)} would be replaced by ${shortId(successor)}, and the upgrade of the controller or of Bicep may be the cause: write the old name into the template to keep it`;
  });
}
