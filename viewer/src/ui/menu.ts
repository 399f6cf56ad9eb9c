import type { IconNode } from "lucide";
import { button, el } from "./dom";

export interface MenuItem {
  label: string;
  action: () => void;
  disabled?: boolean;
}

/** A button that drops a list down. The list is made when it opens, so it is never stale. */
export function menu(label: string, symbol: IconNode, items: () => MenuItem[]): HTMLElement {
  const list = el("div", { className: "menu", popover: "auto" });
  list.onclick = () => list.hidePopover();
  const opener = button(
    label,
    () => {
      list.replaceChildren(
        ...items().map((item) =>
          el("button", { onclick: item.action, disabled: item.disabled ?? false }, item.label),
        ),
      );
      const box = opener.getBoundingClientRect();
      list.style.top = `${box.bottom + 4}px`;
      list.style.right = `${innerWidth - box.right}px`;
    },
    symbol,
  );
  opener.popoverTargetElement = list;
  return el("div", {}, opener, list);
}
