// Thrown values are read by shape: libraries throw strings, and errors may come from another realm.

function field(thrown: unknown, name: string): unknown {
  return typeof thrown === 'object' && thrown !== null
    ? (thrown as Record<string, unknown>)[name]
    : undefined;
}

export function errorCode(thrown: unknown): string | undefined {
  const code = field(thrown, 'code');
  return typeof code === 'string' ? code : undefined;
}

export function errorMessage(thrown: unknown): string {
  const message = field(thrown, 'message');
  // A connection that fails on several addresses has a code and an empty message.
  return typeof message === 'string' && message !== '' ? message : (errorCode(thrown) ?? String(thrown));
}
