/**
 * The Obsidian plugin. It reads and edits notes through `notegraph serve` alone, so the gate, approval
 * and undo hold here as they do everywhere else.
 */

import { FileSystemAdapter, getLanguage, Notice, Plugin, type WorkspaceLeaf } from "obsidian";
import { Backend } from "../client/backend";
import { asFailure } from "../client/client";
import type { FileChange } from "../client/types";
import { describeRule } from "../components/rules";
import type { Host } from "../host";
import { chooseLanguage, t } from "../i18n";
import { askToSave, SearchDialog } from "./dialogs";
import { SettingsTab } from "./SettingsTab";
import { Server } from "./server";
import { loadSettings } from "./settings";
import { ChatPane, ICONS, type Kind, ReviewPane, SimilarPane, TopicsPane, viewType } from "./views";
import { Workbench } from "./workbench";

const ON_SELECTION = ["ask", "explain", "rewrite"] as const;

function tell(error: unknown): void {
  new Notice(asFailure(error).message);
}

export default class Notegraph extends Plugin {
  readonly backend = new Backend();
  readonly workbench = new Workbench(this.app, this.backend);
  readonly server = new Server(
    this.backend,
    this.app.vault.adapter instanceof FileSystemAdapter ? this.app.vault.adapter.getBasePath() : "",
    () => loadSettings(this.app),
  );
  readonly host: Host = {
    backend: this.backend,
    open: (place) => void this.workbench.open(place).catch(tell),
    searchTag: (tag) => this.search(`tag:${tag} `),
    setUpModel: () => new Notice(t("setUpInSettings")),
    insert: (text) => this.workbench.insertAnswer(text),
    mayWrite: (files) => this.mayWrite(files),
    maths: () => import("temml"),
  };

  override onload(): void {
    chooseLanguage([getLanguage()]);
    this.registerView(viewType("similar"), (leaf) => new SimilarPane(leaf, this));
    this.registerView(viewType("topics"), (leaf) => new TopicsPane(leaf, this));
    this.registerView(viewType("chat"), (leaf) => new ChatPane(leaf, this));
    this.registerView(viewType("review"), (leaf) => new ReviewPane(leaf, this));
    this.addSettingTab(new SettingsTab(this));
    this.addRibbonIcon(ICONS.chat, `Notegraph: ${t("chat")}`, () => this.reveal("chat"));
    this.addCommands();
    this.showStatus();

    const { workspace, vault } = this.app;
    const track = () => this.workbench.track();
    this.registerEvent(workspace.on("active-leaf-change", track));
    this.registerEvent(workspace.on("file-open", track));
    this.registerEvent(vault.on("rename", track));
    this.registerDomEvent(document, "selectionchange", track);
    // Plugins are not unloaded when the window closes or reloads.
    this.registerDomEvent(window, "pagehide", () => this.server.stop());
    workspace.onLayoutReady(track);
    void this.server.start();
  }

  override onunload(): void {
    this.server.stop();
  }

  /** The state of the index in a few words. */
  summary(): string {
    const { status, failure } = this.backend;
    if (failure) return t("notRunning");
    if (!status) return t("starting");
    if (status.problems.length || status.unmatched_rules?.length) return t("needsAttention");
    const percent = Math.floor(100 - (100 * status.pending) / Math.max(1, status.passages));
    return status.pending ? t("indexing", { percent }) : t("notes", { n: status.notes });
  }

  private showStatus(): void {
    const item = this.addStatusBarItem();
    const detail = () => {
      const { message, hint } = this.backend.failure ?? this.backend.status?.problems[0] ?? {};
      const rules = this.backend.status?.unmatched_rules?.map(describeRule) ?? [];
      return [message ?? this.summary(), hint, ...rules].filter(Boolean).join("\n");
    };
    let hasTold = false;
    const update = () => {
      item.textContent = `Notegraph: ${this.summary()}`;
      if (this.backend.failure?.code !== "not_installed" || hasTold) return;
      hasTold = true;
      new Notice(detail(), 0);
    };
    item.classList.add("mod-clickable");
    this.registerDomEvent(item, "click", () => new Notice(detail()));
    this.register(this.backend.subscribe(update));
    update();
  }

  private addCommands(): void {
    this.addCommand({ id: "search", name: t("search"), callback: () => this.search("") });
    for (const kind of ["similar", "topics", "chat", "review"] as const) {
      this.addCommand({ id: kind, name: t(kind), callback: () => this.reveal(kind) });
    }
    const inTab = () => this.show("chat", this.app.workspace.getLeaf("tab"));
    this.addCommand({ id: "chat-tab", name: t("chatInTab"), callback: inTab });
    for (const action of ON_SELECTION) {
      this.addCommand({
        id: `${action}-selection`,
        name: t(`selection.${action}`),
        editorCheckCallback: (isChecking, editor) => {
          if (!isChecking) this.actOnSelection(action).catch(tell);
          return editor.somethingSelected();
        },
      });
    }
    const offer = this.app.workspace.on("editor-menu", (menu, editor) => {
      for (const action of editor.somethingSelected() ? ON_SELECTION : []) {
        const run = () => this.actOnSelection(action).catch(tell);
        menu.addItem((item) =>
          item
            .setTitle(t(`selection.${action}`))
            .setIcon(ICONS.chat)
            .onClick(run),
        );
      }
    });
    this.registerEvent(offer);
  }

  private search(query: string): void {
    const dialog = new SearchDialog(this);
    dialog.open();
    dialog.inputEl.value = query;
    if (query) dialog.inputEl.dispatchEvent(new Event("input"));
  }

  /** Shows the pane that is open already, else a new one in the right sidebar. */
  private async reveal(kind: Kind): Promise<WorkspaceLeaf | null> {
    const { workspace } = this.app;
    const [open] = workspace.getLeavesOfType(viewType(kind));
    if (!open) return this.show(kind, workspace.getRightLeaf(false));
    await workspace.revealLeaf(open);
    return open;
  }

  private async show(kind: Kind, leaf: WorkspaceLeaf | null): Promise<WorkspaceLeaf | null> {
    await leaf?.setViewState({ type: viewType(kind), active: true });
    if (leaf) await this.app.workspace.revealLeaf(leaf);
    return leaf;
  }

  private async actOnSelection(action: (typeof ON_SELECTION)[number]): Promise<void> {
    this.workbench.track();
    this.workbench.setRemoved({ note: false, selection: false });
    if (!(await this.workbench.context()).note) throw new Error(t("hiddenNote"));
    if (action === "rewrite" && !(await this.backend.client.call("chat_status", {})).model) {
      throw new Error(t("setUpInSettings"));
    }
    const pane = (await this.reveal("chat"))?.view;
    if (!(pane instanceof ChatPane)) return;
    pane.contentEl.querySelector("textarea")?.focus();
    const { mode, model } = pane.session.state;
    const mayEdit = model !== "none" && (mode === "ask" || mode === "full");
    if (action === "rewrite" && !mayEdit) throw new Error(t("needsEditing"));
    if (action !== "ask") await pane.session.send(t(`prompt.${action}`));
  }

  private async mayWrite(files: FileChange[]): Promise<boolean> {
    const unsaved = await this.workbench.unsaved(files);
    const names = unsaved.flatMap(({ file }) => file?.basename ?? []);
    if (names.length > 0 && !(await askToSave(this.app, names))) return false;
    await Promise.all(unsaved.map((view) => view.save()));
    return true;
  }
}
