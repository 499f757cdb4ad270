// Which proxy the environment names for a URL, by the rules of Go, so that kubectl and Flux choose the same one.
import ipaddr from 'ipaddr.js';

export function proxyFor(target: URL, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const variable = (name: string): string => [env[name], env[name.toLowerCase()]].find(Boolean) ?? '';
  const isSecure = target.protocol === 'https:';
  const proxy = variable(isSecure ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  const host = target.hostname.replace(/^\[|\]$/g, '');
  const port = target.port || (isSecure ? '443' : '80');
  const exceptions = variable('NO_PROXY').toLowerCase().split(',');
  if (proxy === '' || isLoopback(host) || exceptions.some((entry) => covers(entry.trim(), host, port)))
    return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function isLoopback(host: string): boolean {
  return host === 'localhost' || (ipaddr.isValid(host) && ipaddr.process(host).range() === 'loopback');
}

/** An entry is `*`, a range of addresses, or an address or a domain with an optional port. */
function covers(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const address = ipaddr.isValid(host) ? ipaddr.process(host) : undefined;
  if (ipaddr.isValidCIDR(entry)) {
    const [network, bits] = ipaddr.parseCIDR(entry);
    return address?.kind() === network.kind() && address.match(network, bits);
  }
  const [, name = entry, onlyPort = port] =
    /^\[(.*)\]:(\d+)$/.exec(entry) ?? /^([^:]*):(\d+)$/.exec(entry) ?? [];
  if (name === '' || onlyPort !== port) return false;
  if (address) return ipaddr.isValid(name) && ipaddr.process(name).toString() === address.toString();
  // With a leading dot, it covers the subdomains but not the domain itself.
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : `.${host}`.endsWith(`.${domain}`);
}
