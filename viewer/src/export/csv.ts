import type { Scalar } from "../trace/format";
import type { Run } from "../trace/run";

function cell(value: Scalar | null | undefined): string {
  if (typeof value !== "string")
    return String(value ?? "")
      .replace("Infinity", "inf")
      .replace("NaN", "nan");
  // A spreadsheet would run text that starts like a formula.
  const text = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** A line per frame. With several runs, the first column says which. */
export function* csvLines(runs: readonly Run[], names: readonly string[]): Generator<string> {
  const line = (label: string, cells: (Scalar | null | undefined)[]) =>
    `${(runs.length > 1 ? [label, ...cells] : cells).map(cell).join(",")}\n`;
  yield line("run", ["time", ...names]);
  for (const run of runs) {
    const signals = names.map((name) => run.signals.get(name));
    for (const [frame, time] of run.times.entries()) {
      yield line(run.label, [time, ...signals.map((signal) => signal?.at(frame))]);
    }
  }
}
