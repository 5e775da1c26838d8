// Generated from /api/openapi.json by tests/cli/server/generated. Do not edit.

/** The body of every response whose status is not 200. */
export type ErrorReply = {
  error: Failure;
};

/** Any error, as its caller sees it. */
export type Failure = {
  /** A stable name for programs to act on. */
  code: string;
  /** What went wrong. */
  message: string;
  /** What to do about it. */
  hint: (string | null);
  /** The parts of the message that vary, by name, for an interface that words it itself. Tools get none. */
  values?: Record<string, string>;
};

/** What a search found. */
export type SearchResults = {
  /** The query as given. */
  query: string;
  /** How many passages have no vector yet, and so are found by their words alone. */
  pending: number;
  /** Why the search went by words alone, if it did against its mode. */
  meaning_missing?: string;
  /** The folders and tags that were asked for and that no note has, and the vaults that were left out. */
  warnings?: Array<string>;
  /** In the modes `literal` and `regex`, how many lines match, those past the limit included. */
  total?: number;
  /** One hit per note, best first. In the modes `literal` and `regex`, one per line. */
  hits: Array<Hit>;
};

/** A note that was found, at its best passage. */
export type Hit = {
  /** The name of the note's vault, if it is one of several. */
  vault?: string;
  /** The note's path. */
  path: string;
  /** The note's title. */
  title: string;
  /** The note's date: from a property or its name, else of its last change. */
  date: string;
  /** Whether the note states no date, so that `date` does not say when it was written. */
  undated?: boolean;
  /** Higher is better. Only comparable within one reply. */
  score: number;
  /** Whether it is merely the nearest thing in a vault that may have nothing on the subject. */
  weak: boolean;
  /** The heading above the snippet. */
  heading: (string | null);
  /** The line of the snippet, from 1. */
  line: number;
  /** The best sentences of the best passage, as plain text. */
  snippet: string;
  /** Where the query's words stand in the snippet: start and end, counted in characters. */
  marks: Array<[number, number]>;
  /** How the graph led here, if it did. */
  via: (Via | null);
  /** Why a note is similar. */
  reason?: string;
  /** The same, as codes and values. */
  coded_reasons?: Array<Notice>;
};

/** The step from a better hit that led to this one. */
export type Via = {
  /** The path of the hit that it started from. */
  seed: string;
  /** The name of that hit's vault, if it is another than this note's. */
  vault?: string;
  /** What made the edge. */
  edge: EdgeKind;
  /** Whether this note holds the link or mention, and not the seed. */
  inward: boolean;
  /** The relation, name or phrase. */
  label: string;
  /** The sentence that made the edge. */
  sentence: string;
};

/** What made an edge. */
export type EdgeKind = ("relation" | "link" | "embed" | "mention" | "phrase" | "tag");

/** Something that the person is told: in English, and as a code with values for any other wording. */
export type Notice = {
  /** A stable name for what is said. */
  code: string;
  /** All of it in English. */
  text: string;
  /** The parts that vary, by name. */
  values?: Record<string, string>;
  /** The failure behind it, if there is one. */
  cause?: Notice;
};

/** The result of `read`. */
export type NoteTexts = {
  /** The note's path. */
  path: string;
  /** The note's title. */
  title: string;
  /** The Markdown, as written. */
  text: string;
  /** The first line of the text, from 1. */
  line: number;
  /** The last line of the text. */
  end_line: number;
  /** How many lines the whole note has. */
  total_lines: number;
  /** Whether the size cap cut the text short. The rest starts after `end_line`. */
  truncated: boolean;
  /** The hash of the whole file, which an edit of it must name. */
  hash: ContentHash;
  /** The further notes, in the order in which they were asked for. */
  more?: Array<NoteText>;
};

/** The BLAKE3 hash of a file's bytes. It is written as hex. */
export type ContentHash = string;

/** Text of a note as it is on disk now. */
export type NoteText = {
  /** The note's path. */
  path: string;
  /** The note's title. */
  title: string;
  /** The Markdown, as written. */
  text: string;
  /** The first line of the text, from 1. */
  line: number;
  /** The last line of the text. */
  end_line: number;
  /** How many lines the whole note has. */
  total_lines: number;
  /** Whether the size cap cut the text short. The rest starts after `end_line`. */
  truncated: boolean;
  /** The hash of the whole file, which an edit of it must name. */
  hash: ContentHash;
};

/** A page of notes. */
export type NoteList = {
  /** How many notes pass, on all pages. */
  total: number;
  /** The notes of this page. */
  notes: Array<ListedNote>;
  /** The folders and tags that were asked for and that no note has. */
  warnings?: Array<string>;
};

/** A note in a list. */
export type ListedNote = {
  /** Its path. */
  path: string;
  /** Its title. */
  title: string;
  /** The date in its properties or name, else of its last change. */
  date: string;
  /** Its tags. */
  tags: Array<string>;
};

/** The notes like one. */
export type SimilarNotes = {
  /** The vault of the note that was asked about, if it is one of several. */
  vault?: string;
  /** The path of that note. */
  note: string;
  /** How many passages have no vector yet. */
  pending: number;
  /** Why meaning played no part, if the store of vectors failed. */
  meaning_missing?: string;
  /** The vaults that were left out. */
  warnings?: Array<string>;
  /** Best first, each with its matching passage and a reason. */
  hits: Array<Hit>;
};

/** The near copies in a vault. */
export type Duplicates = {
  /** How many passages have no vector yet. Their notes are not compared. */
  pending: number;
  /** The closest pairs first. */
  pairs: Array<Pair>;
};

/** Two notes that say nearly the same. */
export type Pair = {
  /** Their paths. */
  paths: [string, string];
  /** How much of their wording they share, from 0 to 1. */
  overlap: number;
};

/** The passages that bear on a question. */
export type Evidence = {
  /** How they were chosen. */
  basis: Basis;
  /** False if the vault seems to hold no answer, and the passages are merely the nearest. */
  found: boolean;
  /** The passages, best first. Cite them as [S1]. */
  sources: Array<Source>;
  /** About how many tokens they make. */
  tokens: number;
  /** What the passages do not say themselves: the days that were asked about, or the topics. */
  context?: string;
  /** Links in the question that lead to no note. */
  unresolved?: Array<string>;
  /** How many passages have no vector yet, and so are found by their words alone. */
  pending: number;
  /** Why the search went by words alone, if it did. */
  meaning_missing?: string;
  /** The vaults that were left out. */
  warnings?: Array<string>;
};

/** How the passages were chosen. */
export type Basis = ("search" | "selection" | "topics" | "computed");

/** Lines of one note, under an id that an answer can cite. */
export type Source = {
  /** `S1`, `S2` and so on. */
  id: string;
  /** The name of the note's vault, if it is one of several. */
  vault?: string;
  /** That vault's id, unless it is the vault that keeps the conversation. */
  vault_id?: string;
  /** The note. */
  path: string;
  /** The note's title. */
  title: string;
  /** The heading that the lines stand under. */
  heading: (string | null);
  /** The first line, counted from 1. */
  line: number;
  /** The last line. */
  end_line: number;
  /** The note's date, if it states one or the question turns on dates. */
  date?: string;
  /** The lines as they stand in the note. */
  text: string;
};

/** An answer and what it stands on. */
export type Answer = {
  /** The text. An id such as [S1] follows each claim, and [unverified: …] each that failed the check. */
  answer: string;
  /** The evidence for this question, and any earlier passage that the answer cites. */
  sources: Array<Source>;
  /** The ids that the answer cites. */
  cited: Array<string>;
  /** The faults that the check found after the model's one try at repair, and its advice. */
  problems: Array<CitationProblem>;
  /** False if the vault seems to hold no answer. Any lines that the text cites are then merely the closest. */
  found: boolean;
  /** Whether it is an answer, only the closest lines, or nothing. */
  verdict: Verdict;
  /** The notes that came nearest, if it holds none. One that is not in the first vault is `VAULT:PATH`. */
  nearest: Array<string>;
  /** What the person should know, such as a part of the search that failed. */
  notices: Array<string>;
  /** The model that wrote it; none if it is quoted. */
  model: (string | null);
  /** The tokens that it cost. */
  usage: Usage;
  /** The id of the conversation, if that is saved. */
  conversation: (string | null);
};

/** A fault that the check found, or its advice. */
export type CitationProblem = {
  /** What kind it is. */
  kind: CitationProblemKind;
  /** The sentence, as the model wrote it. */
  sentence: string;
  /** The problem in words. */
  detail: string;
  /** The words at fault. Empty if it is the whole sentence. */
  words: string;
  /** Whether it is only worth a look. Advice is not marked in the text, and stops no edit. */
  advice: boolean;
};

/** What is wrong with a sentence. */
export type CitationProblemKind = ("unknown_id" | "unknown_link" | "quotation" | "number" | "name" | "unsupported" | "negated" | "uncited");

/** Whether the notes hold an answer. */
export type Verdict = ("answered" | "closest" | "nothing");

/** Tokens spent. */
export type Usage = {
  /** The whole prompt, cached or not. */
  input: number;
  /** The reply, with its reasoning. */
  output: number;
  /** The part of `input` that the provider read from its cache. */
  cached: number;
};

/** What happens while an answer is made. The [`Answer`](super::Answer) at the end replaces any text shown before. */
export type AnswerEvent = ({
  type: "evidence";
  /** The passages, under their ids in this conversation. */
  sources: Array<Source>;
  /** The id of the conversation, if that is saved. It holds the question even if no answer follows. */
  conversation: (string | null);
} | {
  type: "text";
  /** The new words. */
  text: string;
} | {
  type: "passed";
  /** The sentences that follow those passed before. */
  text: string;
} | {
  type: "thinking";
  /** The new words. */
  text: string;
} | {
  type: "restart";
  /** Why. */
  reason: string;
} | Notice & {
  type: "notice";
});

/** A model's overview of a topic. */
export type TopicSummary = {
  /** The text, checked and marked like any answer. */
  text: string;
  /** The passages that it cites. */
  sources: Array<Source>;
  /** What the check found. */
  problems: Array<CitationProblem>;
  /** The model that wrote it. */
  model: string;
  /** What it cost when it was written. */
  usage: Usage;
};

/** What became of an edit. */
export type Edited = {
  /** What it has broken, which the run should mend. */
  broken?: Array<Problem>;
  /** What to do next, if nothing was written. */
  next?: string;
  /** On the person's preview: what to pass as `confirm` to make exactly this edit. */
  confirm?: ContentHash;
} & (Applied & {
  status: "applied";
} | Proposal & {
  status: "proposed";
} | Preview & {
  status: "preview";
});

/** What happens to one file or folder. */
export type FileChange = {
  /** What happens. */
  kind: ChangeKind;
  /** Where it is afterwards; for a deletion, where it was. */
  path: string;
  /** Where a moved or restored file was. */
  from?: string;
  /** Where in the trash a deleted file lies. */
  trash?: string;
  /** It is a hidden note. Tools are never shown such an entry. */
  hidden?: boolean;
};

/** The kinds of [`FileChange`]. */
export type ChangeKind = ("created" | "changed" | "relinked" | "moved" | "deleted" | "restored" | "folder_created" | "folder_removed");

/** What one call changed in the vault. */
export type Applied = {
  /** The id of the run. */
  run: string;
  /** The run's task or command. */
  title: string;
  /** What happened to each file that is not hidden. */
  files: Array<FileChange>;
  /** What could not be mended, such as an old name in a query. */
  warnings: Array<string>;
};

/** Why a plan needs approval. */
export type Risk = ({
  kind: "many_moves";
  files: number;
} | {
  kind: "many_notes";
  files: number;
} | {
  kind: "remote_embed";
  path: string;
  text: string;
} | {
  kind: "executable";
  path: string;
  text: string;
} | {
  kind: "instructions";
  path: string;
});

/** One file of a [`Proposal`]. Repaired links share the fate of the move that they belong to. */
export type ProposedFile = {
  /** What happens. */
  kind: ChangeKind;
  /** Where it is afterwards; for a deletion, where it was. */
  path: string;
  /** Where a moved or restored file was. */
  from?: string;
  /** Where in the trash a deleted file lies. */
  trash?: string;
  /** It is a hidden note. Tools are never shown such an entry. */
  hidden?: boolean;
  /** What has been decided. */
  decision: Decision;
};

/** What became of a proposed edit. */
export type Decision = ("waiting" | "approved" | "rejected");

/** A plan that was held for approval. */
export type Proposal = {
  /** The id of its run. */
  run: string;
  /** Its number in the run, from 1. */
  number: number;
  /** Who proposed it. */
  by: string;
  /** Why it would need approval even under full access. */
  risks: Array<Risk>;
  /** What it cannot mend. */
  warnings: Array<string>;
  /** What it would do to each file. */
  files: Array<ProposedFile>;
  /** What the person said on turning it down. */
  feedback: (string | null);
};

/** One file's change in full. It prints as a unified diff. */
export type FileDiff = {
  /** What happens. */
  kind: ChangeKind;
  /** Where it is afterwards; for a deletion, where it was. */
  path: string;
  /** Where a moved or restored file was. */
  from?: string;
  /** Where in the trash a deleted file lies. */
  trash?: string;
  /** It is a hidden note. Tools are never shown such an entry. */
  hidden?: boolean;
  /** It is not text, so there are no hunks. */
  binary: boolean;
  /** The changed lines, with three around them. */
  hunks: Array<Hunk>;
};

/** Lines that lie together. */
export type Hunk = {
  /** The number of its first line before the edit, from 1. */
  old_line: number;
  /** And after it. */
  new_line: number;
  /** In order. */
  lines: Array<DiffLine>;
};

/** A line of a [`Hunk`], without its line end. */
export type DiffLine = {
  /** Kept, added or removed. */
  kind: LineKind;
  /** Its text, in parts. */
  spans: Array<Span>;
};

/** What an edit does to a line. */
export type LineKind = ("kept" | "added" | "removed");

/** Part of a [`DiffLine`]. */
export type Span = {
  /** The words. */
  text: string;
  /** They are what differs between a removed line and the one that takes its place. */
  changed: boolean;
};

/** What an edit would do. */
export type Preview = {
  /** Always null: no run has been started. */
  run: (string | null);
  /** What the run would be called. */
  title: string;
  /** The diff of each file that is not hidden. */
  files: Array<FileDiff>;
  /** What it could not mend. */
  warnings: Array<string>;
};

/** Something that a run left broken. */
export type Problem = {
  /** The note that needs mending. */
  path: string;
  /** The line, from 1. */
  line: number;
  /** What kind of thing it is. */
  kind: ProblemKind;
  /** What is wrong, in words. */
  message: string;
};

/** The kinds of [`Problem`]. */
export type ProblemKind = ("open_fence" | "ragged_table" | "invalid_properties" | "dead_link");

/** The topics of a vault. */
export type TopicList = {
  /** Largest first. */
  topics: Array<Topic>;
  /** Notes that are tied to no topic. */
  unsorted: Array<string>;
  /** How many passages have no vector yet. Notes without any are placed by links and words alone. */
  pending: number;
  /** Why meaning played no part, if the store of vectors failed. */
  meaning_missing?: string;
};

/** Three or more notes that belong together. */
export type Topic = {
  /** `t1`, `t2`…: stays the same while the vault changes, and is never given to another topic. */
  id: string;
  /** A name, made of the titles, tags and words that set these notes apart. */
  label: string;
  /** How many notes it has. */
  size: number;
  /** The phrases that set it apart, the most telling first. */
  terms: Array<string>;
  /** The notes most tied to the rest, the most central first. */
  central: Array<string>;
  /** Sentences from the central notes. [`find`] keeps no text, and leaves this to its caller. */
  overview: Array<Quote>;
  /** The topics on the same level that this one is most tied to. */
  bridges: Array<Bridge>;
  /** The path of every member, those of subtopics too, the most central first. */
  notes: Array<string>;
  /** Its parts, largest first. */
  subtopics: Array<Topic>;
};

/** A sentence from a note. */
export type Quote = {
  /** The note. */
  path: string;
  /** The line, counted from 1. */
  line: number;
  /** The sentence, without its markup. */
  text: string;
};

/** Where a topic touches another. */
export type Bridge = {
  /** The other topic's id. */
  topic: string;
  /** The other topic's label. */
  label: string;
  /** This topic's end of the strongest tie between the two. */
  from: string;
  /** The other topic's end of it. */
  to: string;
};

/** A part of the graph. Both ends of every edge are among its nodes. */
export type Subgraph = {
  /** The nodes. The note that was asked about is the first, at depth 0. */
  nodes: Array<Node>;
  /** The edges, each pointing the way that it was written. */
  edges: Array<Edge>;
  /** The loops that these edges make in a hierarchy. */
  cycles?: Array<Cycle>;
  /** Whether a limit left nodes out. */
  truncated?: boolean;
};

/** A note, or something that a note points at. */
export type Node = {
  /** The file's path; for a missing note, the link's target as written; for a tag, `#name`. */
  path: string;
  /** The name to show. */
  title: string;
  /** What the node stands for. */
  kind: NodeKind;
  /** The note's classes, from its `type` and `categories` properties. */
  classes?: Array<string>;
  /** Steps from the note at which a walk began. */
  depth?: number;
  /** The label of the note's top-level topic. */
  topic?: string;
};

/** What a node stands for. */
export type NodeKind = ("note" | "attachment" | "missing" | "tag");

/** An edge, pointing the way that it was written. */
export type Edge = {
  /** The note whose text made the edge. */
  from: string;
  /** The node that it points at. */
  to: string;
  /** What made it. */
  kind: EdgeKind;
  /** The name of a typed relation. */
  relation?: string;
  /** The line in `from`, counted from 1. */
  line?: number;
  /** The sentence that made it. */
  sentence?: string;
};

/** Notes that a hierarchy puts above themselves. */
export type Cycle = {
  /** The transitive relation that loops. */
  relation: string;
  /** The notes that it leads from each to every other. */
  notes: Array<string>;
};

/** The links that lead nowhere. */
export type BrokenLinks = {
  /** The nodes. The note that was asked about is the first, at depth 0. */
  nodes: Array<Node>;
  /** The edges, each pointing the way that it was written. */
  edges: Array<Edge>;
  /** The loops that these edges make in a hierarchy. */
  cycles?: Array<Cycle>;
  /** Whether a limit left nodes out. */
  truncated?: boolean;
  /** What they point at: by kind, and then the most linked first. */
  targets: Array<BrokenTarget>;
};

/** Something that links point at and that is not there. */
export type BrokenTarget = {
  /** As the first link writes it. For a heading, the note's path, `#` and the heading. */
  target: string;
  /** What is missing. */
  kind: BrokenKind;
  /** The notes that link to it. */
  notes: Array<string>;
  /** The file, or heading of one, that was probably meant. */
  meant: (string | null);
};

/** What is missing at the end of a link. */
export type BrokenKind = ("note" | "heading" | "attachment");

/** A graph in a file format. */
export type Export = {
  /** The file's content. */
  text: string;
  /** How many nodes it has. */
  nodes: number;
  /** How many edges it has. */
  edges: number;
};

/** The classes and relations that a vault uses. */
export type VaultOntology = {
  /** The values of `type` and `categories`, the most used first. */
  classes: Array<ClassUse>;
  /** The relations that are stated somewhere or declared, the most used first. */
  relations: Array<RelationUse>;
  /** Loops in its hierarchies. */
  cycles: Array<Cycle>;
};

/** A class. */
export type ClassUse = {
  /** Its name. */
  name: string;
  /** How many notes state it, templates aside. */
  notes: number;
};

/** A relation. */
export type RelationUse = {
  /** The property or inline field that states it. */
  name: string;
  /** The name that states it from the other end. A relation that is its own inverse is symmetric. */
  inverse: (string | null);
  /** Whether it holds from A to C when it holds from A to B and from B to C. */
  transitive: boolean;
  /** How many links state it under this name. */
  links: number;
};

/** The state of the index and of what keeps it current. It tells tools nothing of hidden files. */
export type LiveStatus = {
  /** The vault's folder. */
  vault: string;
  /** Markdown notes in the index. */
  notes: number;
  /** Documents and canvases in the index. */
  documents: number;
  /** Documents that wait to be read. */
  pending_documents: number;
  /** Passages in the index. */
  passages: number;
  /** Passages still without a vector. */
  pending: number;
  /** The embedding model's name. */
  model: string;
  /** Grows whenever indexed text changes. */
  generation: number;
  /** Whether a process keeps the index current. */
  watched: boolean;
  /** How this process learns of changes, if it watches. */
  watching: (WatchMode | null);
  /** What keeps text or vectors from being current. */
  problems: Array<Failure>;
  /** Hiding rules that match no file or folder. Only the person is told. */
  unmatched_rules?: Array<UnmatchedRule>;
  /** The device that asks, if one does. */
  device?: OwnDevice;
  /** The other vaults that the caller reaches. */
  others: Array<OtherVault>;
  /** The folder of the index. */
  index?: string;
  /** The servers that hold the vectors, or `embedded`. */
  store?: string;
  /** The file of the settings. */
  settings?: string;
  /** How many files are hidden. */
  hidden_files?: number;
  /** Only on request: a script's output may end up anywhere. */
  hidden?: Array<Hidden>;
  /** The files that could not be read. */
  skipped?: Array<Skipped>;
};

/** How a watcher learns of changes. */
export type WatchMode = ("starting" | "events" | "polling" | "standby");

/** A rule that matches no file or folder. For the person alone. */
export type UnmatchedRule = {
  /** The file that holds it. */
  file: string;
  /** The rule as it is written. */
  rule: string;
  /** The path that is most like it. A folder's ends in `/`. */
  nearest: (string | null);
};

/** What a paired device is told of itself. */
export type OwnDevice = {
  /** Its id. */
  id: string;
  /** Its name. */
  name: string;
  /** What it may change in this vault. */
  access: Access;
};

/** What a run may do. */
export type Access = ("read" | "ask" | "full");

/** What a client needs to notice that another vault has changed. */
export type OtherVault = {
  /** What a request names it by. */
  name: string;
  /** Changes whenever its index does. None while it is missing. */
  generation: (number | null);
};

/** A hidden file. */
export type Hidden = {
  /** Its vault path. */
  path: string;
  /** What hides it, in the same words for all files under one rule. */
  reason: string;
};

/** Something that was passed over. */
export type Skipped = {
  /** Its vault path. */
  path: string;
  /** Why. */
  reason: string;
};

/** The files that are not in the index, and why. For the person alone. */
export type LeftOut = {
  /** Files that the gate hides. */
  hidden: Array<Hidden>;
  /** Files that could not be read. */
  skipped: Array<Skipped>;
  /** Each of their reasons once, with its code and values. */
  reasons: Array<Notice>;
};

/** What notegraph makes of one file. */
export type Explanation = {
  /** Its path. */
  path: string;
  /** How many passages of it the index has. */
  passages: number;
  /** How many of them have a vector. Boilerplate gets none. */
  embedded: number;
  /** What is malformed in it. */
  problems: Array<string>;
  /** How it fares for the query. */
  ranking: (Ranking | null);
} & ({
  state: "visible";
} | {
  state: "hidden";
  reason: string;
} | {
  state: "control";
} | {
  state: "skipped";
  reason: string;
} | {
  state: "missing";
});

/** How a note fares for a query. */
export type Ranking = {
  /** Its place from 1, if it is among the first hundred. */
  rank: (number | null);
  /** Its score. */
  score: number;
  /** The first hit and its score. */
  best: ([string, number] | null);
  /** Whether it passes the query's filters. */
  passes_filters: boolean;
  /** The filters that leave it out, each as a query would have it or as `folder`, `tag` or `topic` and a name. */
  excluded_by: Array<string>;
  /** Whether it ranks lower as a template or by the vault's settings. */
  demoted: boolean;
  /** What its own score is made of. */
  signals: Signals;
  /** The query's words that it has. */
  has: Array<string>;
  /** The query's words of which it has only a longer word or another spelling. */
  has_similar: Array<string>;
  /** The query's words that it lacks. */
  lacks: Array<string>;
  /** The step through the graph that raised it. */
  via: (Via | null);
};

/** What a note's score is made of. Each part is about 0 to 1. */
export type Signals = {
  /** BM25 of its text, as a share of the most that the query allows. */
  text: number;
  /** BM25 of its best passage. */
  passage: number;
  /** The share of the query's words that its names have. */
  name_words: number;
  /** The share of the query's words that it has anywhere. */
  coverage: number;
  /** The share of the query's words that stand together in one paragraph. */
  paragraph: number;
  /** The share of the query that is one of its names, word for word. */
  named: number;
  /** How like one of its names the whole query is: 1 if it is one. */
  likeness: number;
  /** The share of the query's quotations that it has. */
  quoted: number;
  /** Closeness in meaning of its best passage, its first, and all together. Absent with no vector. */
  meaning: ([number, number, number] | null);
  /** Whether its date lies in the period that the query speaks of. Absent if that speaks of none. */
  in_period: (boolean | null);
};

/** The result of `vaults`. */
export type VaultList = {
  /** In the order in which they were given. */
  vaults: Array<VaultState>;
};

/** One of the vaults that are served. */
export type VaultState = {
  /** What a request names it by. */
  name: string;
  /** Whether it answers. A request that names one that does not is told why. */
  is_present: boolean;
};

/** The result of `conversations`. */
export type ConversationList = {
  /** The latest first. */
  conversations: Array<ConversationSummary>;
};

/** A conversation in a list. */
export type ConversationSummary = {
  /** What to resume it by. */
  id: string;
  /** The name that it was given, or the start of its first question. */
  name: string;
  /** When it began. */
  created: string;
  /** When it was last added to. */
  updated: string;
  /** How many questions it holds. */
  questions: number;
  /** The tokens that it has cost. */
  usage: Usage;
};

/** A whole conversation. */
export type Transcript = {
  /** What to resume it by. */
  id: string;
  /** The name that it was given, or the start of its first question. */
  name: string;
  /** When it began. */
  created: string;
  /** When it was last added to. */
  updated: string;
  /** How many questions it holds. */
  questions: number;
  /** The tokens that it has cost. */
  usage: Usage;
  /** Oldest first. */
  exchanges: Array<Exchange>;
};

/** A question and its answer. */
export type Exchange = {
  /** As the person typed it. */
  question: string;
  /** Empty if it failed or was stopped. */
  answer: string;
  /** The model that answered; none for a quoted answer. */
  model: (string | null);
  /** The passages that the answer cites, or the words before it. */
  sources: Array<Source>;
  /** What the check found. */
  problems: Array<CitationProblem>;
  /** Whether the answer is left out, because it drew on a note that is now hidden. */
  withheld: boolean;
  /** What happened between the question and the answer, and how it ended. */
  course: Course;
};

/** All that a chat shows of a turn besides its question and its answer. */
export type Course = {
  /** The agent's run, which holds its edits and proposals. */
  run: (string | null);
  /** What happened before the answer, in order. */
  steps: Array<Step>;
  /** How it ended. None while it goes on, and if that was not recorded. */
  ending: (Ending | null);
  /** Why, unless it finished or was stopped. */
  failure: (Notice | null);
  /** Whether the notes hold an answer. The agent gives none. */
  verdict: (Verdict | null);
  /** The answer without the English sentences that state the verdict, if it has any. */
  body: (string | null);
  /** The notes that came nearest, if there is no answer. */
  nearest: Array<string>;
  /** What the run broke and did not mend. */
  broken: Array<Problem>;
  /** Whether the run's plan has steps left. */
  can_resume: boolean;
  /** The tokens that it cost. */
  usage: Usage;
  /** Whether steps are left out, because they may hold text of a note that is now hidden. */
  is_redacted: boolean;
};

/** Something that happened between a question and its answer. */
export type Step = {
  /** Where it happened, such as `step 2` or `subtask 1`, if not in the main conversation. */
  part?: string;
} & ({
  type: "text";
  text: string;
} | {
  type: "thinking";
  text: string;
} | Notice & {
  type: "notice";
} | {
  type: "message";
  text: string;
} | {
  type: "tool";
  id: string;
  name: string;
  subject: string;
  arguments: string;
  result: (string | null);
  is_error: boolean;
} | {
  type: "approval";
  number: number;
  is_decided: boolean;
} | {
  type: "changed";
  diffs: Array<FileDiff>;
} | {
  type: "question";
  id: number;
  kind: QuestionKind;
  text: string;
  options: Array<string>;
  reply: (string | null);
} | {
  type: "plan";
  steps: Array<PlanStep>;
} | {
  type: "review";
  round: number;
  approved: boolean;
  text: string;
});

/** Why the person is asked. */
export type QuestionKind = ("model" | "limit" | "plan" | "editor" | "consent");

/** One step of a plan. */
export type PlanStep = {
  /** What is to be done. */
  text: string;
  /** How it stands. */
  state: StepState;
  /** The moves that it consists of, which `text` lists too. Approving the plan approves them. */
  moves?: Array<PlannedMove>;
};

/** How a step or subtask stands. */
export type StepState = ("waiting" | "running" | "done" | "proposed" | "failed");

/** A move in a plan. */
export type PlannedMove = {
  /** The file's path. */
  from: string;
  /** Its new path. */
  to: string;
};

/** How a run ended. */
export type Ending = ("finished" | "stopped" | "limit" | "planned" | "failed");

/** The result of `chat_status`. */
export type ChatStatus = {
  /** `PROVIDER:MODEL`, if one is chosen. */
  model: (string | null);
  /** The address of its provider, if that is not the usual one. */
  url: (string | null);
  /** The providers on offer. */
  providers: Array<Provider>;
  /** The tokens spent, by model. */
  tokens: Record<string, Total>;
};

/** A service or program that serves chat models. */
export type Provider = {
  /** What the person types before the colon. */
  name: string;
  /** The format that it speaks. */
  protocol: Protocol;
  /** Where it is, unless the person says otherwise. */
  url: (string | null);
  /** The variable that holds the key for `url`, where one is needed. */
  key_env: (string | null);
};

/** The format that a server speaks. */
export type Protocol = ("anthropic" | "responses" | "chat" | "mistral" | "gemini" | "ollama");

/** All that one model has been used for. */
export type Total = {
  /** How many replies it gave. */
  replies: number;
  /** The whole prompt, cached or not. */
  input: number;
  /** The reply, with its reasoning. */
  output: number;
  /** The part of `input` that the provider read from its cache. */
  cached: number;
};

/** The result of `chat_models`. */
export type ModelList = {
  /** Their names, sorted. */
  models: Array<string>;
};

/** The result of `set_up_chat`. */
export type ChatSetUp = {
  /** How the model answered. The model `none` is not tried. */
  trial: (Trial | null);
};

/** How a model answered a greeting. */
export type Trial = {
  /** `provider:model`. */
  model: string;
  /** Where it is. */
  origin: string;
  /** What it said. */
  reply: string;
  /** How long it took. */
  seconds: number;
  /** What it cost. */
  usage: Usage;
};

/** A table of notes, files or tasks. */
export type FindResults = {
  /** How many pass, however many are listed. */
  total: number;
  /** The names of the columns. */
  columns: Array<string>;
  /** What a base calls each column. */
  titles?: Array<string>;
  /** The rows, group after group. */
  rows: Array<FoundRow>;
  /** The groups, if rows were grouped. */
  groups?: Array<Group>;
  /** Summaries of all rows, under names such as `price:sum`. */
  summaries?: Record<string, unknown>;
  /** The base's view that ran. */
  view?: string;
  /** All views of the base. */
  views?: Array<string>;
  /** What may make the table differ from what was meant. */
  warnings?: Array<string>;
};

/** A row of a table. */
export type FoundRow = {
  /** Its file. */
  path: string;
  /** The place of its group among the groups, from 0. */
  group?: number;
  /** Its value in each column. */
  values: Record<string, unknown>;
};

/** The rows that share a value. */
export type Group = {
  /** That value, or null for the rows without one. */
  value: unknown;
  /** How many rows it has. */
  count: number;
  /** Summaries of those rows. */
  summaries?: Record<string, unknown>;
};

/** The result of `read_canvas`. */
export type Canvas = {
  path: string;
  /** The cards, each after those whose arrows point to it, and otherwise from the top down. */
  cards: Array<Card>;
  /** The arrows between cards. One that ends at a group stands for each card in the group. */
  arrows: Array<Arrow>;
  /** Whether the arrows run in a circle, so that no order can follow them all. */
  has_cycle: boolean;
};

/** A card of a canvas. */
export type Card = {
  /** What it holds. */
  kind: CardKind;
  /** Its Markdown, the path of its file, or its web address. */
  text: string;
  /** The labels of the groups around it, outermost first, joined by `/`. */
  folder: string;
};

/** What a [`Card`] holds. */
export type CardKind = ("file" | "task" | "text" | "link");

/** An arrow between two cards. */
export type Arrow = {
  /** The place of its first card among the cards, from 0. */
  from: number;
  /** The place of the card that it points to. */
  to: number;
  /** What is written on it. */
  label: (string | null);
  /** False for a line with no head, or with two. */
  directed: boolean;
};

/** The result of `link_choices`. */
export type LinkChoices = {
  /** The note's path. */
  note: string;
  /** Where it names another note, or another names it, without a link. */
  mentions: Array<Mention>;
  /** Similar notes that it is not linked with. */
  suggestions: Array<Hit>;
};

/** A place where one note names another without linking to it. */
export type Mention = {
  /** The note with the words in it. */
  from: string;
  /** The note that they name. */
  to: string;
  /** The name as it stands there. */
  words: string;
  /** Its line, from 1. */
  line: number;
  /** The sentence that it stands in. */
  sentence: string;
};

/** The tags of a vault. */
export type TagList = {
  /** The most used first. */
  tags: Array<TagCount>;
  /** Pairs that are probably one tag. */
  alike: Array<AlikeTags>;
};

/** A tag that is in use. */
export type TagCount = {
  /** As most notes write it, without `#`. */
  tag: string;
  /** How many notes have it. Tags nested under it are counted apart. */
  count: number;
};

/** Two tags that are probably one. */
export type AlikeTags = {
  /** The one that is used less. */
  tag: TagCount;
  /** The one to merge it into. */
  into: TagCount;
};

/** The result of `suggest_tags`. */
export type TagSuggestions = {
  /** Best first. */
  tags: Array<SuggestedTag>;
};

/** A tag of the vault that would suit a note. */
export type SuggestedTag = {
  /** Without `#`. */
  tag: string;
  /** From 0 to 1. Higher is better. */
  score: number;
  /** Why, in words. */
  reason: string;
};

/** The result of `daily`. */
export type DailyNote = {
  /** The day. */
  day: string;
  /** Where its note is, or would be made. */
  path: string;
  /** The note, if there is one. */
  note: (NoteText | null);
};

/** The result of `missing_links`. */
export type MissingLinks = {
  /** Best first. */
  links: Array<MissingLink>;
};

/** A link that would be worth adding. */
export type MissingLink = {
  /** The note that would get the link. */
  from: string;
  /** The note that it would lead to. */
  to: string;
  /** The words that would become the link. Without them it goes under "Related". */
  words: (string | null);
  /** Their line, from 1. */
  line: (number | null);
  /** Higher is better. */
  score: number;
  /** The sentence with those words, or why else the notes belong together. */
  reason: string;
};

/** The result of `review`. */
export type Review = {
  /** What most needs attention comes first. */
  items: Array<ReviewItem>;
  /** Whether the limit has left some out. */
  has_more: boolean;
  /** How many items the person has dismissed so far. */
  dismissed: number;
  /** What could not be looked for. */
  warnings?: Array<string>;
};

/** Something untidy. */
export type ReviewItem = {
  /** The same in each review, for `dismiss`. */
  id: string;
  /** What kind of thing it is. */
  kind: ItemKind;
  /** What is wrong, in words. */
  problem: string;
  /** The same, as a code and values. */
  coded_problem: Notice;
  /** The notes that it is about. */
  notes: Array<string>;
  /** What the fix does, in words. */
  action: (string | null);
  /** The same, as a code and values. */
  coded_action: (Notice | null);
  /** The fix, if one is known. */
  fix: (Fix | null);
};

/** The kinds of [`ReviewItem`]. */
export type ItemKind = ("duplicate" | "broken_link" | "alike_tags" | "missing_link" | "orphan");

/** An operation and its arguments. */
export type Fix = ({
  operation: "merge";
  arguments: Merge;
} | {
  operation: "fix_links";
  arguments: FixLinks;
} | {
  operation: "rename_tag";
  arguments: RenameTag;
} | {
  operation: "add_links";
  arguments: AddLinks;
});

/** The arguments of `merge`. */
export type Merge = {
  /** The note that goes. */
  from: string;
  /** The note that stays. */
  into: string;
  /** Show the diffs and change nothing. */
  dry_run?: boolean;
  /** Edit more than 20 notes without a preview. It counts only with the person's token. */
  yes?: boolean;
  /** The `confirm` of a preview, to make the edit if it is still the one that was shown. */
  confirm?: ContentHash;
};

/** The arguments of `fix_links`. */
export type FixLinks = {
  /** What to mend. */
  fixes: Array<LinkFix>;
  /** Show the diffs and change nothing. */
  dry_run?: boolean;
  /** Edit more than 20 notes without a preview. It counts only with the person's token. */
  yes?: boolean;
  /** The `confirm` of a preview, to make the edit if it is still the one that was shown. */
  confirm?: ContentHash;
};

/** A broken target, and what its links are to lead to. */
export type LinkFix = {
  /** As `broken` lists it. */
  target: string;
  /** The default is its `meant`. */
  to?: string;
};

/** The arguments of `rename_tag`. */
export type RenameTag = {
  /** The tag. */
  old: string;
  /** Its new name, or a tag to merge it into. */
  new: string;
  /** Show the diffs and change nothing. */
  dry_run?: boolean;
  /** Edit more than 20 notes without a preview. It counts only with the person's token. */
  yes?: boolean;
  /** The `confirm` of a preview, to make the edit if it is still the one that was shown. */
  confirm?: ContentHash;
};

/** The arguments of `add_links`. */
export type AddLinks = {
  /** As `missing_links` lists them. */
  links: Array<NewLink>;
  /** Show the diffs and change nothing. */
  dry_run?: boolean;
  /** Edit more than 20 notes without a preview. It counts only with the person's token. */
  yes?: boolean;
  /** The `confirm` of a preview, to make the edit if it is still the one that was shown. */
  confirm?: ContentHash;
};

/** A link to add. */
export type NewLink = {
  /** The note that gets it. */
  from: string;
  /** The note that it leads to. */
  to: string;
  /** The words to make it of. */
  words?: string;
  /** Their line. */
  line?: number;
};

/** The result of `dismiss`. */
export type Dismissed = {
  /** How many items are dismissed now. */
  dismissed: number;
};

/** The result of `history`. */
export type Runs = {
  /** The newest first. */
  runs: Array<Summary>;
};

/** A run, for one viewer. */
export type Summary = {
  /** Its id. */
  run: string;
  /** Its task or command. */
  title: string;
  /** What it was allowed to do. */
  access: Access;
  /** When it began. */
  started: string;
  /** How its edits stand. */
  state: RunState;
  /** Its edits in order, each once. */
  files: Array<RunFile>;
  /** How many proposals wait for approval. */
  waiting: number;
};

/** How a run's edits stand. */
export type RunState = ("no_edits" | "applied" | "partly_undone" | "undone");

/** One file's change in a run. */
export type RunFile = {
  /** What happens. */
  kind: ChangeKind;
  /** Where it is afterwards; for a deletion, where it was. */
  path: string;
  /** Where a moved or restored file was. */
  from?: string;
  /** Where in the trash a deleted file lies. */
  trash?: string;
  /** It is a hidden note. Tools are never shown such an entry. */
  hidden?: boolean;
  /** Whether it has been undone. */
  undone: boolean;
};

/** A run with all that it did and proposed. */
export type RunDetail = {
  /** Its id. */
  run: string;
  /** Its task or command. */
  title: string;
  /** What it was allowed to do. */
  access: Access;
  /** When it began. */
  started: string;
  /** How its edits stand. */
  state: RunState;
  /** Its edits in order, each once. */
  files: Array<RunFile>;
  /** How many proposals wait for approval. */
  waiting: number;
  /** Its edits, in order. */
  diffs: Array<FileDiff>;
  /** Its proposals, decided or not. */
  proposals: Array<ShownProposal>;
};

/** A proposal with the diffs of what is still undecided. */
export type ShownProposal = {
  /** The id of its run. */
  run: string;
  /** Its number in the run, from 1. */
  number: number;
  /** Who proposed it. */
  by: string;
  /** Why it would need approval even under full access. */
  risks: Array<Risk>;
  /** What it cannot mend. */
  warnings: Array<string>;
  /** What it would do to each file. */
  files: Array<ProposedFile>;
  /** What the person said on turning it down. */
  feedback: (string | null);
  /** What approving would do. */
  diffs: Array<FileDiff>;
  /** In a run's details, the diffs of what has been approved or rejected, as it was proposed. */
  decided?: Array<FileDiff>;
};

/** The result of `proposals`. */
export type Waiting = {
  /** The newest run's first. */
  proposals: Array<ShownProposal>;
};

/** The pages that a search found, shaped as a search of notes is. */
export type ManualResults = {
  /** As it was given. */
  query: string;
  /** Always 0. */
  pending: number;
  /** The best section of each page, best first. */
  hits: Array<ManualHit>;
};

/** A section of a page. */
export type ManualHit = {
  /** The page, such as `docs/agent.md`. */
  path: string;
  /** The page's title. */
  title: string;
  /** Higher is better. */
  score: number;
  /** Whether it lacks most of the query. */
  weak: boolean;
  /** The section's heading. */
  heading: (string | null);
  /** Its first line, from 1. */
  line: number;
  /** Its best sentence. */
  snippet: string;
  /** Always null. */
  via: (string | null);
  /** All of it, as Markdown. */
  text: string;
};

/** The result of `web_search`. */
export type Results = {
  results: Array<Found>;
};

/** A page that a search found. */
export type Found = {
  url: string;
  title: string;
  /** What the service quotes of it. */
  text: string;
};

/** The result of `fetch`. */
export type Fetched = {
  url: string;
  title: string;
  text: string;
  /** Where the rest begins, if there is more. */
  next: (number | null);
  /** What is missing from it. */
  warnings: Array<string>;
};

export type View = {
  /** The current branch. */
  branch: (string | null);
  files: (Array<Changed> | null);
  commits: (Array<Commit> | null);
  branches: (Array<string> | null);
};

/** A file that differs from the last commit, or that a commit changed. */
export type Changed = {
  path: string;
  /** `untracked`, `added`, `changed`, `deleted` or `conflicted`. */
  state: string;
  staged?: boolean;
  /** A unified diff, where one was asked for and may be shown. */
  diff?: string;
};

export type Commit = {
  id: string;
  date: string;
  author: string;
  /** Withheld from a tool unless it may see all that the commit changed. */
  message: (string | null);
  files: Array<Changed>;
};

export type Done = {
  /** What happened, in words. */
  done: string;
};

export type Said = {
  /** A WAV file, in standard base64. */
  wav: string;
};

/** The result of `page`. */
export type Page = {
  /** The note's path. */
  path: string;
  /** Its `title` property, else its name. */
  title: string;
  /** Its frontmatter. */
  properties: Record<string, unknown>;
  /** The Markdown after the frontmatter. */
  body: string;
  /** The line on which `body` starts, from 1. */
  line: number;
  /** Whether a single line end shows as a break in this vault, and not as a space. */
  line_breaks: boolean;
  /** What the fragment names, if the note has it. */
  part: (Fragment | null);
};

/** The section or block that a link names. */
export type Fragment = {
  /** The Markdown of the section or block. */
  text: string;
  /** The line on which it starts. */
  line: number;
};

/** The result of `resolve`. */
export type Destinations = {
  /** For each target, the visible file that it leads to. */
  paths: Array<(string | null)>;
  /** For each of those files, a text that changes when the file does. */
  versions: Array<(string | null)>;
};

/** The result of `names`. */
export type Names = {
  /** Every visible note's path, the newest first. */
  notes: Array<string>;
  /** Their tags. */
  tags: Array<string>;
};

/** The result of `check_edit`. */
export type Risks = {
  /** Why the edit would need approval even under full access. */
  risks: Array<Risk>;
};

/** The passages that bear on some text. */
export type RelatedPassages = {
  /** One for each note, best first. */
  hits: Array<Hit>;
};

/** The result of `devices`. */
export type DeviceList = {
  /** The address at which devices reach this server, if remote access is on. */
  address: (string | null);
  /** Every device that is paired with this computer, the oldest first. */
  devices: Array<Device>;
};

/** A phone, a tablet or a program on another machine. */
export type Device = {
  /** Its id. */
  id: string;
  /** Its name, which no other device has. */
  name: string;
  /** What it may change. */
  access: Access;
  /** Who holds its token. */
  kind: DeviceKind;
  /** The one address at which its token works. */
  address: string;
  /** When it got its token. */
  paired: string;
  /** When it last called, to within a few minutes. */
  last_seen: (string | null);
};

/** Who holds a device's token. It is fixed when the token is made. */
export type DeviceKind = ("app" | "tool");

/** The result of `pair_device`. */
export type ShownCode = {
  /** The code, to type. */
  code: string;
  /** The web app's address with the code, to scan. */
  link: string;
  /** What the device will be able to change. */
  access: Access;
  /** When the code stops working. */
  expires: string;
  /** The link as a QR code with no margin: rows in which `1` is dark and `0` is light. */
  qr: Array<string>;
};

/** The closing card. However a run ends, this says what it did. */
export type ClosingCard = {
  /** The run's id. */
  run: string;
  /** The conversation to go on with, unless the run ended before it had one. */
  conversation: (string | null);
  /** How it ended. */
  ending: Ending;
  /** Why, unless it finished or was stopped. */
  error: (Failure | null);
  /** The model's last words, checked: [unverified: …] follows each sentence that failed. */
  answer: string;
  /** The passages that they cite. */
  sources: Array<Source>;
  /** What the citation check found in them. */
  problems: Array<CitationProblem>;
  /** The files created, changed, moved and deleted. */
  files: Array<FileChange>;
  /** How many proposals are kept for approval. */
  waiting: number;
  /** What the run broke and did not mend. */
  broken: Array<Problem>;
  /** Queued messages that no model read. */
  unsent: Array<string>;
  /** How long it took. */
  seconds: number;
  /** The tokens of every model that took part. */
  usage: Usage;
  /** The command that takes it all back, if it changed anything. */
  undo: (string | null);
  /** The command that goes on with its plan, if steps are left. */
  resume: (string | null);
};

/** Something that happened in a run. */
export type AgentEvent = {
  /** Where it happened, such as `step 2` or `subtask 1`, if not in the main conversation. */
  part?: string;
} & ({
  type: "started";
  run: string;
  conversation: string;
  access: Access;
} | {
  type: "evidence";
  sources: Array<Source>;
} | {
  type: "text";
  text: string;
} | {
  type: "thinking";
  text: string;
} | {
  type: "restart";
  reason: string;
} | Notice & {
  type: "notice";
} | {
  type: "tool_call";
  id: string;
  name: string;
  arguments: unknown;
} | {
  type: "tool_result";
  id: string;
  name: string;
  is_error: boolean;
  result: unknown;
} | {
  type: "approval";
  proposal: ShownProposal;
  waits: boolean;
} | {
  type: "decided";
  proposal: Proposal;
} | {
  type: "changed";
  diffs: Array<FileDiff>;
} | {
  type: "question";
  id: number;
  kind: QuestionKind;
  text: string;
  options: Array<string>;
} | {
  type: "replied";
  id: number;
  text: string;
} | {
  type: "message";
  text: string;
} | {
  type: "mending";
  broken: Array<Problem>;
} | {
  type: "plan";
  steps: Array<PlanStep>;
} | {
  type: "subtask";
  task: string;
  state: StepState;
} | {
  type: "review";
  round: number;
  approved: boolean;
  text: string;
});

/** The run has been told. */
export type Delivered = Record<string, never>;

export type AccessNow = {
  /** What the run may change. One that began with `read` has no writing tools, and keeps that. */
  access: Access;
};

/** What is amiss in the wiki. */
export type Findings = {
  /** How many pages there are. */
  pages: number;
  /** Pages that neither the index nor another page links to. */
  orphans: Array<string>;
  /** Pairs of pages that are nearly the same. */
  duplicates: Array<[string, string]>;
  /** Links that lead to no file, heading or block. */
  dead_links: Array<Place>;
  /** Claims whose source has changed since it was digested. */
  stale: Array<Place>;
};

/** A link in a page. */
export type Place = {
  /** The page. */
  path: string;
  /** The line, from 1. */
  line: number;
  /** That line's text. */
  text: string;
  /** What it links to. */
  target: string;
};

/** What a vault offers, as it stands now. */
export type Library = {
  /** The slash commands, those used most recently first. */
  commands: Array<Command>;
  /** The skills. */
  skills: Array<Skill>;
  /** The names of the instruction sets. */
  instruction_sets: Array<string>;
  /** The files that were passed over, each with the reason. */
  problems: Array<string>;
};

/** A slash command. */
export type Command = {
  /** What is typed after the slash. */
  name: string;
  /** What it does. */
  description: string;
  /** What to type after it. */
  hint: string;
  /** Its file; none if it is built in. */
  path: (string | null);
  /** Whether every claim that it writes must cite a source. */
  cited: boolean;
};

/** A skill. */
export type Skill = {
  /** What a model loads it by. */
  name: string;
  /** When to use it. */
  description: string;
  /** Its file. */
  path: string;
};

export type Engines = {
  engines: Array<Listed>;
};

/** An engine as it stands on this machine. */
export type Listed = {
  /** What to choose it by. */
  name: string;
  /** Its program, if that is installed. */
  program: (string | null);
  /** Its version, if that was asked for and it gave one. */
  version: (string | null);
  /** Why choosing it would fail. Without its version, only a missing program is known. */
  problem: (EngineError | null);
};

/** An engine is unknown, is not installed or may not run. */
export type EngineError = {
  /** A stable name for programs to act on. */
  code: string;
  /** What went wrong. */
  message: string;
  /** What to do about it. */
  hint: (string | null);
};

/** The message is stored, and will be answered. */
export type MessageAccepted = {
  /** The conversation's id. */
  conversation: string;
  /** The message's id. */
  message: string;
};

/** What a chat holds besides its saved exchanges. */
export type ChatProgress = {
  /** Changes whenever the saved conversation does. */
  log_version: number;
  /** The turn in progress. */
  turn: (RunningTurn | null);
  /** The messages that have not been asked yet, oldest first. */
  queue: Array<Queued>;
};

/** A turn that has not ended. */
export type RunningTurn = {
  /** The id of its message. */
  message: string;
  /** How many saved exchanges come before it. */
  after: number;
  /** Changes whenever `exchange` does. */
  version: string;
  /** The turn so far, unless its version is the known one. */
  exchange: (Exchange | null);
};

/** A message in a chat's queue. */
export type Queued = {
  /** Its id. */
  id: string;
  /** As it was typed. */
  text: string;
  /** What becomes of it. */
  state: QueueState;
  /** Whether the caller may send, edit or remove it. */
  is_open: boolean;
};

/** What becomes of a queued message. */
export type QueueState = ("waiting" | "handed_over" | "held");

/** The result of `active_chats`. */
export type ActiveChats = {
  /** Those with a turn in progress. */
  chats: Array<ActiveChat>;
};

/** A chat with a turn in progress. */
export type ActiveChat = {
  /** The conversation's id. */
  conversation: string;
  /** Whether the turn waits for an approval or a reply. */
  is_waiting: boolean;
};

/** The chat has been told. */
export type ChatTold = {
  /** The conversation's id. */
  conversation: string;
};

/** The job has been told. */
export type Stopping = Record<string, never>;

/** Each operation's arguments and result. */
export interface Operations {
  search: [{
    /** Words or a question. It may hold "a phrase", -word, a OR b, tag:x, path:x, [property:value], after:7d, before:2025 and date:"last week". */
    query: string;
    /** Other phrasings of it, searched at once. */
    also?: Array<string>;
    /** What to go by. */
    mode?: ("hybrid" | "keyword" | "semantic" | "literal" | "regex");
    /** The most hits to return. */
    limit?: number;
    /** The order of the hits. */
    sort?: ("relevance" | "date");
    /** Only notes in this folder or beneath it. */
    folder?: (string | null);
    /** Further folders, whose notes pass too. */
    folders?: Array<string>;
    /** Only notes with this tag or one nested under it. */
    tag?: (string | null);
    /** Only notes of the topic with this id or label. */
    topic?: (string | null);
    /** Whether to add notes that the best hits lead to. */
    expand?: boolean;
    /** Whether a cross-encoder orders the best hits again. Slower, and for English. */
    rerank?: boolean;
    /** Whether the modes `literal` and `regex` ignore case. */
    ignore_case?: boolean;
  }, SearchResults];
  read: [{
    /** The note's path or name. */
    note: string;
    /** Only the section under this heading. */
    heading?: (string | null);
    /** The first line to return, from 1. */
    from_line?: (number | null);
    /** The last line to return. */
    to_line?: (number | null);
    /** The most characters to return. */
    max_chars?: number;
    /** Further notes to read. */
    more?: Array<string>;
  }, NoteTexts];
  list: [{
    /** Only notes in this folder or beneath it. */
    folder?: (string | null);
    /** Further folders, whose notes pass too. */
    folders?: Array<string>;
    /** Only notes with this tag or one nested under it. */
    tag?: (string | null);
    /** Only notes of the topic with this id or label. */
    topic?: (string | null);
    /** Only notes dated this day (YYYY-MM-DD) or later. */
    since?: (string | null);
    /** Only notes dated this day (YYYY-MM-DD) or earlier. */
    until?: (string | null);
    /** List the newest first, and not by path. */
    recent?: boolean;
    /** How many notes to pass over. */
    offset?: number;
    /** The most notes to return. */
    limit?: number;
  }, NoteList];
  similar: [{
    /** The note's path or name. */
    note: string;
    /** The most notes to return. */
    limit?: number;
    /** Suggest missing links: leave out notes that it links to or that link to it. */
    unlinked?: boolean;
  }, SimilarNotes];
  duplicates: [{
    /** The most pairs to return. */
    limit?: number;
  }, Duplicates];
  evidence: [{
    /** The question, in any language. [[note]] or @note pins a note; #tag and /folder limit the notes. */
    question: string;
    /** About how many tokens of passages to return; 3000 if left out. */
    tokens?: (number | null);
    /** Only notes in this folder or beneath it. */
    folder?: (string | null);
    /** Further folders, whose notes pass too. */
    folders?: Array<string>;
    /** Only notes with this tag or one nested under it. */
    tag?: (string | null);
    /** Only notes of the topic with this id or label. */
    topic?: (string | null);
  }, Evidence];
  ask: [{
    /** The question, in any language. [[note]] or @note pins a note; #tag and /folder limit the notes. */
    question: string;
    /** About how many tokens of passages to return; 3000 if left out. */
    tokens?: (number | null);
    /** Only notes in this folder or beneath it. */
    folder?: (string | null);
    /** Further folders, whose notes pass too. */
    folders?: Array<string>;
    /** Only notes with this tag or one nested under it. */
    tag?: (string | null);
    /** Only notes of the topic with this id or label. */
    topic?: (string | null);
    /** Pictures for the model to look at. */
    images?: Array<{
      /** Such as `image/png`. */
      media_type: string;
      /** The file, in standard base64. */
      base64: string;
    }>;
    /** The note and selection that the person has open. */
    editor?: ({
      /** The path of the note that is open. */
      note?: (string | null);
      /** The text that is selected in it. */
      selection?: (string | null);
      /** The editor's commands that the person lets the agent run. */
      commands?: Array<{
        /** What the editor runs it by. */
        id: string;
        /** What it is called there. */
        name: string;
      }>;
    } | null);
    /** The id of the conversation to go on with, or `new` to start one. Without it, nothing is saved. */
    conversation?: (string | null);
    /** `PROVIDER:MODEL`, or `none` for quoted answers. */
    chat?: (string | null);
    /** The provider's address. */
    chat_url?: (string | null);
    /** The environment variable that holds the key for that address. */
    chat_key_env?: (string | null);
  }, Answer];
  summarize_topic: [{
    /** The topic's id or label. */
    topic: string;
    /** `PROVIDER:MODEL`, or `none` for quoted answers. */
    chat?: (string | null);
    /** The provider's address. */
    chat_url?: (string | null);
    /** The environment variable that holds the key for that address. */
    chat_key_env?: (string | null);
  }, TopicSummary];
  save_answer: [{
    /** What was asked. */
    question: string;
    /** The answer, as `ask` gave it. */
    answer: string;
    /** The sources that came with it. */
    sources: Array<{
      /** `S1`, `S2` and so on. */
      id?: string;
      /** The name of the note's vault, if it is one of several. */
      vault?: (string | null);
      /** That vault's id, unless it is the vault that keeps the conversation. */
      vault_id?: (string | null);
      /** The note. */
      path?: string;
      /** The note's title. */
      title?: string;
      /** The heading that the lines stand under. */
      heading?: (string | null);
      /** The first line, counted from 1. */
      line?: number;
      /** The last line. */
      end_line?: number;
      /** The note's date, if it states one or the question turns on dates. */
      date?: (string | null);
      /** The lines as they stand in the note. */
      text?: string;
    }>;
    /** Where to save it; a name is made from the question if left out. */
    path?: (string | null);
  }, Edited];
  topics: [{
    /** Only the topic with this id or label. */
    topic?: (string | null);
    /** List at most this many notes of each topic, the most central first. */
    max_notes?: (number | null);
    /** How many levels to return: 1 leaves out subtopics. */
    levels?: (number | null);
    /** Group the notes from nothing, and not starting from their last topics. */
    fresh?: boolean;
  }, TopicList];
  neighbors: [{
    /** The note's path or name. */
    note: string;
    /** Only these typed relations, stated from either end: `down` also finds the notes whose `up` points here. `descendants` and `ancestors` span all built-in hierarchies. */
    relations?: Array<string>;
    /** Which way to follow edges. The default is `out` for a relation, and `both` otherwise. */
    direction?: (("out" | "in" | "both") | null);
    /** The kinds of edge. The default is `link`, `embed` and `relation`. */
    kinds?: Array<("relation" | "link" | "embed" | "mention" | "phrase" | "tag")>;
    /** Also keep edges to attachments and to notes that do not exist yet. */
    all_targets?: boolean;
    /** How many steps to go. The default is to the end for a transitive relation, and 1 otherwise. */
    depth?: (number | null);
    /** Return only notes of this class, though the walk passes through others. */
    class?: (string | null);
    /** The most notes to return, the nearest first. */
    limit?: (number | null);
  }, Subgraph];
  path: [{
    /** The path or name of the note to start at. */
    from: string;
    /** The path or name of the note to reach. */
    to: string;
    /** Only these typed relations, stated from either end: `down` also finds the notes whose `up` points here. `descendants` and `ancestors` span all built-in hierarchies. */
    relations?: Array<string>;
    /** Which way to follow edges. The default is `out` for a relation, and `both` otherwise. */
    direction?: (("out" | "in" | "both") | null);
    /** The kinds of edge. The default is `link`, `embed` and `relation`. */
    kinds?: Array<("relation" | "link" | "embed" | "mention" | "phrase" | "tag")>;
    /** Also keep edges to attachments and to notes that do not exist yet. */
    all_targets?: boolean;
  }, Subgraph];
  links: [{
    /** The note's path or name. */
    note: string;
  }, Subgraph];
  backlinks: [{
    /** The note's path or name. */
    note: string;
  }, Subgraph];
  orphans: [Record<string, never>, Subgraph];
  broken: [Record<string, never>, BrokenLinks];
  export: [{
    /** The format. */
    format?: ("json" | "graphml" | "dot" | "mermaid" | "canvas");
    /** Only the notes around this one. */
    note?: (string | null);
    /** With `note`, how many steps to go. */
    depth?: (number | null);
    /** Only the notes of the topic with this id or label. */
    topic?: (string | null);
    /** Only the notes of this class. */
    class?: (string | null);
    /** Only these typed relations, stated from either end: `down` also finds the notes whose `up` points here. `descendants` and `ancestors` span all built-in hierarchies. */
    relations?: Array<string>;
    /** Which way to follow edges. The default is `out` for a relation, and `both` otherwise. */
    direction?: (("out" | "in" | "both") | null);
    /** The kinds of edge. The default is `link`, `embed` and `relation`. */
    kinds?: Array<("relation" | "link" | "embed" | "mention" | "phrase" | "tag")>;
    /** Also keep edges to attachments and to notes that do not exist yet. */
    all_targets?: boolean;
    /** The most nodes to keep: the nearest, then the best connected. */
    limit?: (number | null);
  }, Export];
  class: [{
    /** A value of the `type` or `categories` property. */
    class: string;
  }, Subgraph];
  ontology: [Record<string, never>, VaultOntology];
  cycles: [Record<string, never>, Subgraph];
  status: [{
    /** For the person: also scan the vault and check the set-up, as `notegraph status` does. */
    check?: boolean;
    /** With `check`, list the hidden files. */
    hidden?: boolean;
  }, LiveStatus];
  left_out: [Record<string, never>, LeftOut];
  why: [{
    /** The file's path, or a note's name. */
    note: string;
    /** A query, to learn why the note ranks where it does for it. */
    query?: (string | null);
    /** Only notes in this folder or beneath it. */
    folder?: (string | null);
    /** Further folders, whose notes pass too. */
    folders?: Array<string>;
    /** Only notes with this tag or one nested under it. */
    tag?: (string | null);
    /** Only notes of the topic with this id or label. */
    topic?: (string | null);
  }, Explanation];
  vaults: [Record<string, never>, VaultList];
  conversations: [{
    /** Words that a conversation must hold. */
    search?: string;
  }, ConversationList];
  conversation: [{
    /** The conversation's id or name. */
    conversation: string;
  }, Transcript];
  rename_conversation: [{
    /** The conversation's id or name. */
    conversation: string;
    /** Its new name. */
    name: string;
  }, ConversationSummary];
  delete_conversation: [{
    /** The conversation's id or name. */
    conversation: string;
  }, ConversationSummary];
  chat_status: [Record<string, never>, ChatStatus];
  chat_models: [{
    /** `PROVIDER:MODEL`, or `none` for quoted answers. */
    chat?: (string | null);
    /** The provider's address. */
    chat_url?: (string | null);
    /** The environment variable that holds the key for that address. */
    chat_key_env?: (string | null);
    /** The key itself, to be stored for that address alone. */
    key?: (string | null);
  }, ModelList];
  set_up_chat: [{
    /** `PROVIDER:MODEL`, or `none` for quoted answers. */
    chat?: (string | null);
    /** The provider's address. */
    chat_url?: (string | null);
    /** The environment variable that holds the key for that address. */
    chat_key_env?: (string | null);
    /** The key itself, to be stored for that address alone. */
    key?: (string | null);
  }, ChatSetUp];
  find: [{
    /** All must hold: `rating>=4`, `status=done`, `status!=done`, `author:kelly` (has these words), `due<today`, `read>=2024-03`, `isbn` (is set), `!isbn`, or a formula of Obsidian's Bases. */
    conditions?: Array<string>;
    /** Only notes in this folder or beneath it. */
    folder?: (string | null);
    /** Further folders, whose notes pass too. */
    folders?: Array<string>;
    /** Only notes with this tag or one nested under it. */
    tag?: (string | null);
    /** Only notes of the topic with this id or label. */
    topic?: (string | null);
    /** List tasks in place of notes. They have `task`, `due` and their note's properties. */
    tasks?: ("open" | "done" | "cancelled" | "all" | null);
    /** Properties to show, or fields such as `file.mtime`. */
    columns?: Array<string>;
    /** Properties to sort by; `-rating` puts the highest first. */
    sort?: Array<string>;
    /** A property to group and count by. */
    group?: (string | null);
    /** Such as `price:sum`; also average, median, min, max. */
    summaries?: Array<string>;
    /** A `.base` file to run. */
    base?: (string | null);
    /** The base's view. */
    view?: (string | null);
    /** The note that a base calls `this`. */
    this?: (string | null);
    /** How many rows to pass over. */
    offset?: number;
    /** The most rows to return. Counts and summaries cover them all. */
    limit?: (number | null);
  }, FindResults];
  read_canvas: [{
    path: string;
  }, Canvas];
  import: [{
    /** The file. */
    path: string;
    /** The note to create, or a folder for it. */
    to?: (string | null);
    /** More files, imported in the same run. `to` is then a folder. */
    more?: Array<string>;
    /** The bytes of those files that are outside the vault, under the names given above. */
    attachments?: Array<{
      /** Its name, with its extension. */
      name: string;
      /** Its bytes, in standard base64. */
      base64: string;
    }>;
    /** Show the notes and change nothing. */
    dry_run?: boolean;
  }, Edited];
  mind_map: [{
    path: string;
    outline: string;
  }, Edited];
  create: [{
    path: string;
    text: string;
  }, Edited];
  append: [{
    path?: (string | null);
    /** Several notes, in place of `path`. */
    paths?: Array<string>;
    text: string;
    heading?: (string | null);
  }, Edited];
  prepend: [{
    path: string;
    text: string;
  }, Edited];
  replace: [{
    path?: (string | null);
    /** Several notes, in place of `path`. */
    paths?: Array<string>;
    old: string;
    new: string;
    all?: boolean;
    /** As `read` gave it. */
    hash?: (string | null);
  }, Edited];
  replace_section: [{
    path: string;
    heading: string;
    text: string;
    /** As `read` gave it. */
    hash?: (string | null);
  }, Edited];
  overwrite: [{
    path: string;
    text: string;
    /** As `read` gave it. */
    hash?: (string | null);
  }, Edited];
  set_property: [{
    path?: (string | null);
    /** Several notes, in place of `path`. */
    paths?: Array<string>;
    name: string;
    value: unknown;
    /** The value to replace, in a note that you have not read. */
    old?: unknown;
    /** As `read` gave it. */
    hash?: (string | null);
  }, Edited];
  remove_property: [{
    path: string;
    name: string;
    /** As `read` gave it. */
    hash?: (string | null);
  }, Edited];
  add_tag: [{
    path?: (string | null);
    /** Several notes, in place of `path`. */
    paths?: Array<string>;
    tag: string;
  }, Edited];
  remove_tag: [{
    path?: (string | null);
    /** Several notes, in place of `path`. */
    paths?: Array<string>;
    tag: string;
  }, Edited];
  add_link: [{
    path: string;
    target: string;
    words?: (string | null);
    relation?: (string | null);
  }, Edited];
  remove_link: [{
    path: string;
    target: string;
    relation?: (string | null);
  }, Edited];
  make_folder: [{
    path: string;
  }, Edited];
  move: [{
    /** A file, a folder, the name of a note, or `Note#Heading`. */
    from: string;
    /** Its new path, a folder to put it in, or the new heading. */
    to: string;
    /** Take `to` as a new name in the same folder. */
    rename?: boolean;
    /** Show the diffs and change nothing. */
    dry_run?: boolean;
  }, Edited];
  rename_heading: [{
    path: string;
    heading: string;
    new: string;
  }, Edited];
  delete: [{
    path: string;
    /** As `read` gave it. */
    hash?: (string | null);
  }, Edited];
  restore: [{
    path: string;
  }, Edited];
  link_choices: [{
    /** The note's path or name. */
    note: string;
  }, LinkChoices];
  link: [{
    /** The note's path or name. */
    note: string;
    /** Notes to link it to: where it mentions them, else under "Related". */
    targets?: Array<string>;
    /** Notes that are to link to it, in the same way. */
    sources?: Array<string>;
    /** Link every unlinked mention: in the note, and of it in other notes. */
    mentions?: boolean;
    /** Add the links to this property instead. */
    relation?: (string | null);
    /** Show the diffs and change nothing. */
    dry_run?: boolean;
  }, Edited];
  tags: [Record<string, never>, TagList];
  suggest_tags: [{
    /** The note's path or name. */
    note: string;
    /** The most tags to return. */
    limit?: (number | null);
  }, TagSuggestions];
  rename_tag: [{
    /** The tag. */
    old: string;
    /** Its new name, or a tag to merge it into. */
    new: string;
    /** Show the diffs and change nothing. */
    dry_run?: boolean;
    /** Edit more than 20 notes without a preview. It counts only with the person's token. */
    yes?: boolean;
    /** The `confirm` of a preview, to make the edit if it is still the one that was shown. */
    confirm?: (string | null);
  }, Edited];
  merge: [{
    /** The note that goes. */
    from: string;
    /** The note that stays. */
    into: string;
    /** Show the diffs and change nothing. */
    dry_run?: boolean;
    /** Edit more than 20 notes without a preview. It counts only with the person's token. */
    yes?: boolean;
    /** The `confirm` of a preview, to make the edit if it is still the one that was shown. */
    confirm?: (string | null);
  }, Edited];
  extract: [{
    /** The note's path or name. */
    note: string;
    /** The section's heading. */
    heading: string;
    /** The new note's path. The default is the heading's name, beside the note. */
    new?: (string | null);
    /** Leave an embed, not a link. */
    embed?: boolean;
    /** Show the diffs and change nothing. */
    dry_run?: boolean;
    /** Edit more than 20 notes without a preview. It counts only with the person's token. */
    yes?: boolean;
    /** The `confirm` of a preview, to make the edit if it is still the one that was shown. */
    confirm?: (string | null);
  }, Edited];
  set_many: [{
    /** Paths or names. */
    notes?: Array<string>;
    /** As for `find`. */
    conditions?: Array<string>;
    /** Only notes in this folder or beneath it. */
    folder?: (string | null);
    /** Further folders, whose notes pass too. */
    folders?: Array<string>;
    /** Only notes with this tag or one nested under it. */
    tag?: (string | null);
    /** Only notes of the topic with this id or label. */
    topic?: (string | null);
    /** Values by property name; null removes the property. */
    properties: Record<string, unknown>;
    /** Show the diffs and change nothing. */
    dry_run?: boolean;
    /** Edit more than 20 notes without a preview. It counts only with the person's token. */
    yes?: boolean;
    /** The `confirm` of a preview, to make the edit if it is still the one that was shown. */
    confirm?: (string | null);
  }, Edited];
  delete_many: [{
    /** Paths or names. */
    notes?: Array<string>;
    /** As for `find`. */
    conditions?: Array<string>;
    /** Only notes in this folder or beneath it. */
    folder?: (string | null);
    /** Further folders, whose notes pass too. */
    folders?: Array<string>;
    /** Only notes with this tag or one nested under it. */
    tag?: (string | null);
    /** Only notes of the topic with this id or label. */
    topic?: (string | null);
    /** Show the diffs and change nothing. */
    dry_run?: boolean;
    /** Edit more than 20 notes without a preview. It counts only with the person's token. */
    yes?: boolean;
    /** The `confirm` of a preview, to make the edit if it is still the one that was shown. */
    confirm?: (string | null);
  }, Edited];
  move_many: [{
    /** Paths or names. */
    notes?: Array<string>;
    /** As for `find`. */
    conditions?: Array<string>;
    /** Only notes in this folder or beneath it. */
    folder?: (string | null);
    /** Further folders, whose notes pass too. */
    folders?: Array<string>;
    /** Only notes with this tag or one nested under it. */
    tag?: (string | null);
    /** Only notes of the topic with this id or label. */
    topic?: (string | null);
    /** The folder to put them in. */
    to: string;
    /** Show the diffs and change nothing. */
    dry_run?: boolean;
    /** Edit more than 20 notes without a preview. It counts only with the person's token. */
    yes?: boolean;
    /** The `confirm` of a preview, to make the edit if it is still the one that was shown. */
    confirm?: (string | null);
  }, Edited];
  daily: [{
    /** A date, or words such as `yesterday`. The default is today. */
    day?: (string | null);
  }, DailyNote];
  append_daily: [{
    /** Without it, the note is only made. */
    text?: (string | null);
    /** A date, or words such as `yesterday`. The default is today. */
    day?: (string | null);
    /** Add at the end of this section. */
    heading?: (string | null);
    /** Show the diffs and change nothing. */
    dry_run?: boolean;
    /** Edit more than 20 notes without a preview. It counts only with the person's token. */
    yes?: boolean;
    /** The `confirm` of a preview, to make the edit if it is still the one that was shown. */
    confirm?: (string | null);
  }, Edited];
  missing_links: [{
    /** The most to list. */
    limit?: (number | null);
  }, MissingLinks];
  add_links: [{
    /** As `missing_links` lists them. */
    links: Array<{
      /** The note that gets it. */
      from: string;
      /** The note that it leads to. */
      to: string;
      /** The words to make it of. */
      words?: (string | null);
      /** Their line. */
      line?: (number | null);
    }>;
    /** Show the diffs and change nothing. */
    dry_run?: boolean;
    /** Edit more than 20 notes without a preview. It counts only with the person's token. */
    yes?: boolean;
    /** The `confirm` of a preview, to make the edit if it is still the one that was shown. */
    confirm?: (string | null);
  }, Edited];
  fix_links: [{
    /** What to mend. */
    fixes: Array<{
      /** As `broken` lists it. */
      target: string;
      /** The default is its `meant`. */
      to?: (string | null);
    }>;
    /** Show the diffs and change nothing. */
    dry_run?: boolean;
    /** Edit more than 20 notes without a preview. It counts only with the person's token. */
    yes?: boolean;
    /** The `confirm` of a preview, to make the edit if it is still the one that was shown. */
    confirm?: (string | null);
  }, Edited];
  review: [{
    /** The most to list. */
    limit?: (number | null);
  }, Review];
  accept: [{
    /** The `fix` of an item. */
    fix: ({
      operation: "merge";
      /** The arguments of `merge`. */
      arguments: {
        /** The note that goes. */
        from: string;
        /** The note that stays. */
        into: string;
        /** Show the diffs and change nothing. */
        dry_run?: boolean;
        /** Edit more than 20 notes without a preview. It counts only with the person's token. */
        yes?: boolean;
        /** The `confirm` of a preview, to make the edit if it is still the one that was shown. */
        confirm?: (string | null);
      };
    } | {
      operation: "fix_links";
      /** The arguments of `fix_links`. */
      arguments: {
        /** What to mend. */
        fixes: Array<{
          /** As `broken` lists it. */
          target: string;
          /** The default is its `meant`. */
          to?: (string | null);
        }>;
        /** Show the diffs and change nothing. */
        dry_run?: boolean;
        /** Edit more than 20 notes without a preview. It counts only with the person's token. */
        yes?: boolean;
        /** The `confirm` of a preview, to make the edit if it is still the one that was shown. */
        confirm?: (string | null);
      };
    } | {
      operation: "rename_tag";
      /** The arguments of `rename_tag`. */
      arguments: {
        /** The tag. */
        old: string;
        /** Its new name, or a tag to merge it into. */
        new: string;
        /** Show the diffs and change nothing. */
        dry_run?: boolean;
        /** Edit more than 20 notes without a preview. It counts only with the person's token. */
        yes?: boolean;
        /** The `confirm` of a preview, to make the edit if it is still the one that was shown. */
        confirm?: (string | null);
      };
    } | {
      operation: "add_links";
      /** The arguments of `add_links`. */
      arguments: {
        /** As `missing_links` lists them. */
        links: Array<{
          /** The note that gets it. */
          from: string;
          /** The note that it leads to. */
          to: string;
          /** The words to make it of. */
          words?: (string | null);
          /** Their line. */
          line?: (number | null);
        }>;
        /** Show the diffs and change nothing. */
        dry_run?: boolean;
        /** Edit more than 20 notes without a preview. It counts only with the person's token. */
        yes?: boolean;
        /** The `confirm` of a preview, to make the edit if it is still the one that was shown. */
        confirm?: (string | null);
      };
    });
    /** Show the diffs and change nothing. */
    dry_run?: boolean;
    /** Edit more than 20 notes without a preview. It counts only with the person's token. */
    yes?: boolean;
    /** The `confirm` of a preview, to make the edit if it is still the one that was shown. */
    confirm?: (string | null);
  }, Edited];
  dismiss: [{
    /** The items that the review is to leave out from now on. */
    ids?: Array<string>;
    /** Bring these items back instead, or all of them if none is named. */
    restore?: boolean;
  }, Dismissed];
  history: [{
    /** Only runs that changed a file whose path holds this. */
    file?: (string | null);
    /** Only runs whose task holds these words. */
    task?: (string | null);
    /** Only runs from this day on, as YYYY-MM-DD. */
    since?: (string | null);
    /** Only runs with edits that wait for approval. */
    waiting?: boolean;
    /** The most runs to return; 50 if left out. */
    limit?: (number | null);
  }, Runs];
  run: [{
    /** The run's id, or the start of it. */
    run: string;
    /** Show it for a decision, as `notegraph history RUN` does: with only the proposals that wait, and with the names, but not the text, of hidden notes whose links are repaired. */
    review?: boolean;
    /** With `review`, only the diffs of files whose path holds this. */
    file?: (string | null);
  }, RunDetail];
  own_run: [Record<string, never>, RunDetail];
  proposals: [Record<string, never>, Waiting];
  approve: [{
    /** The run's id. */
    run: string;
    /** The proposal's number. */
    number: number;
    /** Only what it does to these files. */
    files?: (Array<string> | null);
    /** Also let the rest of this run's edits through, except the risky ones. */
    always?: boolean;
  }, Applied];
  reject: [{
    /** The run's id. */
    run: string;
    /** The proposal's number. */
    number: number;
    /** Only what it does to these files. */
    files?: (Array<string> | null);
    /** What the agent should do instead. */
    feedback?: (string | null);
  }, Proposal];
  undo: [{
    /** The run's id, or the start of it; the latest if left out. */
    run?: (string | null);
    /** Only this file. */
    file?: (string | null);
  }, Applied];
  redo: [{
    /** The run's id, or the start of it; the latest if left out. */
    run?: (string | null);
    /** Only this file. */
    file?: (string | null);
  }, Applied];
  manual: [{
    /** English keywords. */
    query: string;
    /** At most this many pages. */
    limit?: (number | null);
  }, ManualResults];
  web_search: [{
    query: string;
    limit?: (number | null);
  }, Results];
  fetch: [{
    url: string;
    /** The `next` of an earlier call. */
    offset?: (number | null);
  }, Fetched];
  import_url: [{
    url: string;
    /** The note, or a folder for it. */
    to?: (string | null);
    /** For the person: take the captions of a video on any site that yt-dlp knows. */
    video?: boolean;
    /** For the person: the language of the captions, such as `ko`. */
    language?: (string | null);
  }, Edited];
  git: [{
    show: ("status" | "diff" | "log" | "branches");
    /** Only this file or folder. */
    path?: (string | null);
    /** A commit to diff, or to start the log at. */
    revision?: (string | null);
    limit?: (number | null);
  }, View];
  git_change: [{
    action: ("init" | "commit" | "switch" | "branch" | "pull" | "push");
    message?: string;
    /** For commit; all changes if left out. */
    paths?: Array<string>;
    /** The branch to switch to, or to start. */
    branch?: string;
  }, Done];
  git_trust: [Record<string, never>, Done];
  transcribe: [{
    /** Audio or video. */
    file: string;
    /** The note, or a folder for it. */
    to?: (string | null);
    /** Such as `en`; detected if left out. */
    language?: (string | null);
  }, Edited];
  draw: [{
    prompt: string;
    /** The note at whose end it is shown. */
    note?: (string | null);
    /** A picture in the vault to start from. */
    sketch?: (string | null);
  }, Edited];
  speak: [{
    note: string;
  }, Edited];
  say: [{
    /** The file that the words stand in. */
    path: string;
    /** A few of its sentences, as they are shown. */
    text: string;
  }, Said];
  page: [{
    /** The note's path. */
    path: string;
    /** A heading or `^block`, as it follows the `#` of a link. */
    fragment?: (string | null);
  }, Page];
  resolve: [{
    /** The note that holds the links. */
    from?: string;
    /** Their targets, without fragments. */
    targets: Array<string>;
  }, Destinations];
  run_base: [{
    /** The YAML of the base. */
    definition: string;
    /** The view to run. Without it, the first. */
    view?: (string | null);
    /** The note that the base calls `this`. */
    this?: (string | null);
    /** The most rows to return. */
    limit?: (number | null);
  }, FindResults];
  names: [Record<string, never>, Names];
  check_edit: [{
    /** The note that would change. Without it, `text` is checked by itself. */
    path?: (string | null);
    /** All of the text, as it would be afterwards. */
    text: string;
  }, Risks];
  related: [{
    /** The path of the note that is being written. */
    path: string;
    /** A paragraph or a few words of it, as Markdown. It need not be saved. */
    text: string;
    /** The most passages to return. */
    limit?: number;
  }, RelatedPassages];
  devices: [Record<string, never>, DeviceList];
  pair_device: [{
    /** What the device may change; `read` if left out. */
    access?: (("read" | "ask" | "full") | null);
  }, ShownCode];
  grant_device: [{
    /** The device's id or name. */
    device: string;
    /** What it may change from now on. */
    access: ("read" | "ask" | "full");
  }, Device];
  revoke_device: [{
    /** The device's id or name. */
    device: string;
  }, Device];
  agent: [{
    /** What to do, in any language. It may start with a slash command. */
    task?: string;
    /** What the agent may change; `ask`, or the setting `agent.access`, if left out. */
    access?: (("read" | "ask" | "full") | null);
    /** The id or name of the conversation to go on with. Without it, one is started. */
    conversation?: (string | null);
    /** `PROVIDER:MODEL`, or `none` for quoted answers. */
    chat?: (string | null);
    /** The provider's address. */
    chat_url?: (string | null);
    /** The environment variable that holds the key for that address. */
    chat_key_env?: (string | null);
    /** How many replies a model may give before the person is asked; 0 for no limit. */
    max_steps?: (number | null);
    /** Run on this installed coding agent, as `NAME` or `NAME:MODEL`, and not on a chat model. */
    engine?: (string | null);
    /** The instruction set to follow, or `none`. */
    instructions?: (string | null);
    /** Make a plan first, and carry it out step by step once it is approved. */
    plan?: boolean;
    /** Approve every plan of this run unseen. Its edits still need what `access` says. */
    approve_plan?: boolean;
    /** In place of a task, the id of a run whose plan is to go on. */
    resume_plan?: (string | null);
    /** The model that plans and oversees, as `PROVIDER:MODEL` or `engine:NAME`. */
    planner?: (string | null);
    /** The model that reviews the result, in the same form; or `same`, or `none`. */
    critic?: (string | null);
    /** Whether the agent may hand out subtasks. */
    delegate?: (boolean | null);
    /** The editor that the person is in, which the agent can then ask to open a note or run a command. */
    editor?: ({
      /** The path of the note that is open. */
      note?: (string | null);
      /** The text that is selected in it. */
      selection?: (string | null);
      /** The editor's commands that the person lets the agent run. */
      commands?: Array<{
        /** What the editor runs it by. */
        id: string;
        /** What it is called there. */
        name: string;
      }>;
    } | null);
    /** Files from outside the vault, which the agent may import or look at. */
    attachments?: Array<{
      /** Its name, with its extension. */
      name: string;
      /** Its bytes, in standard base64. */
      base64: string;
    }>;
  }, ClosingCard];
  agent_send: [{
    /** The run's id. */
    run: string;
    /** What to tell the agent. */
    text: string;
  }, Delivered];
  agent_reply: [{
    /** The run's id. */
    run: string;
    /** The id of the `question` event. */
    question: number;
    /** One of its options, or any other words. */
    text: string;
  }, Delivered];
  agent_access: [{
    /** The run's id. */
    run: string;
    /** What it may change from now on. */
    access: ("read" | "ask" | "full");
  }, AccessNow];
  agent_stop: [{
    /** The run's id, from its `started` event. */
    run: string;
  }, Delivered];
  remember: [{
    text: string;
  }, Edited];
  save_skill: [{
    name: string;
    /** When to use it. */
    description: string;
    text: string;
  }, Edited];
  wiki_init: [Record<string, never>, Edited];
  wiki_log: [{
    /** The source's path. */
    source: string;
    /** Its hash, as `read` gave it before it was digested. */
    hash: string;
  }, Edited];
  wiki_check: [Record<string, never>, Findings];
  agent_options: [Record<string, never>, Library];
  engines: [{
    /** Run each installed engine to learn its version, and whether it can be confined. */
    versions?: boolean;
  }, Engines];
  send_message: [{
    /** The conversation's id or name. Without it, one is started. */
    conversation?: (string | null);
    /** What the person typed. */
    text: string;
    /** The operation that answers it. */
    operation: ("ask" | "agent");
    /** That operation's other arguments. */
    arguments?: Record<string, unknown>;
  }, MessageAccepted];
  chat_progress: [{
    /** The conversation's id or name. */
    conversation: string;
    /** The `version` of the turn that the caller has already. */
    known?: (string | null);
  }, ChatProgress];
  active_chats: [Record<string, never>, ActiveChats];
  send_now: [{
    /** The conversation's id or name. */
    conversation: string;
    /** The id of a queued message. */
    message: string;
  }, ChatTold];
  unqueue: [{
    /** The conversation's id or name. */
    conversation: string;
    /** The id of a queued message. */
    message: string;
  }, ChatTold];
  chat_access: [{
    /** The conversation's id or name. */
    conversation: string;
    /** What the agent may change from now on. */
    access: ("read" | "ask" | "full");
  }, ChatTold];
  stop_chat: [{
    /** The conversation's id or name. */
    conversation: string;
  }, ChatTold];
  follow: [{
    /** An id that the caller makes up. */
    job: string;
    /** What to start, unless the job exists already. */
    start?: ({
      /** A streaming operation, such as `ask` or `agent`. */
      operation: string;
      /** Its arguments. */
      arguments: unknown;
    } | null);
  }, unknown];
  stop_job: [{
    /** The job's id. */
    job: string;
  }, Stopping];
}
