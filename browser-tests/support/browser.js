// One headless Chromium, and what every page must do in it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

import { folder } from "./programs.js";

export const MARKUP = `</script><!--<img src=x onerror="document.title='run'">&amp;\u202e\0`;
/** How a page shows it. */
export const AS_TEXT = String.raw`</script><!--<img src=x onerror="document.title='run'">&amp;\u{202e}\u{0}`;
export const PHONE = { viewport: { width: 390, height: 844 } };

const executablePath =
  process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
export const browser = await chromium.launch({ executablePath });
after(() => browser.close());

/** Opens a page for one test, which fails if a script does, or if the page asks for another address. */
export async function open(test, address, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  const page = await context.newPage();
  const faults = [];
  const { host, pathname } = new URL(address);
  page.on("pageerror", (error) => faults.push(error));
  page.on("request", (request) => {
    const asked = new URL(request.url());
    if (asked.host !== host || asked.pathname !== pathname) faults.push(request.url());
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  if (options.hasFakeClock) await page.clock.install();
  await page.goto(address);
  return page;
}

export function openFile(test, name, options) {
  return open(test, pathToFileURL(join(folder, name)).href, options);
}

/** Asserts that the visible text has each of `parts`, which are strings or patterns. */
export async function assertShows(locator, ...parts) {
  const text = (await locator.allInnerTexts()).join(" ").replace(/\s+/g, " ");
  for (const part of parts) {
    assert.ok(typeof part === "string" ? text.includes(part) : part.test(text), `${part} is not in: ${text}`);
  }
}

/** The texts of the cells of the rows under `locator`. */
export function rowsOf(locator) {
  const cells = (rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim()));
  return locator.locator("tbody tr").evaluateAll(cells);
}

export async function assertNoMarkupRan(page) {
  assert.equal(await page.locator("img").count(), 0);
  assert.notEqual(await page.title(), "run");
  assert.doesNotMatch(await page.locator("main").textContent(), /[\u202e\0]/);
}

/** The page does not scroll sideways, no name is broken, and no text is under 12 px. */
export async function assertReadable(page) {
  const seen = await page.evaluate(() => {
    const [small, broken] = [[], []];
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const range = document.createRange();
    while (texts.nextNode()) {
      const { data, parentElement: parent } = texts.currentNode;
      if (!data.trim() || !parent.checkVisibility() || parent.closest("title")) continue;
      if (parent.closest("svg") || parseFloat(getComputedStyle(parent).fontSize) < 12) small.push(data);
      range.selectNode(texts.currentNode);
      const lines = new Set([...range.getClientRects()].map((box) => box.top));
      if (parent.closest("td.text, td.code, .who b") && lines.size > 1) broken.push(data);
    }
    return { small, broken, overhang: document.documentElement.scrollWidth - innerWidth };
  });
  assert.deepEqual(seen, { small: [], broken: [], overhang: 0 });
}

/** Not every browser lets the keyboard reach what scrolls, unless it has a `tabindex`. */
export async function assertScrollersTakeFocus(page) {
  const scrollers = await page.evaluate(() =>
    [...document.querySelectorAll("main *")]
      .filter((element) => /auto|scroll/.test(getComputedStyle(element).overflow))
      .map((element) => [element.getAttribute("tabindex"), Boolean(element.ariaLabel)]),
  );
  assert.ok(scrollers.length > 0);
  assert.deepEqual(scrollers, scrollers.map(() => ["0", true]));
}
