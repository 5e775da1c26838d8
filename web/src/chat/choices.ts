import type { Access } from "../client/types";

/** `answer` makes one cited reply with no tools. The others are the agent's levels of access. */
export type Mode = "answer" | Access;

/** Where a chat's text may go, and what may be changed. */
export interface Choices {
  mode: Mode;
  /** `provider:model`, `engine:name`, `none` for quoting, or empty for the one in the settings. */
  model: string;
  /** The model that was in the settings when `model` was picked. */
  pickedOver?: string | null;
}

/** Keeps the person's last choices on this device, so that a new chat starts with them. */
export interface ChoiceStorage {
  load(): Partial<Choices>;
  save(choices: Choices): void;
}

export const DEFAULT_CHOICES: Choices = { mode: "ask", model: "" };

/** The choices alone, out of a chat's state. */
export const choicesOf = ({ mode, model, pickedOver }: Choices): Choices => ({ mode, model, pickedOver });

/** Whether the model in the settings was chosen after the chat's own. "No model" always stays. */
export function isOutdated({ model, pickedOver }: Choices, savedModel: string | null): boolean {
  return model !== "" && model !== "none" && pickedOver !== undefined && pickedOver !== savedModel;
}
