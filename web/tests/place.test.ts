/** Back, a reload and a resize return to the same spot, and the keys work wherever the focus is. */

import type { Page } from "@playwright/test";
import { expect, goTo, test } from "./fixtures";
import { DESKTOP, expectPassage, filler, nextFrames, openAt, openFirstHit, PHONE, topOf } from "./notes";

const tiles = Array.from({ length: 60 }, (_, at) => [
  `Tiles/Tile ${at}.md`,
  `A zellige tile, number ${at}. [[Kiln]]`,
]);
const essay = ["[[Studio]]", filler("First"), "The pangolin. Then [[Celadon]].", filler("Last")].join("\n\n");

test.use({ files: { ...Object.fromEntries(tiles), "Essay.md": essay } });

const entries = (app: Page) => app.evaluate(() => history.length);

test("a note keeps its scroll position through a link and Back, a reload and a resize", async ({
  app,
  vault,
}) => {
  await openAt(app, vault, { note: "Essay.md" });
  const paragraph = app.getByText("First 24.");
  await paragraph.evaluate((element) => element.scrollIntoView());
  await nextFrames(app);
  const expectSamePlace = () => expect.poll(async () => Math.abs(await topOf(paragraph))).toBeLessThan(12);

  await app.getByRole("article").getByRole("link", { name: "Celadon" }).click();
  await expect(app.getByRole("heading", { level: 1 })).toHaveText("Celadon");
  await app.goBack();
  await expectSamePlace();
  await app.reload();
  await expectSamePlace();
  for (const viewport of [PHONE, { width: 1000, height: 700 }, DESKTOP]) {
    await app.setViewportSize(viewport);
    await nextFrames(app);
    await expectSamePlace();
  }
  await goTo(app, "Status");
  await goTo(app, "Search");
  await expectSamePlace();
});

for (const [name, viewport] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
  test(`the list keeps its length, its choice and its position, at ${name} width`, async ({ app }) => {
    await app.setViewportSize(viewport);
    await app.locator("#query").fill("zellige");
    await expect(app.getByRole("option").first()).toContainText("zellige");
    await app.getByRole("button", { name: "Show more" }).click();
    const row = app.getByRole("option").nth(30);
    await row.evaluate((element) => element.scrollIntoView({ block: "center" }));
    const top = await topOf(row);
    const title = await row.locator(".ng-hit-title").innerText();
    await row.click();
    await expect(app.getByRole("heading", { level: 1 })).toHaveText(title);
    await app.reload();
    await expect(app.getByRole("heading", { level: 1 })).toHaveText(title);
    await app.goBack();
    await expect(app.getByRole("option")).toHaveCount(40);
    await expect(row).toHaveAttribute("aria-selected", "true");
    await expect.poll(async () => Math.abs((await topOf(row)) - top)).toBeLessThan(3);
    await app.locator("#query").fill("tile");
    await expect(app.getByRole("option")).toHaveCount(20);
    await expect(app.getByRole("option").first()).toBeInViewport();
  });
}

test("a query reaches the address after a pause, and never the address of the next view", async ({ app }) => {
  await app.locator("#query").fill("zellige");
  await expect(app).toHaveURL(/q=zellige/);

  await app.locator("#query").evaluate(async (field: HTMLInputElement) => {
    field.value = "pangolin";
    field.dispatchEvent(new Event("input"));
    document.querySelector<HTMLElement>('nav a[href^="#/status"]')?.click();
    await new Promise((resolve) => setTimeout(resolve, 400));
  });
  await expect(app).toHaveURL(/#\/status$/);
  await goTo(app, "Search");
  await expect(app.locator("#query")).toHaveValue("pangolin");
});

test("Enter gives the note the focus, and Tab, Page Down and Escape work from its passage", async ({
  app,
}) => {
  await openFirstHit(app, "pangolin");
  await expectPassage(app, "pangolin");
  // A link is plain text until the server has said where it leads.
  const link = app.getByRole("article").getByRole("link", { name: "Celadon" });
  await expect(link).toBeVisible();
  await app.keyboard.press("Tab");
  await expect(link).toBeFocused();
  await app.keyboard.press("Escape");
  await expect(app.getByRole("article")).toBeHidden();
  await expect(app.locator("#query")).toBeFocused();

  await app.keyboard.press("Enter");
  await expectPassage(app, "pangolin");
  await app.keyboard.press("PageDown");
  await expect(app.getByText("The pangolin").last()).not.toBeInViewport();

  const before = await entries(app);
  for (let press = 0; press < 3; press += 1) await app.keyboard.press("Control+k");
  await expect(app.locator("#query")).toBeFocused();
  expect(await entries(app)).toBe(before);
  await app.keyboard.press("ArrowDown");
  const second = await app.getByRole("option").nth(1).locator(".ng-hit-title").innerText();
  await expect(app.getByRole("heading", { level: 1 })).toHaveText(second);
  await expect(app.locator("#query")).toBeFocused();
});

test("on a phone, the Search tab and Ctrl K lead from a note to the field", async ({ app }) => {
  await app.setViewportSize(PHONE);
  await openFirstHit(app, "pangolin");
  await expectPassage(app, "pangolin");
  await goTo(app, "Search");
  await expect(app.locator("#query")).toBeVisible();
  await app.goBack();
  await expectPassage(app, "pangolin");
  const before = await entries(app);
  for (let press = 0; press < 3; press += 1) await app.keyboard.press("Control+k");
  await expect(app.locator("#query")).toBeFocused();
  expect(await entries(app)).toBe(before);
});

test("a tag and a topic are searched without the filters of before", async ({ app, vault }) => {
  const stale = { q: "zellige", folder: "Tiles", mode: "regex", until: "2001-01-01" };
  await openAt(app, vault, { ...stale, note: "Materials/Stoneware.md" });
  await app.getByRole("article").getByRole("button", { name: "#clay" }).click();
  await expect(app.getByRole("listbox")).toContainText("Stoneware");

  await openAt(app, vault, { ...stale, tag: "clay" });
  await goTo(app, "Topics");
  await app.locator("button.ng-topic").nth(1).click();
  await app.getByRole("button", { name: "Search this topic" }).click();
  await expect(app.getByRole("listbox").getByRole("option").first()).toBeVisible();
});

/** The names of what is under five points of the map, which tells what it shows. */
async function sights(app: Page): Promise<string[]> {
  const map = app.locator("canvas[data-drawn]");
  await expect(map).toBeVisible();
  await nextFrames(app);
  const { x, y, width, height } = (await map.boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
  const names: string[] = [];
  for (const [right = 0, down = 0] of [
    [0, 0],
    [-1, 0],
    [1, 0],
    [0, -1],
    [0, 1],
  ]) {
    const reach = Math.min(width, height) / 4;
    await app.mouse.move(x + width / 2 + right * reach, y + height / 2 + down * reach);
    names.push((await map.getAttribute("title")) ?? "");
  }
  return names;
}

test.describe("the map", () => {
  test.use({ contextOptions: { reducedMotion: "reduce" } });

  test("keeps its view through a note and Back, a reload and a resize", async ({ app, vault }) => {
    await goTo(app, "Topics");
    const whole = await sights(app);
    await app.mouse.wheel(0, -600);
    await expect.poll(() => sights(app)).not.toEqual(whole);
    const zoomed = await sights(app);
    await openAt(app, vault, { note: "Essay.md" });
    await expect(app.getByRole("article")).toBeVisible();
    await app.goBack();
    expect(await sights(app)).toEqual(zoomed);
    await app.reload();
    expect(await sights(app)).toEqual(zoomed);
    await app.setViewportSize({ width: 1600, height: 850 });
    expect(await sights(app)).toEqual(zoomed);
    await app.getByRole("button", { name: "Fit to view" }).click();
    expect(await sights(app)).toEqual(whole);
  });

  test("stays on its topic when notes are saved", async ({ app, vault }) => {
    await goTo(app, "Topics");
    await app.locator("button.ng-topic").nth(1).click();
    await app.getByRole("button", { name: "Zoom in" }).click();
    const drawn = () => app.locator("canvas").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
    await sights(app);
    const before = await drawn();
    for (let n = 60; n < 90; n += 1)
      vault.write(`Tiles/Tile ${n}.md`, `A zellige tile, number ${n}. [[Kiln]]`);
    await expect.poll(drawn).not.toBe(before);
    // The topics change several times while the notes are indexed.
    await expect(async () => {
      const own = await app.locator(".ng-outline :is(h2, .ng-topic-label, a.ng-topic)").allInnerTexts();
      for (const name of await sights(app)) expect(own).toContain(name);
    }).toPass({ timeout: 20_000 });
  });

  test("shows every hit of a search, from inside another topic", async ({ app }) => {
    await goTo(app, "Topics");
    await app.locator("button.ng-topic").nth(1).click();
    await app.getByRole("textbox").fill("zellige");
    await app.getByRole("button", { name: "Show more" }).click();
    const hits = app.locator("a.ng-hit");
    await expect(hits.filter({ hasText: /^Tile/ })).toHaveCount(tiles.length);
    await expect(app.locator("canvas")).toHaveAttribute("data-lit", String(await hits.count()));
  });
});

test.describe("on a touch screen", () => {
  test.use({ viewport: PHONE, hasTouch: true, isMobile: true });

  test("Enter puts the keyboard away, and leaves the hits in view", async ({ app }) => {
    await openFirstHit(app, "pangolin");
    await expect(app.locator("#query")).not.toBeFocused();
    await app.getByRole("option", { name: /^Essay.*pangolin/ }).tap();
    await expectPassage(app, "pangolin");
  });
});
