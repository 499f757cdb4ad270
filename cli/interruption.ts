/** Lets Ctrl-C or a kill unwind, so that Bicep is stopped and the staged copies are removed. */
export function interruptible(): Disposable & { signal: AbortSignal } {
  const controller = new AbortController();
  const interrupt = (): void => controller.abort(new Error('interrupted'));
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  for (const name of signals) process.once(name, interrupt);
  return {
    signal: controller.signal,
    [Symbol.dispose]: () => signals.forEach((name) => process.off(name, interrupt)),
  };
}
