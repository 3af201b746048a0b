// Editing, optimising and looking, against what the command line says.
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { ROOT } from "../scripts/paths";
import type { Entry, Remark, Report } from "../src/viewer/data";
import { addPass, button, checkoutFile, downloaded, drop, editor, expect, irlang, replaceText, test } from "./harness";

/** A report's data, but for its offsets into the source, which the command line counts from after its flags. */
function dataIn(html: string): string[] {
  const data = JSON.parse(/<script id="data".*?>(.*)<\/script>/.exec(html)?.[1] ?? "") as Report;
  const base = data.source[0]?.lines[0]?.[1] ?? 0;
  const withoutOffsets = (key: string, value: unknown) => {
    if (key === "entries") return (value as Entry[]).map(([text, indent, , , runs]) => [text, indent, runs]);
    if (key === "labels") return (value as Remark["labels"]).map(([start, , text]) => [start - base, text]);
    return key === "spans" || key === "source" ? undefined : value;
  };
  return JSON.stringify(data, withoutOffsets, 1).split("\n");
}

for (const name of ["accumulate.hir", "quicksort.hir", "vectors.hir", "blur.stmt"]) {
  test(`the result and the report of ${name} are the command line's`, async ({ page }) => {
    await page.goto(`#example/${name}`);
    await expect(page.locator(".chip.tested")).toBeVisible();
    const passes = await page
      .locator(".pipeline li input")
      .evaluateAll((all: HTMLInputElement[]) => all.map(({ value }) => value));
    const args = [`examples/${name}`, "-p", passes.join()];
    await button(page, "Download").click();
    expect(await downloaded(button(page, /\.opt\.hir$/))).toBe(irlang(["opt", ...args]).stdout);
    // A report holds every diff, remark, counter, verdict and graph.
    const html = await downloaded(button(page, /\.html$/));
    expect(html.includes(checkoutFile("src/report/page/bundle/viewer.js"))).toBe(true);
    const ours = dataIn(html);
    const theirs = dataIn(irlang(["report", ...args, "-o", "-"]).stdout);
    const parting = theirs.findIndex((line, position) => line !== ours[position]);
    expect(ours.slice(parting, parting + 5)).toEqual(theirs.slice(parting, parting + 5));
    expect(parting).toBe(-1);
  });
}

test("a pipeline can be added to, reordered and stepped through", async ({ page }) => {
  await page.goto("#example/volume.hir");
  await addPass(page, "licm");
  await expect(page.locator(".heading h2")).toHaveText("licm");
  await expect(page.locator(".remark.done").first()).toContainText("hoisted");
  const counters = irlang(["run", "examples/volume.hir", "-p", "flatten,licm", "--stats=json"]).stderr;
  const { ops } = JSON.parse(counters.trim().split("\n").at(-1) ?? "") as { ops: number };
  await expect(page.locator(".chip.less").first()).toContainText(`→ ${ops.toLocaleString("en-US")}`);
  await button(page, "Move licm up").click();
  await expect(page.locator(".steps .label")).toContainText(["Overview", "input", "licm", "flatten"]);
  await page.keyboard.press("ArrowLeft");
  await expect(page.locator(".heading h2")).toHaveText("licm");
});

test("a loop transformation that is refused can be forced, and is then found wrong", async ({ page }) => {
  await page.goto("#example/wavefront.hir");
  await expect(page.locator(".problem")).toContainText("cannot apply `reorder(y, x)`");
  await button(page, "Force it").click();
  await expect(page.locator(".chip.different")).toContainText("the behaviour is different");
  await page.keyboard.press("6");
  await expect(page.locator(".drawing .edge").first()).toBeAttached();
  await expect(page.getByAltText("iterations of (y, x)")).toBeVisible();
  await expect(page.getByAltText("iterations of (x, y)")).toBeVisible();
});

test("the editor has diagnostics, hover and completion", async ({ page }) => {
  await page.goto("#example/halve.hir");
  await replaceText(editor(page), "func main(width: int32 = 2) {\n  print(widht)\n}");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("widht");
  await expect(page.locator(".problem")).toContainText("did you mean `width`");
  await replaceText(editor(page), "func main(width: int32 = 2) {\n  print(");
  await page.keyboard.type("wid");
  await expect(page.getByRole("option").first()).toContainText("width");
  await replaceText(editor(page), "let width = 2\nlet other = width");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("F1");
  await expect(page.locator(".cm-tooltip-hover")).toContainText("int32");
});

test("a dataflow analysis is stepped on its graph, which is linked to the text", async ({ page }) => {
  await page.goto("#example/flow.hir/0/reaching-steps");
  const text = irlang(["show", "reaching", "examples/flow.hir", "--steps"]).stdout;
  await expect(page.locator(".analyses pre")).toHaveText(text);
  const rounds = text.match(/^round \d+/gm)?.length ?? 0;
  await button(page, "Next round ▸").click();
  await expect(page.locator(".drawing text.changed").first()).toBeAttached();
  for (let round = 1; round < rounds; round++) await button(page, "Next round ▸").click();
  await expect(page.locator(".rounds output")).toContainText(`Round ${rounds} of ${rounds}`);
  await page.locator(".node").first().hover();
  await expect(page.locator(".lit-source").first()).toBeVisible();
  await page.locator(".cm-line", { hasText: "return" }).click();
  await expect(page.locator(".node.lit")).toContainText("return");
});

test("a dropped photograph goes in and comes out, and stays after a reload", async ({ page }) => {
  await page.goto("#example/collatz.hir");
  await expect(page.locator(".heading")).toBeVisible();
  await drop(page, "my photo.png", readFileSync(join(ROOT, "examples/picture.png")));
  await expect(page.getByRole("img", { name: /The buffer/ })).toHaveCount(2);
  await expect(page.getByLabel("Inputs")).toHaveValue("--in input=my_photo.png");
  await page.reload();
  await expect(page.getByRole("img", { name: /The buffer/ })).toHaveCount(2);
});

test("a dropped dump is optimised, however its lines end", async ({ page }) => {
  await page.goto("#example/halve.hir");
  await expect(page.locator(".heading")).toBeVisible();
  await drop(page, "dump.stmt", Buffer.from("\ufeff" + checkoutFile("examples/blur.stmt").replaceAll("\n", "\r\n")));
  await expect(page.getByRole("heading", { name: /dump.stmt/ })).toBeVisible();
  await button(page, "Download").click();
  expect(await downloaded(button(page, "dump.opt.hir"))).toBe(irlang(["opt", "examples/blur.stmt"]).stdout);
});

test("an endless run can be stopped, and the page works meanwhile", async ({ page }) => {
  await page.goto("#example/halve.hir");
  await page.getByLabel("Inputs").fill("--max-steps 1000000000000000");
  await replaceText(editor(page), "var n = 0\nwhile (true) {\n  n = n + 1\n}");
  await expect(page.locator(".diff")).toContainText("while");
  await page.waitForTimeout(1_000);
  await button(page, "■ Stop").click();
  await expect(page.locator(".problems")).toContainText("Stopped");
  await expect(editor(page)).toContainText("n = n + 1");
  await replaceText(editor(page), "print(6*7)");
  await button(page, "Output").click();
  await expect(page.locator(".printed")).toHaveText("42");
});

test("a program's text stays text", async ({ page }) => {
  await page.goto("#example/halve.hir");
  await replaceText(editor(page), checkoutFile("tests/report/page.hir"));
  await expect(page.locator(".diff")).toContainText("<img src=x");
  await button(page, "Control flow").click();
  await expect(page.locator(".drawing")).toContainText("é</text></svg><i>&amp;");
  await button(page, "Output").click();
  await expect(page.locator(".printed")).toContainText("é</text></svg><i>&amp;");
  expect(await page.evaluate(() => "ran" in window || document.querySelector("i, [onerror]") !== null)).toBe(false);
});

test("the main job can be done by keyboard alone", async ({ page }) => {
  async function tabTo(name: string | RegExp, role: "button" | "combobox" = "button") {
    const control = page.getByRole(role, { name }).first();
    for (let presses = 0; presses < 80 && !(await control.evaluate((it) => it === document.activeElement)); presses++) {
      await page.keyboard.press("Tab");
    }
    await expect(control).toBeFocused();
  }
  await page.goto("#example/halve.hir");
  await tabTo("Open");
  await page.keyboard.press("Enter");
  await tabTo(/^reuse.hir/);
  await page.keyboard.press("Enter");
  await expect(page.locator(".heading h2")).toHaveText("gvn");
  await tabTo("Add a pass", "combobox");
  await page.keyboard.type("dce\n");
  await tabTo("Control flow");
  await page.keyboard.press("Enter");
  await expect(page.locator(".heading h2")).toHaveText("dce");
  await expect(page.locator(".node").first()).toBeVisible();
});

test("a program typed over an example can shed its inputs, and take a colour photograph in grey", async ({ page }) => {
  await page.goto("#example/blur.hir");
  const negative = "for (y, 0, h) {\n for (x, 0, w) {\n dark[x, y] = 255 - light[x, y]\n}\n}";
  await replaceText(editor(page), `func negative(light: uint8[w, h], dark: out uint8[w, h]) {\n${negative}\n}`);
  await button(page, "Clear the inputs").click();
  await drop(page, "photo.png", readFileSync(join(ROOT, "examples/picture.png")));
  await expect(page.getByLabel("Inputs")).toHaveValue("--in light=photo_grey.pgm");
  await expect(page.getByRole("img", { name: /The buffer/ })).toHaveCount(2);
});

test("in large type a failing input and its diff are both in sight", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.goto("#example/wavefront.hir");
  await button(page, "Force it").click();
  await page.keyboard.type("+++");
  await expect(page.locator(".details")).toBeInViewport({ ratio: 1 });
  await expect(page.locator(".cell.removed").first()).toBeInViewport();
});

test("a photograph that is dropped on a dump sizes its output", async ({ page }) => {
  await page.goto("#example/blur.stmt");
  await expect(page.locator(".heading")).toBeVisible();
  await drop(page, "photo.png", readFileSync(join(ROOT, "examples/picture.png")));
  await expect(page.getByLabel("Inputs")).toHaveValue("--in input=photo_grey.pgm --size blur_y=304x224");
});
