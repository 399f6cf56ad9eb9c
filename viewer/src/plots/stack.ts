import { ZoomOut } from "lucide";
import type { Session } from "../session";
import { button, el } from "../ui/dom";
import { Plot } from "./plot";
import type { PlotSpec } from "./spec";

/** The pane that holds the session's plots. */
export class PlotStack {
  private readonly list = el("div", "plot-list");
  private readonly unzoom = button("Whole run", () => this.session.setZoom(null), ZoomOut);
  readonly element = el("section", "plots", this.list, this.unzoom);
  private plots = new Map<PlotSpec, Plot>();

  constructor(private readonly session: Session) {
    this.list.dataset.hint = "Tick a variable to plot it.";
    session.on(["data", "plots", "theme"], () => this.draw());
    session.on(["data", "plots", "theme", "cursor"], () => {
      for (const plot of this.plots.values()) plot.showCursor();
    });
  }

  private draw(): void {
    const { session } = this;
    const old = this.plots;
    this.plots = new Map(
      session.plots.map((spec) => [spec, old.get(spec) ?? new Plot(session, spec)]),
    );
    for (const [spec, plot] of old) if (!this.plots.has(spec)) plot.dispose();
    const added = session.plots.filter((spec) => !old.has(spec));
    if (added.length > 0 || old.size !== this.plots.size) {
      this.list.replaceChildren(...[...this.plots.values()].map((plot) => plot.element));
    }
    for (const plot of this.plots.values()) plot.draw();
    if (added.length === 1) this.plots.get(added[0]!)!.element.scrollIntoView({ block: "nearest" });
    this.unzoom.hidden = !session.zoom;
  }
}
