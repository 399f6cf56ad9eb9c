import { decode, real } from "./format";
import type { Camera, End, EventRecord, Frame, Header } from "./format";
import type { ModeGraph, ObjectRecord, SignalRecord, TraceRecord } from "./format";
import { History, lastAtMost, type Moment } from "./history";
import { Shape } from "./shape";
import { Signal } from "./signal";

export interface RunObject extends ObjectRecord {
  signals: Signal[];
}

export interface RunEvent extends EventRecord {
  /** The frame before the event. The next frame shows its effect. */
  frame: number;
}

/** A model that breeds objects without end must not take the browser's memory with it. */
export const MAX_TRACKS = 250_000;

/** A trace in memory, with random access by time. It grows while it is read. */
export class Run {
  label: string;
  readonly times: number[] = [];
  readonly objects = new Map<string, RunObject>();
  readonly signals = new Map<string, Signal>();
  readonly shapes = new Map<number, Shape>();
  readonly meshes = new Map<string, string | null>();
  readonly cameras = new History<Camera>();
  readonly events: RunEvent[] = [];
  /** For each event, the frame that shows its effect. */
  readonly eventFrames: number[] = [];
  end: End | null = null;
  loading = true;
  /** Why reading stopped before the end of the file, if it did. */
  damage = "";
  /** The first frame that has shapes. */
  private firstScene = 0;
  private readonly jumps: boolean[] = [];
  private readonly signalsByIndex: Signal[] = [];

  constructor(readonly header: Header) {
    this.label = header.model;
  }

  add(record: TraceRecord): void {
    if (this.signals.size + this.shapes.size > MAX_TRACKS) {
      throw new Error(`more than ${MAX_TRACKS} variables and shapes`);
    }
    switch (record.type) {
      case "object":
        this.objects.set(record.id, { signals: [], ...this.objects.get(record.id), ...record });
        break;
      case "signal":
        this.addSignal(record);
        break;
      case "mesh":
        this.meshes.set(record.name, record.obj);
        break;
      case "frame":
        this.addFrame(record);
        break;
      case "event":
        this.events.push(Object.assign(record, { frame: this.times.length - 1 }));
        this.eventFrames.push(this.times.length);
        break;
      case "end":
        this.end = record;
        break;
      case "header":
        throw new Error("a second header");
    }
  }

  get lastTime(): number {
    return this.times.at(-1) ?? 0;
  }

  /** While loading this is the planned end, so that time axes keep still. */
  get endTime(): number {
    const planned = this.loading ? real(this.header.end_time ?? 0) : 0;
    return Math.max(this.lastTime, Number.isFinite(planned) ? planned : 0);
  }

  /** At the time of a jump this gives the state after it. */
  locate(time: number): Moment {
    const frame = Math.max(0, lastAtMost(this.times, time));
    const from = this.times[frame];
    const to = this.times[frame + 1];
    const flows = from !== undefined && to !== undefined && from < time && !this.jumps[frame + 1];
    return { frame, blend: flows ? (time - from) / (to - from) : 0 };
  }

  /**
   * The moment to draw for `moment`. Under the older semantics an equation for `_3D` takes effect
   * only with the first step, which would leave the scene blank at the start.
   */
  sceneMoment(moment: Moment): Moment {
    const frame = this.firstScene;
    const lags = this.times[frame - 1] === this.times[0] && !this.jumps[frame];
    return lags && moment.frame < frame ? { frame, blend: 0 } : moment;
  }

  modeGraphs(object: RunObject): ModeGraph[] {
    return this.header.modes?.filter((graph) => graph.class === object.class) ?? [];
  }

  /** Whether a signal names states, so that bands show it better than a curve. */
  isMode(signal: Signal): boolean {
    const object = this.objects.get(signal.object);
    const graphs = object ? this.modeGraphs(object) : [];
    return !signal.numeric || graphs.some((graph) => graph.variable === signal.field);
  }

  private addSignal(record: SignalRecord): void {
    const signal = new Signal(record);
    this.signalsByIndex[record.index] = signal;
    this.signals.set(signal.name, signal);
    this.objects.get(signal.object)?.signals.push(signal);
  }

  private addFrame(record: Frame): void {
    if (record.time < (this.times.at(-1) ?? -Infinity)) throw new Error("time runs backwards");
    const frame = this.times.length;
    for (const [first, ...values] of record.values ?? []) {
      values.forEach((value, offset) => {
        const signal = this.signalsByIndex[first + offset];
        if (!signal) throw new Error(`signal ${first + offset} was never declared`);
        signal.set(frame, value === null ? null : decode(value));
      });
    }
    for (const id of record.ended ?? []) {
      for (const signal of this.objects.get(id)?.signals ?? []) signal.set(frame, null);
    }
    for (const id of record.removed ?? []) this.shapes.get(id)?.remove(frame);
    for (const update of record.shapes ?? []) {
      if (this.shapes.size === 0) this.firstScene = frame;
      if (!this.shapes.has(update.id)) this.shapes.set(update.id, new Shape());
      this.shapes.get(update.id)!.update(frame, update);
    }
    if (record.camera) this.cameras.set(frame, record.camera);
    this.times.push(record.time);
    this.jumps.push(record.jump === true);
  }
}

export function objectName(object: ObjectRecord): string {
  return object.path || object.class;
}
