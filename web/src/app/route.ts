/** The address after `#` holds what is on the screen, so that reload, back and bookmarks all work. */

import type { Place } from "../client/paths";
import { Store } from "../client/store";

export const VIEWS = ["search", "topics", "chat", "history", "status", "review"] as const;
export type View = (typeof VIEWS)[number];
export type Params = Record<string, string | undefined>;

export const placeParams = ({ path, line, fragment }: Partial<Place>): Params => ({
  note: path,
  line: line?.toString(),
  fragment,
});

class Router extends Store {
  view: View = "search";
  /** Each view's latest parameters, so that it is found as it was left. */
  private readonly params = new Map<View, Params>();

  constructor() {
    super();
    this.read();
    addEventListener("hashchange", () => this.read());
  }

  of(view: View): Params {
    return this.params.get(view) ?? {};
  }

  href(view: View, change: Params = {}): string {
    const given = Object.entries({ ...this.of(view), ...change }).filter(([, value]) => value);
    return `#/${view}${given.length ? "?" : ""}${new URLSearchParams(given as string[][])}`;
  }

  /** With `replace`, as while typing, the step leaves no entry in the browser's history. */
  go(view: View, change: Params = {}, how: "push" | "replace" = "push"): void {
    const address = this.href(view, change);
    try {
      history[`${how}State`](null, "", address);
    } catch {
      // Browsers limit how often the address may change, and a held key passes that. Typing must go on.
    }
    this.read(address);
  }

  private read(address = location.hash): void {
    const [, name, query] = /^#\/(\w+)\??(.*)/.exec(address) ?? [];
    this.view = VIEWS.find((view) => view === name) ?? "search";
    this.params.set(this.view, Object.fromEntries(new URLSearchParams(query)));
    this.changed();
  }
}

export const router = new Router();
