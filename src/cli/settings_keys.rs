//! Every setting that `config` knows.

/// What a setting holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    /// Text that is never shown.
    Secret,
    Switch,
    Number,
}

/// A setting's key, kind and description.
pub(super) const KEYS: &[(&str, Kind, &str)] = &[
    (
        "agent.access",
        Kind::Text,
        "What the agent may change: read, ask or full (default ask)",
    ),
    (
        "agent.max_steps",
        Kind::Number,
        "Steps before the agent asks to go on; 0 for no limit (default 40)",
    ),
    (
        "agent.max_tokens",
        Kind::Number,
        "Tokens before the agent asks to go on; 0 for no limit (default 2000000)",
    ),
    (
        "agent.instructions",
        Kind::Text,
        "The instruction set that the agent follows",
    ),
    (
        "agent.collect_memories",
        Kind::Switch,
        "Whether the agent proposes memories unasked (default false)",
    ),
    (
        "agent.planner",
        Kind::Text,
        "The model that plans: PROVIDER:MODEL or engine:NAME",
    ),
    (
        "agent.critic",
        Kind::Text,
        "The model that reviews every run, or `same`",
    ),
    (
        "agent.critic_rounds",
        Kind::Number,
        "How often the critic can send work back (default 2)",
    ),
    (
        "agent.consult",
        Kind::Text,
        "The models that the agent may consult, between commas",
    ),
    (
        "agent.delegate",
        Kind::Switch,
        "Whether the agent may hand out subtasks (default false)",
    ),
    (
        "agent.engine",
        Kind::Text,
        "The coding agent to run on, in place of the chat model",
    ),
    (
        "engines.custom",
        Kind::Text,
        "The command of the engine `custom`",
    ),
    (
        "engines.allow_unconfined",
        Kind::Text,
        "The engines that may run with their own tools, between commas",
    ),
    (
        "chat.model",
        Kind::Text,
        "PROVIDER:MODEL that writes answers; `config setup` sets it (default: none, they are quoted)",
    ),
    (
        "chat.url",
        Kind::Text,
        "The address of that model's provider",
    ),
    (
        "chat.context_tokens",
        Kind::Number,
        "The model's context size (default 128000, or 8192 for a local server)",
    ),
    (
        "chat.max_output_tokens",
        Kind::Number,
        "The longest reply to ask for",
    ),
    (
        "chat.thinking",
        Kind::Text,
        "How hard a reasoning model thinks: low, medium or high",
    ),
    (
        "chat.timeout_seconds",
        Kind::Number,
        "How long the server may stay silent (default 180, or 600 for a local server)",
    ),
    (
        "chat.retries",
        Kind::Number,
        "How often a passing fault is tried again (default 3)",
    ),
    (
        "documents.memory_mib",
        Kind::Number,
        "How much memory reading one document may take (default 1024)",
    ),
    (
        "documents.ocr",
        Kind::Switch,
        "Whether scans and images are read with tesseract (default false)",
    ),
    (
        "documents.ocr_languages",
        Kind::Text,
        "Tesseract's languages, such as eng+kor (default eng)",
    ),
    (
        "documents.seconds",
        Kind::Number,
        "How long reading one document, or one scanned page, may take (default 30)",
    ),
    (
        "embedding.model",
        Kind::Text,
        "The embedding model of vaults that have not chosen one",
    ),
    (
        "embedding.url",
        Kind::Text,
        "The server for `ollama:` and `openai:` embedding models",
    ),
    (
        "embedding.key",
        Kind::Secret,
        "The key for that server. Changing its address forgets the key",
    ),
    (
        "store.url",
        Kind::Secret,
        "PostgreSQL for vectors and their queue: a postgres:// address for each shard",
    ),
    (
        "store.embed_here",
        Kind::Switch,
        "Whether this machine works on that queue, beside workers (default true)",
    ),
    (
        "vault.obsidian_excludes",
        Kind::Switch,
        "Whether Obsidian's excluded files are hidden (default true)",
    ),
    (
        "git.tools",
        Kind::Switch,
        "Whether the agent may use git (default false)",
    ),
    (
        "git.commit_runs",
        Kind::Switch,
        "Whether each run's files are committed (default false)",
    ),
    (
        "git.push_runs",
        Kind::Switch,
        "Whether they are committed and pushed (default false)",
    ),
    ("images.model", Kind::Text, "PROVIDER:MODEL that draws"),
    ("images.url", Kind::Text, "The address of that provider"),
    (
        "speech.model",
        Kind::Text,
        "PROVIDER:MODEL that reads aloud",
    ),
    ("speech.url", Kind::Text, "The address of that provider"),
    ("speech.voice", Kind::Text, "One of its voices"),
    (
        "transcription.whisper_model",
        Kind::Text,
        "The model file with which whisper.cpp transcribes",
    ),
    (
        "transcription.model",
        Kind::Text,
        "PROVIDER:MODEL that transcribes otherwise",
    ),
    (
        "transcription.url",
        Kind::Text,
        "The address of that provider",
    ),
    (
        "web.search",
        Kind::Text,
        "The search service: tavily, brave or searxng",
    ),
    ("web.search_url", Kind::Text, "Its address"),
    (
        "web.search_key",
        Kind::Secret,
        "Its key. Changing the service or address forgets the key",
    ),
    (
        "web.fetch",
        Kind::Switch,
        "Whether the agent may fetch pages (default: if web.search is set)",
    ),
    (
        "web.allow_hosts",
        Kind::Text,
        "Private HOST or HOST:PORT that may be fetched, between commas",
    ),
];

/// The secret that was set up for the host that `key` names, and must not go to another.
pub(super) fn secret_of(key: &str) -> Option<&'static str> {
    match key {
        "embedding.url" => Some("embedding.key"),
        "web.search" | "web.search_url" => Some("web.search_key"),
        _ => None,
    }
}
