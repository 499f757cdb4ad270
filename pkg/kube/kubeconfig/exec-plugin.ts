// Runs a kubeconfig's credential plugin. The library's way hides its prompts and tells it nothing of the cluster.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import { dig, digArray, digString, type Json, type JsonObject } from '../../base/json/json.ts';
import { errorCode } from '../../base/thrown.ts';
import { unlessAborted } from '../../base/time.ts';

export interface ExecCredential {
  token: string | undefined;
  cert: string | undefined;
  key: string | undefined;
  expiresAt: number;
}

const CLUSTER_INFO = [
  'server',
  'tls-server-name',
  'insecure-skip-tls-verify',
  'certificate-authority-data',
  'proxy-url',
  'disable-compression',
];
const CLUSTER_EXTENSION = 'client.authentication.k8s.io/exec';
const STDIN = 0;

export class ExecPlugin {
  readonly #exec: JsonObject;
  readonly #cluster: JsonObject;
  readonly #mayPrompt: boolean;
  #credential: ExecCredential | undefined;
  #run: { result: Promise<ExecCredential>; stop: AbortController; waiters: number } | undefined;

  /** One that may not prompt gets no input, and what it writes to stderr is shown only if it fails. */
  constructor(exec: JsonObject, cluster: JsonObject, mayPrompt: boolean) {
    this.#exec = exec;
    this.#cluster = cluster;
    this.#mayPrompt = mayPrompt;
  }

  /** Requests at the same time share one run, so a person logs in once. It is ended when none waits for it. */
  async credential(signal: AbortSignal): Promise<ExecCredential> {
    if (this.#credential && Date.now() < this.#credential.expiresAt) return this.#credential;
    const stop = new AbortController();
    const run = (this.#run ??= { result: this.#obtain(stop.signal), stop, waiters: 0 });
    run.waiters++;
    try {
      return (this.#credential = await unlessAborted(run.result, signal));
    } finally {
      if (--run.waiters === 0) {
        run.stop.abort();
        this.#run = undefined;
      }
    }
  }

  /** The server has refused it, so the next request runs the plugin again. */
  discard(credential: ExecCredential): void {
    if (this.#credential === credential) this.#credential = undefined;
  }

  async #obtain(signal: AbortSignal): Promise<ExecCredential> {
    const output = await this.#output(signal);
    let status: Json | undefined;
    try {
      status = dig(JSON.parse(output) as Json, 'status');
    } catch {
      // The parser's error would quote the output, which may be a token.
    }
    const [token, cert, key, expiry] = [
      'token',
      'clientCertificateData',
      'clientKeyData',
      'expirationTimestamp',
    ].map((field) => digString(status, field));
    if (token || (cert && key))
      return { token, cert, key, expiresAt: expiry ? Date.parse(expiry) : Infinity };
    throw this.#error('printed no ExecCredential with a token or a client certificate: check its args');
  }

  async #output(signal: AbortSignal): Promise<string> {
    const exec = this.#exec;
    const interactive = this.#mayPrompt && exec.interactiveMode !== 'Never' && isatty(STDIN);
    if (!interactive && exec.interactiveMode === 'Always')
      throw this.#error('needs a terminal (interactiveMode: Always), and standard input is not one');
    const spec = { interactive, cluster: exec.provideClusterInfo ? clusterInfo(this.#cluster) : undefined };
    const env = { ...process.env };
    for (const each of digArray(exec, 'env'))
      env[digString(each, 'name') ?? ''] = digString(each, 'value') ?? '';
    env.KUBERNETES_EXEC_INFO = JSON.stringify({ kind: 'ExecCredential', apiVersion: exec.apiVersion, spec });

    try {
      const child = spawn(digString(exec, 'command') ?? '', digArray(exec, 'args') as string[], {
        env,
        signal,
        stdio: [interactive ? 'inherit' : 'ignore', 'pipe', this.#mayPrompt ? 'inherit' : 'pipe'],
      });
      // A process that the plugin has started may outlive it, and would keep the pipes and this program open.
      signal.addEventListener('abort', () => [child.stdout, child.stderr].map((stream) => stream?.destroy()));
      const [stdout, stderr] = await Promise.all([
        child.stdout ? text(child.stdout) : '',
        child.stderr ? text(child.stderr) : '',
        once(child, 'close'),
      ]);
      if (child.exitCode === 0) return stdout;
      const end = child.signalCode ?? `exit code ${child.exitCode ?? 0}`;
      throw this.#error([`failed with ${end}`, stderr.trim()].filter(Boolean).join(': '));
    } catch (error) {
      const code = errorCode(error);
      if (code === undefined) throw error;
      const remedy = digString(exec, 'installHint')?.trim() ?? 'install it, or correct its command';
      throw this.#error(`cannot be run (${code}): ${remedy}`);
    }
  }

  #error(problem: string): Error {
    return new Error(`the kubeconfig's exec plugin ${digString(this.#exec, 'command') ?? ''} ${problem}`);
  }
}

function clusterInfo(cluster: JsonObject): object {
  const caFile = digString(cluster, 'certificate-authority');
  const extension = digArray(cluster, 'extensions').find((each) => dig(each, 'name') === CLUSTER_EXTENSION);
  return {
    ...Object.fromEntries(
      Object.entries(cluster).filter(([key, value]) => value && CLUSTER_INFO.includes(key)),
    ),
    ...(caFile && { 'certificate-authority-data': readFileSync(caFile, 'base64') }),
    config: dig(extension, 'extension') ?? null,
  };
}
