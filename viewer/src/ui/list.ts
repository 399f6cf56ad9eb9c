import { el, onResize } from "./dom";
import { rem } from "./theme";

const ROW_REM = 1.85;
/** Browsers cannot scroll much further than this many pixels. */
const MAX_HEIGHT = 1e7;

/** A scrolling list that makes only the rows in view, so its length does not matter. */
export class VirtualList<Item> {
  private readonly window = el("div", "list-window");
  private readonly track = el("div", {}, this.window);
  readonly element = el("div", "list", this.track);
  private items: readonly Item[] = [];
  private rows = new Map<Item, HTMLElement>();

  constructor(
    private readonly makeRow: (item: Item) => HTMLElement,
    private readonly updateRow: (item: Item, row: HTMLElement) => void,
  ) {
    this.element.onscroll = () => this.update();
    onResize(this.element, () => this.update());
  }

  setItems(items: readonly Item[]): void {
    if (items !== this.items) this.rows.clear();
    this.items = items;
    this.track.style.height = `${items.length * this.pitch}px`;
    this.update();
  }

  reveal(index: number): void {
    const { scrollTop, clientHeight } = this.element;
    const below = index - scrollTop / this.pitch;
    const fitting = clientHeight / rem(ROW_REM);
    if (below < 0 || below > fitting - 1)
      this.element.scrollTop = (index - fitting / 2) * this.pitch;
  }

  update(): void {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.floor(scrollTop / this.pitch);
    const visible = this.items.slice(first, first + Math.ceil(clientHeight / rem(ROW_REM)) + 1);
    // Rows are kept while they can be: replacing one between press and release would lose a click.
    if (
      visible.length !== this.window.childElementCount ||
      visible.some((i) => !this.rows.has(i))
    ) {
      this.rows = new Map(visible.map((item) => [item, this.rows.get(item) ?? this.makeRow(item)]));
      this.window.replaceChildren(...this.rows.values());
    }
    this.window.style.translate = `0 ${first * this.pitch}px`;
    for (const [item, row] of this.rows) this.updateRow(item, row);
  }

  /** The scrolling distance from one row to the next. */
  private get pitch(): number {
    return Math.min(rem(ROW_REM), MAX_HEIGHT / this.items.length);
  }
}
