// Writes the two executables to dist/. `npm run prepare` runs this on whatever Node npm has.
import { bundleExecutables } from './bundle/executables.ts';

await bundleExecutables('dist');
