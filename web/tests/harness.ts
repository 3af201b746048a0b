// What the tests share: the built site, the command line to compare it with, and a student's hands.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { test as base, expect, type Locator, type Page } from "@playwright/test";

import { ROOT } from "../scripts/paths";
import { startServer } from "../scripts/server";

export { expect };

/** Every test also fails if its page throws, or asks anything of another host. */
export const test = base.extend<{ watch: void }, { site: string }>({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads this pattern to learn what a fixture needs.
    async ({}, give) => {
      const { url, stop } = await startServer(0);
      await give(url);
      await stop();
    },
    { scope: "worker" },
  ],
  baseURL: ({ site }, give) => give(site),
  watch: [
    async ({ context }, give) => {
      const troubles: string[] = [];
      context.on("weberror", (error) => troubles.push(String(error.error().stack)));
      context.on(
        "console",
        (message) => /Content Security Policy/.test(message.text()) && troubles.push(message.text()),
      );
      context.on(
        "request",
        (request) => /^(http:\/\/127\.0\.0\.1:|blob:|data:|file:)/.test(request.url()) || troubles.push(request.url()),
      );
      await give();
      expect(troubles).toEqual([]);
    },
    { auto: true },
  ],
});

/** Runs the command line in the checkout. */
export function irlang(args: string[], input = ""): { stdout: string; stderr: string } {
  const binary = process.env.IRLANG ?? join(ROOT, "target/debug/irlang");
  const { stdout, stderr, error } = spawnSync(binary, args, { cwd: ROOT, input, encoding: "utf8", maxBuffer: 1 << 28 });
  if (error) throw error;
  return { stdout, stderr };
}

export function checkoutFile(path: string): string {
  return readFileSync(join(ROOT, path), "utf8");
}

export function button(page: Page, name: string | RegExp): Locator {
  return page.getByRole("button", { name, exact: true });
}

export function editor(page: Page, name = "Program"): Locator {
  return page.getByRole("textbox", { name, exact: true });
}

export async function replaceText(field: Locator, text: string): Promise<void> {
  await field.focus();
  await field.press("ControlOrMeta+a");
  await field.page().keyboard.insertText(text);
}

export async function addPass(page: Page, pass: string): Promise<void> {
  await page.getByLabel("Add a pass").fill(pass);
  await page.getByLabel("Add a pass").press("Enter");
}

/** Types an input at the prompt, and gives its entry once it has been answered. */
export async function enter(page: Page, input: string): Promise<Locator> {
  const entry = page.locator(".entry").nth(await page.locator(".entry").count());
  await replaceText(editor(page, "Input"), input);
  await page.keyboard.press("Enter");
  await expect(entry).toBeVisible();
  await expect(entry).not.toContainText("Working…");
  return entry;
}

/** The text of the file that clicking this downloads. */
export async function downloaded(control: Locator): Promise<string> {
  const [download] = await Promise.all([control.page().waitForEvent("download"), control.click()]);
  return readFileSync(await download.path(), "utf8");
}

export async function drop(page: Page, name: string, bytes: Buffer): Promise<void> {
  await page.evaluate(
    ([fileName = "", base64 = ""]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], fileName));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    [name, bytes.toString("base64")],
  );
}

export async function shareLink(page: Page): Promise<string> {
  await button(page, "Share").click();
  await expect(page.getByLabel("Link")).toHaveValue(/#share\//);
  const link = await page.getByLabel("Link").inputValue();
  await page.keyboard.press("Escape");
  return link;
}
