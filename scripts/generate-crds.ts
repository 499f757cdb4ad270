// Writes the CRDs from the schemas in api/. With --check, fails if a committed one is stale.
import { readFile, writeFile } from 'node:fs/promises';
import { CRDS } from '../api/crds.ts';
import { toYaml } from '../pkg/base/json/yaml.ts';

for (const [plural, crd] of Object.entries(CRDS)) {
  const path = `deploy/crds/${plural}.yaml`;
  const file = new URL(`../${path}`, import.meta.url);
  const content = `# Generated from api/ by \`make generate\`.\n${toYaml(JSON.parse(JSON.stringify(crd)))}`;

  if (!process.argv.includes('--check')) await writeFile(file, content);
  else if ((await readFile(file, 'utf8').catch(() => '')) !== content) {
    console.error(`${path} is stale: run make generate`);
    process.exitCode = 1;
  }
}
