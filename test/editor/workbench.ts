/** The editor in Chromium, driven as a user would drive it. */
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import playwright from "playwright-core";
import { expect, vi } from "vitest";
import { chromium } from "./programs";
import { startServer } from "./server";

const OFFLINE = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

const COMPARE_LINK = /^Compare.settings$/;

/** The box of a webview that is shown as an editor. A frame's address tells the two kinds apart only until it is hidden. */
const IN_EDITOR = '[data-parent-flow-to-element-id^="webview-editor-element"]';

export const textOf = (locator) => expect.poll(async () => (await locator.allInnerTexts()).join("\n"));

export class Workbench {
  page;
  folder;
  /** Console errors and exceptions that concern the extension or a webview. A CSP violation is one. */
  errors = [];
  #cleanups = [];
  #host;

  /** Opens a folder that holds `files`. Unless it is `trusted`, the editor is in Restricted Mode. */
  async start({ files, settings = {}, trusted = false, extension, viewport = { width: 1500, height: 950 } }) {
    const home = realpathSync(mkdtempSync(path.join(tmpdir(), "scanlens-")));
    this.#cleanups.push(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
    this.folder = path.join(home, "queries");
    for (const [name, text] of Object.entries(files)) this.write(name, text);

    const server = await startServer(home, settings, trusted ? ["--disable-workspace-trust"] : [], extension);
    this.#host = server.host;
    this.#cleanups.push(server.stop);
    const browser = await playwright.chromium.launch({ executablePath: chromium, args: OFFLINE });
    this.#cleanups.push(() => browser.close());
    this.page = await browser.newPage({ viewport, permissions: ["clipboard-read", "clipboard-write"] });
    this.page.setDefaultTimeout(60_000);
    this.#collectErrors();
    await this.openFolder(this.folder);
  }

  /** A path or a URI. */
  async openFolder(folder) {
    await this.page.goto(`http://${this.#host}/?folder=${encodeURIComponent(folder)}`);
    await this.page.getByRole("treeitem").first().waitFor();
  }

  async stop() {
    for (const cleanup of this.#cleanups.splice(0).reverse()) await cleanup();
  }

  /** As another program would. */
  write(name, text) {
    const file = path.join(this.folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text);
  }

  #collectErrors() {
    const note = (text) => /scanlens\.scanlens|webview|Content Security/i.test(text) && this.errors.push(text);
    this.page.on("pageerror", (error) => note(error.stack ?? error.message));
    this.page.on("console", (message) => {
      if (message.type() === "error") note(`${message.text()} at ${message.location().url}`);
    });
  }

  get lenses() {
    return this.page.locator(".codelens-decoration a").filter({ visible: true, hasNotText: COMPARE_LINK });
  }

  get compareLinks() {
    return this.page.locator(".codelens-decoration a").filter({ visible: true, hasText: COMPARE_LINK });
  }

  /** From top to bottom, which is not their order in the page. */
  lensTexts() {
    return this.lenses.evaluateAll((links) =>
      links
        .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
        .map((link) => link.textContent.replaceAll("\u00a0", " ")),
    );
  }

  /** VS Code removes a page's frame while it is hidden. */
  get reportFrame() {
    return this.page.locator(`${IN_EDITOR} > iframe.webview.ready`);
  }

  get panelFrame() {
    return this.page.locator(`:not(${IN_EDITOR}) > iframe.webview.ready`);
  }

  get report() {
    return this.reportFrame.contentFrame().frameLocator("#active-frame");
  }

  get panel() {
    return this.panelFrame.contentFrame().frameLocator("#active-frame");
  }

  get status() {
    return this.page.locator('[id="scanlens.scanlens.scanlens.status"]');
  }

  get notifications() {
    return this.page.locator(".notification-list-item-message");
  }

  /** Picks from the open list. */
  async choose(label, options = {}) {
    await this.page.locator(".quick-input-list .label-name").getByText(label).first().click(options);
  }

  /** Fills in the input box that has this title. */
  async answer(title, text) {
    await this.page.locator(".quick-input-title").getByText(title).waitFor();
    await this.page.locator(".quick-input-box input").fill(text);
    await this.page.keyboard.press("Enter");
  }

  /** A prompt shows before it has the focus, and until then Escape would only hide the notifications. */
  async decline() {
    const input = this.page.locator(".quick-input-box input");
    await input.click();
    await input.press("Escape");
  }

  /** In the file dialog that has this title. */
  async pickPath(title, file) {
    await this.page.locator(".quick-input-title").getByText(title).waitFor();
    const input = this.page.locator(".quick-input-box input");
    await this.page.locator(".quick-input-list .label-name").getByText("..", { exact: true }).waitFor();
    // The dialog rewrites its text as it lists a folder, so the path must be seen to have stayed.
    const stays = async () => (await input.inputValue()) === file || (await input.fill(file), false);
    await expect.poll(stays, { interval: 1000 }).toBe(true);
    await this.page.locator(".quick-input-action").getByText("OK").click();
  }

  /** The list closes if anything takes the focus, as parts of a window do while it loads. Then it is opened again. */
  async #quickOpen(text, label) {
    const timeout = 15_000;
    const pick = async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(text, { timeout });
      await this.choose(label, { timeout });
    };
    await vi.waitFor(pick, { timeout: 6 * timeout });
  }

  async command(title) {
    await this.#quickOpen(`>${title}`, title);
  }

  async open(name) {
    await this.#quickOpen(name, name);
    await this.page.locator(`.monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
  }

  async goTo(line, column = 1) {
    await this.#quickOpen(`:${line}:${column}`, `Go to line ${line}`);
  }

  /** Selects the text's next occurrence. */
  async select(text) {
    await this.page.keyboard.press("ControlOrMeta+f");
    await this.page.locator(".find-widget.visible").getByRole("textbox", { name: "Find" }).fill(text);
    await this.page
      .locator(".find-widget.visible .matchesCount")
      .getByText(/^\d+ of/)
      .waitFor();
    await this.page.keyboard.press("Escape");
  }

  async replace(text, replacement) {
    await this.select(text);
    await this.page.keyboard.type(replacement);
  }

  /** Applies one of those at the cursor. */
  async codeAction(title) {
    await this.page.keyboard.press("ControlOrMeta+.");
    const item = this.page.locator(".action-widget .monaco-list-row").getByText(title).first();
    // The menu lets no click through until the pointer has moved.
    await item.hover({ force: true });
    await item.click();
  }

  async reload() {
    await this.page.reload();
    await this.page.locator(".statusbar").waitFor();
    await this.page.locator(".tabs-container .tab").first().waitFor();
  }

  async setTheme(name) {
    await this.command("Preferences: Color Theme");
    await this.page.getByPlaceholder(/Color Theme|additional color themes/i).fill(name);
    await this.choose(name);
  }

  /** Discards any edits. */
  async closeAll() {
    const tabs = this.page.locator(".tabs-container .tab");
    for (let count = await tabs.count(); count > 0; count--) {
      // By mouse: a webview takes the focus late, which would close the palette.
      const isEdited = await tabs.last().evaluate((tab) => tab.classList.contains("dirty"));
      await tabs.last().click({ button: "middle" });
      if (isEdited) await this.page.getByRole("button", { name: "Don't Save" }).click();
      await tabs.nth(count - 1).waitFor({ state: "detached" });
    }
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}
