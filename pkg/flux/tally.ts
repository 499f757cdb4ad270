import { limitExceeded, type Limits } from '../base/limits.ts';
import { SHRINK_ARTIFACT } from './download.ts';

/** What each file that the limit allows may bring with it, on average. */
const [PATH_CHARACTERS, HEADER_BYTES] = [128, 512];
/** So that a low limit still allows long paths. */
const FEWEST_FILES = 10_000;

/** Counts what an archive costs in memory and time besides its bytes, all against the limit on files. */
export class Tally {
  readonly #limits: Limits;
  readonly #folders = new Set<string>();
  #files = 0;
  #others = 0;
  #characters = 0;
  #headerBytes = 0;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** The index holds each folder above a file too, so one deep path can cost megabytes. */
  addFile(path: string, writtenLength: number): void {
    this.#check('its artifact', ++this.#files);
    this.#characters += writtenLength;
    for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
      if (this.#folders.has(path.slice(0, end))) break;
      this.#folders.add(path.slice(0, end));
      this.#characters += end;
    }
    this.#checkAllowance('its artifact, by its number of folders,', this.#folders.size);
    this.#checkAllowance('its artifact, by the length of its paths,', this.#characters / PATH_CHARACTERS);
  }

  /** A folder, link or device. */
  addOther(): void {
    this.#checkAllowance('its artifact, by its number of folders and links,', ++this.#others);
  }

  addHeader(bytes: number): void {
    this.#checkAllowance(
      'its artifact, by the size of its headers,',
      (this.#headerBytes += bytes) / HEADER_BYTES,
    );
  }

  /** Frees its memory, and returns as how many files the archive counts. */
  close(): number {
    this.#folders.clear();
    return Math.max(this.#files, Math.ceil(this.#characters / PATH_CHARACTERS));
  }

  #checkAllowance(what: string, files: number): void {
    if (files > FEWEST_FILES) this.#check(what, files);
  }

  #check(what: string, files: number): void {
    if (files > this.#limits.artifactFiles)
      throw limitExceeded(what, this.#limits, 'artifactFiles', SHRINK_ARTIFACT);
  }
}
