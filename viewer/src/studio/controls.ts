import { Pin, Play, Square } from "lucide";
import type { Session } from "../session";
import type { Run } from "../trace/run";
import { button, el, select } from "../ui/dom";
import type { Model, Outcome } from "./api";
import { thinning, type Extent } from "./budget";
import { Runner, type RunListener } from "./runner";
import { Sliders } from "./sliders";
import { METHODS } from "./words";

const OWN_METHOD = "Model's method";
/** An estimate can fall short, so it is made again; but events cannot be thinned at all. */
const MAX_THINNINGS = 3;

/** Everything that starts, stops and tunes runs, and reports on them. */
export class RunControls implements RunListener {
  readonly runner: Runner;
  readonly sliders = new Sliders((continued) => this.rerun(continued));
  readonly messages = el("pre", { className: "messages", role: "log", ariaLabel: "Messages" });
  readonly progress = el("progress", { className: "run-progress", hidden: true });
  private readonly stop = button("Stop", () => this.runner.stop(), Square);
  private readonly keep = button("Keep", () => this.keepRun(), Pin);
  private readonly method = select("Method", [OWN_METHOD, ...METHODS], () => this.restart());
  private readonly endTime = el("input", {
    type: "number",
    className: "end-time",
    min: "0",
    step: "any",
    placeholder: "End time",
    ariaLabel: "End time",
    onchange: () => this.restart(),
  });
  readonly buttons: HTMLElement[];
  /** The text that was last run. Sliders act on it, so a half-typed edit does not break them. */
  private model: Model | null = null;
  /** The text that the sliders were made for. */
  private tuned: Model | null = null;
  private ghost: Run | null = null;
  /** The times between frames that were tried, for a model too large to keep them all. */
  private intervals: number[] = [];
  private readonly starts = new WeakMap<Run, Extent>();
  private playOnArrival = false;

  constructor(
    private readonly session: Session,
    private readonly current: () => Model,
  ) {
    this.runner = new Runner(session, this);
    const run = button("Run", () => this.run(), Play);
    run.className = "primary";
    run.title = "Ctrl-Enter";
    this.keep.title = "Keep this run, to compare the next ones with it";
    this.stop.disabled = this.keep.disabled = true;
    this.buttons = [run, this.stop, this.method, this.endTime, this.keep];
  }

  run(): void {
    const model = this.current();
    if (model.text !== this.model?.text) {
      this.model = model;
      this.sliders.forget();
    }
    this.playOnArrival = true;
    this.restart();
  }

  /** Forgets the last model, for a change to another file. */
  clear(): void {
    this.runner.clear();
    this.sliders.show([]);
    this.model = this.tuned = null;
    this.method.value = OWN_METHOD;
    this.endTime.value = "";
    this.ended({ code: 0, problem: "", messages: "" }, null);
  }

  progressed(run: Run | null): void {
    this.stop.disabled = this.progress.hidden = false;
    if (!run) return this.progress.removeAttribute("value");
    this.progress.value = run.lastTime / (run.endTime || 1);
    const { request } = this.runner.origins.get(run)!;
    if (this.tuned !== this.model && request.text === this.model?.text) {
      this.tuned = this.model;
      this.sliders.show(run.header.parameters ?? []);
    }
    if (this.playOnArrival) {
      this.session.seek(0);
      this.session.setPlaying(!matchMedia("(prefers-reduced-motion)").matches);
    }
    this.playOnArrival = false;
    this.thinIfTooLarge(run);
  }

  ended({ code, problem, messages }: Outcome, run: Run | null): void {
    this.stop.disabled = this.progress.hidden = true;
    this.keep.disabled = !this.runner.replaceable;
    // Where there is a run, the viewer shows the problem with it.
    const reason = problem && !run?.times.length ? `The run ended early: ${problem}` : "";
    const every = run && this.runner.origins.get(run)?.request.every;
    const note = every ? `To fit in the page, this run has one frame every ${every} s.` : "";
    this.messages.textContent = `${messages}${reason || note}`.trim();
    this.messages.classList.toggle("error", reason !== "" || (code ?? 0) > 1);
  }

  private thinIfTooLarge(run: Run): void {
    if (run.lastTime <= 0 || this.intervals.length === MAX_THINNINGS || this.runner.superseded)
      return;
    const { request, trace } = this.runner.origins.get(run)!;
    const size = trace.reduce((sum, lines) => sum + lines.length, 0);
    const now = { size, frames: run.times.length, time: run.lastTime };
    if (!this.starts.has(run)) this.starts.set(run, now);
    const interval = thinning(this.starts.get(run)!, now, run.endTime);
    if (interval === undefined) return;
    this.intervals.push(Math.max(interval, 2 * (request.every ?? 0)));
    this.rerun(true);
  }

  /** Runs with settings that may change how large the trace is. */
  private restart(): void {
    this.intervals = [];
    this.rerun(false);
  }

  /** Through a whole drag the ghost stays the run from before it. */
  private rerun(continued: boolean): void {
    if (!this.model) return;
    if (!continued) this.ghost = this.runner.replaceable;
    const request = {
      ...this.model,
      set: this.sliders.settings,
      method: this.method.value === OWN_METHOD ? undefined : this.method.value,
      endTime: this.endTime.value === "" ? undefined : this.endTime.valueAsNumber,
      every: this.intervals.at(-1),
    };
    this.runner.run(request, this.ghost);
  }

  private keepRun(): void {
    this.runner.keep();
    this.keep.disabled = true;
    this.session.show(this.session.runs);
  }
}
