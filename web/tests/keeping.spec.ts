// Work is not lost to a second tab, a reload or a full storage.
import { button, drop, editor, enter, expect, replaceText, test } from "./harness";

test("two tabs add to one session, and follow one answer", async ({ page, context }) => {
  const other = await context.newPage();
  for (const tab of [page, other]) await tab.goto("#repl");
  await enter(page, "let a = 6");
  await replaceText(editor(other, "Input"), "let b = 7");
  await other.keyboard.press("Enter");
  await expect(other.locator(".prompt")).toContainText("[2]>");
  await replaceText(editor(page, "Input"), "a*b");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("log")).toContainText("42: int32");

  for (const tab of [page, other]) {
    await tab.goto("#learn/licm/3");
    await expect(editor(tab, "Your answer")).toBeVisible();
  }
  await replaceText(editor(page, "Your answer"), "// half done");
  await expect(editor(other, "Your answer")).toHaveText("// half done");
});

test("a reload keeps an edit that is not yet applied, and a session that saved over what it loaded", async ({
  page,
}) => {
  await page.goto("#repl");
  for (const input of ["(x*x + 1)*(x*x + y)", ":save mine.hir", ":load mine.hir", ":cse", ":save mine.hir", ":edit"]) {
    await enter(page, input);
  }
  await replaceText(editor(page, "Version 0"), "// half done");
  await page.reload();
  await expect(editor(page, "Version 0")).toHaveText("// half done");
  await enter(page, ":undo");
  await expect(await enter(page, ":cse")).toContainText("let t0 = x*x");
});

test("with the storage full, a file opens and its edits last while the page does", async ({ page }) => {
  await page.addInitScript(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await page.goto("#example/halve.hir");
  await expect(page.locator(".heading")).toBeVisible();
  await drop(page, "mine.hir", Buffer.from("print(1)"));
  await expect(editor(page)).toHaveText("print(1)");
  await replaceText(editor(page), "print(2)");
  await expect(page.getByRole("alert")).toContainText("will not keep your work");
  await button(page, "Learn").click();
  await button(page, "Optimise").click();
  await expect(editor(page)).toHaveText("print(2)");
});
