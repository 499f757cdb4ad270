import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type Finished, outputOf, type ProgramOptions, runProgram } from './program.ts';
import type { Scenario } from './scenario.ts';

export interface Running extends AsyncDisposable {
  /** Its stdout and stderr so far. */
  readonly output: string;
}

/** The CLI as a process, whose default namespace is the scenario's. */
export class TestCli {
  readonly env: NodeJS.ProcessEnv;

  constructor({ cluster: { stack }, name }: Scenario) {
    this.env = { ...stack.env, FLUX_SYSTEM_NAMESPACE: name, FLUX_NS_FOLLOWS_KUBE_CONTEXT: '' };
  }

  /** The line is split at spaces. */
  run(line: string, options: ProgramOptions = {}): Promise<Finished> {
    return runProgram('flux-radius', line.split(' '), { ...options, env: { ...this.env, ...options.env } });
  }

  /** Like `run`, for a command that must succeed. */
  async ok(line: string, options?: ProgramOptions): Promise<Finished> {
    const finished = await this.run(line, options);
    if (finished.code !== 0) throw new Error(`${line} exited with ${finished.code}: ${finished.stderr}`);
    return finished;
  }

  /** For a command that does not end by itself. Disposing of it does. */
  start(line: string): Running {
    const child = spawn('flux-radius', line.split(' '), { env: { ...process.env, ...this.env } });
    const closed = once(child, 'close');
    const running = {
      output: '',
      [Symbol.asyncDispose]: async (): Promise<void> => {
        child.kill();
        await closed;
      },
    };
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text: string) => (running.output += text));
    return running;
  }
}

/** The name that a command gives for where it acts. */
export function currentContext({ cluster: { stack } }: Scenario): Promise<string> {
  return outputOf('kubectl', ['config', 'current-context'], { env: stack.env });
}
