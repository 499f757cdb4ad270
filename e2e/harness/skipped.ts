/** Says that a whole suite did not run, in a way that nobody takes for a pass. */
export function reportSkipped(why: string): void {
  const rule = '!'.repeat(100);
  console.error(`${rule}\nSKIPPED: ${why}\n${rule}`);
}
