import type { LeftOut, UnmatchedRule } from "../client/types";
import { Alert, Message, Select } from "../components/common";
import { ModelSetup } from "../components/ModelSetup";
import { describeRule } from "../components/rules";
import { useHost, useQuery, useStore } from "../host";
import { LANGUAGES, number, t } from "../i18n";
import { preferences } from "./preferences";

const MOST_PATHS = 500;

export function Status() {
  const { status } = useStore(useHost().backend);
  const leftOut = useQuery((client) => client.call("left_out", {}), []);
  const tokens = Object.entries(useQuery((client) => client.call("chat_status", {}), []).data?.tokens ?? {});
  const counts = [
    ["notesHeading", status?.notes],
    ["passages", status?.passages],
    ["hidden", leftOut.data?.hidden.length],
    ["skipped", leftOut.data?.skipped.length],
  ] as const;
  return (
    <div class="ng-detail ng-page ng-status">
      <h1>{t("status")}</h1>
      <UnmatchedRules rules={status?.unmatched_rules} />
      <section class="ng-card">
        <h2>{t("index")}</h2>
        <p class="ng-muted">{status?.vault}</p>
        <dl class="ng-figures">
          {counts.map(([name, count]) => (
            <div key={name}>
              <dt>{t(name)}</dt>
              <dd>{count === undefined ? "–" : number(count)}</dd>
            </div>
          ))}
        </dl>
        {status && status.pending > 0 && (
          <progress aria-label={t("index")} max={status.passages} value={status.passages - status.pending} />
        )}
        {status && (
          <p>
            {status.pending ? t("pending", { n: status.pending }) : t("upToDate")}{" "}
            <span class="ng-muted">· {status.model}</span>
          </p>
        )}
        {status?.problems.map((problem) => (
          <Alert key={problem.code} failure={problem} />
        ))}
      </section>
      <section class="ng-card">
        <h2>{t("chatModel")}</h2>
        <ModelSetup />
        {tokens.length > 0 && (
          <table>
            <thead>
              <tr>
                {(["model", "replies", "tokensIn", "tokensOut"] as const).map((name) => (
                  <th key={name}>{t(name)}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {tokens.map(([model, { replies, input, output }]) => (
                <tr key={model}>
                  <td>{model}</td>
                  {[replies, input, output].map((count, at) => (
                    <td key={at}>{number(count)}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </section>
      <section class="ng-card">
        <h2>{t("leftOut")}</h2>
        <p class="ng-muted">
          <Message text={t("leftOutHint")} />
        </p>
        <Alert failure={leftOut.failure} />
        <Reasons label={t("hidden")} files={leftOut.data?.hidden} />
        <Reasons label={t("skipped")} files={leftOut.data?.skipped} />
      </section>
      <section class="ng-card">
        <h2>{t("appearance")}</h2>
        <div class="ng-actions">
          <Select
            label={t("theme")}
            value={preferences.get("theme")}
            options={[
              ["", t("systemTheme")],
              ["light", t("light")],
              ["dark", t("dark")],
            ]}
            onChange={(theme) => preferences.set("theme", theme)}
          />
          <Select
            label={t("language")}
            value={preferences.get("language")}
            options={[["", t("systemLanguage")], ...Object.entries(LANGUAGES)]}
            onChange={(language) => preferences.set("language", language)}
          />
        </div>
      </section>
    </div>
  );
}

/** A mistyped rule leaves private notes searchable, so it comes before everything else. */
function UnmatchedRules({ rules = [] }: { rules?: UnmatchedRule[] }) {
  if (rules.length === 0) return null;
  return (
    <section class="ng-card">
      <h2>{t("unmatchedRules", { n: rules.length })}</h2>
      {rules.map(describeRule).map((message) => (
        <Alert key={message} failure={{ code: "unmatched_rule", message }} />
      ))}
    </section>
  );
}

function Reasons({ label, files = [] }: { label: string; files?: LeftOut }) {
  const groups = [...Map.groupBy(files, ({ reason }) => reason)].map(([reason, group]) => (
    <details key={reason} class="ng-reason">
      <summary>
        <span class="ng-badge">{label}</span> <Message text={reason} />{" "}
        <span class="ng-muted">· {t("files", { n: group.length })}</span>
      </summary>
      <ul>
        {group.slice(0, MOST_PATHS).map(({ path }) => (
          <li key={path}>{path}</li>
        ))}
        {group.length > MOST_PATHS && <li>{t("andMore", { n: group.length - MOST_PATHS })}</li>}
      </ul>
    </details>
  ));
  return <>{groups}</>;
}
