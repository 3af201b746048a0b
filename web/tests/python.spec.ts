// Passes in Python.
import { button, checkoutFile, downloaded, editor, expect, irlang, replaceText, shareLink, test } from "./harness";

test("a pass is tested, its failure is shrunk, and it is mended", async ({ page }) => {
  test.slow();
  await page.goto("#pass/bad_licm.py");
  await button(page, "Test").click();
  await expect(page.locator(".test")).toContainText("shrunk to this", { timeout: 120_000 });
  await expect(page.locator(".test .cell.added").first()).toContainText("let hoisted0");
  await expect(page.locator(".test")).toContainText("out of bounds");

  const hangs = checkoutFile("examples/passes/bad_licm.py").replace(
    "    fresh = ",
    "    while True:\n        pass\n    fresh = ",
  );
  await replaceText(editor(page, "Python script"), hangs);
  await button(page, "Test").click();
  await page.waitForTimeout(500);
  await button(page, "■ Stop").click();
  await expect(page.locator(".test")).toContainText("Stopped");

  const guard = "if loop.body and isinstance(loop.extent, ir.Const) and loop.extent.value > 0 and";
  await replaceText(
    editor(page, "Python script"),
    checkoutFile("examples/passes/bad_licm.py").replace("if loop.body and", guard),
  );
  await button(page, "Test").click();
  await expect(page.locator(".test")).toContainText("Tested: no difference on", { timeout: 240_000 });
});

test("a link's Python is neither fetched nor run until the visitor asks", async ({ page, browser }) => {
  await page.goto("#example/leftovers.hir");
  await page.getByLabel("Pass 1").fill("exec(python3 fold.py)");
  await replaceText(editor(page), "print(2*3 + 0)");
  const link = await shareLink(page);

  const visitor = await browser.newPage();
  const fetched: string[] = [];
  visitor.context().on("request", (request) => fetched.push(request.url()));
  await visitor.goto(link);
  await expect(visitor.locator(".heading")).toContainText("input");
  await expect(visitor.locator(".chip.pending")).toBeHidden();
  expect(fetched.filter((url) => url.includes("pyodide"))).toEqual([]);

  await button(visitor, "Run the Python").click();
  await expect(visitor.locator(".chip.tested")).toBeVisible({ timeout: 90_000 });
  await button(visitor, "Download").click();
  const expected = irlang(["opt", "-", "-p", "exec(python3 examples/passes/fold.py)"], "print(2*3 + 0)").stdout;
  expect(await downloaded(button(visitor, /\.opt\.hir$/))).toBe(expected);
  await visitor.reload();
  await expect(button(visitor, "Run the Python")).toBeVisible();
  await visitor.close();
});
