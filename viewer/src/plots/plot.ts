import { ArrowLeftRight, ImageDown, X } from "lucide";
import { savePlot } from "../export/image";
import type { Session } from "../session";
import type { Run } from "../trace/run";
import type { Signal } from "../trace/signal";
import { el, iconButton, setText, swatch } from "../ui/dom";
import { formatValue, stem } from "../ui/text";
import { color, seriesColor } from "../ui/theme";
import { modeBands, type Band } from "./bands";
import { Chart, type Curve } from "./chart";
import { curvePoints, displayUnit, framesIn, paddedRange, type Range } from "./curve";
import type { PlotSpec } from "./spec";

/** One variable of one run, with what the legend says about it. */
interface Entry {
  run: Run;
  x?: Signal;
  y: Signal;
  color: string;
  style: Curve["style"];
  label: string;
  value: HTMLElement;
}

/** One plot, with its legend and buttons. */
export class Plot {
  readonly element: HTMLElement;
  private readonly legend = el("div", "legend");
  private readonly chart: Chart;
  private entries: Entry[] = [];
  /** A phase portrait zooms on its own; the others share the session's window of time. */
  private area: { x: Range; y: Range } | null = null;

  constructor(
    private readonly session: Session,
    private readonly spec: PlotSpec,
  ) {
    const phase = spec.kind === "phase";
    this.chart = new Chart(
      {
        box: phase,
        click: (x, y) => (phase ? this.seekNearest(x, y) : session.seek(x)),
        zoom: (area) => {
          if (phase) this.area = area;
          session.setZoom(phase ? session.zoom : (area?.x ?? null));
        },
      },
      spec.kind !== "bands",
    );
    const replace = (...specs: PlotSpec[]) =>
      session.setPlots(session.plots.flatMap((other) => (other === spec ? specs : other)));
    const swap = () => replace({ ...spec, names: spec.names.toReversed() });
    const tools = el(
      "div",
      "plot-tools",
      phase ? iconButton(ArrowLeftRight, "Swap the axes", swap) : "",
      iconButton(ImageDown, "Save this plot as PNG", () => this.save()),
      iconButton(X, "Close this plot", () => replace()),
    );
    const caption = el("figcaption", {}, this.legend, tools);
    this.element = el("figure", `plot ${spec.kind}`, caption, this.chart.element);
  }

  draw(): void {
    const { session, spec } = this;
    const window: Range = session.zoom ?? [0, session.endTime || 1];
    this.entries = this.findEntries();
    const named = this.entries.filter((entry) => entry.style !== "faint");
    this.legend.replaceChildren(
      ...named.map((entry) =>
        el(
          "span",
          "entry",
          spec.kind === "bands" ? "" : swatch(entry.color),
          entry.label,
          entry.value,
        ),
      ),
    );
    if (named.length === 0) this.legend.append(`${spec.names.join(", ")}: not in this run`);
    this.element.style.setProperty("--rows", String(named.length));

    if (spec.kind === "bands") {
      const shades = new Map<string, number>();
      const bands = named.map(({ run, y }) => modeBands(run, y, window, shades));
      this.chart.draw({ x: window, curves: [], bands });
      return;
    }
    const curves = this.entries.map((entry) => ({
      ...curvePoints(entry.run, entry, window, session.degrees),
      color: entry.color,
      style: entry.style,
    }));
    // A ghost that blew up must not flatten the run that is being looked at.
    const range = (axis: "x" | "y"): Range => {
      const all = paddedRange(curves.map((curve) => curve[axis]));
      const own = paddedRange(curves.filter((c) => c.style !== "faint").map((c) => c[axis]));
      return all[1] - all[0] < 4 * (own[1] - own[0]) ? all : own;
    };
    this.chart.draw(
      spec.kind === "phase"
        ? { curves, ...(this.area ?? { x: range("x"), y: range("y") }) }
        : { curves, x: window, y: range("y"), bands: this.backdrop(window) },
    );
  }

  showCursor(): void {
    const { cursor, degrees } = this.session;
    const dots = this.entries.flatMap((entry) => {
      if (entry.style === "faint") return [];
      const read = (signal: Signal) => {
        const value = signal.valueAt(cursor.moment(entry.run));
        return typeof value === "number" ? value * displayUnit(signal, degrees).factor : value;
      };
      const y = read(entry.y);
      const x = entry.x ? read(entry.x) : Math.min(cursor.time, entry.run.lastTime);
      setText(entry.value, entry.x ? "" : formatValue(y));
      const drawn = typeof x === "number" && typeof y === "number" && this.spec.kind !== "bands";
      return drawn ? [{ x, y, color: entry.color }] : [];
    });
    this.chart.mark(this.spec.kind === "phase" ? dots : [{ x: cursor.time }, ...dots]);
  }

  dispose(): void {
    this.chart.dispose();
  }

  private findEntries(): Entry[] {
    const { runs, ghost, degrees } = this.session;
    const { kind, names } = this.spec;
    const vertical = kind === "phase" ? names.slice(1) : names;
    const title = (signal: Signal) => {
      const { unit } = displayUnit(signal, degrees);
      return unit ? `${signal.name} [${unit}]` : signal.name;
    };
    return [...(ghost ? [ghost] : []), ...runs].flatMap((run) =>
      vertical.flatMap((name, index): Entry[] => {
        const x = kind === "phase" ? counterpart(run, names[0]!) : undefined;
        const y = counterpart(run, name);
        if (!y || (kind === "phase" && !x)) return [];
        const place = runs.indexOf(run);
        const label = x ? `${title(y)} against ${title(x)}` : title(y);
        const shade = vertical.length > 1 ? index : place;
        return [
          {
            run,
            x,
            y,
            color: shade < 0 ? color("muted") : seriesColor(shade),
            style: place < 0 ? "faint" : place > 0 ? "dashed" : "solid",
            label: place > 0 ? `${label} (${run.label})` : label,
            value: el("output"),
          },
        ];
      }),
    );
  }

  /** The modes of the plotted object, as a tint behind its curves. */
  private backdrop(window: Range): Band[][] {
    const { lead } = this.session;
    const object = lead?.objects.get(lead.signals.get(this.spec.names[0]!)?.object ?? "");
    if (!lead || !object) return [];
    const variables = lead.modeGraphs(object).map((graph) => graph.variable);
    const mode = object.signals.find((signal) => variables.includes(signal.field));
    const bands = mode ? modeBands(lead, mode, window) : [];
    return bands.some((band) => band.shade > 0) ? [bands] : [];
  }

  private seekNearest(x: number, y: number): void {
    const { session } = this;
    const entry = this.entries.find(({ run }) => run === session.lead);
    if (!entry) return;
    const window: Range = session.zoom ?? [0, session.endTime];
    const points = curvePoints(entry.run, entry, window, session.degrees);
    const span = ([low, high]: Range) => high - low;
    const [width, height] = [span(paddedRange([points.x])), span(paddedRange([points.y]))];
    const distances = points.x.map((px, index) =>
      Math.hypot(((px ?? Infinity) - x) / width, ((points.y[index] ?? Infinity) - y) / height),
    );
    const nearest = distances.reduce((best, d, index) => (d < distances[best]! ? index : best), 0);
    session.cursor.seekFrame(entry.run, framesIn(entry.run, window)[0] + nearest);
    session.notify("cursor");
  }

  private save(): void {
    const name = `${stem(this.session.lead?.header.model ?? "")}-${this.spec.names.join("-")}.png`;
    const legend = this.entries.filter((entry) => entry.style !== "faint");
    savePlot(name, this.chart.canvas, legend);
  }
}

/** The signal of that name, or else the only one with that last part, as in a sibling model. */
function counterpart(run: Run, name: string): Signal | undefined {
  const exact = run.signals.get(name);
  if (exact) return exact;
  const leaf = (whole: string) => whole.slice(whole.lastIndexOf(".") + 1);
  const alike = [...run.signals.values()].filter((signal) => leaf(signal.name) === leaf(name));
  return alike.length === 1 ? alike[0] : undefined;
}
