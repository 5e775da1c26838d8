import { useId, useState } from "preact/hooks";
import type { ChatStatus } from "../client/types";
import { useAction, useHost, useQuery } from "../host";
import { t } from "../i18n";
import { Alert, Button, Select, submitting } from "./common";

/** Chooses the chat model. The server tries it before saving it, and keeps the key. */
export function ModelSetup() {
  const { data, failure } = useQuery((client) => client.call("chat_status", {}), []);
  return data ? <Form chat={data} /> : <Alert failure={failure} />;
}

function Form({ chat }: { chat: ChatStatus }) {
  const { backend } = useHost();
  const id = useId();
  const action = useAction();
  // "No model" can be saved while a slow model is still being tried.
  const switchingOff = useAction();
  const [chosen = "none", chosenModel = ""] = chat.model?.split(/:(.*)/) ?? [];
  const [form, setForm] = useState({ provider: chosen, model: chosenModel, url: chat.url ?? "", key: "" });
  const [models, setModels] = useState<string[]>([]);
  const provider = chat.providers.find(({ name }) => name === form.provider);
  const setup = {
    chat: provider ? `${provider.name}:${form.model.trim()}` : "none",
    chat_url: form.url.trim() || undefined,
    key: form.key.trim() || undefined,
  };
  const list = () =>
    action.run(async () => setModels((await backend.client.call("chat_models", setup)).models));
  const saving = provider ? action : switchingOff;
  const save = () =>
    saving.run(async () => {
      await backend.client.call("set_up_chat", setup);
      setForm((now) => ({ ...now, key: "" }));
      backend.refresh();
    });
  const field = (name: "model" | "url" | "key", label: string, placeholder?: string | null) => (
    <label>
      {label}
      <input
        class="ng-input"
        {...(name === "key" ? ({ type: "password" } as const) : { list: name === "model" ? id : undefined })}
        autocomplete="off"
        spellcheck={false}
        placeholder={placeholder ?? undefined}
        value={form[name]}
        onInput={({ currentTarget: { value } }) => setForm((now) => ({ ...now, [name]: value }))}
      />
    </label>
  );
  return (
    <form class="ng-setup" onSubmit={submitting(save)}>
      <p class="ng-muted" role="status">
        {chat.model ? t("modelInUse", { model: chat.model }) : t("noModel")}
      </p>
      <div class="ng-fields">
        <div>
          {t("provider")}
          <Select
            label={t("provider")}
            value={form.provider}
            options={[["none", t("quoteOnly")], ...chat.providers.map(({ name }) => [name, name] as const)]}
            onChange={(name) => {
              // A key that was typed for one provider must not go to the next.
              setForm({ provider: name, model: "", url: "", key: "" });
              setModels([]);
            }}
          />
        </div>
        {provider && field("model", t("model"), models[0])}
        {provider && field("url", t("address"), provider.url)}
        {provider && field("key", t("apiKey"), provider.key_env && t("keyFrom", { name: provider.key_env }))}
        <datalist id={id}>
          {models.map((model) => (
            <option key={model} value={model} />
          ))}
        </datalist>
      </div>
      <Alert failure={saving.failure} />
      <div class="ng-actions">
        <Button look="primary" label={t(provider ? "testAndSave" : "save")} disabled={saving.isBusy} />
        {provider && <Button label={t("listModels")} disabled={action.isBusy} onClick={list} />}
        {models.length > 0 && <span class="ng-muted">{t("modelsFound", { n: models.length })}</span>}
      </div>
    </form>
  );
}
