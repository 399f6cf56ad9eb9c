import type { EventRecord } from "../trace/format";

export interface EventKind {
  label: string;
  /** The name of a colour of the theme. */
  tone: string;
  /** Above 0 it has a flag. Of events at one place on the timeline, the highest is shown. */
  rank: number;
}

export const EVENT_KINDS = new Map<string, EventKind>([
  ["jump", { label: "Jump", tone: "accent", rank: 0 }],
  ["create", { label: "Create", tone: "good", rank: 0 }],
  ["terminate", { label: "Terminate", tone: "muted", rank: 0 }],
  ["move", { label: "Move", tone: "muted", rank: 0 }],
  ["switch", { label: "Switch", tone: "series-5", rank: 0 }],
  ["slide", { label: "Sliding", tone: "warning", rank: 1 }],
  ["release", { label: "Release", tone: "warning", rank: 0 }],
  ["zeno", { label: "Zeno point", tone: "series-4", rank: 2 }],
  ["hypothesis", { label: "Hypothesis failed", tone: "error", rank: 3 }],
]);

export function eventKind({ kind }: EventRecord): EventKind {
  return EVENT_KINDS.get(kind) ?? { label: kind, tone: "muted", rank: 0 };
}
