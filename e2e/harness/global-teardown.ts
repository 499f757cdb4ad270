export default async function globalTeardown(): Promise<void> {
  await globalThis.sharedStack?.[Symbol.asyncDispose]();
}
