/** The server's results, as far as the interfaces read them. `/api/openapi.json` has them whole. */

export interface Failure {
  code: string;
  message: string;
  hint?: string | null;
}

export interface Status {
  vault: string;
  notes: number;
  passages: number;
  pending: number;
  model: string;
  generation: number;
  problems: Failure[];
  unmatched_rules?: UnmatchedRule[];
}

/** A hiding rule that hides nothing, and the path that it may have meant. */
export interface UnmatchedRule {
  file: string;
  rule: string;
  nearest: string | null;
}

export interface Via {
  seed: string;
  edge: "link" | "embed" | "relation" | "mention" | "phrase";
  inward: boolean;
  label: string;
  sentence: string;
}

export interface Hit {
  path: string;
  title: string;
  weak: boolean;
  heading: string | null;
  line: number;
  snippet: string;
  /** Start and end of each of the query's words, in code points. */
  marks: [number, number][];
  via: Via | null;
  reason?: string;
}

export type SearchMode = "hybrid" | "keyword" | "semantic";

export interface SearchRequest {
  query: string;
  limit?: number;
  mode?: SearchMode;
  folder?: string;
  tag?: string;
  topic?: string;
}

export interface SearchResults {
  query: string;
  pending: number;
  meaning_missing?: string;
  hits: Hit[];
}

export interface Page {
  path: string;
  title: string;
  properties: Record<string, unknown>;
  body: string;
  line: number;
  line_breaks: boolean;
  part: { text: string; line: number } | null;
}

export interface Graph {
  nodes: { path: string; title: string; kind: string }[];
  edges: { from: string; to: string; line?: number; sentence?: string }[];
}

export interface Topic {
  id: string;
  label: string;
  size: number;
  terms: string[];
  central: string[];
  overview: { path: string; line: number; text: string }[];
  notes: string[];
  subtopics: Topic[];
}

export interface TopicList {
  topics: Topic[];
  unsorted: string[];
}

export interface Source {
  id: string;
  path: string;
  title: string;
  heading: string | null;
  line: number;
  text: string;
}

export interface Problem {
  sentence: string;
  detail: string;
}

export interface Usage {
  input: number;
  output: number;
}

export interface FileChange {
  kind:
    | "created"
    | "changed"
    | "relinked"
    | "moved"
    | "deleted"
    | "restored"
    | "folder_created"
    | "folder_removed";
  path: string;
  from?: string;
}

export interface DiffLine {
  kind: "kept" | "added" | "removed";
  spans: { text: string; changed: boolean }[];
}

export interface Hunk {
  old_line: number;
  new_line: number;
  lines: DiffLine[];
}

export interface FileDiff extends FileChange {
  binary: boolean;
  hunks: Hunk[];
}

export interface Risk {
  kind: "many_moves" | "remote_embed" | "executable" | "instructions";
  text?: string;
}

export type Access = "read" | "ask" | "full";

export interface Proposal {
  run: string;
  number: number;
  by: string;
  risks: Risk[];
  warnings: string[];
  files: (FileChange & { decision: "waiting" | "approved" | "rejected" })[];
  feedback: string | null;
  diffs: FileDiff[];
}

export interface Run {
  run: string;
  title: string;
  started: string;
  state: "no_edits" | "applied" | "partly_undone" | "undone";
  files: (FileChange & { undone: boolean })[];
  waiting: number;
}

export interface Question {
  id: number;
  kind: string;
  text: string;
  options: string[];
}

export interface PlanStep {
  text: string;
  state: string;
}

export type ChatEvent = { part?: string } & (
  | { type: "started"; run: string; conversation: string }
  | { type: "evidence"; sources: Source[]; conversation?: string | null }
  | { type: "text" | "thinking" | "notice" | "message"; text: string }
  | { type: "restart"; reason: string }
  | { type: "tool_call"; id: string; name: string; arguments: unknown }
  | { type: "tool_result"; id: string; is_error: boolean; result: unknown }
  | { type: "approval"; proposal: Proposal }
  | { type: "changed"; diffs: FileDiff[] }
  | ({ type: "question" } & Question)
  | { type: "subtask"; task: string; state: string }
  | { type: "mending" | "decided" }
  | { type: "plan"; steps: PlanStep[] }
  | { type: "review"; round: number; approved: boolean; text: string }
);

/** How `ask` or `agent` ended. The optional fields belong to one of the two. */
export interface Outcome {
  answer: string;
  sources: Source[];
  problems: Problem[];
  usage: Usage;
  conversation: string | null;
  nearest?: string[];
  ending?: "finished" | "stopped" | "limit" | "failed" | "planned";
  /** Set if a plan has steps left. */
  resume?: string | null;
  error?: Failure | null;
  files?: FileChange[];
  broken?: { path: string; line: number; message: string }[];
  unsent?: string[];
}

export interface Conversation {
  id: string;
  name: string;
  updated: string;
}

export interface Exchange {
  question: string;
  answer: string;
  sources: Source[];
  problems: Problem[];
}

export interface ChatStatus {
  model: string | null;
  url: string | null;
  providers: { name: string; url: string | null; key_env: string | null }[];
  tokens: Record<string, Usage & { replies: number }>;
}

export interface AgentOptions {
  commands: { name: string; description: string; hint: string }[];
  skills: { name: string; description: string }[];
  instruction_sets: string[];
  problems: string[];
}

/** Where the person is in an editor, and which of its commands the agent may run. */
export interface EditorContext {
  note?: string;
  selection?: string;
  commands: { id: string; name: string }[];
}

export type LeftOut = { path: string; reason: string }[];

type Nothing = Record<string, never>;
type Setup = { chat: string; chat_url?: string; key?: string };
type Decision = { run: string; number: number; files?: string[] };

/** Each operation's arguments and result. */
export interface Operations {
  status: [Nothing, Status];
  left_out: [Nothing, { hidden: LeftOut; skipped: LeftOut }];
  search: [SearchRequest, SearchResults];
  list: [
    { recent: true; limit: number; folder?: string; tag?: string; topic?: string },
    { total: number; notes: { path: string; title: string; date: string }[] },
  ];
  similar: [{ note: string; limit: number; unlinked?: boolean }, { hits: Hit[] }];
  page: [{ path: string; fragment?: string }, Page];
  read: [
    { note: string; from_line: number; max_chars: number },
    { title: string; text: string; line: number; truncated: boolean },
  ];
  say: [{ path: string; text: string }, { wav: string }];
  resolve: [{ from?: string; targets: string[] }, { paths: (string | null)[] }];
  names: [Nothing, { notes: string[]; tags: string[] }];
  check_edit: [{ path?: string; text: string }, { risks: Risk[] }];
  neighbors: [{ note: string; limit: number }, Graph];
  backlinks: [{ note: string }, Graph];
  topics: [{ levels?: number }, TopicList];
  conversations: [{ search: string }, { conversations: Conversation[] }];
  conversation: [{ conversation: string }, Conversation & { exchanges: Exchange[] }];
  rename_conversation: [{ conversation: string; name: string }, Conversation];
  delete_conversation: [{ conversation: string }, unknown];
  chat_status: [Nothing, ChatStatus];
  chat_models: [Setup, { models: string[] }];
  set_up_chat: [Setup, unknown];
  agent_options: [Nothing, AgentOptions];
  engines: [Nothing, { engines: { name: string; program: string | null }[] }];
  agent_send: [{ run: string; text: string }, unknown];
  agent_reply: [{ run: string; question: number; text: string }, unknown];
  agent_access: [{ run: string; access: Access }, unknown];
  stop_job: [{ job: string }, unknown];
  history: [{ task?: string; limit: number }, { runs: Run[] }];
  run: [{ run: string }, Run & { diffs: FileDiff[]; proposals: Proposal[] }];
  proposals: [Nothing, { proposals: Proposal[] }];
  approve: [Decision, unknown];
  reject: [Decision & { feedback?: string }, unknown];
  undo: [{ run: string; file?: string }, unknown];
  redo: [{ run: string; file?: string }, unknown];
  save_answer: [
    { question: string; answer: string; sources: Source[] },
    { status: "applied" | "proposed"; files: FileChange[] },
  ];
}
