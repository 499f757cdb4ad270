/** Which way an exact half rounds. */
type Ties = 'up' | 'even';

/** The magnitude of a number in exact decimal digits: 0.`digits` × 10^`point`. Zero has no digits. */
export class Decimal {
  readonly digits: string;
  readonly point: number;

  constructor(digits: string, point: number) {
    const significant = digits.replace(/^0+/, '');
    this.digits = significant.slice(0, significant.search(/(?<!0)0*$/));
    this.point = this.digits === '' ? 0 : point - (digits.length - significant.length);
  }

  /** @param precision Significant digits for a fraction; by default the fewest that identify it. */
  static of(value: number | bigint, precision?: number): Decimal {
    if (typeof value === 'bigint') {
      const digits = (value < 0n ? -value : value).toString();
      return new Decimal(digits, digits.length);
    }
    const text = Math.abs(value).toExponential(precision === undefined ? undefined : precision - 1);
    const [mantissa = '', exponent] = text.split('e');
    return new Decimal(mantissa.replace('.', ''), Number(exponent) + 1);
  }

  get isZero(): boolean {
    return this.digits === '';
  }

  get whole(): string {
    return this.point > 0 ? this.digits.slice(0, this.point).padEnd(this.point, '0') : '';
  }

  get fraction(): string {
    return this.point < 0 ? '0'.repeat(-this.point) + this.digits : this.digits.slice(this.point);
  }

  timesTenTo(power: number): Decimal {
    return new Decimal(this.digits, this.point + power);
  }

  toSignificant(count: number, ties: Ties = 'up'): Decimal {
    if (count >= this.digits.length) return this;
    if (count < 0) return new Decimal('', 0);
    const [kept, dropped] = [BigInt(this.digits.slice(0, count)), this.digits.slice(count)];
    const roundsUp = dropped === '5' && ties === 'even' ? kept % 2n === 1n : dropped >= '5';
    const rounded = roundsUp ? kept + 1n : kept;
    return new Decimal(rounded.toString().padStart(count + 1, '0'), this.point + 1);
  }

  toPlaces(places: number, ties: Ties = 'up'): Decimal {
    return this.toSignificant(this.point + places, ties);
  }
}
