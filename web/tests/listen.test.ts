import { readdirSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "./fixtures";
import { pause } from "./model";

const FIRST = ["Raku", "Pull the pot out while it glows in the Kiln.", "Drop it in sawdust."];
const LATER = Array.from(
  { length: 30 },
  (_, at) => `Step ${at + 1} takes a steady hand and a long pair of tongs.`,
);
const RAKU = `---
cone: unsaid
---
Pull the pot out **while it glows** in the [[Kiln]]. Drop it in sawdust.[^1] %%unsaid%%

\`\`\`
unsaid
\`\`\`

![[Stoneware]]

${LATER.join("\n\n")}

> [!tip]- Folded
> 뚜껑을 덮는다. ${"窯".repeat(500)}

[^1]: Dry is best.
`;

test.use({ files: { "Raku.md": RAKU } });

async function listen(app: Page) {
  await app.getByRole("listbox").getByText("Raku", { exact: true }).click();
  await expect(app.locator(".ng-embed p").first()).toBeVisible();
  await app.getByRole("button", { name: "Listen" }).press("Enter");
  return app.getByRole("group", { name: "Read aloud" });
}

/** The sentence that is marked, if all of it can be seen. */
const marked = (app: Page) =>
  app.evaluate(() => {
    const [range] = (CSS.highlights.get("ng-spoken") ?? []) as Iterable<Range>;
    const { top = -1, bottom = 0 } = range?.getBoundingClientRect() ?? {};
    const bar = document.querySelector(".ng-player")?.getBoundingClientRect().bottom ?? 0;
    return top >= bar && bottom <= innerHeight ? range?.toString() : undefined;
  });

/** Keeps the element that plays, which is in no document, where a test can look at it. */
async function spyOnAudio(app: Page) {
  const spy = await app.evaluateHandle(() => {
    const seen: { audio?: HTMLMediaElement } = {};
    const { play } = HTMLMediaElement.prototype;
    HTMLMediaElement.prototype.play = function () {
      seen.audio = this;
      return play.call(this);
    };
    return seen;
  });
  return () =>
    spy.evaluate(({ audio }) => ({
      paused: audio?.paused,
      speed: audio?.playbackRate,
      time: audio?.currentTime,
    }));
}

test("a note is read piece by piece, with its sentence marked and in view", async ({ voice, app, vault }) => {
  const files = readdirSync(vault.folder, { recursive: true });
  const audio = await spyOnAudio(app);
  const [held, release] = pause();
  voice.script.push(undefined, held);
  voice.seconds = (line) => (FIRST.includes(line) ? 2 : 0.4);
  const player = await listen(app);
  await expect(player.getByRole("button", { name: "Pause" })).toBeFocused();

  // The first piece plays through while the second has not come.
  for (const sentence of FIRST) await expect.poll(() => marked(app), { intervals: [50] }).toBe(sentence);
  await expect(player).toContainText("Preparing");
  expect(voice.requests).toEqual([FIRST.join("\n"), LATER.slice(0, 3).join("\n")]);
  await app.keyboard.press("Space");
  release();
  await expect(player).toContainText("Sentence 4 of 38");
  expect(await audio()).toEqual({ paused: true, speed: 1, time: 0 });
  await expectAccessible(app);

  // Each line takes 0.8 s with its pause, in the middle of which the next is taken to begin.
  await player.getByRole("button", { name: "Next sentence" }).click();
  await expect.poll(() => marked(app)).toBe(LATER[1]);
  expect((await audio()).time).toBeCloseTo(0.6, 0.7);
  await player.getByLabel("Speed").selectOption("2");
  await player.getByRole("button", { name: "Play" }).click();
  await expect.poll(() => voice.requests.length).toBeGreaterThan(4);
  await expect.poll(audio).toMatchObject({ paused: false, speed: 2 });
  await player.getByRole("button", { name: "Pause" }).click();
  while (!(await player.innerText()).includes("35 of"))
    await player.getByRole("button", { name: "Next" }).click();
  await expect.poll(() => marked(app)).toBe("뚜껑을 덮는다.");

  await player.getByRole("button", { name: "Play" }).press("Enter");
  await expect(player).toBeHidden();
  await expect(app.getByRole("button", { name: "Listen" })).toBeFocused();
  const ending = ["Folded", "뚜껑을 덮는다.", "窯".repeat(400), "窯".repeat(100), "Dry is best."];
  expect(voice.requests.flatMap((text) => text.split("\n"))).toEqual([...FIRST, ...LATER, ...ending]);
  expect([readdirSync(vault.folder, { recursive: true }), vault.read("Raku.md")]).toEqual([files, RAKU]);
});

test("a failure is tried again, and a note that is hidden falls silent", async ({ voice, app, vault }) => {
  const audio = await spyOnAudio(app);
  voice.script.push({ status: 429, error: { code: "insufficient_quota", message: "No credit" } });
  voice.seconds = () => 15;
  const player = await listen(app);
  await expect(player.getByRole("alert")).toContainText("quota is spent");
  await app.keyboard.press("Enter");
  await expect.poll(audio).toMatchObject({ paused: false });
  await app.keyboard.press("Escape");
  await expect.poll(audio).toMatchObject({ paused: true });
  expect(await marked(app)).toBeUndefined();

  await app.keyboard.press("Enter");
  await expect.poll(audio).toMatchObject({ paused: false });
  vault.write("Raku.md", RAKU.replace("cone: unsaid", "ai: deny"));
  await expect(player).toBeHidden();
  await expect.poll(audio).toMatchObject({ paused: true });
  const say = async (path: string, text: string) => {
    const headers = { authorization: `Bearer ${vault.token}` };
    const response = await app.request.post(`${vault.url}/api/say`, { headers, data: { path, text } });
    return (await response.json()).error.code;
  };
  expect(await say("Raku.md", "unsaid")).toBe("note_not_found");
  expect(await say("Kiln.md", "unsaid".padEnd(3001, "."))).toBe("bad_request");
  expect(voice.requests.join()).not.toContain("unsaid");
});

test("with no voice set up, the player says how to get one", async ({ app }) => {
  const player = await listen(app);
  await expect(player.getByRole("alert")).toContainText(/No voice is set up.*config set speech.model/);
});
