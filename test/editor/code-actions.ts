/** Asking for code actions that take a while. */
import { expect } from "vitest";

/**
 * Gives the rows of the menu. VS Code drops the request whenever it asks for code actions by itself, as it does soon
 * after the cursor moves or an extension starts. It then says that there are none, and the user presses the keys again.
 */
export async function slowCodeActions({ page }) {
  const rows = page.locator(".action-widget .monaco-list-row");
  const none = page.locator(".monaco-editor-overlaymessage");
  const isOpen = async () => {
    await page.keyboard.press("ControlOrMeta+.");
    await rows.or(none).first().waitFor({ timeout: 120_000 });
    if ((await rows.count()) > 0) return true;
    await page.keyboard.press("Escape");
    await none.waitFor({ state: "detached" });
    return false;
  };
  await expect.poll(isOpen, { timeout: 180_000, interval: 1000 }).toBe(true);
  return rows;
}

export async function pick(row) {
  // The menu lets no click through until the pointer has moved.
  await row.hover({ force: true });
  await row.click();
}
