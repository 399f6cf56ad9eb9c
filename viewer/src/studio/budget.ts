import type { Run } from "../trace/run";
import { roundUp } from "../ui/round";

/** A trace that is heading past this would meet the server's limit. */
const CEILING = 120e6;
const BUDGET = 80e6;
/** Before this much has come, the declarations at the start distort the estimate. */
const SAMPLE = 12e6;

/**
 * The time between frames at which a run would fit in the page, judging by its first `size`
 * characters. Undefined if it fits as it is.
 */
export function thinning(
  run: Pick<Run, "loading" | "times" | "lastTime" | "endTime">,
  size: number,
): number | undefined {
  if (!run.loading || size < SAMPLE || run.lastTime <= 0) return undefined;
  if ((size * run.endTime) / run.lastTime <= CEILING) return undefined;
  const frames = BUDGET / (size / run.times.length);
  return roundUp(run.endTime / frames);
}
