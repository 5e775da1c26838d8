import { ArrowLeft, ExternalLink, FileX } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import type { Client } from "../client/client";
import { folderOf, isNote, type Place, stem } from "../client/paths";
import type { Page } from "../client/types";
import { Alert, Button, Empty, NoteLink } from "../components/common";
import { Similar } from "../components/Similar";
import { useHost, useQuery } from "../host";
import { t } from "../i18n";
import { Markdown, Tag } from "../markdown/Markdown";
import { useListening } from "./Listen";
import { LocalGraph } from "./LocalGraph";
import { placeParams, router } from "./route";

const MOST_BACKLINKS = 50;
const WIKILINK = /!?\[\[(?:[^[\]|]*\|)?([^[\]]*)\]\]/g;

/** A document may be a whole book, so only the text around the wanted line is shown. */
const EXCERPT = { linesBefore: 50, characters: 100_000 };

async function load(
  client: Client,
  { path, line = 1, fragment }: Place,
  signal: AbortSignal,
): Promise<Page & { isExcerpt?: boolean }> {
  if (isNote(path)) return client.call("page", { path, fragment }, signal);
  const range = { from_line: Math.max(1, line - EXCERPT.linesBefore), max_chars: EXCERPT.characters };
  const { text: body, truncated, ...read } = await client.call("read", { note: path, ...range }, signal);
  return {
    ...read,
    path,
    body,
    properties: {},
    part: null,
    line_breaks: true,
    isExcerpt: truncated || read.line > 1,
  };
}

export function Note({ path, line, fragment }: Place) {
  const { status } = useHost().backend;
  const { data: page, failure } = useQuery(
    (client, signal) => load(client, { path, line, fragment }, signal),
    [path, fragment, isNote(path) || line],
  );
  const article = useRef<HTMLElement>(null);
  const listening = useListening(article, path, page?.body);
  const wanted = page?.part?.line ?? line;
  useEffect(() => {
    const blocks = wanted ? [...(article.current?.querySelectorAll<HTMLElement>("[data-line]") ?? [])] : [];
    const block = blocks.findLast(({ dataset }) => Number(dataset.line) <= (wanted ?? 0));
    block?.classList.add("ng-found");
    if (block && block.getBoundingClientRect().bottom > innerHeight * 0.8)
      block.scrollIntoView({ block: "center" });
    else block?.scrollIntoView({ block: "nearest" });
    return () => block?.classList.remove("ng-found");
  }, [wanted, page?.line]);
  // On a phone the list that had the focus has just been hidden.
  useEffect(() => {
    const { activeElement } = document;
    if (activeElement === document.body || !activeElement?.checkVisibility()) {
      article.current?.focus({ preventScroll: true });
    }
  }, []);

  const properties = Object.entries(page?.properties ?? {}).filter(([, value]) => values(value).length > 0);
  const inObsidian = `obsidian://open?path=${encodeURIComponent(`${status?.vault}/${path}`)}`;
  return (
    <div class="ng-detail ng-note">
      <article ref={article} tabIndex={-1} class={page?.line_breaks ? undefined : "ng-reflow"}>
        <div class="ng-note-bar">
          <Back onClick={() => router.go("search", placeParams({}))} />
          <span class="ng-crumbs">{folderOf(path).replaceAll("/", " / ")}</span>
          {listening.button}
          <a class="ng-button ng-quiet" href={inObsidian}>
            <ExternalLink size={14} />
            {t("openInObsidian")}
          </a>
        </div>
        {listening.controls}
        <h1>{page?.title ?? stem(path)}</h1>
        {failure?.code.endsWith("not_found") ? (
          <Empty icon={FileX} title={t("noSuchNote")} text={t("noSuchNoteHint")} />
        ) : (
          <Alert failure={failure} />
        )}
        {page?.isExcerpt && <p class="ng-muted">{t("excerpt")}</p>}
        {properties.length > 0 && (
          <dl class="ng-pairs ng-properties">
            {properties.map(([name, value]) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>
                  {values(value).map((text, at) => (
                    <Property key={at} name={name} text={text} path={path} />
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        )}
        {page && <Markdown {...withoutTitle(page.body, page.title)} path={path} line={page.line} />}
      </article>
      {page && (
        <aside aria-label={t("related")}>
          <LocalGraph path={path} />
          <h2>{t("similar")}</h2>
          <Similar path={path} limit={6} />
          <h2>{t("backlinks")}</h2>
          <Backlinks path={path} />
        </aside>
      )}
    </div>
  );
}

/** Shown at phone width, where a detail covers its list. */
export function Back({ onClick }: { onClick(): void }) {
  return (
    <span class="ng-back">
      <Button look="icon" icon={ArrowLeft} label={t("back")} onClick={onClick} />
    </span>
  );
}

/** Blanks a first heading that repeats the title. Line numbers stay as they are. */
function withoutTitle(body: string, title: string): { text: string } {
  return {
    text: body.replace(/^(\s*)# (.*)/, (whole, space, heading) => (heading.trim() === title ? space : whole)),
  };
}

function values(value: unknown): string[] {
  const given = [value].flat().filter((one) => one !== null && one !== "");
  return given.map((one) => (typeof one === "object" ? JSON.stringify(one) : String(one)));
}

function Property({ name, text, path }: { name: string; text: string; path: string }) {
  if (/^tags?$/i.test(name)) return <Tag name={text.replace(/^#/, "")} />;
  return /^(\[\[.*\]\]|https?:\S+)$/.test(text) ? <Markdown text={text} path={path} /> : <span>{text}</span>;
}

function Backlinks({ path }: { path: string }) {
  const { data, failure } = useQuery(
    (client, signal) => client.call("backlinks", { note: path }, signal),
    [path],
  );
  if (!data) return <Alert failure={failure} />;
  const links = [...new Map(data.edges.toReversed().map((edge) => [edge.from, edge])).values()].reverse();
  if (links.length === 0) return <p class="ng-muted">{t("noBacklinks")}</p>;
  return (
    <ul class="ng-list" aria-label={t("backlinks")}>
      {links.slice(0, MOST_BACKLINKS).map(({ from, line, sentence }) => (
        <li key={from}>
          <NoteLink class="ng-hit" path={from} line={line}>
            <span class="ng-hit-title">{stem(from)}</span>
            {sentence && <span class="ng-hit-snippet">{sentence.replace(WIKILINK, "$1")}</span>}
          </NoteLink>
        </li>
      ))}
      {links.length > MOST_BACKLINKS && (
        <li class="ng-muted">{t("andMore", { n: links.length - MOST_BACKLINKS })}</li>
      )}
    </ul>
  );
}
