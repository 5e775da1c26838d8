//! Timed speech, from WebVTT to paragraphs with time stamps.

use notegraph_extract::escape;

use super::notes::plain_text;

/// A paragraph ends with the first sentence that ends after this long, or at twice this.
const PARAGRAPH_SECONDS: u64 = 30;

/// Words, and the second at which they begin.
pub(super) type Cue = (u64, String);

pub(super) fn cues(vtt: &str) -> Vec<Cue> {
    // Automatic captions roll: they time each word, and repeat each line in the next cue.
    let rolls = vtt.contains("<c>");
    let (mut cues, mut start): (Vec<Cue>, _) = (Vec::new(), None);
    for line in vtt.lines() {
        if let Some((from, _)) = line.split_once("-->") {
            let whole = from.trim().split('.').next().unwrap_or_default();
            start = whole.split(':').try_fold(0u64, |sum, part| {
                sum.checked_mul(60)?.checked_add(part.parse().ok()?)
            });
        } else if line.is_empty() {
            start = None;
        } else if let Some(start) = start {
            let text = plain_text(line);
            let is_repeat = rolls && cues.last().is_some_and(|last| last.1 == text);
            if !is_repeat && !text.is_empty() && text != "[BLANK_AUDIO]" {
                cues.push((start, text));
            }
        }
    }
    cues
}

pub(super) fn paragraphs(cues: &[Cue]) -> String {
    let mut text = String::new();
    let mut began = None::<u64>;
    for (start, words) in cues {
        let patience = PARAGRAPH_SECONDS
            * if text.ends_with(['.', '?', '!', '。']) {
                1
            } else {
                2
            };
        if began.is_none_or(|began| start.saturating_sub(began) >= patience) {
            text += &format!(
                "\n\n**{}:{:02}:{:02}**",
                start / 3600,
                start / 60 % 60,
                start % 60
            );
            began = Some(*start);
        }
        text += &format!(" {}", escape(words));
    }
    text.trim_start().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rolling_captions_say_each_line_once() {
        let vtt = "WEBVTT\r\nKind: captions\r\n\r\n00:01.000 --> 00:03.000 align:start\r\n \r\nwedge<00:00:01.5><c> the clay.</c>\r\n\r\n\
            2\r\n01:00:03.000 --> 01:00:05.000\r\nwedge the clay.\r\nsalt &amp; [[soda]]\r\n";
        assert_eq!(
            paragraphs(&cues(vtt)),
            "**0:00:01** wedge the clay.\n\n**1:00:03** salt & \\[\\[soda]]"
        );
    }

    #[test]
    fn what_is_said_twice_stands_twice() {
        let vtt = "WEBVTT\n\n00:01.000 --> 00:02.000\nNo.\n\n00:02.000 --> 00:03.000\nNo.\n";
        assert_eq!(paragraphs(&cues(vtt)), "**0:00:01** No. No.");
    }
}
