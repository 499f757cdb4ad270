import { isBuiltin } from 'node:module';
import type { Plugin } from 'esbuild';
import { readDeployFiles } from '../../cli/install/read-deploy-files.ts';

/** An import of a built-in would be hoisted: loaded for every command, and before the check of Node's version. */
export const builtInsOnDemand: Plugin = {
  name: 'built-ins-on-demand',
  setup(build) {
    build.onResolve({ filter: /^[a-z_]/ }, ({ path }) =>
      isBuiltin(path) ? { path: path.replace(/^(node:)?/, 'node:'), namespace: 'built-in' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'built-in' }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule(${JSON.stringify(path)});`,
    }));
  },
};

export function embedManifests(image: string | undefined): Plugin {
  return {
    name: 'embed-manifests',
    setup(build) {
      const values = JSON.stringify({ deployFiles: readDeployFiles('deploy'), releaseImage: image });
      build.onLoad({ filter: /cli[\\/]install[\\/]embedded\.ts$/ }, () => ({
        contents: `export const { deployFiles, releaseImage } = ${values};`,
      }));
    },
  };
}
