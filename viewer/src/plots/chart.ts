import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { el, onResize } from "../ui/dom";
import { formatNumber } from "../ui/text";
import { canvasFont, color, rem, seriesColor } from "../ui/theme";
import type { Band } from "./bands";
import type { Column, Points, Range } from "./curve";
import { thin } from "./thin";

export interface Curve extends Points {
  color: string;
  style?: "solid" | "dashed" | "faint" | "crosses";
}

export interface Drawing {
  x: Range;
  /** Absent for a chart of bands alone. */
  y?: Range;
  curves: Curve[];
  /** Rows of bands, which share the height. */
  bands?: Band[][];
}

export interface Gestures {
  /** Whether dragging selects a rectangle rather than a stretch of x. */
  box?: boolean;
  zoom?: (area: { x: Range; y: Range } | null) => void;
  click?: (x: number, y: number) => void;
}

const MIN_DRAG_PIXELS = 6;
/** A canvas drops a whole path that has a point much further off than this. */
const FAR_PIXELS = 1e6;

function pixel(plot: uPlot, value: number, scale: "x" | "y"): number {
  return Math.max(-FAR_PIXELS, Math.min(plot.valToPos(value, scale, true), FAR_PIXELS));
}

function pointsOf(plot: uPlot, series: number): Points {
  const [x, y] = plot.data[series] as unknown as [Column, Column];
  return { x, y };
}

const line: uPlot.Series.PathBuilder = (plot, series) => {
  const points = pointsOf(plot, series);
  const stroke = new Path2D();
  let joined = false;
  for (const index of thin(points, (x) => pixel(plot, x, "x"))) {
    const [x = null, y = null] = [points.x[index], points.y[index]];
    const present = x !== null && y !== null;
    if (present) stroke[joined ? "lineTo" : "moveTo"](pixel(plot, x, "x"), pixel(plot, y, "y"));
    joined = present;
  }
  return { stroke };
};

const crosses: uPlot.Series.PathBuilder = (plot, series) => {
  const points = pointsOf(plot, series);
  const arm = rem(0.4) * uPlot.pxRatio;
  const stroke = new Path2D();
  points.x.forEach((value, index) => {
    const [x, y] = [pixel(plot, value!, "x"), pixel(plot, points.y[index]!, "y")];
    for (const slope of [1, -1]) {
      stroke.moveTo(x - arm, y - slope * arm);
      stroke.lineTo(x + arm, y + slope * arm);
    }
  });
  return { stroke };
};

function seriesOf({ color: stroke, style }: Curve): uPlot.Series {
  return {
    facets: [{ scale: "x" }, { scale: "y" }],
    stroke,
    width: rem(style === "crosses" ? 0.17 : 0.125),
    alpha: style === "faint" ? 0.4 : 1,
    dash: style === "dashed" ? [6 * uPlot.pxRatio, 4 * uPlot.pxRatio] : [],
    pxAlign: false,
    paths: style === "crosses" ? crosses : line,
  };
}

function tickLabels(ticks: number[], step: number): string[] {
  const largest = Math.max(step, ...ticks.map(Math.abs));
  const digits = Math.min(15, 3 + Math.ceil(Math.log10(largest / step)));
  return ticks.map((tick) => formatNumber(Math.abs(tick) < step / 1e3 ? 0 : tick, digits));
}

/** Steps of 1, 2 and 5 over every size that `paddedRange` gives; uPlot's own stop sooner. */
const TICK_STEPS = Array.from({ length: 66 }, (_, index) => index - 33).flatMap((power) =>
  [1, 2, 5].map((digit) => Number(`${digit}e${power}`)),
);

/** uPlot's own rounding loses ticks on a range that is tiny, or narrow for its size. */
function ticksBetween(low: number, high: number, step: number): number[] {
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, index) => (first + index) * step);
}

/** The same for most plots, so that their times line up, but wider sooner than cut a number. */
function labelWidth(_plot: uPlot, labels: string[] | null): number {
  return rem(Math.max(3.9, ...(labels ?? []).map((label) => 0.5 + 0.54 * label.length)));
}

function axis(scale: string, size: uPlot.Axis["size"], space: number): uPlot.Axis {
  return {
    scale,
    size,
    space: rem(space),
    gap: 4,
    font: canvasFont(rem(0.85)),
    stroke: () => color("muted"),
    grid: { stroke: () => color("grid"), width: 1 },
    ticks: { show: false },
    incrs: TICK_STEPS,
    splits: (_plot, _axis, low, high, step) => ticksBetween(low, high, step),
    values: (_plot, ticks, _axis, _space, step) => tickLabels(ticks, step),
  };
}

/** Curves that each bring their own x values, drawn by uPlot, with marks for the cursor on top. */
export class Chart {
  readonly element = el("div", "chart");
  private readonly marks = el("div", "marks");
  private readonly observer = onResize(this.element, () => this.resize());
  private drawing: Drawing = { x: [0, 1], curves: [] };
  /** What uPlot fixes when it starts: the series and the size of text. */
  private look = "";
  private plot: uPlot;

  constructor(
    private readonly gestures: Gestures,
    private readonly axes = true,
  ) {
    this.plot = this.start();
  }

  get canvas(): HTMLCanvasElement {
    return this.plot.ctx.canvas;
  }

  draw(drawing: Drawing): void {
    this.drawing = drawing;
    const look = JSON.stringify([rem(1), this.curves.map(seriesOf)]);
    if (look === this.look) return this.plot.setData(this.data);
    this.look = look;
    this.plot.destroy();
    this.plot = this.start();
  }

  /** Shows a dot at each point, and a vertical line for each that has no y. */
  mark(points: { x: number; y?: number; color?: string }[]): void {
    const share = (value: number, [low, high]: Range) => (value - low) / (high - low);
    this.marks.replaceChildren(
      ...points.flatMap((point) => {
        const left = share(point.x, this.drawing.x);
        const bottom = point.y === undefined ? 0 : share(point.y, this.drawing.y ?? [0, 1]);
        if (!(left >= 0 && left <= 1 && bottom >= 0 && bottom <= 1)) return [];
        const mark = el("div", point.y === undefined ? "rule" : "dot");
        mark.style.left = `${100 * left}%`;
        mark.style.bottom = `${100 * bottom}%`;
        mark.style.background = point.color ?? "";
        return [mark];
      }),
    );
  }

  dispose(): void {
    this.observer.disconnect();
    this.plot.destroy();
  }

  /** uPlot needs at least one series. */
  private get curves(): Curve[] {
    return [{ x: [], y: [], color: "" }, ...this.drawing.curves];
  }

  private get data(): uPlot.AlignedData {
    // The typings know only the layout in which all series share their x values.
    return [null, ...this.curves.map(({ x, y }) => [x, y])] as unknown as uPlot.AlignedData;
  }

  private get size(): { width: number; height: number } {
    return { width: this.element.clientWidth || 300, height: this.element.clientHeight || 100 };
  }

  private resize(): void {
    this.plot.setSize(this.size);
    this.draw(this.drawing);
  }

  private start(): uPlot {
    const [xAxis, yAxis] = [axis("x", rem(1.5), 4.5), axis("y", labelWidth, 1.6)];
    const blank = { grid: { show: false }, values: () => [] };
    const options: uPlot.Options = {
      mode: 2,
      ...this.size,
      padding: [this.axes ? 6 : 0, rem(1.1), 0, 0],
      legend: { show: false },
      scales: {
        x: { time: false, range: () => this.drawing.x },
        y: { range: () => this.drawing.y ?? [0, 1] },
      },
      axes: this.axes ? [xAxis, yAxis] : [{ show: false }, { ...yAxis, ...blank }],
      series: [{}, ...this.curves.map(seriesOf)],
      cursor: {
        x: false,
        y: false,
        points: { show: false },
        dataIdx: () => null,
        drag: { x: true, y: this.gestures.box ?? false, setScale: false, dist: MIN_DRAG_PIXELS },
      },
      hooks: {
        drawClear: [(drawn) => this.drawBands(drawn)],
        setSelect: [() => this.zoomToSelection()],
      },
    };
    const plot = new uPlot(options, this.data, this.element);
    plot.over.append(this.marks);
    this.listenToPointer(plot);
    return plot;
  }

  private drawBands(plot: uPlot): void {
    const { drawing } = this;
    const { ctx, bbox } = plot;
    const rows = drawing.bands ?? [];
    const height = bbox.height / rows.length;
    const shades = new Map<number, string>();
    ctx.save();
    ctx.font = canvasFont(rem(0.85) * uPlot.pxRatio);
    ctx.textAlign = "center";
    ctx.textBaseline = "middle";
    rows.forEach((bands, row) => {
      const top = bbox.top + row * height;
      let painted = -Infinity;
      for (const { from, to, label, shade } of bands) {
        const left = Math.max(painted, Math.round(plot.valToPos(from, "x", true)));
        const width = Math.round(plot.valToPos(to, "x", true)) - left;
        if (width < 1) continue;
        painted = left + width;
        if (!shades.has(shade)) shades.set(shade, seriesColor(shade));
        ctx.globalAlpha = drawing.y ? 0.09 : 0.4;
        ctx.fillStyle = shades.get(shade)!;
        ctx.fillRect(left, top, width, height - 1);
        if (drawing.y || ctx.measureText(label).width + 4 > width) continue;
        ctx.globalAlpha = 1;
        ctx.fillStyle = color("text");
        ctx.fillText(label, left + width / 2, top + height / 2);
      }
    });
    ctx.restore();
  }

  private zoomToSelection(): void {
    const { plot } = this;
    const { left, top, width, height } = plot.select;
    if (width >= MIN_DRAG_PIXELS && height >= MIN_DRAG_PIXELS) {
      this.zoomTo(
        [plot.posToVal(left, "x"), plot.posToVal(left + width, "x")],
        [plot.posToVal(top + height, "y"), plot.posToVal(top, "y")],
      );
    }
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
  }

  /** Ticks cannot be placed on a range that is only a few doubles wide. */
  private zoomTo(x: Range, y: Range): void {
    const wide = ([low, high]: Range) => high - low > Math.max(1e-12 * Math.abs(high), 1e-30);
    if (wide(x) && wide(y)) this.gestures.zoom?.({ x, y });
  }

  private listenToPointer(plot: uPlot): void {
    const { gestures } = this;
    const at = (event: MouseEvent): [number, number] => [
      plot.posToVal(event.offsetX, "x"),
      plot.posToVal(event.offsetY, "y"),
    ];
    plot.over.onclick = (event) => gestures.click?.(...at(event));
    plot.over.ondblclick = () => gestures.zoom?.(null);
    plot.over.onwheel = (event) => {
      // A plain wheel scrolls the list of plots. Browsers report a pinch as Ctrl and the wheel.
      if (!event.ctrlKey) return;
      event.preventDefault();
      const factor = Math.exp(Math.max(-30, Math.min(event.deltaY, 30)) / 100);
      const about = (centre: number, range: Range) =>
        range.map((edge) => centre + factor * (edge - centre)) as Range;
      const [x, y] = at(event);
      this.zoomTo(about(x, this.drawing.x), about(y, this.drawing.y ?? [0, 1]));
    };
  }
}
