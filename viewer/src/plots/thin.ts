import type { Points } from "./curve";

/**
 * The indices of the points that a curve needs at a given resolution: of each stretch that stays in
 * one column of pixels, the first, lowest, highest and last. Gaps are kept. Unlike uPlot's own
 * thinning this allows x to run backwards, as it does in a phase portrait.
 */
export function thin({ x, y }: Points, column: (x: number) => number): number[] {
  const columnAt = (index: number) =>
    x[index] === null || y[index] === null ? null : Math.floor(column(x[index]!));
  const kept: number[] = [];
  for (let first = 0, last = 0; first < x.length; first = ++last) {
    const here = columnAt(first);
    let [lowest, highest] = [first, first];
    while (last + 1 < x.length && columnAt(last + 1) === here) {
      last++;
      if (y[last]! < y[lowest]!) lowest = last;
      if (y[last]! > y[highest]!) highest = last;
    }
    for (const index of [first, Math.min(lowest, highest), Math.max(lowest, highest), last]) {
      if (index !== kept.at(-1)) kept.push(index);
    }
  }
  return kept;
}
