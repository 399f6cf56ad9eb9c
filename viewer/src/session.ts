import { Cursor } from "./playback/cursor";
import type { Range } from "./plots/curve";
import { defaultPlots, type PlotSpec } from "./plots/spec";
import type { Run, RunEvent } from "./trace/run";
import { onThemeChange } from "./ui/theme";

/** What can change: the runs, the cursor, how things are plotted, the selection, the colours. */
export type Topic = "data" | "cursor" | "plots" | "selection" | "theme";

/** Everything the parts of the viewer share. Changes reach them together, once per screen frame. */
export class Session {
  readonly cursor = new Cursor();
  /** The first run leads: the panels and the timeline describe it. */
  runs: readonly Run[] = [];
  /** An earlier run, drawn faintly in the plots. */
  ghost: Run | null = null;
  plots: readonly PlotSpec[] = [];
  zoom: Range | null = null;
  degrees = false;
  object: string | null = null;
  event: RunEvent | null = null;
  /** Counts the times that the viewer started over with something unrelated. */
  generation = 0;

  private plotsChosen = false;
  private readonly listeners: { topics: Topic[]; react: () => void }[] = [];
  private changed = new Set<Topic>();
  private lastTick: number | null = null;

  constructor() {
    onThemeChange(() => this.notify("theme"));
  }

  get lead(): Run | undefined {
    return this.runs[0];
  }

  get endTime(): number {
    return Math.max(0, ...this.runs.map((run) => run.endTime));
  }

  on(topics: Topic[], react: () => void): void {
    this.listeners.push({ topics, react });
  }

  notify(topic: Topic): void {
    if (this.changed.size === 0) requestAnimationFrame((now) => this.tick(now));
    this.changed.add(topic);
  }

  /** Also the way to say that the same runs have grown. */
  show(runs: readonly Run[], ghost: Run | null = null): void {
    if (runs[0] !== this.lead) this.event = null;
    this.runs = runs;
    this.ghost = ghost;
    const lead = this.lead;
    const stale = !lead?.loading && !this.plots.some((plot) => lead?.signals.has(plot.names[0]!));
    if (!this.plotsChosen || stale) {
      this.plots = lead ? defaultPlots(lead) : [];
      // A rerun is compared with the run before it, so it keeps that run's plots.
      this.plotsChosen = lead?.loading === false && this.plots.length > 0;
    }
    if (this.cursor.time > this.endTime) this.cursor.seek(this.endTime);
    this.notify("data");
  }

  reset(): void {
    this.generation++;
    this.plotsChosen = false;
    this.zoom = this.object = null;
    this.cursor.playing = false;
    this.show([]);
  }

  setPlots(plots: readonly PlotSpec[]): void {
    this.plots = plots;
    this.plotsChosen = true;
    this.notify("plots");
  }

  setZoom(zoom: Range | null): void {
    this.zoom = zoom;
    this.notify("plots");
  }

  seek(time: number): void {
    this.cursor.seek(Math.max(0, Math.min(time, this.endTime)));
    this.notify("cursor");
  }

  setPlaying(playing: boolean): void {
    if (playing && this.cursor.time >= this.endTime) this.cursor.seek(0);
    this.cursor.playing = playing;
    this.notify("cursor");
  }

  stepFrame(direction: 1 | -1): void {
    if (this.lead) this.cursor.stepFrame(this.lead, direction);
    this.notify("cursor");
  }

  stepEvent(direction: 1 | -1): void {
    const { lead, event, cursor } = this;
    if (!lead) return;
    const next =
      event?.time === cursor.time
        ? lead.events[lead.events.indexOf(event) + direction]
        : cursor.nearbyEvent(lead, direction);
    if (next) this.selectEvent(next);
  }

  selectEvent(event: RunEvent, side: "before" | "after" = "after"): void {
    if (this.lead) this.cursor.seekFrame(this.lead, event.frame + (side === "after" ? 1 : 0));
    this.event = event;
    this.selectObject(event.id ?? this.object);
    this.notify("cursor");
  }

  selectObject(id: string | null): void {
    this.object = id;
    this.notify("selection");
  }

  private tick(now: number): void {
    if (this.cursor.playing) {
      // Frames stop in a hidden tab, and coming back should not skip ahead.
      const seconds = Math.min(0.5, (now - (this.lastTick ?? now)) / 1000);
      const loaded = Math.max(0, ...this.runs.map((run) => run.lastTime));
      const coming = this.runs.some((run) => run.loading);
      this.cursor.advance(seconds, loaded, coming);
      this.changed.add("cursor");
    }
    this.lastTick = this.cursor.playing ? now : null;
    const changed = this.changed;
    this.changed = new Set();
    if (this.cursor.playing) this.notify("cursor");
    for (const { topics, react } of this.listeners) {
      if (topics.some((topic) => changed.has(topic))) react();
    }
  }
}
