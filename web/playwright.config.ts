import { execSync } from "node:child_process";

import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "tests",
  timeout: 120_000,
  expect: { timeout: 20_000 },
  workers: 2,
  fullyParallel: true,
  reporter: "list",
  forbidOnly: process.env.CI !== undefined,
  use: {
    viewport: { width: 1440, height: 900 },
    // The system's browser, so that nothing is downloaded.
    launchOptions: { executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim() },
  },
  projects: [
    { name: "jobs", testIgnore: "speed.spec.ts" },
    // Times mean something only when no other test is running.
    { name: "speed", testMatch: "speed.spec.ts", workers: 1 },
  ],
});
