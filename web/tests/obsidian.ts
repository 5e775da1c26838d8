/**
 * A stand-in for Obsidian: as much of its API as the plugin uses, over a real folder and a simulated DOM.
 * It loads the built `plugin/main.js`, as Obsidian does.
 */

import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { Window } from "happy-dom";
import { ROOT, type Vault } from "./vault";

type Listener = () => void;
type File = { path: string; basename: string };
type Command = {
  id: string;
  name: string;
  callback?(): unknown;
  editorCheckCallback?(checking: boolean, editor: unknown): boolean;
};
type View = {
  contentEl: HTMLElement;
  getViewType(): string;
  onOpen?(): Promise<void>;
  onClose?(): Promise<void>;
};
type Dialog = {
  getSuggestions(query: string): Promise<unknown[]>;
  renderSuggestion(value: unknown, element: HTMLElement): void;
  onChooseSuggestion(value: unknown, event: object): void;
};

export function startObsidian(vault: Vault, stored: Record<string, unknown>) {
  const window = new Window();
  const document = window.document as unknown as Document;
  const element = () => document.body.appendChild(document.createElement("div"));
  const fileAt = (path: string): File | null =>
    existsSync(join(vault.folder, path)) ? { path, basename: basename(path, ".md") } : null;

  const listeners: Listener[] = [];
  const on = (name: string, listener: Listener) => name !== "editor-menu" && listeners.push(listener);
  const factories = new Map<string, (leaf: Leaf) => View>();
  const commands: Record<string, Command> = {};
  const leaves: Leaf[] = [];
  const unloaders: Listener[] = [];
  const seen = {
    notices: [] as string[],
    statusBar: element(),
    dialog: undefined as Dialog | undefined,
    settings: undefined as { display(): void } | undefined,
    active: undefined as MarkdownView | undefined,
    openedAt: undefined as unknown,
  };

  class ItemView {
    contentEl = element();

    constructor(readonly leaf: Leaf) {
      // Obsidian does this before the subclass has set any field.
      this.contentEl.dataset.type = (this as unknown as View).getViewType();
    }
  }

  /** An editor whose `text` is ahead of the disk until it is saved. */
  class MarkdownView extends ItemView {
    private edited?: string;
    selection = "";
    editor = {
      getSelection: () => this.selection,
      somethingSelected: () => this.selection !== "",
      getCursor: () => ({}),
      posToOffset: () => this.getViewData().length,
      getValue: () => this.getViewData(),
      replaceRange: (text: string) => this.type(text),
    };

    constructor(
      leaf: Leaf,
      readonly file: File,
    ) {
      super(leaf);
    }

    getViewType(): string {
      return "markdown";
    }

    getViewData = () => this.edited ?? vault.read(this.file.path);

    type(text: string, where: "start" | "end" = "end"): void {
      this.edited = where === "end" ? this.getViewData() + text : text + this.getViewData();
    }

    select(text: string): void {
      this.selection = text;
      window.document.dispatchEvent(new window.Event("selectionchange"));
    }

    async save(): Promise<void> {
      if (this.edited !== undefined) vault.write(this.file.path, this.edited);
      this.edited = undefined;
    }
  }

  class Leaf {
    view?: View;
    getViewState = () => ({});

    constructor() {
      leaves.push(this);
    }

    async setViewState({ type }: { type: string }): Promise<void> {
      this.view = factories.get(type)?.(this);
      await this.view?.onOpen?.();
    }

    async openFile(file: File, options?: { eState?: unknown }): Promise<void> {
      this.view = seen.active = new MarkdownView(this, file);
      seen.openedAt = options?.eState;
      for (const listener of listeners) listener();
    }
  }

  class FileSystemAdapter {
    getBasePath = () => vault.folder;
  }

  const app = {
    loadLocalStorage: (key: string) => stored[key] ?? null,
    saveLocalStorage: (key: string, value: unknown) => Object.assign(stored, { [key]: value }),
    commands: { commands, executeCommandById: (id: string) => commands[id]?.callback?.() !== false },
    fileManager: { generateMarkdownLink: (file: File) => `[[${file.basename}]]` },
    vault: {
      on,
      adapter: new FileSystemAdapter(),
      getFileByPath: fileAt,
      read: async ({ path }: File) => vault.read(path),
    },
    workspace: {
      on,
      onLayoutReady: (listener: Listener) => listener(),
      getActiveViewOfType: () => seen.active,
      getLeavesOfType: (type: string) => leaves.filter(({ view }) => view?.getViewType() === type),
      getLeaf: () => new Leaf(),
      getRightLeaf: () => new Leaf(),
      revealLeaf: async () => {},
      setActiveLeaf: () => {},
    },
  };

  class Modal {
    contentEl = document.createElement("dialog");
    setTitle = () => this;
    onClose(): void {}

    open(): void {
      document.body.append(this.contentEl);
    }

    close(): void {
      this.contentEl.remove();
      this.onClose();
    }
  }

  const api = {
    ItemView,
    MarkdownView,
    FileSystemAdapter,
    Modal,
    getLanguage: () => "en",
    Keymap: { isModifier: (event: { shiftKey?: boolean }) => Boolean(event.shiftKey) },
    Notice: class {
      constructor(text: string) {
        seen.notices.push(text);
      }
    },
    SuggestModal: class extends Modal {
      inputEl = document.createElement("input");
      scope = { register() {} };
      setPlaceholder() {}
      setInstructions() {}

      override open(): void {
        seen.dialog = this as unknown as Dialog;
      }
    },
    PluginSettingTab: class {
      containerEl = element();
    },
    Plugin: class {
      app = app;
      addRibbonIcon() {}
      registerEvent() {}
      register = (unloader: Listener) => unloaders.push(unloader);
      registerView = (type: string, factory: (leaf: Leaf) => View) => factories.set(type, factory);
      registerDomEvent = (target: EventTarget, type: string, listener: Listener) =>
        target.addEventListener(type, listener);
      addCommand = (command: Command) => Object.assign(commands, { [`notegraph:${command.id}`]: command });
      addSettingTab = (settings: { display(): void }) => Object.assign(seen, { settings });
      addStatusBarItem = () => seen.statusBar;
    },
  };

  const module = { exports: {} as { default: new () => { onload(): void; onunload(): void } } };
  const require = (name: string) => (name === "obsidian" ? api : createRequire(import.meta.url)(name));
  const globals = {
    module,
    require,
    window,
    document,
    Event: window.Event,
    ResizeObserver: window.ResizeObserver,
  };
  new Function(...Object.keys(globals), readFileSync(join(ROOT, "web/plugin/main.js"), "utf8"))(
    ...Object.values(globals),
  );
  const plugin = new module.exports.default();
  plugin.onload();

  return {
    seen,
    document,
    commands,
    async open(path: string): Promise<MarkdownView> {
      await new Leaf().openFile({ path, basename: basename(path, ".md") });
      return seen.active as MarkdownView;
    },
    async command(id: string): Promise<void> {
      const command = commands[`notegraph:${id}`];
      await (command?.callback?.() ?? command?.editorCheckCallback?.(false, seen.active?.editor));
    },
    fill(field: Element | null, value: string, type = "input"): void {
      Object.assign(field ?? {}, { value });
      field?.dispatchEvent(new window.Event(type) as unknown as Event);
    },
    async quit(): Promise<void> {
      for (const { view } of leaves) await view?.onClose?.();
      plugin.onunload();
      for (const unload of unloaders) unload();
    },
  };
}

export type Obsidian = ReturnType<typeof startObsidian>;
