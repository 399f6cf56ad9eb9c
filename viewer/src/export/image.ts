import { canvasFont, color, rem } from "../ui/theme";
import { download } from "./download";

export function saveCanvas(name: string, canvas: HTMLCanvasElement): void {
  canvas.toBlob((image) => image && download(name, image));
}

/** A chart's canvas is transparent and its legend is HTML, so both are painted in. */
export function savePlot(
  name: string,
  chart: HTMLCanvasElement,
  legend: readonly { label: string; color: string }[],
): void {
  const line = rem(1.5) * devicePixelRatio;
  const canvas = document.createElement("canvas");
  canvas.width = chart.width;
  canvas.height = chart.height + line * (legend.length + 0.5);
  const context = canvas.getContext("2d")!;
  context.fillStyle = color("panel");
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(chart, 0, canvas.height - chart.height);
  context.font = canvasFont(line * 0.65);
  legend.forEach((entry, index) => {
    context.fillStyle = entry.color;
    context.fillText(entry.label, line, line * (index + 1));
  });
  saveCanvas(name, canvas);
}
