// What a container has used, by the /proc that a command inside it sees.

/** It runs a shell script in the container, and gives the output. */
type Shell = (script: string) => Promise<string>;

/** The sum of the peaks of its running processes. */
export async function peakMiB(shell: Shell): Promise<number> {
  const peaks = await shell('grep -hs VmHWM /proc/[0-9]*/status || true');
  return [...peaks.matchAll(/\d+/g)].reduce((sum, [kib]) => sum + Number(kib) / 1024, 0);
}

/** The mean since it started, of its running processes and of the children that they have waited for. */
export async function meanMillicores(shell: Shell): Promise<number> {
  const [uptime = '', ...stats] = (await shell('cat /proc/uptime /proc/[0-9]*/stat || true')).split('\n');
  // These are the fields after the program's name, in hundredths of a second.
  const processes = stats.map((line) =>
    line
      .replace(/^.*\) /, '')
      .split(' ')
      .map(Number),
  );
  const used = processes.flatMap((fields) => fields.slice(11, 15)).reduce((sum, ticks) => sum + ticks, 0);
  const started = Math.min(...processes.flatMap((fields) => fields[19] ?? []));
  return (1000 * used) / (100 * parseFloat(uptime) - started);
}
