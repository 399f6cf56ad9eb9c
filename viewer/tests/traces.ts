// Small traces, written by hand.
import type { Header, Scalar, TraceRecord } from "../src/trace/format";
import { TraceReader } from "../src/trace/reader";
import type { Run } from "../src/trace/run";

export const HEADER: Header = {
  type: "header",
  format: "saltus-trace",
  version: 1,
  model: "a.acm",
};
export const FINISHED: TraceRecord = { type: "end", time: 0, status: "finished" };

export function traceText(records: object[], header: Partial<Header> = {}): string {
  return [{ ...HEADER, ...header }, ...records].map((r) => `${JSON.stringify(r)}\n`).join("");
}

export function read(text: string): Run {
  const reader = new TraceReader();
  reader.push(text);
  return reader.finish();
}

/** The records of the named signals and their objects, whose ids are "#" and their paths. */
export function declare(...names: string[]): TraceRecord[] {
  const pathOf = (name: string) => name.slice(0, Math.max(0, name.lastIndexOf(".")));
  const paths = new Set(["", ...names.map(pathOf)]);
  return [
    ...[...paths].map((path): TraceRecord => {
      const name = path.replace(/\d+$/, "").toUpperCase() || "Main";
      return { type: "object", id: `#${path}`, path, class: name };
    }),
    ...names.map((name, index): TraceRecord => {
      const field = name.replace(/^.*\.|\(.*$/g, "");
      return { type: "signal", index, name, object: `#${pathOf(name)}`, field };
    }),
  ];
}

export function frame(time: number, values: (Scalar | null)[], jump = false): TraceRecord {
  return { type: "frame", time, jump, values: [[0, ...values]] };
}

/** `x` falls from 4 to 0 in a second, jumps to 10, and falls to 6 in another. */
export const SAWTOOTH: TraceRecord[] = [
  ...declare("x", "mode"),
  frame(0, [4, "Down"]),
  frame(1, [0]),
  { type: "event", time: 1, kind: "jump", id: "#", object: "", changes: { x: [0, 10] } },
  frame(1, [10, "Again"], true),
  frame(2, [6]),
];
