import type { UnmatchedRule } from "../client/types";
import { t } from "../i18n";

/** Says that a rule hides nothing, and what it may have meant. */
export function describeRule({ file, rule, nearest }: UnmatchedRule): string {
  const finding = t("hidesNothing", { rule, file });
  return nearest ? `${finding} ${t("didYouMean", { nearest })}` : finding;
}
