/** The names by which the interfaces know the server's types. `api.ts` is generated from the server. */

import type * as Api from "./api";

export type {
  Access,
  ChatStatus,
  CitationProblem as Problem,
  DiffLine,
  Exchange as SavedExchange,
  FileChange,
  FileDiff,
  Hit,
  Hunk,
  LiveStatus as Status,
  Operations,
  Page,
  PlanStep,
  Review,
  ReviewItem,
  Risk,
  SearchResults,
  ShownProposal as Proposal,
  Source,
  Subgraph as Graph,
  Summary as Run,
  Topic,
  TopicList,
  UnmatchedRule,
  Via,
} from "./api";

type Arguments<Name extends keyof Api.Operations> = Api.Operations[Name][0];

/** A failure of the server's, or one of the interface's own, which may have no hint. */
export type Failure = Omit<Api.Failure, "hint"> & Partial<Api.Failure>;

/** A saved exchange, or one that is under way. */
export type Exchange = Omit<Api.Exchange, "model" | "withheld">;

export type SearchMode = Exclude<NonNullable<Arguments<"search">["mode"]>, "literal" | "regex">;

/** Where the person is in an editor, and which of its commands the agent may run. */
export type EditorContext = NonNullable<Arguments<"agent">["editor"]>;

export type LeftOut = Array<Api.Hidden | Api.Skipped>;

/** An event of `ask` or of `agent`. */
export type ChatEvent = Api.AgentEvent | (Api.AnswerEvent & { part?: undefined });

export type Question = Omit<Extract<Api.AgentEvent, { type: "question" }>, "type" | "part">;

/** How `ask` or `agent` ended. The optional fields belong to one of the two. */
export type Outcome = Pick<Api.Answer, keyof Api.Answer & keyof Api.ClosingCard> &
  Partial<Api.Answer & Api.ClosingCard>;
