//! A video's captions as Markdown, through yt-dlp.

use notegraph_answer::{Code, Failure, Result};
use notegraph_vault::decode;
use reqwest::Url;

use super::page::Page;
use crate::integrations::program::Program;
use crate::integrations::subtitles;

const YT_DLP: Program = Program {
    name: "yt-dlp",
    install: "install it with `pipx install yt-dlp`",
    seconds: 180,
};
const VIDEO_SITES: [&str; 3] = ["youtube.com", "youtu.be", "vimeo.com"];

pub(super) fn is_video(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    VIDEO_SITES.contains(&host.trim_start_matches("www.").trim_start_matches("m."))
}

/// The captions of a video, in `language` or else as spoken or in English.
pub(super) async fn captions(url: &Url, language: Option<&str>) -> Result<Page> {
    let folder = tempfile::tempdir()?;
    let languages = language.map_or(".*-orig,en,en-[A-Z]+".into(), |code| {
        regex::escape(code).replace(',', "")
    });
    let mut command = YT_DLP.command();
    command.current_dir(&folder).args([
        "--ignore-config",
        "--no-playlist",
        "--playlist-items=1",
        "--skip-download",
    ]);
    command.args([
        "--no-simulate",
        "--write-subs",
        "--write-auto-subs",
        "--sub-format=vtt",
        "--print=title",
    ]);
    // YouTube often refuses its own translations, which must not cost the captions that it does give.
    command.arg("--ignore-errors");
    command
        .arg(format!("--sub-langs={languages}"))
        .args(["--output=captions", "--", url.as_str()]);
    let output = YT_DLP.output(&mut command, &[]).await?;
    let mut files: Vec<_> = folder
        .path()
        .read_dir()?
        .flatten()
        .map(|file| file.path())
        .collect();
    files.sort_by_key(|file| !file.to_string_lossy().ends_with("-orig.vtt"));
    let vtt = files
        .first()
        .map(std::fs::read)
        .transpose()?
        .unwrap_or_default();
    let markdown = subtitles::paragraphs(&subtitles::cues(&decode(&vtt).0));
    let was_refused =
        String::from_utf8_lossy(&output.stderr).contains("Unable to download video subtitles");
    if !output.status.success() || markdown.is_empty() && was_refused {
        return Err(YT_DLP.failure(&output));
    }
    if markdown.is_empty() {
        let hint = "try another `--language`, or download it and run `notegraph transcribe`";
        return Err(Failure::new(
            Code::NoCaptions,
            format!("{url} has no captions"),
            hint,
        ));
    }
    Ok(Page {
        title: String::from_utf8_lossy(&output.stdout).trim().to_owned(),
        markdown,
        warnings: Vec::new(),
    })
}
