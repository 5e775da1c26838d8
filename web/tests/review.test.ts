import { expect, expectAccessible, goTo, test } from "./fixtures";
import { pause } from "./model";

test.use({
  files: {
    "Quokka.md": "An animal. #beast [[Wombat]]",
    "Wombat.md": "Another. #beast #beasts [[Quokak]]",
  },
});

test("one key accepts a fix or dismisses an item, which stays dismissed", async ({ app, vault }) => {
  await goTo(app, "Review");
  const card = app.getByRole("article");
  await expect(card).toContainText("point the links at Quokka.md");
  await expect(card.locator("ins")).toContainText("[[Quokka]]");
  await expectAccessible(app);
  await app.keyboard.press("a");
  await expect.poll(() => vault.read("Wombat.md")).toContain("[[Quokka]]");

  const tags = app.getByText("look like one tag");
  await tags.click();
  await expect(card).toContainText("rename #beasts to #beast");
  await app.keyboard.press("d");
  await expect(tags).toHaveCount(0);
  await app.reload();
  const restore = app.getByRole("button", { name: "Bring back 1 dismissed item" });
  await expect(restore).toBeVisible();
  await expect(tags).toHaveCount(0);
  await restore.click();
  await expect(tags).toBeVisible();
  expect(vault.read("Wombat.md")).toContain("#beasts");
});

test("an item stays open when one above it is settled late", async ({ app }) => {
  const [paused, resume] = pause();
  await app.route("**/api/dismiss", (route) => paused.then(() => route.continue()));
  await goTo(app, "Review");
  const card = app.getByRole("article");
  await expect(card).toContainText("point the links at Quokka.md");
  await card.getByRole("button", { name: "Dismiss" }).click();
  await app.getByText("look like one tag").click();
  await expect(card).toContainText("rename #beasts to #beast");
  resume();
  await expect(app.getByRole("button", { name: "Bring back 1 dismissed item" })).toBeVisible();
  await expect(card).toContainText("rename #beasts to #beast");
});

test("Back from a note returns to the item that was open", async ({ app }) => {
  await goTo(app, "Review");
  await app.getByRole("button", { name: /^Orphan.*Raku/ }).click();
  const card = app.locator(".ng-review-card");
  await card.getByRole("link", { name: "Raku experiment" }).click();
  await expect(app.getByRole("heading", { level: 1 })).toHaveText("Raku experiment");
  await app.goBack();
  await expect(card).toContainText("Raku experiment");
});
