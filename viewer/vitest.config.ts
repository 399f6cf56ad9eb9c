import { defineConfig } from "vitest/config";

// Chromium draws in software on a machine with no graphics card, so its tests take turns.
const inBrowser = {
  fileParallelism: false,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 20_000 } },
};

export default defineConfig({
  test: {
    projects: [
      { test: { name: "unit", include: ["tests/unit/*.test.ts"] } },
      {
        test: {
          name: "browser",
          include: ["tests/browser/*.test.ts"],
          testTimeout: 90_000,
          ...inBrowser,
        },
      },
      {
        test: { name: "bench", include: ["bench/measure.ts"], testTimeout: 600_000, ...inBrowser },
      },
    ],
  },
});
