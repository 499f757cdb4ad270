import { Command, InvalidArgumentError, Option } from 'commander';
import { DEFAULT_NAMESPACE } from '../../api/names.ts';
import { isDnsLabel } from '../../pkg/kube/objects.ts';
import { namespaceOf, withCluster } from '../cluster.ts';
import { trustedNamespacesFlag } from '../flags.ts';
import { type Component, COMPONENTS, type InstallOptions } from '../install/options.ts';
import { print } from '../output.ts';

export function installCommand(): Command {
  return new Command('install')
    .description('Install or upgrade the controller')
    .option('--image <reference>', "the controller's image; a released plugin knows its own", parseImage)
    .option('--image-pull-secret <name>', 'a Secret in the namespace, for a private registry')
    .option('--components-extra <list>', `any of ${COMPONENTS.join(', ')}`, collectComponents)
    .option(
      '--flux-namespace <name>',
      "the namespace of Flux's controllers",
      parseFluxNamespace,
      DEFAULT_NAMESPACE,
    )
    .option('--cluster-domain <domain>', "the cluster's DNS domain", parseDomain, 'cluster.local')
    .option('--events-addr <url>', "where alerts are posted; '' for none (default: notification-controller)")
    .addOption(
      new Option('--log-level <level>', "the controller's log level").choices([
        'trace',
        'debug',
        'info',
        'error',
      ]),
    )
    .addOption(trustedNamespacesFlag("the controller's flag of that name"))
    .option('--export', 'print the manifests and touch no cluster')
    .option('--force', 'overwrite an installation that Helm, Flux or Argo CD manages')
    .action(async (options: InstallOptions & { export?: boolean; force?: boolean }, command: Command) => {
      const { buildManifests } = await import('../install/manifests.ts');
      const manifests = buildManifests(await namespaceOf(command), options);
      if (options.export) {
        const { toYamlDocuments } = await import('../../pkg/base/json/yaml.ts');
        print(toYamlDocuments(manifests));
      } else {
        const { install } = await import('../install/install.ts');
        await withCluster(command, (cluster) => install(cluster, manifests, options));
      }
    });
}

function parseImage(text: string): string {
  if (/^[a-z0-9][\w.:@/-]*$/i.test(text) && !text.includes('//')) return text;
  throw new InvalidArgumentError('Write it like registry.example.com/flux-radius-controller:0.1.0.');
}

function parseFluxNamespace(text: string): string {
  if (isDnsLabel(text)) return text;
  throw new InvalidArgumentError('Give the name of one namespace.');
}

function parseDomain(text: string): string {
  const domain = text.replace(/\.$/, '');
  if (domain.split('.').every(isDnsLabel)) return domain;
  throw new InvalidArgumentError('Write it like cluster.local.');
}

function collectComponents(list: string, earlier: Component[] = []): Component[] {
  const named = list.split(',').map((name) => {
    const component = COMPONENTS.find((known) => known === name.trim());
    if (component) return component;
    throw new InvalidArgumentError(`"${name}" is none of ${COMPONENTS.join(', ')}.`);
  });
  return [...earlier, ...named];
}
