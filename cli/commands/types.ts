import { Command } from 'commander';

export function typesCommand(): Command {
  return new Command('types')
    .description('Write the Bicep extension of a manifest of resource types, for editors and for plain Bicep')
    .argument('<manifest...>', 'a manifest, as resourceTypes lists them')
    .requiredOption('-o, --output <file>', 'the archive to write, such as types.tgz')
    .action(async (manifests: string[], { output }: { output: string }) => {
      const { writeExtension } = await import('../types/write-extension.ts');
      await writeExtension(manifests, output);
    });
}
