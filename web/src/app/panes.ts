import { type ChoiceStorage, choicesOf } from "../chat/choices";
import { type Saved, Session } from "../chat/session";
import type { Backend } from "../client/backend";
import { Store } from "../client/store";

const FORMAT = 1;
const MOST_PANES = 3;

const lastChoices: ChoiceStorage = {
  load: () => JSON.parse(localStorage.getItem("choices") ?? "{}"),
  save: (choices) => localStorage.setItem("choices", JSON.stringify(choices)),
};

function restored(): Partial<Saved>[] {
  const stored = JSON.parse(sessionStorage.getItem("chats") ?? "null");
  return stored?.format === FORMAT ? stored.panes : [{}];
}

/** The conversations that this tab has open. They are found again after a reload. */
export class Panes extends Store {
  /** Those on the screen, from left to right. */
  shown: Session[];
  active: Session;
  /** Also those that left the screen while they had an answer coming or a message half typed. */
  private all: Session[] = [];
  private isLeft = false;

  constructor(private readonly backend: Backend) {
    super();
    this.shown = restored().map((saved) => this.make(saved));
    this.active = this.shown[0] ?? this.make({});
  }

  get canAdd(): boolean {
    return this.shown.length < MOST_PANES;
  }

  /** Those off the screen that the server has no conversation for yet. */
  get unsaved(): Session[] {
    return this.all.filter((session) => !this.shown.includes(session) && !session.state.conversation);
  }

  find(conversation: string): Session | undefined {
    return this.all.find(({ state }) => state.conversation === conversation);
  }

  /** Shows a saved conversation, or a new one, in the active pane or beside it. */
  open(conversation?: string, where: "here" | "beside" = "here"): void {
    const known = conversation ? this.find(conversation) : undefined;
    this.show(known ?? this.make({ conversation, ...choicesOf(this.active.state) }), where);
  }

  show(session: Session, where: "here" | "beside" = "here"): void {
    if (!this.shown.includes(session)) {
      const at = this.shown.indexOf(this.active);
      this.shown = where === "here" ? this.shown.with(at, session) : [...this.shown, session];
    }
    this.active = session;
    this.save();
  }

  hide(session: Session): void {
    this.shown = this.shown.filter((other) => other !== session);
    if (this.shown.length === 0) this.shown = [this.make(choicesOf(session.state))];
    this.active = this.shown[0] ?? session;
    this.save();
  }

  /** Stops saving, when another takes its place. */
  leave(): void {
    this.isLeft = true;
  }

  private make(saved: Partial<Saved>): Session {
    const session = new Session(this.backend, lastChoices, saved);
    session.subscribe(() => this.save());
    this.all.push(session);
    return session;
  }

  private save(): void {
    if (this.isLeft) return;
    this.all = this.all.filter((one) => this.shown.includes(one) || one.isRunning || one.state.draft);
    sessionStorage.setItem(
      "chats",
      JSON.stringify({ format: FORMAT, panes: this.shown.map(({ state }) => state) }),
    );
    this.changed();
  }
}
