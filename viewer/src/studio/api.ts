// The studio's server, as docs/studio.md describes it.
import type { Real } from "../trace/format";
import { textOf } from "../trace/load";

export const BUILTIN = "builtin:";

export interface Workspace {
  folder: string;
  first: string;
  files: string[];
  gallery: { path: string; title: string }[];
}

export interface Stored {
  text: string;
  version: string;
}

export interface Model {
  path: string;
  text: string;
}

export interface Setting {
  name: string;
  value: number;
  integer: boolean;
}

export interface RunRequest extends Model {
  set: Setting[];
  method?: string;
  endTime?: number;
  every?: number;
}

/** How a job ended. With no `code` it was stopped or crashed, and `problem` says which. */
export interface Outcome {
  code: number | null;
  problem: string;
  messages: string;
}

export interface Diagnostic {
  severity: "error" | "warning" | "note";
  path: string;
  line: number;
  column: number;
  end_line: number;
  end_column: number;
  message: string;
  hint?: string;
  notes?: Diagnostic[];
}

export interface Linearization {
  states: string[];
  /** Rightmost first. */
  poles: [re: Real, im: Real][];
  stability: "stable" | "unstable" | "marginal";
}

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const token = new URLSearchParams(location.search).get("token") ?? "";

async function call(route: string, body?: object, signal?: AbortSignal): Promise<Response> {
  const headers = { "X-Saltus-Token": token, "Content-Type": "application/json" };
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`/api/${route}`, { headers, signal, ...post }).catch(() => {
    throw new Error("The studio's server does not answer. Is `saltus studio` still running?");
  });
  if (response.ok) return response;
  throw new Refusal(response.status, (await response.text()) || response.statusText);
}

async function json<Answer>(route: string, body?: object): Promise<Answer> {
  return (await (await call(route, body)).json()) as Answer;
}

export const describeWorkspace = () => json<Workspace>("workspace");
export const readFile = (path: string) => json<Stored>(`file?path=${encodeURIComponent(path)}`);
export const saveFile = (file: Model & Stored) => json<{ version: string }>("save", file);
export const viewerPage = async () => (await call("viewer")).text();

/** The simulator at work for the page. Its `outcome` is known once its output has been read. */
export class Job {
  outcome: Outcome = { code: null, problem: "the server went away", messages: "" };
  private readonly stopper = new AbortController();

  constructor(
    private readonly route: "run" | "check" | "linearize",
    private readonly request: Model,
  ) {}

  get stopped(): boolean {
    return this.stopper.signal.aborted;
  }

  /** Leaving is all it takes: the server ends a job whose page has gone. */
  stop(): void {
    this.stopper.abort();
  }

  /** Whole lines, several at a time. Never throws: a failure becomes the outcome. */
  async *output(): AsyncGenerator<string> {
    let pending = "";
    try {
      const response = await call(this.route, this.request, this.stopper.signal);
      for await (const piece of textOf(response.body!)) {
        const whole = piece.lastIndexOf("\n") + 1;
        if (whole > 0) yield this.takeOutcome(pending + piece.slice(0, whole));
        pending = (whole > 0 ? "" : pending) + piece.slice(whole);
      }
    } catch (error) {
      this.outcome.problem = this.stopped ? "" : (error as Error).message;
    }
  }

  /** The output as one JSON value. If there is none, throws what the simulator said. */
  async answer<Answer>(): Promise<Answer> {
    let text = "";
    for await (const lines of this.output()) text += lines;
    if (!text.trim()) throw new Error(this.outcome.problem || this.outcome.messages);
    return JSON.parse(text) as Answer;
  }

  private takeOutcome(lines: string): string {
    const last = lines.lastIndexOf("\n", lines.length - 2) + 1;
    if (!lines.startsWith('{"outcome":', last)) return lines;
    this.outcome = (JSON.parse(lines.slice(last)) as { outcome: Outcome }).outcome;
    return lines.slice(0, last);
  }
}
