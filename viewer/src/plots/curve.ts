import { lastAtMost } from "../trace/history";
import type { Run } from "../trace/run";
import type { Signal } from "../trace/signal";

export type Range = [low: number, high: number];
export type Column = readonly (number | null)[];

export interface Points {
  x: Column;
  y: Column;
}

/** The unit that a signal is shown in, and the factor from its own unit to that one. */
export function displayUnit(signal: Signal, degrees: boolean): { unit: string; factor: number } {
  return degrees && /^rad($|\/)/.test(signal.unit)
    ? { unit: signal.unit.replace("rad", "°"), factor: 180 / Math.PI }
    : { unit: signal.unit, factor: 1 };
}

/** The frames that a plot of `window` needs, which include one beyond each edge. */
export function framesIn(run: Run, [from, to]: Range): Range {
  let first = Math.max(0, lastAtMost(run.times, from));
  while (first > 0 && run.times[first] === from) first--;
  return [first, Math.min(run.times.length, lastAtMost(run.times, to) + 2)];
}

/** The points of `y` against `x`, or against time. A jump has two points at one time. */
export function curvePoints(
  run: Run,
  signals: { x?: Signal; y: Signal },
  window: Range,
  degrees: boolean,
): Points {
  const frames = framesIn(run, window);
  const column = (signal: Signal): Column => {
    const values = signal.column(run.times.length).slice(...frames);
    const { factor } = displayUnit(signal, degrees);
    return factor === 1 ? values : values.map((value) => (value === null ? null : value * factor));
  };
  return { x: signals.x ? column(signals.x) : run.times.slice(...frames), y: column(signals.y) };
}

/** An axis range with a margin, and never so narrow that rounding noise fills it. */
export function paddedRange(columns: readonly Column[]): Range {
  let low = Infinity;
  let high = -Infinity;
  for (const column of columns) {
    for (const value of column) {
      if (value === null) continue;
      if (value < low) low = value;
      if (value > high) high = value;
    }
  }
  if (low > high) return [-1, 1];
  // A diverging run ends near the largest double, where the axis arithmetic would overflow.
  [low, high] = [low, high].map((value) => Math.max(-1e30, Math.min(value, 1e30))) as Range;
  const size = Math.max(Math.abs(low), Math.abs(high));
  const flat = high - low <= Math.max(1e-9 * size, 1e-30);
  const margin = flat ? (size > 1e-30 ? size / 10 : 1) : (high - low) * 0.08;
  return [low - margin, high + margin];
}
