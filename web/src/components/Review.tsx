import { Check, EyeOff, ListChecks, RefreshCw } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { isNote } from "../client/paths";
import { rightsOf } from "../client/rights";
import type { Review as Found, ReviewItem } from "../client/types";
import { useAction, useHost, useQuery, useStore } from "../host";
import { t } from "../i18n";
import { describe } from "../messages";
import { Alert, Button, Empty, NoteLink } from "./common";
import { Diff } from "./Diff";
import { dropRepeatedClick, useWrite } from "./Proposal";

/** The most notes of one item that get a link. */
const LINKED_NOTES = 8;
const TEXT_FIELDS = "input, textarea, [contenteditable]";

interface Props {
  /** The id of the item to show first, if it is still listed. */
  start?: string;
  onShow?(id: string): void;
}

/** The list, and the id of its open item. A position would pass to another item when one above it is settled. */
type Listing = Found & { open?: string };

/** The list without a settled item. If that was open, the next one is, or else the last. */
function without(listing: Listing, settled: string): Listing {
  const at = listing.items.findIndex(({ id }) => id === settled);
  const items = listing.items.filter(({ id }) => id !== settled);
  const open = listing.open === settled ? (items[at] ?? items.at(-1))?.id : listing.open;
  return { ...listing, items, open };
}

/**
 * What most needs tidying, with the fix of one item on show.
 *
 * The list is read only when asked for. If it followed each save, a key could decide an item that had
 * just taken the place of the one that was meant.
 */
export function Review({ start, onShow }: Props) {
  const backend = useStore(useHost().backend);
  const { mayEdit } = rightsOf(backend.status);
  const [found, setFound] = useState<Listing>();
  const loading = useAction();
  const load = (first?: string, before?: () => Promise<unknown>) =>
    loading.run(async () => {
      await before?.();
      const review = await backend.client.call("review", {});
      const open = review.items.find(({ id }) => id === first) ?? review.items[0];
      setFound({ ...review, open: open?.id });
    });
  useEffect(() => {
    if (backend.isOnline && !found) void load(start);
  }, [backend.isOnline]);

  const items = found?.items ?? [];
  const shown = found?.open;
  useEffect(() => {
    if (shown) onShow?.(shown);
  }, [shown]);
  const settle = (item: ReviewItem, isDismissed: boolean) =>
    setFound((old) => old && { ...without(old, item.id), dismissed: old.dismissed + Number(isDismissed) });
  const show = (item?: ReviewItem) => item && setFound((old) => old && { ...old, open: item.id });
  return (
    <section class="ng-review" aria-label={t("review")} aria-busy={loading.isBusy}>
      <div class="ng-actions">
        <Button icon={RefreshCw} label={t("lookAgain")} disabled={loading.isBusy} onClick={() => load()} />
        {mayEdit && found && found.dismissed > 0 && (
          <Button
            look="quiet"
            label={t("restoreDismissed", { n: found.dismissed })}
            onClick={() => load(undefined, () => backend.client.call("dismiss", { restore: true }))}
          />
        )}
        {mayEdit && items.length > 0 && <span class="ng-muted">{t("reviewKeys")}</span>}
      </div>
      <Alert failure={loading.failure} />
      {found?.warnings?.map((message) => (
        <Alert key={message} failure={{ code: "warning", message }} />
      ))}
      {found && items.length === 0 && (
        <Empty icon={ListChecks} title={t(found.has_more ? "moreToReview" : "nothingToReview")} />
      )}
      <ul class="ng-list">
        {items.map((item, at) => (
          <li key={item.id}>
            {item.id === shown ? (
              <OpenItem
                item={item}
                onSettled={(isDismissed) => settle(item, isDismissed)}
                onStep={(step) => show(items[at + step])}
              />
            ) : (
              <button type="button" class="ng-review-row" onClick={() => show(item)}>
                <Problem item={item} />
              </button>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}

function Problem({ item }: { item: ReviewItem }) {
  return (
    <span>
      <span class="ng-badge">{t(`review.${item.kind}`)}</span> {describe(item.coded_problem)}
    </span>
  );
}

interface OpenItemProps {
  item: ReviewItem;
  onSettled(isDismissed: boolean): void;
  onStep(step: number): void;
}

/** An item with the diffs of its fix. It has the focus, and so gets the keys. */
function OpenItem({ item, onSettled, onStep }: OpenItemProps) {
  const { client, write, isBusy, failure, mayEdit } = useWrite();
  const { id, fix } = item;
  const preview = useQuery(
    (client, signal) => (fix && mayEdit ? client.call("accept", { fix, dry_run: true }, signal) : undefined),
    [id, mayEdit],
  );
  const shown = preview.data?.status === "preview" ? preview.data : undefined;
  const card = useRef<HTMLElement>(null);
  useEffect(() => {
    // In Obsidian the list can arrive while a note is being typed, whose letters would then decide items.
    if (!card.current?.ownerDocument.activeElement?.closest(TEXT_FIELDS)) card.current?.focus();
  }, []);

  const accept = async () => {
    if (!fix || !shown) return;
    await write(shown.files, async () => {
      // If the notes have changed since the preview, nothing is written and a new one is shown.
      const made = await client.call("accept", { fix, confirm: shown.confirm });
      if (made.status === "applied" || !made.confirm) onSettled(false);
    });
  };
  const dismiss = () => write([], () => client.call("dismiss", { ids: [id] }).then(() => onSettled(true)));
  const onKeyDown = (event: KeyboardEvent) => {
    const deciding = mayEdit && !event.repeat ? { a: accept, d: dismiss } : {};
    const keys: Record<string, (() => unknown) | undefined> = {
      ...deciding,
      s: () => onStep(1),
      ArrowDown: () => onStep(1),
      ArrowUp: () => onStep(-1),
    };
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : keys[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  };
  return (
    <article
      ref={card}
      class="ng-review-card"
      tabIndex={-1}
      aria-label={t(`review.${item.kind}`)}
      onKeyDown={onKeyDown}
      onClickCapture={dropRepeatedClick}
    >
      <Problem item={item} />
      <div class="ng-actions">
        {item.notes
          .filter(isNote)
          .slice(0, LINKED_NOTES)
          .map((path) => (
            <NoteLink key={path} path={path} />
          ))}
      </div>
      <p class="ng-muted">
        {item.coded_action ? t("theFix", { action: describe(item.coded_action) }) : t("noFix")}
      </p>
      {mayEdit && (
        <div class="ng-actions">
          {fix && (
            <Button
              look="primary"
              icon={Check}
              label={t("accept")}
              disabled={isBusy || !shown}
              onClick={accept}
            />
          )}
          <Button icon={EyeOff} label={t("dismiss")} disabled={isBusy} onClick={dismiss} />
        </div>
      )}
      <Alert failure={failure ?? preview.failure} />
      {shown?.warnings.map((message) => (
        <Alert key={message} failure={{ code: "warning", message }} />
      ))}
      {shown?.files.map((diff, at) => (
        <Diff key={at} diff={diff} />
      ))}
    </article>
  );
}
