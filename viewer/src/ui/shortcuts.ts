import { showDialog } from "./dialog";
import { el } from "./dom";

export interface Shortcut {
  description: string;
  /** What to do for each `KeyboardEvent.key`. Absent where something else handles the keys. */
  keys?: Record<string, () => void>;
  /** How the help writes the keys. */
  label: string;
}

/** Whether the key means something to the element that has the focus. */
function taken({ target, key }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false;
  if (target.closest("dialog, [contenteditable], input:is([type=search], [type=number])"))
    return true;
  if (target.matches("select, [type=range]")) return /^(Arrow|Home|End)/.test(key);
  return key === " " && target.matches(":focus-visible:is(button, input)") && reachedByTab;
}

/** Space presses a button that was tabbed to, but plays and pauses after a click on one. */
let reachedByTab = false;

export function bindShortcuts(shortcuts: readonly Shortcut[]): void {
  const actions = new Map(shortcuts.flatMap(({ keys }) => Object.entries(keys ?? {})));
  addEventListener("pointerdown", () => (reachedByTab = false));
  addEventListener("keydown", (event) => {
    reachedByTab ||= event.key === "Tab";
    const action = actions.get(event.key);
    if (!action || event.ctrlKey || event.metaKey || event.altKey || taken(event)) return;
    event.preventDefault();
    action();
  });
}

export function showShortcuts(shortcuts: readonly Shortcut[]): void {
  const rows = shortcuts.map(({ label, description }) =>
    el("tr", {}, el("td", {}, el("kbd", {}, label)), el("td", {}, description)),
  );
  showDialog("Keys and gestures", el("table", "shortcuts", ...rows));
}
