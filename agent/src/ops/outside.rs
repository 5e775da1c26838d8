//! The manual, the web, git and media. A connected agent has a web and a git of its own, so only the
//! manual is among MCP's tools; notegraph's agent is offered the rest once they are set up.

use super::{Audience, Operation, Risk};
use crate::manual;
use crate::outside::{git, media, web};

pub(super) fn all() -> Vec<Operation> {
    use Audience::{Models, Person, Scripts};
    vec![
        Operation::blocking(
            "manual",
            Models,
            "Search the manual of notegraph, this program.",
            |_, request| Ok(manual::search(&request)),
        )
        .tool_default("limit", 3)
        .tool_omits(&["limit", "score", "snippet", "pending"]),
        Operation::blocking(
            "web_search",
            Scripts,
            "Search the web. Put nothing private in the query.",
            web::search,
        )
        .tool_omits(&["limit"]),
        Operation::blocking(
            "fetch",
            Scripts,
            "Read a web page, a feed or a video's captions.",
            web::fetch,
        ),
        Operation::blocking(
            "import_url",
            Scripts,
            "Save what `fetch` reads as a note.",
            web::import,
        )
        .risking(Risk::Add)
        .tool_omits(&["video", "language"]),
        Operation::blocking(
            "git",
            Scripts,
            "Look at the vault's git repository.",
            git::view,
        ),
        Operation::blocking(
            "git_change",
            Scripts,
            "Change the repository, if the person agrees.",
            git::change,
        )
        .risking(Risk::Change),
        Operation::blocking(
            "git_trust",
            Person,
            "Let the repository's settings and hooks start programs.",
            git::trust,
        ),
        Operation::blocking(
            "transcribe",
            Scripts,
            "Transcribe a recording into a note.",
            media::transcribe,
        )
        .tool_omits(&["language"])
        .risking(Risk::Add),
        Operation::blocking(
            "draw",
            Scripts,
            "Draw a picture as an attachment.",
            media::draw,
        )
        .risking(Risk::Add),
        Operation::blocking(
            "speak",
            Scripts,
            "Read a note aloud into an attachment.",
            media::speak,
        )
        .risking(Risk::Add),
        Operation::blocking(
            "say",
            Person,
            "Read a few sentences of a note aloud, and write nothing.",
            media::say,
        ),
    ]
}
