import type { Diagnostic as Underline } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import type { Diagnostic } from "./api";

/** The simulator counts code points from 1, and the editor UTF-16 units from 0. */
export function offsetOf(text: Text, line: number, column: number): number {
  if (line > text.lines) return text.length;
  const { from, text: content } = text.line(Math.max(1, line));
  return (
    from +
    Array.from(content)
      .slice(0, Math.max(0, column - 1))
      .join("").length
  );
}

/** A problem in another file, or in no place, is shown on the first line. */
export function underline(diagnostic: Diagnostic, path: string, text: Text): Underline {
  const elsewhere = (other: Diagnostic) =>
    other.line > 0 && other.path.replace(/^\.\//, "") !== path;
  const lines = [
    (elsewhere(diagnostic) ? `${diagnostic.path}:${diagnostic.line}: ` : "") + diagnostic.message,
    ...(diagnostic.hint ? [diagnostic.hint] : []),
    ...(diagnostic.notes ?? []).map((note) => {
      const place = `${elsewhere(note) ? `${note.path}:` : "line "}${note.line}: `;
      return (note.line > 0 ? place : "") + note.message;
    }),
  ];
  const placed = diagnostic.line > 0 && !elsewhere(diagnostic);
  const from = placed ? offsetOf(text, diagnostic.line, diagnostic.column) : 0;
  const to = placed ? offsetOf(text, diagnostic.end_line, diagnostic.end_column) : 0;
  return {
    from,
    to: Math.max(from, to),
    severity: diagnostic.severity === "note" ? "info" : diagnostic.severity,
    message: lines.join("\n"),
  };
}
