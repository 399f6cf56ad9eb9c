import { FORMAT, VERSION, type TraceRecord } from "./format";
import { Run } from "./run";

/** The keys that the viewer cannot do without, and their types. */
const REQUIRED = new Map<string, [key: string, type: string][]>(
  Object.entries({
    header: { model: "string" },
    object: { id: "string", path: "string", class: "string" },
    signal: { index: "number", name: "string", object: "string", field: "string" },
    mesh: { name: "string" },
    frame: { time: "number" },
    event: { time: "number", kind: "string" },
    end: { status: "string" },
  }).map(([type, keys]) => [type, Object.entries(keys)]),
);

function parseRecord(line: string): TraceRecord {
  const record = JSON.parse(line) as (TraceRecord & Record<string, unknown>) | null;
  if (typeof record?.type !== "string") throw new Error('no "type"');
  for (const [key, type] of REQUIRED.get(record.type) ?? []) {
    if (typeof record[key] !== type) throw new Error(`"${key}" should be a ${type}`);
  }
  return record;
}

const NOT_A_TRACE = "This is not a Saltus trace. Make one with: saltus run MODEL --trace FILE";

function startRun(line: string): Run {
  let header: TraceRecord;
  try {
    header = parseRecord(line);
  } catch {
    throw new Error(NOT_A_TRACE);
  }
  if (header.type !== "header" || header.format !== FORMAT) throw new Error(NOT_A_TRACE);
  if (header.version !== VERSION) {
    throw new Error(`This trace has version ${header.version}; the viewer reads ${VERSION}.`);
  }
  return new Run(header);
}

/**
 * Builds a run from text that arrives in pieces. A bad first line throws. A bad later line only
 * ends the run there, since everything before it is still worth watching.
 */
export class TraceReader {
  run: Run | null = null;
  private partial = "";
  private lineNumber = 0;

  push(text: string): void {
    const lines = text.split("\n");
    lines[0] = this.partial + lines[0];
    this.partial = lines.pop()!;
    for (const line of lines) this.readLine(line);
    // Refuse a large wrong file without waiting for its first line break.
    if (!this.run && /^\s*[^\s{]/.test(this.partial)) throw new Error(NOT_A_TRACE);
  }

  finish(): Run {
    const damage = this.run?.damage ?? "";
    this.readLine(this.partial);
    if (!this.run) throw new Error("This file is empty.");
    // Half a last line is what any cut-off file ends with, not damage.
    this.run.damage = damage;
    this.run.loading = false;
    return this.run;
  }

  private readLine(line: string): void {
    this.lineNumber++;
    if (line.trim() === "" || this.run?.damage) return;
    if (!this.run) {
      this.run = startRun(line);
      return;
    }
    try {
      this.run.add(parseRecord(line));
    } catch (error) {
      const reason = error instanceof SyntaxError ? "not JSON" : (error as Error).message;
      this.run.damage = `line ${this.lineNumber}: ${reason}`;
    }
  }
}
