import type { Source } from "../trace/format";
import { el } from "../ui/dom";
import { baseName } from "../ui/text";

/** Numbered lines of a source: those within `context` of `marked`, which is highlighted. */
export function excerpt(source: Source, marked = 0, context = Infinity): HTMLElement {
  const first = Math.max(1, marked - context);
  const lines = source.text.split(/\r\n?|\n/).slice(first - 1, marked + context);
  const indent = Math.min(...lines.map((line) => (line.trim() ? line.search(/\S/) : Infinity)));
  const rows = el("div", "lines");
  lines.forEach((line, index) => {
    const row = el(first + index === marked ? "mark" : "div", {}, line.slice(indent));
    row.dataset.line = String(first + index);
    rows.append(row);
  });
  const place = baseName(source.path) + (marked ? `:${marked}` : "");
  return el("div", "excerpt", el("h4", { title: source.path }, place), rows);
}
