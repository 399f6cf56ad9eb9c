import { expect, test } from "vitest";
import { thinning } from "../../src/studio/budget";

test("a run is thinned only once it is clear that it will not fit", () => {
  const run = { loading: true, times: Array<number>(100).fill(0), lastTime: 1, endTime: 10 };
  // At 200 kB a frame, 400 frames fit: one in 0.025, rounded up.
  expect(thinning(run, 20e6)).toBe(0.05);
  expect(thinning({ ...run, lastTime: 5 }, 20e6)).toBeUndefined();
  expect(thinning({ ...run, lastTime: 0.001 }, 1e6)).toBeUndefined();
  expect(thinning({ ...run, lastTime: 0 }, 20e6)).toBeUndefined();
});
