// A benchmark, which `npm run measure` runs: it prints the size of the first load, and how soon diffs show.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { ROOT, SITE } from "../scripts/paths";
import { editor, expect, test } from "./harness";

const KEYSTROKES = 5;

test("a first visit fetches at most 2 MB", async ({ page, context }) => {
  const paths = new Set<string>();
  context.on("request", (request) => request.url().startsWith("http") && paths.add(new URL(request.url()).pathname));
  const gzipped = () =>
    [...paths].reduce(
      (sum, path) => sum + gzipSync(readFileSync(join(SITE, path === "/" ? "index.html" : path))).length,
      0,
    );
  await page.goto("");
  const shownAt = await page.waitForFunction(() => document.querySelector(".cell.added") && performance.now());
  const milliseconds = Math.round(Number(await shownAt.jsonValue()));
  await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  console.log(`first diff after ${milliseconds} ms; ${gzipped()} bytes gzipped, the offline copy included`);
  expect(paths).toContain("/graphviz.js.xz");
  expect(gzipped()).toBeLessThanOrEqual(2_000_000);
});

test("a keystroke in any example shows its new diff", async ({ page }) => {
  const medians: Record<string, number> = {};
  for (const name of readdirSync(join(ROOT, "examples")).filter((file) => /\.(hir|stmt)$/.test(file))) {
    await page.goto(`#example/${name}`);
    await expect(page.locator(".heads")).toContainText(name);
    await expect(page.locator(".diff")).toBeVisible();
    await editor(page).press("ControlOrMeta+End");
    const times: number[] = [];
    for (let stroke = 0; stroke < KEYSTROKES; stroke++) {
      // From the key going down to the frame after the viewer has been given the new text's diff.
      const timed = await page.evaluateHandle(() => {
        const result = document.querySelector(".result") ?? document.body;
        const time = new Promise<number>((resolve) => {
          addEventListener(
            "keydown",
            ({ timeStamp }) => {
              const wanted = String(Number(result.getAttribute("data-length")) + 1);
              const watcher = new MutationObserver(() => {
                if (result.getAttribute("data-length") !== wanted) return;
                watcher.disconnect();
                requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
              });
              watcher.observe(result, { attributes: true });
            },
            { once: true, capture: true },
          );
        });
        return { time };
      });
      await page.keyboard.press("Space");
      times.push(await timed.evaluate(({ time }) => time));
    }
    medians[name] = Math.round(times.sort((a, b) => a - b)[KEYSTROKES >> 1] ?? Infinity);
  }
  console.log(`median ms from a keystroke to its diff: ${JSON.stringify(medians)}`);
});
