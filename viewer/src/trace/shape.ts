import { Quaternion, Vector3 } from "three";
import { real, type Real, type ShapeRecord } from "./format";
import { History, lastAtMost, type Moment } from "./history";

/** What a shape is. Unlike its pose, this is never interpolated. */
export type Form = Pick<ShapeRecord, "object" | "kind" | "space" | "content" | "points" | "fit">;
const FORM_KEYS = ["object", "kind", "space", "content", "points", "fit"] as const;

export class Pose {
  readonly center = new Vector3();
  readonly rotation = new Quaternion();
  readonly size = new Vector3();
  readonly color = new Vector3();
  opacity = 1;
}

// Poses are rows of one typed array, since a trace can hold millions of them.
const CENTER = 0;
const ROTATION = 3;
const SIZE = 7;
const COLOR = 10;
const OPACITY = 13;
const DEFAULT_ROW = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1];
const ROW = DEFAULT_ROW.length;

const next = new Pose();

/** One shape through a run. */
export class Shape {
  private readonly forms = new History<Form | null>();
  private readonly frames: number[] = [];
  private rows = new Float32Array(DEFAULT_ROW);
  private latest: Form = {};

  update(frame: number, record: ShapeRecord): void {
    if (!this.forms.last || FORM_KEYS.some((key) => key in record)) {
      const { object, kind, space, content, points, fit } = { ...this.latest, ...record };
      this.latest = { object, kind, space, content, points, fit };
      this.forms.set(frame, this.latest);
    }
    const row = this.addRow(frame);
    this.write(row + CENTER, record.center);
    this.write(row + ROTATION, record.rotation);
    this.write(row + SIZE, record.size);
    this.write(row + COLOR, record.color);
    if (record.opacity !== undefined) this.write(row + OPACITY, [record.opacity]);
  }

  remove(frame: number): void {
    this.forms.set(frame, null);
  }

  get moves(): boolean {
    return this.frames.length > 1;
  }

  /** Fills `pose` and returns the form, or returns null if the shape is absent then. */
  sample({ frame, blend }: Moment, pose: Pose): Form | null {
    const form = this.forms.at(frame);
    if (!form) return null;
    const index = lastAtMost(this.frames, frame);
    this.read(index, pose);
    if (blend > 0 && this.frames[index + 1] === frame + 1) {
      this.read(index + 1, next);
      pose.center.lerp(next.center, blend);
      pose.rotation.slerp(next.rotation, blend);
      pose.size.lerp(next.size, blend);
      pose.color.lerp(next.color, blend);
      pose.opacity += blend * (next.opacity - pose.opacity);
    }
    return Number.isFinite(pose.center.lengthSq() + pose.size.lengthSq() + pose.rotation.w)
      ? form
      : null;
  }

  /** Appends a copy of the last row and returns its offset. */
  private addRow(frame: number): number {
    const row = this.frames.length * ROW;
    if (row === this.rows.length) {
      const grown = new Float32Array(2 * row);
      grown.set(this.rows);
      this.rows = grown;
    }
    if (row > 0) this.rows.copyWithin(row, row - ROW, row);
    this.frames.push(frame);
    return row;
  }

  private write(offset: number, values: readonly Real[] = []): void {
    for (const value of values) this.rows[offset++] = real(value);
  }

  private read(index: number, pose: Pose): void {
    const row = index * ROW;
    pose.center.fromArray(this.rows, row + CENTER);
    pose.rotation.fromArray(this.rows, row + ROTATION).normalize();
    pose.size.fromArray(this.rows, row + SIZE);
    pose.color.fromArray(this.rows, row + COLOR);
    pose.opacity = this.rows[row + OPACITY]!;
  }
}
