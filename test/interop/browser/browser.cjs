// Headless Chromium, and a page's pictures as a reader meets them.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

/** The margins of plot.js. */
const MARGIN = { left: 84, top: 8, right: 20, bottom: 22 };

function launch() {
  const executablePath =
    process.env.CHROMIUM || execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  const args = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"];
  return chromium.launch({ executablePath, args });
}

class Report {
  /** `faults` gathers the page's errors, and whatever it asks for besides its own file. */
  static async open(browser, path, options = {}) {
    const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, ...options });
    const url = pathToFileURL(path).href;
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
    await page.goto(url);
    return Object.assign(new Report(), { page, faults });
  }

  async close() {
    await this.page.close();
    assert.deepEqual(this.faults, []);
  }

  text(selector) {
    return this.page.locator(selector).first().innerText();
  }

  /** Resolves once the element's text matches. */
  shows(selector, hasText) {
    return this.page.locator(selector, { hasText }).first().waitFor({ timeout: 60000 });
  }

  press(name) {
    return this.page.getByRole("button", { name }).first().click();
  }

  choose(menu, label) {
    return this.page.selectOption(`select[name=${menu}]`, { label });
  }

  chosen(menu) {
    return this.page.locator(`select[name=${menu}] option:checked`).textContent();
  }

  /** A point of a section's picture, in parts of the area within its axes. */
  async pointOf(section, across, down) {
    const canvas = this.page.locator(`#${section} canvas`);
    await canvas.evaluate((element) => element.scrollIntoView({ block: "center" }));
    const box = await canvas.boundingBox();
    const x = MARGIN.left + across * (box.width - MARGIN.left - MARGIN.right);
    const y = MARGIN.top + down * (box.height - MARGIN.top - MARGIN.bottom);
    return { canvas, x, y, onPage: [box.x + x, box.y + y] };
  }

  /** The tip there, on one line, or null. */
  async hover(section, across, down) {
    await this.page.mouse.move(...(await this.pointOf(section, across, down)).onPage);
    const tip = this.page.locator("#tip");
    return (await tip.isVisible()) ? (await tip.innerText()).replace(/\s+/g, " ") : null;
  }

  async click(section, across, down, options) {
    await this.page.mouse.click(...(await this.pointOf(section, across, down)).onPage, options);
  }

  async drag(section, from, to) {
    await this.hover(section, from, 0.5);
    await this.page.mouse.down();
    await this.hover(section, to, 0.5);
    await this.page.mouse.up();
  }

  /** The distinct colours of a few pixels in a row, as "#rrggbbaa". */
  async coloursAt(section, across, down) {
    await this.page.mouse.move(0, 0);
    const { canvas, x, y } = await this.pointOf(section, across, down);
    const bytes = await canvas.evaluate(
      (element, at) => [...element.getContext("2d").getImageData(...at, 6, 1).data],
      [x, y],
    );
    return [...new Set(Buffer.from(bytes).toString("hex").match(/.{8}/g))].map((hex) => `#${hex}`);
  }

  /** The colours that the style sheet has under that name, likewise. */
  async palette(name) {
    const colours = await this.page.evaluate(
      (property) => getComputedStyle(document.documentElement).getPropertyValue(property),
      `--${name}`,
    );
    return colours.split(" ").map((colour) => `${colour}ff`);
  }
}

module.exports = { launch, Report };
