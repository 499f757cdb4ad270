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

/** Its CommonJS build hides its requires from a bundler, and its module build has no default export. */
export const jsoncParser: Plugin = {
  name: 'jsonc-parser',
  setup(build) {
    build.onLoad({ filter: /jsonc-parser[\\/]lib[\\/]umd[\\/]main\.js$/ }, () => ({
      contents: "module.exports = { ...require('../esm/main.js') };",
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

/** Carries a package's CommonJS bundle as a string, which V8 passes over much faster than code. */
export function compiledOnDemand(name: string, code: string): Plugin {
  return {
    name: 'compiled-on-demand',
    setup(build) {
      build.onResolve({ filter: /^[@a-z]/ }, ({ path }) =>
        path === name ? { path, namespace: `on-demand ${name}` } : undefined,
      );
      build.onLoad({ filter: /./, namespace: `on-demand ${name}` }, () => ({
        contents: `require('node:vm').compileFunction(${JSON.stringify(code)}, ['module', 'exports'], { filename: '${name}' })(module, exports);`,
      }));
    },
  };
}
