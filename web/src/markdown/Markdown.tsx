import { type ComponentChild, h } from "preact";
import { useMemo } from "preact/hooks";
import type { Problem, Source } from "../client/types";
import { useHost, useQuery } from "../host";
import { t } from "../i18n";
import { Citations } from "./Citation";
import { Diagram, Maths } from "./figures";
import { Embed, ExternalLink, RemoteImage, VaultLink } from "./links";
import { addressOf, filesIn, type Node, parse, targetOf } from "./parse";

interface Props {
  text: string;
  /** The note that the text stands in, from which its links are resolved. */
  path?: string;
  /** The line on which it starts. With it, each block says its own in `data-line`. */
  line?: number;
  /** The passages behind its citations. */
  sources?: Source[];
  /** Its sentences that failed the citation check. */
  problems?: Problem[];
  /** How many embeds deep it stands. */
  depth?: number;
}

interface Scope extends Props {
  /** Where each link leads: null for nowhere, and absent until that is known. */
  destinations: Map<string, string | null | undefined>;
}

/** The elements that are made as the parser names them. They get no attribute from the text. */
const PLAIN = new Set("p ul em strong s mark hr thead tbody tr".split(" "));
const CALLOUT = /^\[!([\w-]+)[^\]]*\]([+-]?)\s*/;
const TASK = /^\[(.)\]\s/u;
/** By the character in a task's box. With any other, the task is still to do. */
const TASK_STATES: Record<string, "done" | "cancelled"> = { x: "done", X: "done", "-": "cancelled" };
/** Put before a sentence that failed the check. It is a private-use character. */
const FLAG = "\uE000";

/** Renders Obsidian Markdown. The text chooses among the elements below, and is never read as HTML. */
export function Markdown(props: Props) {
  const { text, path, problems } = props;
  const nodes = useMemo(() => parse(flagged(text, problems), Boolean(props.sources)), [text, problems]);
  const targets = useMemo(() => [...filesIn(nodes)], [nodes]);
  const { data } = useQuery(
    async (client, signal) => {
      const { paths } = targets.length ? await client.call("resolve", { from: path, targets }, signal) : {};
      return new Map(targets.map((target, at) => [target, paths?.[at]]));
    },
    [path, targets],
  );
  const content = useMemo(
    () => renderAll(nodes, { ...props, destinations: data ?? new Map() }),
    [nodes, data, props.sources, props.line],
  );
  return <div class="ng-markdown">{content}</div>;
}

function flagged(text: string, found: Problem[] = []): string {
  const problems = found.filter(({ advice }) => !advice);
  let from = 0;
  return text.replace(/[\s\S]*?\[unverified: [^[\]]*\]/gy, (stretch) => {
    // A sentence with several faults is listed once for each.
    const sentence = problems[from]?.sentence ?? "";
    while (problems[from]?.sentence === sentence) from += 1;
    // A mark in a table flags its own cell. Anything before the row's first bar would shift the cells.
    if (sentence.startsWith("|")) return stretch;
    const opening = sentence.replace(/^([-*+>#]+|\d+[.)])\s+/, "").split("[")[0] ?? "";
    const at = opening ? stretch.lastIndexOf(opening, stretch.lastIndexOf("[unverified: ") - 1) : -1;
    return at < 0 ? stretch : stretch.slice(0, at) + FLAG + stretch.slice(at);
  });
}

function renderAll(nodes: Node[], scope: Scope): ComponentChild[] {
  const rendered: ComponentChild[] = [];
  let sentenceStart = 0;
  for (const node of nodes) {
    if (node.type === "text") {
      const [before, ...flags] = node.token.content.split(FLAG);
      rendered.push(before);
      for (const text of flags) sentenceStart = rendered.push(text) - 1;
    } else if (node.type === "unverified") {
      const sentence = <span class="ng-flagged">{rendered.splice(sentenceStart)}</span>;
      const reason = <span class="ng-flag">{t("unverified", { reason: node.token.content })}</span>;
      sentenceStart = rendered.push(sentence, reason);
    } else {
      rendered.push(render(node, scope));
    }
  }
  return rendered;
}

function render(node: Node, scope: Scope): ComponentChild {
  const { type, token } = node;
  const children = () => renderAll(node.children, scope);
  const at = { "data-line": scope.line && token.map ? scope.line + token.map[0] : undefined };
  const target = targetOf(node);
  const path = target && scope.destinations.get(target.file);
  if (target && (type === "embed" || type === "image")) {
    return <Embed target={target} path={path} depth={scope.depth ?? 0} />;
  }
  if (target)
    return <VaultLink target={target} path={path} label={type === "link" ? children() : undefined} />;
  switch (type) {
    case "link":
      return <ExternalLink address={addressOf(node)}>{children()}</ExternalLink>;
    case "image":
      return <RemoteImage address={addressOf(node)} description={token.content} />;
    case "citation":
      return <Citations written={token.content} sources={scope.sources} />;
    case "tag":
      return <Tag name={token.content} />;
    case "maths":
    case "maths_block":
      return <Maths tex={token.content} isBlock={type === "maths_block"} />;
    case "fence":
    case "code_block": {
      const code = h("pre", { ...at, tabIndex: 0 }, <code>{token.content}</code>);
      return token.info.trim() === "mermaid" ? <Diagram source={token.content}>{code}</Diagram> : code;
    }
    case "code_inline":
      return <code>{token.content}</code>;
    case "kbd":
    case "sub":
    case "sup":
    case "u":
      return h(type, null, token.content);
    case "softbreak":
      return <span class="ng-line-end">{"\n"}</span>;
    case "hardbreak":
      return <br />;
    case "heading":
      // The page's own title is its one h1.
      return h(`h${Math.min(6, Number(token.tag[1]) + 1)}`, { ...at, class: `ng-${token.tag}` }, children());
    case "blockquote":
      return callout(node, scope, at) ?? <blockquote {...at}>{children()}</blockquote>;
    case "ordered_list":
      return <ol start={Number(token.attrGet("start") ?? 1)}>{children()}</ol>;
    case "list_item":
      return task(node, scope, at) ?? <li {...at}>{children()}</li>;
    case "table":
      return h("div", { ...at, class: "ng-table", tabIndex: 0 }, <table>{children()}</table>);
    case "th":
    case "td":
      return h(type, { "data-align": String(token.attrGet("style")).split(":")[1] }, children());
    case "footnote_ref":
      return <sup class="ng-footnote-mark">[{Number(token.meta?.id) + 1}]</sup>;
    case "footnote_block":
      return <ol class="ng-footnotes">{children()}</ol>;
    case "footnote":
      return <li>{children()}</li>;
    default:
      return PLAIN.has(token.tag) && !token.hidden
        ? h(token.tag, at, token.nesting ? children() : null)
        : children();
  }
}

/** Matches the start of a block's first paragraph, and gives the rest of that and of the block. */
function opening(block: Node, pattern: RegExp) {
  const [paragraph, ...blocks] = block.children;
  const [first, ...inline] = paragraph?.type === "paragraph" ? paragraph.children : [];
  const found = first?.type === "text" ? pattern.exec(first.token.content) : null;
  if (!paragraph || !first || !found) return undefined;
  const token = Object.create(first.token, {
    content: { value: first.token.content.slice(found[0].length) },
  });
  return { found, paragraph, inline: [{ ...first, token }, ...inline], blocks };
}

function callout(quote: Node, scope: Scope, at: object): ComponentChild {
  const opened = opening(quote, CALLOUT);
  if (!opened) return undefined;
  const { found, paragraph, inline, blocks } = opened;
  const [, kind = "", fold] = found;
  const lineEnd = inline.findIndex((node) => node.type === "softbreak");
  const named = lineEnd < 0 ? inline : inline.slice(0, lineEnd);
  const hasTitle = named.length > 1 || named[0]?.token.content;
  const title = hasTitle
    ? renderAll(named, scope)
    : kind.charAt(0).toUpperCase() + kind.slice(1).toLowerCase();
  const rest = lineEnd < 0 ? blocks : [{ ...paragraph, children: inline.slice(lineEnd + 1) }, ...blocks];
  return h(
    fold ? "details" : "div",
    { ...at, class: "ng-callout", "data-kind": kind.toLowerCase(), open: fold === "+" || undefined },
    h(fold ? "summary" : "p", { class: "ng-callout-title" }, title),
    renderAll(rest, scope),
  );
}

function task(item: Node, scope: Scope, at: object): ComponentChild {
  const opened = opening(item, TASK);
  if (!opened) return undefined;
  const state = TASK_STATES[opened.found[1] ?? ""] ?? "toDo";
  return (
    <li {...at} class="ng-task" data-state={state}>
      <input type="checkbox" disabled checked={state === "done"} aria-label={t(state)} />
      {renderAll([...opened.inline, ...opened.blocks], scope)}
    </li>
  );
}

export function Tag({ name }: { name: string }) {
  const host = useHost();
  return (
    <button type="button" class="ng-tag" onClick={() => host.searchTag(name)}>
      #{name}
    </button>
  );
}
