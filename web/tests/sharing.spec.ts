// Links, reloads, and a lost network.
import { startServer } from "../scripts/server";
import { addPass, button, drop, editor, enter, expect, replaceText, shareLink, test } from "./harness";

const [MINE, THEIRS] = ["print(1 + 1) // mine", "print(2*2 + 2*2) // theirs, é"];

test("a link holds the program and the pipeline, and leaves the visitor's own work alone", async ({ page }) => {
  await page.goto("#example/halve.hir");
  await replaceText(editor(page), THEIRS);
  await addPass(page, "gvn");
  const link = await shareLink(page);
  await page.evaluate(() => localStorage.clear());

  await page.goto("#example/collatz.hir");
  await expect(editor(page)).toContainText("Collatz");
  await replaceText(editor(page), MINE);
  await expect(page).toHaveURL(/#work\//);
  const own = page.url();
  await page.goto(link);
  await expect(editor(page)).toHaveText(THEIRS);
  await expect(page.getByLabel("Pass 2")).toHaveValue("gvn");
  await replaceText(editor(page), `${THEIRS}, edited`);
  await expect(page).toHaveURL(/#work\//);
  await page.reload();
  await expect(editor(page)).toHaveText(`${THEIRS}, edited`);
  await page.goto(own);
  await expect(editor(page)).toHaveText(MINE);
});

test("a link that is cut short says so", async ({ page }) => {
  await page.goto("#example/blur.hir");
  const link = await shareLink(page);
  for (const length of [
    link.length - 1,
    link.length - 7,
    link.length - 200,
    link.indexOf("#") + 7,
    link.indexOf("#") + 4,
  ]) {
    await page.goto(link.slice(0, length));
    await expect(page.getByRole("main")).toContainText("cut short");
    await button(page, "Go to the playground").click();
    await expect(editor(page)).toBeVisible();
  }
});

test("a reload keeps the step, the view, the theme and the type", async ({ page }) => {
  await page.goto("#example/stages.hir");
  await button(page, "Live bytes").click();
  await page.keyboard.type("t+");
  const look = () =>
    page.evaluate(() => [getComputedStyle(document.body).backgroundColor, getComputedStyle(document.body).fontSize]);
  expect(await look()).toEqual(["rgb(20, 23, 28)", "17.6px"]);
  await page.reload();
  await expect(page.locator(".key.after")).toContainText("1,599,992 bytes");
  expect(await look()).toEqual(["rgb(20, 23, 28)", "17.6px"]);
});

test("after one visit the site works with no server", async ({ page }) => {
  const { url, stop } = await startServer(0);
  await page.goto(`${url}#example/halve.hir`);
  await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  await stop();
  await page.goto("about:blank");
  await page.goto(`${url}#example/collatz.hir/0/dom`);
  await expect(page.locator(".node").first()).toBeVisible();
  await button(page, "REPL").click();
  await expect(await enter(page, "6*7")).toContainText("42: int32");
});

test("a link holds the modules that its script imports, and the visitor can edit a copy", async ({ page }) => {
  await page.goto("#pass");
  await expect(editor(page, "Python script")).toBeVisible();
  for (const [name, text] of Object.entries({ "tools.py": "LIMIT = 3", "mine.py": "from tools import LIMIT" })) {
    await drop(page, name, Buffer.from(text));
    await expect(editor(page, "Python script")).toHaveText(text);
  }
  await page.goto("#example/halve.hir");
  await addPass(page, "exec(python3 mine.py)");
  await page.goto(await shareLink(page));
  await page.getByText("Read tools.py").click();
  await button(page, "Edit a copy").click();
  await expect(page.getByLabel("Script", { exact: true }).last()).toHaveValue("tools_2.py");
  await expect(editor(page, "Python script")).toHaveText("LIMIT = 3");
});
