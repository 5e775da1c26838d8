import { expect, expectAccessible, goTo, say, test } from "./fixtures";
import { Model, pause } from "./model";

const QUESTION = "Which shelf of the kiln runs cooler?";
const ANSWER = "The bottom shelf runs about 15 degrees cooler than the top {Kiln.md bottom shelf}.";
const READ = { tool: "read", with: { note: "Kiln.md" } };
const replace = (wanted: string) => ({
  tool: "replace",
  with: { path: "Kiln.md", old: "60 litres", new: wanted },
});

test("with no model an answer is quoted, and a model can be set up", async ({ app }) => {
  await goTo(app, "Chat");
  await say(app, QUESTION);
  await expect(app.locator(".ng-answer")).toContainText("15 degrees cooler");

  const model = await new Model().start();
  model.will("ready");
  await app.getByRole("button", { name: "Set up a model" }).click();
  await app.getByLabel("Provider").selectOption("compatible");
  await app.getByLabel("Address").fill(model.url);
  await app.getByRole("button", { name: "List models" }).click();
  await expect(app.locator("datalist option")).toHaveCount(2);
  await app.getByLabel("Model", { exact: true }).fill("potter");
  await app.getByRole("button", { name: "Test and save" }).click();
  await expect(app.getByText("go to compatible:potter")).toBeVisible();
  await expect(app.getByRole("row", { name: /compatible:potter 1/ })).toBeVisible();
  model.stop();
});

test("a citation shows and opens its passage, and a false claim is flagged", async ({
  model,
  app,
  vault,
}) => {
  const flawed = `${ANSWER} The kiln holds **900 litres** {Kiln.md litres}.`;
  model.will(flawed, flawed);
  await goTo(app, "Chat");
  await app.getByLabel("Access").selectOption("answer");
  await say(app, QUESTION);
  const answer = app.locator(".ng-answer");
  await expect(answer.locator(".ng-flagged")).toHaveText(/^The kiln holds 900 litres S\d+\.\s*$/);
  await expect(answer.locator(".ng-flag")).toContainText("900");
  await expectAccessible(app);

  await app.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await answer.getByRole("button", { name: "Copy" }).click();
  expect(await app.evaluate(() => navigator.clipboard.readText())).toContain("than the top [[Kiln]].");
  await answer.getByRole("button", { name: "Save as a note" }).click();
  await expect(answer.getByRole("link", { name: /^Saved as/ })).toBeVisible();
  expect(vault.read("Answers/Which shelf of the kiln runs cooler.md")).toContain("15 degrees cooler");

  const citation = answer.locator(".ng-citation").first();
  await citation.hover();
  await expect(app.getByRole("tooltip")).toContainText("15 degrees cooler");
  await citation.click();
  await expect(app.getByRole("heading", { level: 1 })).toHaveText("Kiln");
});

test("an edit is rejected with feedback, accepted, undone and redone", async ({ model, app, vault }) => {
  const original = vault.read("Kiln.md");
  model.will(READ, replace("70 litres"), replace("65 litres"), "Done.");
  await goTo(app, "Chat");
  await say(app, "Correct the size of the kiln");
  const first = app.getByRole("region", { name: "Proposed edit 1" });
  await expect(first.locator("del b")).toHaveText("60");
  await expect(first.locator("ins b")).toHaveText("70");
  await expect(app.locator(".ng-tool").first()).toContainText("readKiln.md");
  await expectAccessible(app);
  await first.getByRole("textbox").fill("It is sixty-five");
  await first.getByRole("button", { name: "Reject" }).click();

  // A reload finds the run still waiting, and knows what was decided before.
  const second = app.getByRole("region", { name: "Proposed edit 2" });
  await expect(second).toBeVisible();
  await app.reload();
  await expect(first).toContainText("Rejected");
  expect(model.requests.at(-1)).toContain("It is sixty-five");
  expect(vault.read("Kiln.md")).toBe(original);
  await second.getByRole("button", { name: "Accept", exact: true }).click();
  await expect(app.locator(".ng-answer")).toContainText("Done.");
  expect(vault.read("Kiln.md")).toBe(original.replace("60 litres", "65 litres"));

  await app.getByRole("button", { name: "Undo" }).click();
  await expect.poll(() => vault.read("Kiln.md")).toBe(original);
  await goTo(app, "History");
  await expect(app.getByRole("region", { name: "Changes" })).toContainText("Undone");
  await expect(app.locator("ins b")).toHaveText(["70", "65"]);
  await expectAccessible(app);
  await app.getByRole("button", { name: "Redo" }).click();
  await expect.poll(() => vault.read("Kiln.md")).toContain("65 litres");
});

test("a reload in mid-answer loses neither the answer, the queue nor the draft", async ({ model, app }) => {
  const [paused, resume] = pause();
  model.will(["The bottom shelf runs", paused, ANSWER.replace("The bottom shelf runs", "")], ANSWER);
  await goTo(app, "Chat");
  await say(app, QUESTION);
  await expect(app.locator(".ng-draft")).toHaveText("The bottom shelf runs");
  await say(app, "By how much is the bottom shelf cooler?");
  // A message that is still on its way is kept in the draft too, in case it never arrives.
  await expect(app.locator(".ng-queued")).toContainText("By how much");
  await expect(app.locator(".ng-sending")).toHaveCount(0);
  await app.getByRole("textbox", { name: "Message" }).fill("and then");
  await app.reload();
  await expect(app.locator(".ng-draft")).toHaveText("The bottom shelf runs");
  await expect(app.locator(".ng-queued")).toContainText("By how much");
  resume();
  await expect(app.locator(".ng-answer")).toHaveText([/15 degrees/, /15 degrees/]);
  await expect(app.getByRole("textbox", { name: "Message" })).toHaveValue("and then");
  expect(model.requests).toHaveLength(2);

  await app.reload();
  await expect(app.locator(".ng-answer .ng-citation")).toHaveCount(2);
});

test("one chat is stopped while another goes on beside it", async ({ model, app, vault }) => {
  model.will(["Let me think", pause()[0]], ANSWER, ["Cut short", pause()[0]]);
  await goTo(app, "Chat");
  await say(app, "What is crazing?");
  const [left, right] = [1, 2].map((number) => app.getByRole("region", { name: `Conversation ${number}` }));
  if (!left || !right) throw new Error("two panes were asked for");
  await expect(left).toContainText("Let me think");
  await say(app, "never sent");
  await app.getByRole("button", { name: "Open another chat" }).click();
  await say(app, QUESTION);
  await expect(right.locator(".ng-answer")).toContainText("15 degrees");
  await left.getByRole("button", { name: "Stop" }).click();
  await expect(left).toContainText("Stopped.");
  await expect(left.getByRole("textbox")).toHaveValue("never sent");

  await say(app, "And the top one?");
  await expect(right).toContainText("Cut short");
  await vault.stop();
  await vault.serve();
  await expect(right.getByRole("alert")).toContainText("cut off");
  expect(model.requests).toHaveLength(3);
});

test("notes, tags, folders and commands complete, and a dropped file becomes a link", async ({ app }) => {
  await goTo(app, "Chat");
  const field = app.getByRole("textbox", { name: "Message" });
  for (const [typed, offered] of [
    ["/summ", "summarize"],
    ["@cela", "Celadon"],
    ["#equ", "equipment"],
    ["/Tech", "Techniques"],
  ] as const) {
    await field.pressSequentially(typed);
    await expect(app.getByRole("listbox").getByRole("option").first()).toContainText(offered);
    await field.press("Tab");
  }
  const dataTransfer = await app.evaluateHandle(() => {
    const data = new DataTransfer();
    for (const name of ["Kiln.md", "Accounts.md"]) data.items.add(new File([""], name));
    return data;
  });
  await field.dispatchEvent("drop", { dataTransfer });
  await expect(field).toHaveValue("/summarize [[Materials/Celadon]] #equipment /Techniques [[Kiln]] ");
  await expect(app.getByRole("alert")).toContainText("Accounts.md is not");
});

test("a plan is approved, shows its progress, and goes on after a stop", async ({ model, app, vault }) => {
  const create = (path: string) => ({ tool: "create", with: { path, text: `About ${path}.` } });
  model.will("1. Write Slip\n2. Write Grog", create("Slip"), "Wrote it.", "CONTINUE", ["Now", pause()[0]]);
  await goTo(app, "Chat");
  await app.getByRole("button", { name: "Make a plan first" }).click();
  await say(app, "Write two notes");
  await app.getByRole("button", { name: "Yes" }).click();
  await app.getByRole("button", { name: "Accept all in this task" }).click();
  const steps = app.getByRole("list", { name: "Plan" }).last().getByRole("img");
  await expect(app.locator(".ng-draft").last()).toHaveText("Now");
  await expect(steps.first()).toHaveAccessibleName("Done");
  await expect(steps.last()).toHaveAccessibleName("Working");
  await expectAccessible(app);
  await app.getByRole("button", { name: "Stop" }).click();

  model.will(create("Grog"), "Wrote it.", "CONTINUE Both are written.");
  await app.getByLabel("Access").selectOption("full");
  await app.getByRole("button", { name: "Go on with the plan" }).click();
  await expect(app.locator(".ng-answer")).toContainText("Both are written.");
  expect(vault.read("Slip.md") + vault.read("Grog.md")).toMatch(/About Slip.\s*About Grog/);
});

test("subtasks are offered to the model only once they are switched on", async ({ model, app }) => {
  model.will(ANSWER, ANSWER);
  await goTo(app, "Chat");
  await say(app, QUESTION);
  await expect(app.locator(".ng-answer")).toHaveCount(1);
  await app.getByRole("button", { name: "hand out subtasks" }).click();
  await say(app, QUESTION);
  await expect(app.locator(".ng-answer")).toHaveCount(2);
  expect(model.requests.map((body) => body.includes('"name":"delegate"'))).toEqual([false, true]);
});

test("a provider that dies in the first answer is named, and the chat goes on", async ({
  model,
  app,
  vault,
}) => {
  model.will(["The bottom", pause()[0]]);
  await goTo(app, "Chat");
  await app.getByLabel("Access").selectOption("answer");
  await say(app, QUESTION);
  await expect(app.locator(".ng-draft")).toHaveText("The bottom");
  model.stop();
  await expect(app.getByRole("alert")).toContainText("cannot be reached");

  const revived = await new Model().start();
  revived.will(ANSWER);
  await vault.useModel(revived.url);
  await say(app, "By how much is the bottom shelf cooler?");
  await expect(app.locator(".ng-answer").last()).toContainText("15 degrees");
  expect(revived.requests[0]).toContain(QUESTION);
  revived.stop();
});

test("an answer leaves the open chat while its note is hidden", async ({ app, vault }) => {
  await goTo(app, "Chat");
  await say(app, QUESTION);
  const answer = app.locator(".ng-answer");
  await expect(answer).toContainText("15 degrees cooler");

  vault.write(".notegraphignore", "Private/\nKiln.md\n");
  await expect(answer).toContainText("now hidden");
  await expect(app.locator("body")).not.toContainText("15 degrees cooler");
  vault.write(".notegraphignore", "Private/\n");
  await expect(answer).toContainText("15 degrees cooler");
});
