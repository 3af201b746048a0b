// The REPL and the lessons.
import { button, checkoutFile, downloaded, editor, enter, expect, irlang, replaceText, test } from "./harness";

function squeezed(text: string): string {
  return text.replace(/\s+/g, "");
}

test("the REPL answers as the terminal's does", async ({ page }) => {
  const inputs = [
    "(x*x + 1)*(x*x + y)",
    ":cse",
    ":why",
    ":load examples/quicksort.hir",
    ":lvn",
    ":stats",
    ":profile",
    ":history",
    ":explain licm",
  ];
  await page.goto("#repl");
  for (const input of inputs) await enter(page, input);
  const replies = await page.locator(".entry .terminal").allTextContents();
  expect(squeezed(replies.join(""))).toBe(squeezed(irlang([], inputs.join("\n")).stdout));
  await expect((await enter(page, ":show cfg")).locator(".node").first()).toBeVisible();
  await enter(page, ":save mine.hir");
  expect(await downloaded(button(page, "Download mine.hir"))).toBe(
    irlang(["opt", "examples/quicksort.hir", "-p", "lvn"]).stdout,
  );
});

test("stopping an endless loop loses nothing, and nor does a reload", async ({ page }) => {
  await page.goto("#repl");
  await enter(page, "let n = 6");
  await replaceText(editor(page, "Input"), "while (true) { print(n) }");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("log")).toContainText("Working…");
  await button(page, "■ Stop").click();
  await expect(page.getByRole("log")).toContainText("Stopped");
  await expect(await enter(page, "n*7")).toContainText("42: int32");
  await page.reload();
  await expect(page.locator(".entry")).toHaveCount(3);
  await expect(await enter(page, "n*8")).toContainText("48: int32");
});

test("what needs z3 or a C compiler says so, with the command", async ({ page }) => {
  await page.goto("#repl");
  for (const input of [":load examples/reuse.hir", ":gvn"]) await enter(page, input);
  await expect(await enter(page, ":equiv --prove")).toContainText(/z3[^]*irlang equiv old.hir new.hir --prove/);
  await expect(await enter(page, ":time")).toContainText(/C compiler[^]*irlang run new.hir --engine native/);
});

test("a wrong answer is refused, a right one is accepted, and both outlast a reload", async ({ page }) => {
  const lesson = checkoutFile("src/lesson/course/licm.lesson");
  const solution = /@solution\n([^@]*)/.exec(lesson)?.[1] ?? "";
  await page.goto("#learn/licm/3");
  await replaceText(editor(page, "Your answer"), solution.replace("(weights[k] if n > 0)", "weights[k]"));
  await button(page, "Check").click();
  await expect(page.getByRole("log")).toContainText("Not yet: the behaviour has changed");
  await replaceText(editor(page, "Your answer"), solution);
  await page.reload();
  await button(page, "Check").click();
  await expect(page.getByRole("log")).toContainText("Solved.");
  await page.reload();
  await expect(page.locator(".lesson h2")).toContainText("✓ solved");
  await button(page, "◂ Lessons").click();
  await expect(button(page, /Loop-invariant/)).toContainText("1 exercise solved");
});

test("every lesson can be followed to its end", async ({ page }) => {
  test.slow();
  const names = irlang(["learn"]).stdout.match(/(?<=^ {2})\w+/gm) ?? [];
  await page.goto(`#learn/${names[0]}/1`);
  for (const name of names) {
    for (const text of checkoutFile(`src/lesson/course/${name}.lesson`)
      .split(/^(?=@step|@exercise)/m)
      .slice(1)) {
      await expect(page.locator(".lesson h2")).toContainText(/ (.*)/.exec(text)?.[1] ?? "");
      for (const [, input = ""] of text.matchAll(/^@try(?:-error)? (.*)/gm)) {
        await expect(page.locator(".log .cue").last()).toContainText(input);
        await enter(page, input);
      }
      const solution = /^@solution\n([^@]*)/m.exec(text)?.[1]?.trim();
      const [code = "", ...commands] = solution?.split(/^(?=:)/m) ?? [];
      if (code.startsWith(":")) commands.unshift(code);
      else if (code) await replaceText(editor(page, "Your answer"), code);
      for (const command of commands) await enter(page, command.trim());
      if (solution) {
        await button(page, "Check").click();
        await expect(page.locator(".lesson h2")).toContainText("✓ solved");
      }
      await button(page, /^(Next page|Next lesson|Finish) ▸/).click();
    }
  }
  await expect(page.getByText("✓ finished")).toHaveCount(names.length);
});
