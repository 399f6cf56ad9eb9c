import type { Session } from "../session";
import { loadTrace } from "../trace/load";
import type { Run } from "../trace/run";
import { labelRuns } from "../ui/run-labels";
import { Job, type Outcome, type RunRequest } from "./api";

/** A run this young is left to finish, or a dragged slider would never show a result. */
const GRACE_MS = 250;

export interface RunListener {
  /** A run was asked for, or the one under way has grown. */
  progressed(run: Run | null): void;
  ended(outcome: Outcome, run: Run | null): void;
}

/** Runs models on the server, one at a time, and shows the results as they arrive. */
export class Runner {
  /** How each run was made, and its trace as it came. */
  readonly origins = new WeakMap<Run, { request: RunRequest; trace: string[] }>();
  /** The run that the next one replaces. Other runs in the session are kept for comparison. */
  private latest: Run | null = null;
  private active: { job: Job; started: number } | null = null;
  private waiting: (() => void) | null = null;

  constructor(
    private readonly session: Session,
    private readonly listener: RunListener,
  ) {}

  /** Whether the run under way is about to give way to another, or has been stopped. */
  get superseded(): boolean {
    return this.waiting !== null || this.active?.job.stopped === true;
  }

  /** The run that a new one would replace, which makes a good ghost. */
  get replaceable(): Run | null {
    return this.latest && this.session.runs.includes(this.latest) ? this.latest : null;
  }

  run(request: RunRequest, ghost: Run | null): void {
    const { active } = this;
    if (!active) return void this.start(request, ghost);
    this.waiting = () => this.run(request, ghost);
    setTimeout(() => active.job.stop(), active.started + GRACE_MS - performance.now());
  }

  stop(): void {
    this.waiting = null;
    this.active?.job.stop();
  }

  /** Makes the latest run stay beside those that follow. */
  keep(): void {
    this.latest = null;
  }

  /** Drops everything but the kept runs. */
  clear(): void {
    this.stop();
    this.active = null;
    const kept = this.session.runs.filter((run) => run !== this.latest);
    this.session.reset();
    this.session.show(kept);
  }

  private async start(request: RunRequest, ghost: Run | null): Promise<void> {
    const job = new Job("run", request);
    this.active = { job, started: performance.now() };
    this.listener.progressed(null);
    const trace: string[] = [];
    const show = (run: Run) => {
      // A run without frames would only blank the page.
      if (this.active?.job !== job || run.times.length === 0) return;
      const kept = this.session.runs.filter((other) => other !== this.latest && other !== run);
      const runs = [run, ...kept];
      this.latest = run;
      this.origins.set(run, { request, trace });
      labelRuns(runs);
      this.session.show(runs, ghost);
      this.listener.progressed(run);
    };
    // A model that is rejected sends no trace, and the outcome says why.
    const run = await loadTrace(recorded(job, trace), show).catch(() => null);
    if (this.active?.job !== job) return;
    if (run && !run.end) {
      run.end = { type: "end", time: run.lastTime, status: "interrupted" };
      if (job.outcome.problem) run.end.message = job.outcome.problem;
      trace.push(`${JSON.stringify(run.end)}\n`);
    }
    const next = this.waiting;
    this.active = this.waiting = null;
    this.listener.ended(job.outcome, run);
    next?.();
  }
}

async function* recorded(job: Job, record: string[]): AsyncGenerator<string> {
  for await (const lines of job.output()) {
    record.push(lines);
    yield lines;
  }
}
