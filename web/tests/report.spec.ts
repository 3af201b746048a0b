// The page that `irlang report` writes, opened from disk.
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

import type { Locator, Page } from "@playwright/test";

import { button, expect, irlang, test } from "./harness";

async function openReport(page: Page, args: string[], address: string, input = ""): Promise<void> {
  const path = test.info().outputPath("report.html");
  writeFileSync(path, irlang(["report", ...args, "-o", "-"], input).stdout);
  await page.goto(`${pathToFileURL(path).href}#${address}`);
}

/** Forty loops, each with a product to hoist and then a stretch that stays as it is. */
const LONG_PROGRAM = Array.from({ length: 40 }, (_, number) => {
  const prints = Array.from({ length: 12 }, (_, line) => `  print("line ${number}.${line}")\n`);
  return `  for (i, 0, 2) {\n    print(i + a*${1000 + number})\n  }\n${prints.join("")}`;
}).join("");
const LONG = [["-", "-p", "licm"], `func main(a: int32 = 1) {\n${LONG_PROGRAM}}\n`] as [string[], string];

test("a reader can use every view, and the program's text stays text", async ({ page }) => {
  await openReport(
    page,
    ["tests/report/page.hir", "-p", "licm,inline,cse,early-free", "--in", "picture=random:6x4"],
    "1/code",
  );
  await expect(page.locator(".chip.tested")).toContainText(/tested: no difference on \d+ inputs/);
  await page.locator(".cell.added", { hasText: "let t0" }).hover();
  await expect(page.locator(".cell.lit .text")).toContainText(["let t0 = a*a", "first[i] = i + a*a // é <img src=x"]);
  await expect(page.locator(".line.lit mark")).toHaveText("a*a");
  await expect(page.locator(".cell.added mark")).toHaveText("t0");
  await expect(page.locator(".row", { has: page.locator(".remark") })).toContainText("let t0 = a*a");
  await expect(page.locator(".cell", { hasText: "first[i] =" }).first().locator(".runs")).toHaveText("100");

  await page.keyboard.press("3");
  await expect(page.locator(".drawing")).toContainText('print("é</text></svg><i>&amp;"');
  for (let presses = 0; presses < 3; presses++) await page.keyboard.press("ArrowRight");
  await page.keyboard.press("2");
  await expect(page).toHaveURL(/#4\/memory$/);
  await expect(page.locator(".key")).toHaveText(["before: at most 600 bytes", "after: at most 400 bytes"]);
  await button(page, "Overview").click();
  await expect(page.locator(".counters th")).toContainText([
    "ops",
    "multiplies",
    "peak_bytes",
    "input",
    "licm",
    "cse",
    "early-free",
  ]);
  await expect(page.locator("img")).toHaveCount(2);
  expect(await page.evaluate(() => "ran" in window || document.querySelector("i, [onerror]") !== null)).toBe(false);
});

test("a loop transformation shows the iteration space before and after, side by side", async ({ page }) => {
  const program = "func f(a: int32[w, h]) { for (y, 1, h - 1) { for (x, 0, w) { a[x, y] = a[x, y - 1] } } }";
  await openReport(page, ["-", "-p", "tile(x, y, 3, 2)"], "1/deps", program);
  const [before, after] = [page.locator(".space").first(), page.locator(".space").last()];
  await expect(page.getByAltText("iterations of (y, x), with w = 6, h = 6")).toHaveCount(2);
  await expect(after).toHaveJSProperty("naturalWidth", 407);
  const tiles = async (image: Locator) =>
    decodeURIComponent((await image.getAttribute("src")) ?? "").split("rx=").length - 1;
  expect([await tiles(before), await tiles(after)]).toEqual([0, 6]);
  expect((await before.boundingBox())?.y).toBe((await after.boundingBox())?.y);
});

test("the profile has a row for each Func", async ({ page }) => {
  const inputs = ["--in", "input=random:66x66", "--size", "blur_y=64x64", "--cache"];
  await openReport(page, ["examples/blur.stmt", "-p", "licm", ...inputs], "0/code");
  await page.keyboard.press("0");
  await expect(page.getByRole("row", { name: /^blur_x/ }).first()).toContainText("~1.45");
  await expect(page.getByRole("row", { name: /^input/ })).toContainText("69 (48%)");
});

test("a source line and a search both lead to a row of a long diff", async ({ page }) => {
  await openReport(page, LONG[0], "1/code", LONG[1]);
  await page.locator(".line", { hasText: "a*1033" }).click();
  await expect(page.locator(".cell.added", { hasText: "a*1033" })).toBeInViewport();
  await expect(page.locator(".trail")).toContainText("is changed by1 licm");
  await page.keyboard.type("/line 17.6");
  await expect(page.locator(".search output")).toHaveText("1 of 1");
  await expect(page.locator(".row.found")).toBeInViewport();
  // The browser's own search sees whatever is in the document.
  await expect(page.locator(".diff")).toContainText("line 39.6");
});

test("Back and a reload return to the reader's place", async ({ page }) => {
  await openReport(page, LONG[0], "1/code", LONG[1]);
  const row = page.locator(".cell.added", { hasText: "a*1025" });
  await row.evaluate((element) => element.scrollIntoView({ block: "center" }));
  await page.waitForFunction(() => (history.state as { row?: number } | null)?.row);
  await page.reload();
  await expect(row).toBeInViewport();
  await page.keyboard.press("3");
  await expect(page.locator(".node")).toHaveCount(122);
  await page.goBack();
  await expect(row).toBeInViewport();
});

test("on a phone, graphs and code can be read", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await openReport(page, ["examples/blur.stmt", "-p", "inline,licm"], "2/code");
  const widths = await page
    .locator(".cell.added .text")
    .evaluateAll((all) => all.map((it) => it.clientWidth - parseFloat(getComputedStyle(it).paddingLeft)));
  expect(Math.min(...widths.filter((width) => width > 0))).toBeGreaterThan(200);
  await page.keyboard.press("3");
  expect((await page.locator(".node text").first().boundingBox())?.height).toBeGreaterThan(11);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});

test("the overview names the step at fault, and large type leaves room for its input and its diff", async ({
  page,
}) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await openReport(page, ["examples/wavefront.hir", "-p", "cse,reorder(y, x, force),licm"], "overview");
  await page.keyboard.type("+++++");
  await button(page, /behaviour changes at step 2, reorder/).click();
  expect(await page.locator(".details").evaluate((it) => it.scrollHeight <= it.clientHeight)).toBe(true);
  expect((await page.locator(".stage").boundingBox())?.height).toBeGreaterThan(500);
  await page.locator(".cell.added").first().scrollIntoViewIfNeeded();
  await expect(page.locator(".cell.added").first()).toBeInViewport({ ratio: 1 });
});
