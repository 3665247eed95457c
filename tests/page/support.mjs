// Opens the page of `--format html` in a browser, for the tests that `.ci/check-page` runs.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const { NIGARI, CHROMIUM } = process.env;
const scratch = mkdtempSync(join(tmpdir(), "nigari-page-"));
const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

export function configuration(files, name = "stack") {
  const directory = join(mkdtempSync(join(scratch, "case-")), name);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), text);
  }
  return directory;
}

/**
 * `subject` is a folder to graph, or a whole command.
 * Also asserts that the page throws nothing, opens no dialog and fetches nothing.
 */
export async function withPage(subject, act, settings = {}) {
  const command = Array.isArray(subject) ? subject : ["graph", subject];
  const { stdout } = spawnSync(NIGARI, [...command, "--format", "html"], { maxBuffer: 1 << 28 });
  const file = join(mkdtempSync(join(scratch, "page-")), "graph.html");
  writeFileSync(file, stdout);
  const url = pathToFileURL(file).href;
  const page = await browser.newPage({ viewport: { width: 1500, height: 900 }, offline: true, ...settings });
  const mishaps = [];
  page.on("pageerror", (error) => mishaps.push(error.stack));
  page.on("console", (message) => message.type() === "error" && mishaps.push(message.text()));
  page.on("dialog", (dialog) => mishaps.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url() === url || mishaps.push(request.url()));
  await page.goto(url);
  try {
    await act(page, stdout.toString());
  } finally {
    await page.close();
    assert.deepEqual(mishaps, []);
  }
}

export const box = (page, address) => page.locator(".box").and(page.getByTitle(address, { exact: true }));
export const lane = (page, address) => page.locator(".lane").and(page.getByTitle(address, { exact: true }));
export const section = (page, title) => page.locator(`section[aria-label="${title}"]`);
export const links = (page, title) => section(page, title).locator(".link").allTextContents();
export const shoot = (page, name) => page.screenshot({ path: `screenshots/${name}.png` });

export async function find(page, words) {
  await page.fill("#search", words);
  await page.press("#search", "Enter");
}

/** How many pixels of the edges have the colour of a custom property. */
export function pixelsIn(page, property) {
  return page.evaluate((property) => {
    const canvas = document.querySelector("canvas");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const wanted = parseInt(getComputedStyle(canvas).getPropertyValue(property).slice(1), 16);
    return data.filter((_, at) => at % 4 === 0 && ((data[at] << 16) | (data[at + 1] << 8) | data[at + 2]) === wanted).length;
  }, property);
}

export const selection = (page) => page.getAttribute(".box.selected", "title");

/** Whether all of an element is inside the graph's view. */
export async function isInView(page, element) {
  if ((await element.count()) === 0) return false;
  const [inner, outer] = await Promise.all([element.boundingBox(), page.locator("#viewport").boundingBox()]);
  const isInside = (start, size) => inner[start] >= outer[start] - 1 && inner[start] + inner[size] <= outer[start] + outer[size] + 1;
  return isInside("x", "width") && isInside("y", "height");
}
