import { RotateCcw } from "lucide";
import { real, type Parameter } from "../trace/format";
import { el, iconButton } from "../ui/dom";
import { formatNumber } from "../ui/text";
import type { Setting } from "./api";
import { scaleFor } from "./scale";

/** A slider for each numeric initial value of the model. */
export class Sliders {
  private readonly rows = el("div", "slider-rows");
  private readonly search = el("input", {
    type: "search",
    placeholder: "Search",
    ariaLabel: "Search initial values",
    oninput: () => this.filter(),
  });
  readonly element = el(
    "section",
    { className: "sliders", hidden: true },
    el("header", {}, el("h3", {}, "Initial values"), this.search),
    this.rows,
  );
  private readonly moved = new Map<string, Setting>();
  private dragging = false;

  /** `onMove` is told whether the change continues a drag. */
  constructor(private readonly onMove: (continued: boolean) => void) {}

  get settings(): Setting[] {
    return [...this.moved.values()];
  }

  /** Starts again from the values in the model's text. */
  show(parameters: readonly Parameter[]): void {
    this.moved.clear();
    const finite = parameters.filter(({ value }) => Number.isFinite(real(value)));
    // Gains and sizes come before the many states that just start at 0.
    finite.sort((a, b) => Number(a.value === 0) - Number(b.value === 0));
    this.rows.replaceChildren(...finite.map((parameter) => this.row(parameter)));
    this.element.hidden = finite.length === 0;
    this.filter();
  }

  /** Lets go of the moved values, whose sliders may not be in the next version of the model. */
  forget(): void {
    this.moved.clear();
  }

  private filter(): void {
    const query = this.search.value.toLowerCase();
    for (const row of this.rows.children as HTMLCollectionOf<HTMLElement>) {
      row.hidden = !row.textContent.toLowerCase().includes(query);
    }
  }

  private row({ name, value, integer = false, unit }: Parameter): HTMLElement {
    const initial = real(value);
    const slider = el("input", { type: "range", ariaLabel: name });
    const box = el("input", { type: "number", step: "any", ariaLabel: `Value of ${name}` });
    const centre = (number: number) => {
      Object.assign(slider, scaleFor(number, integer));
      slider.valueAsNumber = number;
    };
    const display = (number: number) => {
      box.value = formatNumber(number, 8);
      reset.disabled = number === initial;
    };
    const move = (number: number) => {
      if (number === initial) this.moved.delete(name);
      else this.moved.set(name, { name, value: number, integer });
      display(number);
      this.onMove(this.dragging);
    };
    const reset = iconButton(RotateCcw, `Reset ${name}`, () => {
      centre(initial);
      move(initial);
    });
    slider.oninput = () => {
      move(slider.valueAsNumber);
      this.dragging = true;
    };
    slider.onchange = slider.onpointerup = () => (this.dragging = false);
    box.onchange = () => {
      const typed = Number.isFinite(box.valueAsNumber) ? box.valueAsNumber : initial;
      centre(typed);
      move(typed);
    };
    centre(initial);
    display(initial);
    const label = el("span", { title: name }, name, el("span", "muted", unit ? ` [${unit}]` : ""));
    return el("div", "slider", label, slider, box, reset);
  }
}
