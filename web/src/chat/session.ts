import type { Backend } from "../client/backend";
import { asFailure, type Start } from "../client/client";
import { Store } from "../client/store";
import type {
  Access,
  ChatEvent,
  EditorContext,
  Failure,
  FileChange,
  Proposal,
  Question,
  SavedExchange,
} from "../client/types";
import { t } from "../i18n";
import {
  type ChoiceStorage,
  type Choices,
  choicesOf,
  DEFAULT_CHOICES,
  isOutdated,
  type Mode,
} from "./choices";
import { conclude, hear, newTurn, type Turn } from "./turn";

const RETRY_MS = 1000;

const withheldAmong = (exchanges: SavedExchange[]): number[] =>
  exchanges.flatMap(({ withheld }, at) => (withheld ? [at] : []));

/** What outlasts a reload. It holds what the person typed, and no text of a note or an answer. */
export interface Saved extends Choices {
  plan?: boolean;
  critic?: boolean;
  delegate?: boolean;
  instructions?: string;
  conversation?: string;
  draft: string;
  /** Messages that wait for the present answer to end. */
  queue: string[];
  /** The answer in progress, and how many turns came before it. */
  job?: { id: string; question: string; after: number };
}

/** An editor that the chat stands beside. */
export interface Editor {
  /** What goes along with the next message. */
  context(): Promise<EditorContext>;
  /** Does what the agent asks of the editor, and says how it went. */
  perform(request: Question): Promise<string>;
  hasUnsavedChanges(files: FileChange[]): Promise<boolean>;
}

/** One conversation. It goes on whether or not a component shows it. */
export class Session extends Store {
  readonly key = crypto.randomUUID();
  readonly state: Saved;
  turns: Turn[] = [];
  name?: string;
  /** Why the saved turns could not be read. */
  failure?: Failure;
  /** Whether the present run's edits are accepted unasked, except the risky ones. */
  private acceptsEdits = false;
  /** The access that the present run is known to have. */
  private runAccess?: Access;
  /** Changes of access reach the server one after another, so that the last one stands. */
  private accessUpdates = Promise.resolve();
  /** For each saved exchange that the server withholds, its position. */
  private withheld: number[] = [];
  private readonly handled = new Set<string>();
  private readonly closing = new AbortController();
  private readonly loaded: Promise<void>;

  constructor(
    private readonly backend: Backend,
    private readonly lastChoices: ChoiceStorage,
    saved: Partial<Saved> = {},
    private readonly editor?: Editor,
  ) {
    super();
    this.state = { ...DEFAULT_CHOICES, ...lastChoices.load(), draft: "", queue: [], ...saved };
    this.loaded = this.load();
    let { revision } = backend;
    const unsubscribe = backend.subscribe(() => {
      if (revision === backend.revision) return;
      revision = backend.revision;
      void this.followHiding();
    });
    this.closing.signal.addEventListener("abort", unsubscribe);
  }

  get isRunning(): boolean {
    return this.state.job !== undefined;
  }

  get title(): string {
    return this.name ?? this.turns[0]?.question ?? t("newChat");
  }

  set(change: Partial<Saved>): void {
    Object.assign(this.state, change);
    this.changed();
  }

  /** Sets what may be changed, also for the answer in progress. */
  chooseMode(mode: Mode): void {
    this.choose({ mode });
    this.acceptsEdits = this.acceptsAllEdits;
    this.updateAccess();
  }

  /** Picks a model in place of `savedModel`, the one in the settings. "No model" stops the answer. */
  chooseModel(model: string, savedModel?: string | null): void {
    this.choose({ model, pickedOver: savedModel });
    if (model === "none") this.stop();
  }

  /** Goes back to the model in the settings, if that is the later choice. */
  followSettings(savedModel: string | null): void {
    if (isOutdated(this.state, savedModel)) this.set({ model: "" });
  }

  rename(name: string): void {
    this.name = name;
    this.changed();
  }

  /** Asks now, or as soon as the agent or the answer in progress can take it. */
  async send(text: string): Promise<void> {
    await this.loaded;
    if (!this.isRunning) return this.ask(text);
    this.set({ queue: [...this.state.queue, text] });
  }

  /** Goes on with the plan of an earlier run. */
  resume(run: string): Promise<void> {
    return this.ask(t("resumePlan"), { task: "", resume_plan: run });
  }

  /** Hands a queued message to the running agent, which reads it before its next step. */
  async interject(at: number): Promise<void> {
    const [run, text] = [this.turns.at(-1)?.run, this.state.queue[at]];
    if (!run || !text) return;
    this.set({ queue: this.state.queue.toSpliced(at, 1) });
    await this.backend.client.call("agent_send", { run, text }).catch(() => this.send(text));
  }

  /** Stops the answer. What was queued goes back to the draft. */
  stop(): void {
    const { job, queue } = this.state;
    const turn = this.turns.at(-1);
    if (!job || !turn) return;
    turn.isStopped = true;
    this.giveBack(queue);
    this.backend.client.call("stop_job", { job: job.id }).catch(() => {});
  }

  close(): void {
    this.stop();
    this.closing.abort();
  }

  /** Lets the rest of the present run's edits through. */
  acceptTheRest(): void {
    this.acceptsEdits = true;
  }

  /** Beside an editor every edit comes here first, so that it can wait for a note's unsaved changes. */
  private get acceptsAllEdits(): boolean {
    return this.state.mode === "full" && this.editor !== undefined;
  }

  /** The access that the server is to give the agent. */
  private get access(): Access {
    const { mode } = this.state;
    if (mode === "answer") return "read";
    return this.acceptsAllEdits ? "ask" : mode;
  }

  private choose(change: Partial<Choices>): void {
    this.set(change);
    // Another chat may have made the other choice since, and that one stays.
    this.lastChoices.save({ ...choicesOf(this.state), ...this.lastChoices.load(), ...change });
  }

  /** Tells the running agent its access. If that fails, it is stopped and does not go on with more. */
  private updateAccess(): void {
    const update = async () => {
      const run = this.turns.at(-1)?.run;
      const { access } = this;
      if (!run || !this.isRunning || access === this.runAccess) return;
      await this.backend.client.call("agent_access", { run, access });
      this.runAccess = access;
    };
    this.accessUpdates = this.accessUpdates
      .then(() => this.persist(update))
      .catch((error) => {
        if (asFailure(error).code !== "not_running") this.stop();
      });
  }

  private giveBack(messages: string[]): void {
    this.set({ queue: [], draft: [...messages, this.state.draft].filter(Boolean).join("\n\n") });
  }

  /** Tries until the server is there to answer. */
  private async persist<T>(work: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (asFailure(error).code !== "offline" || this.closing.signal.aborted) throw error;
        await new Promise((wake) => setTimeout(wake, RETRY_MS));
      }
    }
  }

  private async load(): Promise<void> {
    const { conversation, job } = this.state;
    try {
      if (conversation) {
        const saved = await this.persist(() => this.backend.client.call("conversation", { conversation }));
        this.name = saved.name || undefined;
        this.show(saved.exchanges.slice(0, job?.after));
      }
    } catch (error) {
      this.failure = asFailure(error);
      this.state.conversation = undefined;
    }
    if (job) void this.follow(job);
    this.changed();
  }

  private show(exchanges: SavedExchange[]): void {
    this.turns = exchanges.map((exchange) => ({ ...exchange, steps: [] }));
    this.withheld = withheldAmong(exchanges);
  }

  /** Shows the saved turns in place of those in memory once a note behind one is hidden, or visible again. */
  private async followHiding(): Promise<void> {
    const { conversation } = this.state;
    const count = this.turns.length;
    if (!conversation || this.isRunning) return;
    const saved = await this.backend.client.call("conversation", { conversation }).catch(() => undefined);
    const hasMovedOn = this.isRunning || this.turns.length !== count;
    if (!saved || hasMovedOn || withheldAmong(saved.exchanges).join() === this.withheld.join()) return;
    this.show(saved.exchanges);
    this.changed();
  }

  private ask(question: string, overrides?: Start["arguments"]): Promise<void> {
    const job = { id: crypto.randomUUID(), question, after: this.turns.length };
    this.failure = undefined;
    this.state.job = job;
    return this.follow(job, async () => {
      const start = await this.request(question);
      return { ...start, arguments: { ...start.arguments, ...overrides } };
    });
  }

  private async request(text: string): Promise<Start> {
    const editor = await this.editor?.context();
    const savedModel = (await this.backend.client.call("chat_status", {})).model;
    this.followSettings(savedModel);
    // Nothing is awaited from here on, so the choices are the latest.
    const { mode, model, conversation, plan, critic, delegate, instructions } = this.state;
    const engine = /^engine:(.*)/.exec(model)?.[1];
    // The model on show is always named, or the setting `agent.engine` would take its place.
    const chosen = model || savedModel || "none";
    const shared = { chat: engine ? undefined : chosen, editor };
    const hasModel = chosen !== "none";
    if (!hasModel || (mode === "answer" && !engine && !text.startsWith("/"))) {
      return {
        operation: "ask",
        arguments: { ...shared, question: text, conversation: conversation ?? "new" },
      };
    }
    const { access } = this;
    this.acceptsEdits = this.acceptsAllEdits;
    this.runAccess = access;
    const extras = {
      engine,
      plan: plan || undefined,
      delegate: delegate || undefined,
      critic: critic ? "same" : undefined,
    };
    const task = { task: text, access, conversation, instructions: instructions || undefined };
    return { operation: "agent", arguments: { ...shared, ...task, ...extras } };
  }

  private async follow(job: NonNullable<Saved["job"]>, request?: () => Promise<Start>): Promise<void> {
    const turn = newTurn(job.question);
    this.turns.push(turn);
    this.changed();
    try {
      let start = request && (await this.persist(request));
      const outcome = await this.persist(async () => {
        if (turn.isStopped && start) return undefined;
        let isFirst = true;
        const onEvent = (event: ChatEvent) => {
          // Each connection tells it all again. And a job that has begun is never begun anew.
          if (isFirst) turn.steps = [];
          // Stop may have been pressed before the server knew of the job.
          if (isFirst && turn.isStopped) this.stop();
          [isFirst, start] = [false, undefined];
          this.hear(turn, event);
        };
        return this.backend.client.follow({ job: job.id, start }, onEvent, this.closing.signal);
      });
      if (outcome) conclude(turn, outcome);
      this.state.conversation = outcome?.conversation ?? this.state.conversation;
    } catch (error) {
      const failure = asFailure(error);
      if (failure.code === "job_not_found") await this.recover(turn, job.after);
      else if (!turn.isStopped) turn.failure = failure;
    }
    this.acceptsEdits = false;
    const [next, ...queue] = [...(turn.outcome?.unsent ?? []), ...this.state.queue];
    this.set({ job: undefined, queue });
    this.backend.refresh();
    if (next === undefined) return;
    if (turn.failure || turn.isStopped) this.giveBack([next, ...queue]);
    else await this.ask(next);
  }

  /** The server has forgotten the job, though it may have saved the answer first. */
  private async recover(turn: Turn, at: number): Promise<void> {
    const { conversation } = this.state;
    const reading = conversation ? this.backend.client.call("conversation", { conversation }) : undefined;
    const exchange = (await reading?.catch(() => undefined))?.exchanges[at];
    if (exchange?.answer && exchange.question === turn.question) Object.assign(turn, exchange, { steps: [] });
    else turn.failure = { code: "interrupted", message: t("interrupted") };
  }

  private hear(turn: Turn, event: ChatEvent): void {
    // It is learnt before the answer, so that it goes on even if the provider fails.
    if ("conversation" in event && event.conversation) this.state.conversation = event.conversation;
    if (event.type === "question" && event.kind === "editor") void this.perform(turn, event);
    else hear(turn, event);
    // The access may have been changed before the run had an id.
    if (event.type === "started") this.updateAccess();
    if (event.type === "decided") this.backend.refresh();
    if (event.type === "approval") void this.offer(event.proposal);
    this.changed();
  }

  private isNew(key: string): boolean {
    return !this.handled.has(key) && Boolean(this.handled.add(key));
  }

  private async perform({ run }: Turn, request: Question): Promise<void> {
    if (!run || !this.editor || !this.isNew(`${run} question ${request.id}`)) return;
    const text = await this.editor.perform(request).catch((error) => asFailure(error).message);
    await this.backend.client.call("agent_reply", { run, question: request.id, text }).catch(() => {});
  }

  /** Accepts a proposal that needs no asking. Any other, or one that fails, stays on show. */
  private async offer({ run, number, risks, files }: Proposal): Promise<void> {
    const isSafe = this.acceptsEdits && risks.length === 0 && this.isNew(`${run} proposal ${number}`);
    // The person may take the access back while the editor is asked.
    if (isSafe && !(await this.editor?.hasUnsavedChanges(files)) && this.acceptsEdits) {
      await this.backend.client.call("approve", { run, number }).catch(() => {});
    }
    this.backend.refresh();
  }
}
