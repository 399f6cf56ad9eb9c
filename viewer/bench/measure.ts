// The figures of docs/viewer.md and docs/studio.md. Run with `npm run bench`.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { PROJECT, settled, test } from "../tests/browser/harness";

const PENDULUM = join(PROJECT, "models/control/inverted_pendulum.acm");
const REPEATS = 20;

function report(what: string, milliseconds: number[]): void {
  const sorted = [...milliseconds];
  sorted.sort((a, b) => a - b);
  const [median, worst] = [sorted[sorted.length >> 1]!, sorted.at(-1)!];
  console.log(`${what}: median ${median.toFixed(0)} ms, worst ${worst.toFixed(0)} ms`);
}

async function measureOpening(page: Page, what: string, url: string): Promise<void> {
  page.setDefaultTimeout(0);
  const start = performance.now();
  await page.goto(url);
  await settled(page);
  const size = (statSync(new URL(url)).size / 1e6).toFixed(0);
  console.log(`${what} (${size} MB): open in ${((performance.now() - start) / 1000).toFixed(1)} s`);
}

/** Drags along the timeline, and times the page's scripts in each frame that follows a move. */
async function measureScrubbing(page: Page, what: string): Promise<void> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable");
  const busy = async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "ScriptDuration")!.value;
  };
  const bar = (await page.locator(".timeline").boundingBox())!;
  const y = bar.y + 0.7 * bar.height;
  await page.mouse.move(bar.x + 1, y);
  await page.mouse.down();
  const [scripts, frames]: [number[], number[]] = [[], []];
  for (let move = 1; move <= REPEATS; move++) {
    const [before, start] = [await busy(), performance.now()];
    await page.mouse.move(bar.x + (bar.width * move) / REPEATS, y);
    await page.evaluate(() => new Promise(requestAnimationFrame));
    frames.push(performance.now() - start);
    scripts.push((await busy()) - before);
  }
  report(`${what}: script per scrub`, scripts);
  report(`${what}: round trip per scrub`, frames);
}

const SWARM = `model Dot(i) =
  initially x = 0, x' = 0, x'' = 0, _3D = ()
  always x'' = sin(i) - x, _3D = (Sphere center = (i % 100, floor(i / 100), x) radius = 0.4)
model Main(simulator) =
  initially made = false
  always if not(made) then made+ = true, foreach i in 1:5000 do create Dot(i) noelse`;

const CASES: [string, string, string[]][] = [
  ["10^5 frames", readFileSync(PENDULUM, "utf8"), ["--time-step", "0.0001"]],
  ["5,000 shapes", SWARM, ["--end-time", "1"]],
];

test.for(CASES)("%s", async ([what, text, options], { page, folder }) => {
  await measureOpening(page, what, folder.simulate(text, ...options));
  await measureScrubbing(page, what);
});

test("slider to plot", async ({ page, folder }) => {
  await page.goto(await folder.studio(PENDULUM));
  await settled(page);
  const slider = page.locator(".slider input[type=range]").first();
  const times: number[] = [];
  for (let move = 1; move <= REPEATS; move++) {
    // From the slider's event to the end of the frame that draws the complete new run.
    const time = await slider.evaluate(async (input: HTMLInputElement, up) => {
      const viewer = document.querySelector(".viewer")!;
      const drawn = new Promise<void>((resolve) => {
        const observer = new MutationObserver(() => {
          if (viewer.ariaBusy !== "false") return;
          observer.disconnect();
          setTimeout(resolve);
        });
        observer.observe(viewer, { attributeFilter: ["aria-busy"] });
      });
      const start = performance.now();
      input.stepUp(up ? 2 : -1);
      input.dispatchEvent(new Event("input"));
      input.dispatchEvent(new Event("change"));
      await drawn;
      return performance.now() - start;
    }, move % 2);
    times.push(time);
    await settled(page);
  }
  report("slider to plot", times);
});
