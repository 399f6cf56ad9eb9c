import type { Scalar, SignalRecord } from "./format";
import { History, type Moment } from "./history";

/** One scalar of one object through a run. Null means that it has no value. */
export class Signal extends History<Scalar | null> {
  readonly name: string;
  readonly object: string;
  readonly field: string;
  readonly unit: string;
  private readonly dense: (number | null)[] = [];

  constructor(record: SignalRecord) {
    super();
    this.name = record.name;
    this.object = record.object;
    this.field = record.field;
    this.unit = record.unit ?? "";
  }

  valueAt({ frame, blend }: Moment): Scalar | null {
    const from = this.at(frame) ?? null;
    if (blend === 0 || typeof from !== "number") return from;
    const to = this.at(frame + 1);
    const change = typeof to === "number" ? to - from : NaN;
    return Number.isFinite(change) ? from + blend * change : from;
  }

  /** The value at each of the first `count` frames, with null where it is not a finite number. */
  column(count: number): readonly (number | null)[] {
    for (let frame = this.dense.length; frame < count; frame++) {
      const value = this.at(frame);
      this.dense.push(typeof value === "number" && Number.isFinite(value) ? value : null);
    }
    return this.dense;
  }

  /** Judged by the latest value, since fields often start as a placeholder 0. */
  get numeric(): boolean {
    return typeof this.values.findLast((value) => value !== null) === "number";
  }

  get varies(): boolean {
    return this.values.some((value) => value !== null && value !== this.values[0]);
  }
}
