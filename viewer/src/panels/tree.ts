import type { Run, RunObject } from "../trace/run";
import type { Signal } from "../trace/signal";

export type TreeRow =
  { depth: number; object: RunObject; open: boolean } | { depth: number; signal: Signal };

/** With more signals than this, objects start folded. */
const FOLD_ABOVE = 150;

function parentPath(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf(".")));
}

/**
 * The visible rows of the tree of objects and their variables. `toggled` holds the ids of the
 * objects that the user has folded or unfolded. A query shows every match, whatever is folded.
 */
export function treeRows(run: Run, query: string, toggled: ReadonlySet<string>): TreeRow[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (signal: Signal) =>
    words.every((word) => signal.name.toLowerCase().includes(word));
  const paths = new Set([...run.objects.values()].map((object) => object.path));
  const children = new Map<string | null, RunObject[]>();
  for (const object of run.objects.values()) {
    const parent =
      object.path && paths.has(parentPath(object.path)) ? parentPath(object.path) : null;
    if (!children.has(parent)) children.set(parent, []);
    children.get(parent)!.push(object);
  }

  const rowsOf = (object: RunObject, depth: number): TreeRow[] => {
    const startsOpen = depth === 0 || run.signals.size <= FOLD_ABOVE;
    const open = words.length > 0 || startsOpen !== toggled.has(object.id);
    if (!open) return [{ depth, object, open }];
    const inner: TreeRow[] = [
      ...object.signals.filter(matches).map((signal) => ({ depth, signal })),
      ...(children.get(object.path) ?? []).flatMap((child) => rowsOf(child, depth + 1)),
    ];
    return words.length > 0 && inner.length === 0 ? [] : [{ depth, object, open }, ...inner];
  };
  return (children.get(null) ?? []).flatMap((object) => rowsOf(object, 0));
}
