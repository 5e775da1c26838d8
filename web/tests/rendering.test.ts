import { STRINGS } from "../src/strings";
import { expect, expectAccessible, goTo, say, test } from "./fixtures";

const NAME = `<img src=x onerror=alert(1)> & "co"`;
const MARKUP = `<script>alert(1)</script> <b onclick="alert(1)">bold</b> <iframe src="/"></iframe>`;
/** Loopback, so that even a fault of the app would reach no other machine. */
const REMOTE = "http://localhost:9/pixel.png?notes=secret";

const SYNTAX = `---
up: "[[Studio]]"
---
It costs $5 or $6. ==Marked==, ~~struck~~, %%a comment%% a note[^1], [[S3]] and [[Kiln#Upkeep|care]]. ^id

%%
A long

comment
%%

$$
\\frac{a}{b}
$$

Inline $x^2$ and \`[[code]]\` and [a link](Materials/Celadon.md).

> [!tip]- Folded **title**
> Inside.

- [x] Finished

| Name | Link |
|---|--:|
| a<br>b | [[Kiln\\|the kiln]] |

![[Kiln#^cold-shelf]] ![[dot.svg|40]]

\`\`\`mermaid
graph LR
  Wedge --> Throw
\`\`\`

[^1]: The footnote.
`;

test.use({
  files: {
    [`${NAME}.md`]: `---\nshown: <u>x</u>\n---\nZebra ${MARKUP}\n\n[click](javascript:alert(1)) ![](${REMOTE}) [[Kiln]]\n`,
    "Syntax.md": SYNTAX,
    "Chores.md": "- [/] Paint\n- [X] Sand\n- [-] Gild\n    - [ ] Buy gold\n- [🔥] Fire\n",
    "Invoice.txt": "Invoice 7\n\nTwo sacks of wollastonite.\n",
    "Loop.md": "Round ![[Loop]]",
    "dot.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><script>alert(1)</script></svg>`,
  },
});

test("Obsidian's syntax is rendered", async ({ app, vault }) => {
  await app.goto(`${vault.url}/#/search?note=Syntax.md`);
  const note = app.getByRole("article");
  await expect(note.locator("p").first()).toHaveText("Studio");
  await expect(note.locator("p").nth(1)).toHaveText(
    "It costs $5 or $6. Marked, struck, a note[1], S3 and care.",
  );
  await expect(note).not.toContainText("comment");
  await expect(note.locator(".ng-unresolved")).toHaveText("S3");
  await expect(note.locator("math mfrac")).toBeVisible();
  await expect(note.locator("math msup")).toBeVisible();
  await expect(note.locator("code").first()).toHaveText("[[code]]");
  await expect(note.getByRole("link", { name: "a link" })).toHaveAttribute("href", /Celadon/);
  await expect(note.getByText("Inside.")).toBeHidden();
  await note.getByText("Folded title").click();
  await expect(note.getByText("Inside.")).toBeVisible();
  await expect(note.getByRole("checkbox")).toBeChecked();
  await expect(note.getByRole("cell").getByRole("link")).toHaveText("the kiln");
  await expect(note.locator(".ng-embed")).toContainText("The bottom shelf");
  await expect(note.locator(".ng-embed")).not.toContainText("elements");
  await expect(note.getByRole("img", { name: "dot.svg" })).toHaveJSProperty("naturalWidth", 8);
  const diagram = note.locator(".ng-diagram");
  await expect(diagram).toHaveAttribute("src", /Wedge/);
  await expect(diagram).not.toHaveJSProperty("naturalWidth", 0);
  await expectAccessible(app);

  await note.getByRole("link", { name: "care" }).click();
  await expect(app.locator(".ng-found")).toHaveText("Upkeep");
  vault.write("Kiln.md", "Sold. ![[Loop]]");
  await expect(note).toContainText("Sold.");
  await expect(note.locator(".ng-embed")).toHaveCount(2);

  vault.write("Kiln.md", "One\ntwo");
  await expect.poll(() => note.innerText()).toContain("One two");
  vault.write(".obsidian/app.json", "{}");
  await app.reload();
  await expect.poll(() => note.innerText()).toContain("One\ntwo");
});

test("a hit in a document opens its text", async ({ app }) => {
  await app.getByRole("combobox").fill("wollastonite");
  await app.getByRole("option", { name: /^Invoice/ }).click();
  await expect(app.getByRole("article")).toContainText("Two sacks of wollastonite.");
  await expect(app.getByRole("alert")).toHaveCount(0);
});

test("HTML in a name, a note or an answer stays text, and no remote image loads", async ({ app, model }) => {
  const injected = app.locator("main :is(script, iframe, b[onclick], img, u, [href^=javascript])");
  await app.getByRole("combobox").fill("zebra");
  await expect(app.getByRole("option").first()).toContainText(NAME);
  await app.keyboard.press("Enter");
  await expect(app.getByRole("heading", { level: 1 })).toHaveText(NAME);
  await expect(app.getByRole("article")).toContainText(MARKUP);
  await expect(app.getByRole("link", { name: "Open image from localhost:9" })).toHaveAttribute(
    "href",
    REMOTE,
  );
  await expect(injected).toHaveCount(0);

  model.will(`${MARKUP} ![](${REMOTE})`, `${MARKUP} ![](${REMOTE})`);
  await goTo(app, "Chat");
  await say(app, `zebra ${MARKUP}`);
  await expect(app.locator(".ng-answer")).toContainText("<script>alert(1)</script>");
  await expect(injected).toHaveCount(0);
});

test("the page's policy lets no string become markup", async ({ page, vault }) => {
  await vault.serve();
  const policy = (await page.goto(vault.url))?.headers()["content-security-policy"];
  expect(policy).toContain("default-src 'none'");
  expect(policy).not.toMatch(/unsafe|\*|http/);
  await expect(page.evaluate("document.body.innerHTML = '<b>'")).rejects.toThrow("TrustedHTML");
});

test("every translation fills in what the English does", () => {
  const names = (text: string) => [...new Set(text.match(/\{\w+\}/g))].sort();
  for (const [key, [english, ...others]] of Object.entries(STRINGS)) {
    for (const other of others) expect(names(other), key).toEqual(names(english));
  }
});

test("only a crossed task is ticked, and a dashed one is struck out", async ({ app, vault }) => {
  await app.goto(`${vault.url}/#/search?note=Chores.md`);
  const tasks = (name: string, checked: boolean) =>
    app.locator(".ng-task").getByRole("checkbox", { name, checked });
  await expect(tasks("To do", false)).toHaveCount(3);
  await expect(tasks("Done", true)).toHaveCount(1);
  await expect(tasks("Cancelled", false).locator("..")).toHaveCSS("text-decoration-line", "line-through");
});
