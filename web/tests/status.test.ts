import { expect, expectAccessible, goTo, test } from "./fixtures";

test.use({ files: { ".notegraphignore": "Privat/\nqqqqqqqqqqqq\n" } });

test("a hiding rule that hides nothing is marked and named until it is mended", async ({ app, vault }) => {
  const navigation = app.getByRole("navigation");
  await expect(navigation.getByRole("img", { name: "2 rules hide nothing" })).toBeVisible();
  await goTo(app, "Status");
  await expect(app.getByRole("alert")).toHaveText([
    "Privat/ in .notegraphignore hides nothing. Did you mean Private/?",
    "qqqqqqqqqqqq in .notegraphignore hides nothing.",
  ]);
  await expectAccessible(app);

  await app.getByLabel("Language").selectOption("ko");
  await expect(app.getByRole("alert").first()).toContainText("Privat/ 규칙은 아무것도 숨기지 않습니다");
  vault.write(".notegraphignore", "Private/\n");
  await expect(app.getByRole("alert")).toHaveCount(0);
  await expect(navigation.locator(".ng-warning")).toHaveCount(0);
});
