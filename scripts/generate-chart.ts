// Copies into the chart what it shares with the kustomize base. With --check, fails if a copy is stale.
// Links would not do: source-controller leaves them out of an artifact.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readDeployFiles } from '../cli/install/read-deploy-files.ts';
import manifest from '../package.json' with { type: 'json' };

const deploy = join(import.meta.dirname, '../deploy');
const SHARED = [
  'base/critical-pods.yaml',
  'base/rbac.yaml',
  'base/view-role.yaml',
  'components/grafana-dashboard/flux-radius.json',
  'components/network-policy/network-policy.yaml',
  'components/openshift/openshift.yaml',
  'components/pod-monitor/pod-monitor.yaml',
  'components/prometheus-rules/prometheus-rules.yaml',
];

const read = (path: string): string => readFileSync(join(deploy, path), 'utf8');
const copyOf = (path: string): string =>
  path.endsWith('.yaml') ? `# Copied from deploy/${path} by \`make generate\`.\n${read(path)}` : read(path);

const crds = Object.keys(readDeployFiles(deploy, ['crds'])).filter(
  (path) => basename(path) !== 'kustomization.yaml',
);
const wanted = new Map([
  [
    'chart/Chart.yaml',
    read('chart/Chart.yaml').replace(/^(version|appVersion): .*/gm, `$1: ${manifest.version}`),
  ],
  ...crds.map((path) => [`chart/files/${path}`, copyOf(path)] as const),
  ...SHARED.map((path) => [`chart/files/${basename(path)}`, copyOf(path)] as const),
]);
const present = existsSync(join(deploy, 'chart/files')) ? readDeployFiles(deploy, ['chart/files']) : {};
present['chart/Chart.yaml'] = read('chart/Chart.yaml');

for (const path of new Set([...wanted.keys(), ...Object.keys(present)])) {
  const [file, content] = [join(deploy, path), wanted.get(path)];
  if (content === present[path]) continue;
  if (process.argv.includes('--check')) {
    console.error(`deploy/${path} is stale: run make generate`);
    process.exitCode = 1;
  } else if (content === undefined) {
    rmSync(file);
  } else {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  }
}
