/** What happens between a question and its answer. */

import { Brain, Circle, CircleCheck, CircleDashed, CircleDot, CircleX, Wrench } from "lucide-preact";
import { useState } from "preact/hooks";
import type { PlanStep, Proposal, Question } from "../client/types";
import { Alert, Button, Message, submitting } from "../components/common";
import { Diff } from "../components/Diff";
import { ProposalCard } from "../components/Proposal";
import { useAction, useHost } from "../host";
import { t } from "../i18n";
import { Markdown } from "../markdown/Markdown";
import type { Step, ToolStep, Turn } from "./turn";

const LONGEST_RESULT = 4000;

interface Props {
  step: Step;
  turn: Turn;
  isRunning: boolean;
  /** The run's proposals as they stand now, wherever they were decided. */
  proposals?: Proposal[];
  onAlways(): void;
}

export function StepView({ step, turn, isRunning, proposals, onAlways }: Props) {
  switch (step.type) {
    case "text":
      return (
        <>
          <div class="ng-draft">
            <Markdown text={step.text} sources={turn.sources} />
          </div>
          {(!isRunning || step !== turn.steps.at(-1)) && (
            <p class="ng-tokens ng-unchecked">{t("unchecked")}</p>
          )}
        </>
      );
    case "thinking":
      return (
        <details class="ng-tool">
          <summary>
            <Brain size={14} /> {t("thinking")}
          </summary>
          <pre>{step.text}</pre>
        </details>
      );
    case "notice":
      return (
        <p class="ng-notice">
          <Message text={step.text} />
        </p>
      );
    case "message":
      return <p class="ng-question">{step.text}</p>;
    case "tool":
      return <Tool call={step} />;
    case "approval": {
      const now = proposals?.find(({ number }) => number === step.proposal.number);
      const proposal = { ...step.proposal, ...now, diffs: step.proposal.diffs };
      return <ProposalCard proposal={proposal} onAlways={isRunning ? onAlways : undefined} />;
    }
    case "changed":
      return (
        <>
          {step.diffs.map((diff, at) => (
            <Diff key={at} diff={diff} />
          ))}
        </>
      );
    case "question":
      return <Asked question={step} run={isRunning && !step.isOver ? turn.run : undefined} />;
    case "plan":
      return <Plan steps={step.steps} />;
    case "review":
      return (
        <div class="ng-card">
          <strong>{t(step.approved ? "reviewPassed" : "reviewFailed", { round: step.round })}</strong>
          <Markdown text={step.text} />
        </div>
      );
  }
}

function Tool({ call }: { call: ToolStep }) {
  const subject = Object.values(call.arguments ?? {}).find((value) => typeof value === "string");
  const shown = (value: unknown) => JSON.stringify(value, null, 2)?.slice(0, LONGEST_RESULT);
  return (
    <details class="ng-tool">
      <summary>
        <Wrench size={14} />
        <code>{call.name}</code>
        <span class="ng-tool-subject">{subject}</span>
        {call.isError && <span class="ng-badge ng-rejected">{t("failed")}</span>}
      </summary>
      <pre>{[shown(call.arguments), shown(call.result)].filter(Boolean).join("\n→ ")}</pre>
    </details>
  );
}

/** `run` is given while the question can be answered. */
function Asked({ question, run }: { question: Question; run?: string }) {
  const { client } = useHost().backend;
  const action = useAction();
  const [typed, setTyped] = useState("");
  const [given, setGiven] = useState<string>();
  const reply = (text: string) =>
    action.run(async () => {
      if (run) await client.call("agent_reply", { run, question: question.id, text });
      setGiven(text);
    });
  return (
    <div class="ng-card">
      {/* What would be sent out is shown to the letter. */}
      {question.kind === "consent" ? (
        <p class="ng-verbatim">{question.text}</p>
      ) : (
        <Markdown text={question.text} />
      )}
      {given && <p class="ng-question">{given}</p>}
      {run && !given && (
        <form class="ng-actions" onSubmit={submitting(() => reply(typed))}>
          {question.options.map((option) => (
            <Button
              key={option}
              label={option === "yes" || option === "no" ? t(option) : option}
              onClick={() => reply(option)}
            />
          ))}
          <input
            class="ng-input"
            aria-label={t("yourReply")}
            placeholder={t("yourReply")}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
          <Button label={t("reply")} disabled={!typed.trim()} />
        </form>
      )}
      <Alert failure={action.failure} />
    </div>
  );
}

function Plan({ steps }: { steps: PlanStep[] }) {
  const looks = {
    done: [CircleCheck, "done"],
    running: [CircleDot, "working"],
    proposed: [CircleDashed, "proposedEdit"],
    failed: [CircleX, "failed"],
  } as const;
  return (
    <ol class="ng-card ng-plan" aria-label={t("plan")}>
      {steps.map(({ text, state }, at) => {
        const [Icon, label] = looks[state as keyof typeof looks] ?? [Circle, "toDo"];
        return (
          <li key={at} data-state={state}>
            <Icon size={16} role="img" aria-label={t(label)} />
            {text}
          </li>
        );
      })}
    </ol>
  );
}
