import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { claimPorts, portNumber, releasePorts, type PortName } from './ports.ts';
import type { Toolchain } from './toolchain.ts';

interface Settings {
  firstPort: number;
  toolchain: Toolchain;
}

const privateFolder = 'state';
const controllerFlagsFile = 'controller-flags.json';
/** Leads to the folder of the real node. */
export const nodeLink = 'node';

function settingsFile(dir: string): string {
  return join(dir, privateFolder, 'stack.json');
}

/** What one stack remembers in its folder. Keys, configs and databases go in `state/` within it. */
export class StackState {
  readonly dir: string;
  readonly toolchain: Toolchain;
  readonly #firstPort: number;

  private constructor(dir: string, settings: Settings) {
    this.dir = dir;
    this.toolchain = settings.toolchain;
    this.#firstPort = settings.firstPort;
  }

  static existsIn(dir: string): boolean {
    return existsSync(settingsFile(dir));
  }

  static read(dir: string): StackState {
    if (!StackState.existsIn(dir)) throw new Error(`no stack was started in ${dir}`);
    return new StackState(dir, JSON.parse(readFileSync(settingsFile(dir), 'utf8')) as Settings);
  }

  /** Keeps the ports of a stack that is already there. */
  static async create(dir: string, toolchain: Toolchain): Promise<StackState> {
    const folder = join(dir, privateFolder);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const firstPort = StackState.existsIn(dir) ? StackState.read(dir).#firstPort : await claimPorts(folder);
    const settings = { firstPort, toolchain };
    const state = new StackState(dir, settings);
    renameSync(state.write('stack.json.new', JSON.stringify(settings)), settingsFile(dir));
    return state;
  }

  /** More flags for every start of the controller. */
  get controllerFlags(): string[] {
    const file = this.path(controllerFlagsFile);
    return existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as string[]) : [];
  }

  set controllerFlags(flags: string[]) {
    this.write(controllerFlagsFile, JSON.stringify(flags));
  }

  /** Whether it runs in namespaces of its own, with a real node. */
  get hasRealNode(): boolean {
    return existsSync(this.path(nodeLink));
  }

  /** A PATH that begins with the stack's programs. */
  get searchPath(): string {
    return [...this.bins, process.env.PATH].filter(Boolean).join(delimiter);
  }

  get bins(): string[] {
    return [this.path('bin'), ...this.toolchain.bins];
  }

  /** An absolute path stays as it is. */
  program(name: string): string {
    const program = this.bins.map((bin) => resolve(bin, name)).find((path) => existsSync(path));
    if (!program) throw new Error(`the toolchain has no ${name}; run \`make tools\``);
    return program;
  }

  port(name: PortName): number {
    return portNumber(this.#firstPort, name);
  }

  address(name: PortName): string {
    return `127.0.0.1:${this.port(name)}`;
  }

  url(name: PortName, path = ''): string {
    return `http://${this.address(name)}${path}`;
  }

  path(name: string): string {
    return join(this.dir, privateFolder, name);
  }

  /** Makes the folder and returns its path. */
  folder(name: string): string {
    mkdirSync(this.path(name), { recursive: true });
    return this.path(name);
  }

  /** Writes the file and returns its path. */
  write(name: string, content: string | Buffer, mode = 0o600): string {
    this.folder(dirname(name));
    writeFileSync(this.path(name), content, { mode });
    return this.path(name);
  }

  remove(): void {
    const folder = join(this.dir, privateFolder);
    releasePorts(this.#firstPort, folder);
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
