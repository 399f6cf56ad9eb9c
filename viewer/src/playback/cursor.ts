import { lastAtMost, type Moment } from "../trace/history";
import type { Run, RunEvent } from "../trace/run";

/** The one place in time that the scene, the plots and the panels all show. */
export class Cursor {
  time = 0;
  playing = false;
  speed = 1;
  loop = false;
  /** A time alone cannot tell the two sides of a jump apart. */
  private pinned: { run: Run; frame: number } | null = null;

  moment(run: Run): Moment {
    return this.pinned?.run === run
      ? { frame: this.pinned.frame, blend: 0 }
      : run.locate(this.time);
  }

  seek(time: number): void {
    this.time = time;
    this.pinned = null;
  }

  seekFrame(run: Run, frame: number): void {
    this.pinned = { run, frame: Math.max(0, Math.min(frame, run.times.length - 1)) };
    this.time = run.times[this.pinned.frame] ?? 0;
    this.playing = false;
  }

  stepFrame(run: Run, direction: 1 | -1): void {
    const { frame } = this.moment(run);
    const between = this.time > (run.times[frame] ?? 0);
    this.seekFrame(run, direction < 0 && between ? frame : frame + direction);
  }

  /** The first event after the cursor, or the last one before it. */
  nearbyEvent(run: Run, direction: 1 | -1): RunEvent | undefined {
    const passed = lastAtMost(run.eventFrames, this.moment(run).frame);
    return run.events[direction > 0 ? passed + 1 : passed];
  }

  /** Lets `seconds` of real time pass. At `end` it waits if more is `coming`. */
  advance(seconds: number, end: number, coming: boolean): void {
    const time = this.time + seconds * this.speed;
    if (time <= end) this.seek(time);
    else if (coming) this.seek(Math.max(this.time, end));
    else if (this.loop) this.seek(0);
    else {
      this.seek(end);
      this.playing = false;
    }
  }
}
