/** For a process that may fetch what a user names: the user's proxy and CAs, and no cloud metadata. */
export function outboundEnvironment(): NodeJS.ProcessEnv {
  const passedOn = Object.entries(process.env).filter(([name]) =>
    /^((https?|no)_proxy|ssl_cert_(file|dir))$/i.test(name),
  );
  return { ...Object.fromEntries(passedOn), AWS_EC2_METADATA_DISABLED: 'true' };
}
