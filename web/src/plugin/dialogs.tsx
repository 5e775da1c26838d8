import { type App, Keymap, Modal, SuggestModal } from "obsidian";
import { type ComponentChild, render } from "preact";
import { asFailure } from "../client/client";
import type { Hit, Risk } from "../client/types";
import { Alert, Button } from "../components/common";
import { HitSummary } from "../components/Hit";
import { describeRisk } from "../components/Proposal";
import { t } from "../i18n";
import type Notegraph from "./main";

const MOST_HITS = 20;

export class SearchDialog extends SuggestModal<Hit> {
  private latest: Promise<Hit[]> = Promise.resolve([]);

  constructor(private readonly plugin: Notegraph) {
    super(plugin.app);
    this.setPlaceholder(t("searchHint"));
    this.setInstructions([
      { command: "↵", purpose: t("open") },
      { command: "shift ↵", purpose: t("link") },
    ]);
    this.scope.register(["Shift"], "Enter", (event) => {
      this.selectActiveSuggestion(event);
      return false;
    });
  }

  async getSuggestions(query: string): Promise<Hit[]> {
    this.latest = this.find(query);
    // Replies can overtake each other, so every call answers with the newest query's.
    for (let awaited = this.latest; ; awaited = this.latest) {
      const hits = await awaited;
      if (awaited === this.latest) return hits;
    }
  }

  renderSuggestion(hit: Hit, element: HTMLElement): void {
    render(
      <span class="ng ng-hit">
        <HitSummary hit={hit} />
      </span>,
      element,
    );
  }

  onChooseSuggestion(hit: Hit, event: MouseEvent | KeyboardEvent): void {
    if (Keymap.isModifier(event, "Shift")) this.plugin.workbench.insertLink(hit.path);
    else this.plugin.host.open(hit);
  }

  private async find(query: string): Promise<Hit[]> {
    const { backend } = this.plugin;
    this.emptyStateText = t(query.trim() ? "noHits" : "welcomeHint");
    try {
      return query.trim() ? (await backend.client.call("search", { query, limit: MOST_HITS })).hits : [];
    } catch (error) {
      const { message, hint } = backend.failure ?? asFailure(error);
      this.emptyStateText = `${message} ${hint ?? ""}`;
      return [];
    }
  }
}

/** Resolves to whether the person wants these notes saved and the edit made. */
export function askToSave(app: App, names: string[]): Promise<boolean> {
  const hint = <p>{t("unsavedHint", { name: names.join(", ") })}</p>;
  return ask(app, t("unsaved"), hint, t("saveAndGoOn"));
}

/** Resolves to whether the person wants text inserted in spite of these risks. */
export function askToInsert(app: App, risks: Risk[]): Promise<boolean> {
  const alerts = risks.map((risk, at) => (
    <Alert key={at} failure={{ code: "risk", message: describeRisk(risk) }} />
  ));
  return ask(app, t("riskyInsert"), alerts, t("insertAnyway"));
}

function ask(app: App, title: string, content: ComponentChild, yesLabel: string): Promise<boolean> {
  return new Promise((resolve) => {
    const dialog = new Modal(app).setTitle(title);
    const answer = (isWanted: boolean) => () => {
      resolve(isWanted);
      dialog.close();
    };
    dialog.onClose = () => resolve(false);
    render(
      <div class="ng ng-setup">
        {content}
        <div class="ng-actions">
          <Button look="primary" label={yesLabel} onClick={answer(true)} />
          <Button label={t("notNow")} onClick={answer(false)} />
        </div>
      </div>,
      dialog.contentEl,
    );
    dialog.open();
  });
}
