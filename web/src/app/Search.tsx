import { FileText, Search as Lens, SearchX, SlidersHorizontal, X } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { loadNames } from "../chat/complete";
import type { Client } from "../client/client";
import { foldersOf } from "../client/paths";
import type { Hit, SearchMode, SearchResults } from "../client/types";
import { Alert, Button, dragAsLink, Empty, Select } from "../components/common";
import { HitSummary } from "../components/Hit";
import { useHost, useQuery, useStore } from "../host";
import { t } from "../i18n";
import { Note } from "./Note";
import { type Params, placeParams, router } from "./route";

const PAGE = 20;
const MODES: SearchMode[] = ["hybrid", "keyword", "semantic"];
const FILTERS = ["folder", "tag", "topic", "mode"] as const;

/** With no query, the newest notes that pass the filters. */
async function find(
  client: Client,
  params: Params,
  limit: number,
  signal: AbortSignal,
): Promise<SearchResults> {
  const { q: query = "", folder, tag, topic, mode } = params;
  if (query.trim()) {
    return client.call("search", { query, limit, folder, tag, topic, mode: mode as SearchMode }, signal);
  }
  const { notes } = await client.call("list", { recent: true, limit, folder, tag, topic }, signal);
  const blank = { score: 0, weak: false, line: 0, snippet: "", marks: [], via: null, heading: null };
  return { query, pending: 0, hits: notes.map((note) => ({ ...blank, ...note })) };
}

export function SearchField(props: JSX.IntrinsicElements["input"] & { label: string }) {
  const { label, ...rest } = props;
  return (
    <label class="ng-field">
      <Lens size={16} />
      <input aria-label={label} placeholder={label} autocomplete="off" spellcheck={false} {...rest} />
    </label>
  );
}

export function Search() {
  const params = useStore(router).of("search");
  const { q = "", note, line, fragment } = params;
  const filters = FILTERS.map((name) => params[name]);
  const asked = JSON.stringify([q, filters]);
  // The page size and the chosen row belong to one query, and start again with the next.
  const [cursor, setCursor] = useState({ asked, limit: PAGE, at: 0 });
  const { limit, at } = cursor.asked === asked ? cursor : { limit: PAGE, at: 0 };
  const [showsFilters, setShowsFilters] = useState(false);
  const [opensFirst, setOpensFirst] = useState(false);
  const { data, failure, isCurrent } = useQuery(
    (client, signal) => find(client, params, limit, signal),
    [asked, limit],
  );
  const hits = data?.hits ?? [];
  const list = useRef<HTMLDivElement>(null);
  const open = (hit: Hit | undefined, how?: "replace") =>
    hit && router.go("search", placeParams({ path: hit.path, line: hit.line || undefined }), how);

  useEffect(() => void (note || document.querySelector<HTMLElement>("#query")?.focus()), [Boolean(note)]);
  useEffect(() => list.current?.children[at]?.scrollIntoView({ block: "nearest" }), [at, asked]);
  // Enter can come before the results of the last keystroke do.
  useEffect(() => {
    if (!opensFirst || !isCurrent) return;
    setOpensFirst(false);
    open(hits[0]);
  });

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      const next = Math.max(0, Math.min(hits.length - 1, at + step));
      setCursor({ asked, at: next, limit: next === limit - 1 ? limit + PAGE : limit });
      if (note) open(hits[next], "replace");
    } else if (event.key === "Enter") {
      if (isCurrent) open(hits[at]);
      else setOpensFirst(true);
    } else if (event.key === "Escape") router.go("search", q ? { q: undefined } : placeParams({}), "replace");
    else return;
    event.preventDefault();
  };

  return (
    <div class={`ng-split ${note ? "ng-has-detail" : ""}`}>
      <section class="ng-side ng-wide" aria-label={t("search")}>
        {!note && <h1 class="ng-unseen">{t("search")}</h1>}
        <div class="ng-side-head">
          <SearchField
            id="query"
            label={t("searchHint")}
            role="combobox"
            aria-expanded={hits.length > 0}
            aria-controls="hits"
            aria-activedescendant={hits[at] && `hit-${at}`}
            value={q}
            onKeyDown={onKeyDown}
            onInput={(event) => router.go("search", { q: event.currentTarget.value }, "replace")}
          />
          <Button
            look="icon"
            icon={SlidersHorizontal}
            label={t("filters")}
            pressed={showsFilters || filters.some(Boolean)}
            onClick={() => setShowsFilters(!showsFilters)}
          />
        </div>
        {(showsFilters || filters.some(Boolean)) && <Filters params={params} />}
        <p class="ng-caption" role="status">
          {data && caption(data)}
        </p>
        <div class="ng-side-body" tabIndex={hits.length ? 0 : undefined}>
          <Alert failure={failure} />
          <div
            ref={list}
            id="hits"
            role="listbox"
            aria-label={t("results")}
            aria-busy={!isCurrent}
            hidden={!hits.length}
          >
            {hits.map((hit, index) => (
              // biome-ignore lint/a11y/useKeyWithClickEvents: the search field takes the keys for its list
              <div
                key={hit.path}
                id={`hit-${index}`}
                class="ng-hit"
                role="option"
                tabIndex={-1}
                aria-selected={index === at}
                draggable
                onDragStart={dragAsLink(hit.path)}
                onClick={() => {
                  setCursor({ asked, limit, at: index });
                  open(hit);
                }}
              >
                <HitSummary hit={hit} />
              </div>
            ))}
          </div>
          {hits.length === limit && (
            <Button
              look="quiet"
              label={t("more")}
              onClick={() => setCursor({ asked, at, limit: limit + PAGE })}
            />
          )}
          {data && hits.length === 0 && (
            <Empty
              icon={SearchX}
              title={t("noHits")}
              text={t(q || filters.some(Boolean) ? "noHitsHint" : "noNotesHint")}
            />
          )}
        </div>
      </section>
      {note ? (
        <Note key={note} path={note} line={line ? Number(line) : undefined} fragment={fragment} />
      ) : (
        <Welcome />
      )}
    </div>
  );
}

function caption({ query, hits, meaning_missing }: SearchResults): string {
  if (hits.length === 0) return "";
  if (!query.trim()) return t("recent");
  const found = hits.every((hit) => hit.weak) ? t("onlyWeak") : t("bestHits", { n: hits.length });
  return meaning_missing ? `${found} · ${t("wordsOnly")}` : found;
}

function Filters({ params }: { params: Params }) {
  const { backend } = useHost();
  const names = useQuery(() => loadNames(backend), []).data;
  const picker = (name: "folder" | "tag", all: string[] = []) => (
    <Select
      label={t(name)}
      value={params[name] ?? ""}
      options={[["", t(`any.${name}`)], ...all.map((value) => [value, value] as const)]}
      onChange={(value) => router.go("search", { [name]: value }, "replace")}
    />
  );
  return (
    <div class="ng-filters">
      {picker("folder", names && foldersOf(names.notes))}
      {picker("tag", names?.tags)}
      <Select
        label={t("searchBy")}
        value={params.mode ?? "hybrid"}
        options={MODES.map((mode) => [mode, t(`by.${mode}`)])}
        onChange={(mode) => router.go("search", { mode: mode === "hybrid" ? undefined : mode }, "replace")}
      />
      {params.topic && (
        <Button
          icon={X}
          label={params.label ?? params.topic}
          onClick={() => router.go("search", { topic: undefined, label: undefined }, "replace")}
        />
      )}
    </div>
  );
}

function Welcome() {
  const tips = [
    ['"…"', "tipPhrase"],
    ["-word", "tipWithout"],
    ["tag:name", "tag"],
    ["path:name", "folder"],
    ["after:2024-01", "tipDate"],
    ["↑ ↓ Enter", "tipKeys"],
    ["Ctrl K", "search"],
  ] as const;
  return (
    <div class="ng-detail ng-centred">
      <Empty icon={FileText} title={t("welcome")} text={t("welcomeHint")}>
        <dl class="ng-pairs">
          {tips.map(([typed, meaning]) => (
            <div key={typed}>
              <dt>
                <kbd>{typed}</kbd>
              </dt>
              <dd>{t(meaning)}</dd>
            </div>
          ))}
        </dl>
      </Empty>
    </div>
  );
}
