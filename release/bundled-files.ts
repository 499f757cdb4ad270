import type { RadiusRelease } from '../api/release.ts';
import { extensionOf, type FileTree } from '../pkg/base/source/tree.ts';
import { isParameterFile } from '../pkg/bicep/stage/paths.ts';
import { selects } from '../pkg/render/compile/discover.ts';

/**
 * Whether the repository may still have a file that the release once deployed. A bundle holds only what its release
 * selects, so that other commits leave it as it is. The absence of any other file is therefore no sign that it was deleted.
 */
export async function mayExist(path: string, { spec }: RadiusRelease, tree: FileTree): Promise<boolean> {
  if (await tree.file(path)) return true;
  const isDeployable = isParameterFile(path) || extensionOf(path) === '.bicep';
  return (
    spec.sourceRef.kind === 'ConfigMap' && isDeployable && !selects({ ...spec, path: spec.path ?? '' })(path)
  );
}
