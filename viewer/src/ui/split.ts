import { el, onDrag } from "./dom";

/** Two panes with a handle between them. The style sheet decides the direction and first share. */
export function split(className: string, first: HTMLElement, second: HTMLElement): HTMLElement {
  const handle = el("div", { className: "handle", role: "separator" });
  const container = el("div", `split ${className}`, first, handle, second);
  onDrag(handle, ({ clientX, clientY }) => {
    const box = container.getBoundingClientRect();
    const share =
      getComputedStyle(container).flexDirection === "row"
        ? (clientX - box.left) / box.width
        : (clientY - box.top) / box.height;
    first.style.flexBasis = `${100 * Math.max(0.1, Math.min(share, 0.9))}%`;
  });
  return container;
}
