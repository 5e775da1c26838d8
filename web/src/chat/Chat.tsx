import { Check, Copy, FilePlus2, MessagesSquare, Play, RotateCcw, TextCursorInput, X } from "lucide-preact";
import { type ComponentChildren, Fragment } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { isOutside, stem, wikilink } from "../client/paths";
import type { Source } from "../client/types";
import { Alert, Button, Empty, NoteLink } from "../components/common";
import { FileLabel } from "../components/Diff";
import { UndoButtons } from "../components/Proposal";
import { useAction, useFlash, useHost, useQuery, useStore } from "../host";
import { t } from "../i18n";
import { idsIn } from "../markdown/Citation";
import { ExternalLink } from "../markdown/links";
import { Markdown } from "../markdown/Markdown";
import { Composer } from "./Composer";
import { StepView } from "./Steps";
import type { Session } from "./session";
import type { Turn } from "./turn";

const CITATION = /\[(S\d[S\d,;–\s-]*)\]/g;
/** Within this many pixels of the end, the view follows what is added. */
const NEAR_END = 60;

/** A conversation and its composer. `children` stand above the message field. */
export function Chat({ session, children }: { session: Session; children?: ComponentChildren }) {
  const { turns, state, isRunning } = useStore(session);
  const log = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  useEffect(() => {
    const scroller = log.current;
    if (!scroller?.firstElementChild) return undefined;
    const observer = new ResizeObserver(() => follows.current && scroller.scrollTo(0, scroller.scrollHeight));
    observer.observe(scroller.firstElementChild);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    follows.current = true;
  }, [turns.length]);
  const lastTop = useRef(0);
  const onScroll = ({ scrollTop, scrollHeight, clientHeight }: HTMLElement) => {
    // Content that grows is not the reader scrolling away.
    if (scrollHeight - scrollTop - clientHeight < NEAR_END) follows.current = true;
    else if (scrollTop < lastTop.current) follows.current = false;
    lastTop.current = scrollTop;
  };
  return (
    <div class="ng-chat">
      <div ref={log} class="ng-log" onScroll={(event) => onScroll(event.currentTarget)}>
        <div role="log" aria-label={t("conversation")} aria-busy={isRunning}>
          <Alert failure={session.failure} />
          {turns.length === 0 && (
            <Empty icon={MessagesSquare} title={t("chatEmpty")} text={t("chatEmptyHint")} />
          )}
          {turns.map((turn, at) => (
            <TurnView key={at} session={session} turn={turn} isLast={at === turns.length - 1} />
          ))}
        </div>
      </div>
      <Composer session={session}>
        {state.queue.map((text, at) => (
          <div key={at} class="ng-queued">
            <span class="ng-badge">{t("queued")}</span>
            <span class="ng-queued-text">{text}</span>
            {turns.at(-1)?.run && (
              <Button look="quiet" label={t("sendNow")} onClick={() => session.interject(at)} />
            )}
            <Button
              look="icon"
              icon={X}
              label={t("remove", { name: text })}
              onClick={() => session.set({ queue: state.queue.toSpliced(at, 1) })}
            />
          </div>
        ))}
        {children}
      </Composer>
    </div>
  );
}

function TurnView({ session, turn, isLast }: { session: Session; turn: Turn; isLast: boolean }) {
  const { run, steps, outcome } = turn;
  const isRunning = isLast && session.isRunning;
  const edits = steps.filter(({ type }) => type === "approval" || type === "changed").length;
  const { data: detail } = useQuery(
    (client, signal) =>
      run && (edits || outcome?.files?.length) ? client.call("run", { run }, signal) : undefined,
    [run, edits, isRunning],
  );
  return (
    <article class="ng-turn">
      <p class="ng-question">{turn.question}</p>
      {steps.map((step, at) => (
        <Fragment key={at}>
          {step.part && step.part !== steps[at - 1]?.part && <p class="ng-part">{step.part}</p>}
          <StepView
            step={step}
            turn={turn}
            isRunning={isRunning}
            proposals={detail?.proposals}
            onAlways={() => session.acceptTheRest()}
          />
        </Fragment>
      ))}
      {isRunning && <p class="ng-working">{t(detail?.waiting ? "waitingForYou" : "working")}</p>}
      {turn.answer && <Answer turn={turn} />}
      {turn.isStopped && !isRunning && <p class="ng-notice">{t("stopped")}</p>}
      <Alert failure={turn.failure} />
      {outcome?.broken?.map(({ path, line, message }) => (
        <Alert key={message} failure={{ code: "broken", message: `${path}:${line}: ${message}` }} />
      ))}
      {isLast && !isRunning && run && outcome?.resume && (
        <div class="ng-actions">
          <Button icon={Play} label={t("resumePlan")} onClick={() => session.resume(run)} />
        </div>
      )}
      {isLast && !isRunning && !turn.answer && !outcome?.resume && (
        <div class="ng-actions">
          <Button icon={RotateCcw} label={t("askAgain")} onClick={() => session.send(turn.question)} />
        </div>
      )}
      {!isRunning && detail && detail.files.length > 0 && (
        <div class="ng-card ng-closing">
          <div>
            {detail.files.map((file, at) => (
              <div key={at} class={file.undone ? "ng-undone" : undefined}>
                <FileLabel file={file} exists={!file.undone} />
              </div>
            ))}
          </div>
          <UndoButtons run={detail} />
        </div>
      )}
    </article>
  );
}

/** The answer for use outside the chat, where an id such as S1 would mean nothing. */
function withLinks({ answer, sources }: Turn): string {
  return answer.replace(CITATION, (citation, written: string) => {
    const cited = sources.filter(({ id }) => idsIn(written).includes(id));
    return (
      [...new Set(cited.map(({ path }) => (isOutside(path) ? `<${path}>` : wikilink(path))))].join(" ") ||
      citation
    );
  });
}

function citedBy({ answer, sources }: Turn): Source[] {
  const ids = [...answer.matchAll(CITATION)].flatMap(([, written = ""]) => idsIn(written));
  return [...new Set(ids)].flatMap((id) => sources.find((source) => source.id === id) ?? []);
}

function Answer({ turn }: { turn: Turn }) {
  const { backend, insert } = useHost();
  const { question, answer, sources, problems, outcome } = turn;
  const action = useAction();
  const [isCopied, flashCopied] = useFlash();
  const [saved, setSaved] = useState<{ path?: string }>();
  const copy = () => action.run(() => navigator.clipboard.writeText(withLinks(turn)).then(flashCopied));
  const save = () =>
    action.run(async () => {
      const { status, files } = await backend.client.call("save_answer", { question, answer, sources });
      setSaved({
        path: status === "applied" ? files.findLast(({ kind }) => kind === "created")?.path : undefined,
      });
      backend.refresh();
    });
  const tokens = (outcome?.usage.input ?? 0) + (outcome?.usage.output ?? 0);
  return (
    <div class="ng-answer">
      <Markdown text={answer} sources={sources} problems={problems} />
      {problems
        .filter(({ advice }) => advice)
        .map(({ sentence, detail }, at) => (
          <p key={at} class="ng-notice ng-advice">
            {t("worthChecking", { sentence, reason: detail })}
          </p>
        ))}
      <div class="ng-sources">
        {citedBy(turn).map(({ id, path, line, title }) =>
          isOutside(path) ? (
            <ExternalLink key={id} address={path}>
              <span class="ng-chip">
                <b>{id}</b> {title}
              </span>
            </ExternalLink>
          ) : (
            <NoteLink key={id} class="ng-chip" path={path} line={line}>
              <b>{id}</b> {title}
            </NoteLink>
          ),
        )}
        {outcome?.nearest?.map((path) => (
          <NoteLink key={path} class="ng-chip" path={path} />
        ))}
      </div>
      <div class="ng-actions">
        <Button
          look="icon"
          icon={isCopied ? Check : Copy}
          label={t(isCopied ? "copied" : "copy")}
          onClick={copy}
        />
        {!saved && <Button look="icon" icon={FilePlus2} label={t("saveAsNote")} onClick={save} />}
        {insert && (
          <Button
            look="icon"
            icon={TextCursorInput}
            label={t("insert")}
            onClick={() => action.run(() => insert(withLinks(turn)))}
          />
        )}
        {saved?.path && <NoteLink path={saved.path}>{t("savedAs", { name: stem(saved.path) })}</NoteLink>}
        {saved && !saved.path && <span class="ng-muted">{t("savedForApproval")}</span>}
        {tokens > 0 && <span class="ng-tokens">{t("tokens", { n: tokens })}</span>}
      </div>
      <Alert failure={action.failure} />
    </div>
  );
}
