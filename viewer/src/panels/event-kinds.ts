import type { EventRecord } from "../trace/format";

export interface EventKind {
  label: string;
  /** The name of a colour of the theme. */
  tone: string;
  /** Whether it must stand out from ordinary jumps. */
  flagged: boolean;
}

export const EVENT_KINDS = new Map<string, EventKind>([
  ["jump", { label: "Jump", tone: "accent", flagged: false }],
  ["create", { label: "Create", tone: "good", flagged: false }],
  ["terminate", { label: "Terminate", tone: "muted", flagged: false }],
  ["move", { label: "Move", tone: "muted", flagged: false }],
  ["switch", { label: "Switch", tone: "series-5", flagged: false }],
  ["slide", { label: "Sliding", tone: "warning", flagged: true }],
  ["release", { label: "Release", tone: "warning", flagged: false }],
  ["zeno", { label: "Zeno point", tone: "series-4", flagged: true }],
  ["hypothesis", { label: "Hypothesis failed", tone: "error", flagged: true }],
]);

export function eventKind({ kind }: EventRecord): EventKind {
  return EVENT_KINDS.get(kind) ?? { label: kind, tone: "muted", flagged: false };
}
