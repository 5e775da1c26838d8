/** A click decides the edit that is on show, and no other. */

import { expect, goTo, say, test } from "./fixtures";
import type { Vault } from "./vault";

const create = (path: string) => ({ tool: "create", with: { path, text: `About ${path}.` } });

/** With nobody to ask, the agent's edits are kept for approval. */
const propose = (vault: Vault, task: string) => vault.run("agent", task);

test("a newer run does not take the place of the one being read", async ({ model, app, vault }) => {
  model.will(create("Slip"), "Proposed.", create("Grog"), "Proposed.");
  await propose(vault, "Write the first");
  await goTo(app, "History");
  await expect(app.getByRole("region", { name: "Changes" })).toContainText("About Slip");
  await propose(vault, "Write the second");
  await app.evaluate(() => dispatchEvent(new Event("focus")));
  await expect(app.getByRole("link", { name: "Write the second" })).toBeVisible();
  await app.getByRole("button", { name: "Accept", exact: true }).click();
  await expect.poll(() => vault.has("Slip.md")).toBe(true);
  expect(vault.has("Grog.md")).toBe(false);
});

test("a double click accepts one edit", async ({ model, app, vault }) => {
  model.will(create("Slip"), create("Grog"), "Proposed.");
  await propose(vault, "Write two notes");
  await goTo(app, "History");
  const accept = app.getByRole("button", { name: "Accept", exact: true });
  await accept.first().click();
  await expect(accept).toHaveCount(1);
  await accept.dispatchEvent("click", { detail: 2 });
  await app.getByRole("button", { name: "Reject", exact: true }).click();
  await expect(accept).toHaveCount(0);
  expect([vault.has("Slip.md"), vault.has("Grog.md")]).toEqual([true, false]);
});

test("a new folder is decided with the move into it", async ({ model, app, vault }) => {
  model.will({ tool: "move", with: { from: "Suppliers", to: "Business/" } }, "Done.");
  await goTo(app, "Chat");
  await say(app, "File the suppliers");
  const proposal = app.getByRole("region", { name: "Proposed edit 1" });
  await expect(proposal).toContainText("New folder");
  await expect(proposal.getByRole("button", { name: "Reject this file" })).toHaveCount(0);
  await proposal.getByRole("button", { name: "Reject" }).click();
  await expect(proposal.getByText("Rejected")).toHaveCount(2);
  expect(vault.has("Business")).toBe(false);
});
