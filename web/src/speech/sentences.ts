/** The sentences of a note as it is shown, each with its place on the page. */

export interface Sentence {
  text: string;
  range: Range;
}

/** A longer sentence is cut between words, since it has to fit in one request. */
export const LONGEST_SENTENCE = 400;
const BLOCK = "p, li, h1, h2, h3, h4, h5, h6, th, td, summary";
/** What is not read: code, formulas, footnote marks, files and other notes. */
const SILENT = "pre, .ng-maths, .ng-footnote-mark, .ng-chip, .ng-muted, .ng-embed";

/** The stretches of text that no sentence runs out of: a block, or a line of one. */
function stretches(root: Element): Text[][] {
  const found: Text[][] = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ALL, (node) =>
    node instanceof Element && node.matches(SILENT) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT,
  );
  let block: Element | null | undefined;
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node instanceof Element && node.matches("br, .ng-line-end:not(.ng-reflow *)")) block = undefined;
    if (!(node instanceof Text)) continue;
    const own = node.parentElement?.closest(BLOCK);
    if (own !== block) found.push([]);
    block = own;
    found.at(-1)?.push(node);
  }
  return found;
}

/** Where a character of a stretch's joined text is: the point before it, or with `isEnd` before the next. */
function pointAt(nodes: Text[], offset: number, isEnd: boolean): [Text, number] {
  let rest = offset;
  for (const node of nodes) {
    if (rest < node.length + Number(isEnd)) return [node, rest];
    rest -= node.length;
  }
  throw new RangeError("that is past the end of the text");
}

export function sentencesIn(roots: Iterable<Element>): Sentence[] {
  const segmenter = new Intl.Segmenter(undefined, { granularity: "sentence" });
  const part = new RegExp(`\\S.{0,${LONGEST_SENTENCE - 1}}(?!\\S)|\\S.{0,${LONGEST_SENTENCE - 1}}`, "gsu");
  const sentences: Sentence[] = [];
  for (const nodes of [...roots].flatMap(stretches)) {
    const whole = nodes.map(({ data }) => data.replaceAll("\n", " ")).join("");
    for (const { segment, index } of segmenter.segment(whole)) {
      for (const found of segment.matchAll(part)) {
        const text = found[0].trimEnd();
        if (!/[\p{L}\p{N}]/u.test(text)) continue;
        const range = new Range();
        range.setStart(...pointAt(nodes, index + found.index, false));
        range.setEnd(...pointAt(nodes, index + found.index + text.length, true));
        sentences.push({ text: text.replace(/\s+/g, " "), range });
      }
    }
  }
  return sentences;
}
