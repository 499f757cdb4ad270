import { Command } from 'commander';
import { allNamespacesFlag, commaSeparated, kindFlag, outputFlag, watchFlag } from '../flags.ts';
import type { EventsFlags } from '../status/events.ts';

export function eventsCommand(): Command {
  return new Command('events')
    .description('List the events of releases, oldest first')
    .argument('[release]', 'only those of this release and its sources')
    .option('--for <RadiusRelease/name>', 'the same, as flux events writes it')
    .addOption(allNamespacesFlag())
    .addOption(watchFlag())
    .option('--types <type,...>', 'only Normal or only Warning events', commaSeparated)
    .addOption(outputFlag())
    .addOption(kindFlag('policy'))
    .action(async (name: string | undefined, flags: EventsFlags, command: Command) => {
      const { showEvents } = await import('../status/events.ts');
      await showEvents(command, name, flags);
    });
}
