import Sequencer from '@jest/test-sequencer';

/** Without times from an earlier run, Jest starts the smallest files last. These are small but slow, and would leave a worker idle. */
const SMALL_BUT_SLOW = /\/(chaos|demo|histories|postgres|bicep-agreement)\.test\.ts$/;

export default class extends Sequencer {
  async sort(tests) {
    const isEarly = ({ path }) => Number(SMALL_BUT_SLOW.test(path));
    return (await super.sort(tests)).toSorted((one, other) => isEarly(other) - isEarly(one));
  }
}
