import type { InputWatch } from '../access/permit.ts';
import type { Round } from '../plan/context.ts';
import type { Writer } from '../writer.ts';

/** What a permitted action is carried out with. */
export interface Applying {
  round: Round;
  writer: Writer;
  inputWatch: InputWatch;
}
