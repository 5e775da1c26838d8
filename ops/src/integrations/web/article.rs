//! The article of a web page, without its menus, banners and comments.

use std::sync::LazyLock;

use dom_smoothie::Readability;
use regex::Regex;

use crate::integrations::notes::plain_text;

/// The search for an article runs in this process, and its time grows with the square of a page's
/// nesting. A page past either limit is taken whole.
const MAX_TAGS: usize = 30_000;
const MAX_DEPTH: usize = 200;

/// A page's title, and the HTML of its article. A page in which none is found is taken whole.
pub(super) fn article(html: &str) -> (String, String) {
    static TITLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?is)<title[^>]*>(.*?)</title").expect("it is valid"));
    let title = TITLE.captures(html).map(|found| plain_text(&found[1]));
    let body = marked(html)
        .map(str::to_owned)
        .or_else(|| found_by_readability(html));
    (
        title.unwrap_or_default(),
        body.unwrap_or_else(|| html.to_owned()),
    )
}

/// The part that the page itself marks as its main one.
fn marked(html: &str) -> Option<&str> {
    static MARKED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?is)(<main[\s>].*</main\s*>)|<article[\s>].*</article\s*>")
            .expect("it is valid")
    });
    let found = MARKED.captures(html)?;
    let part = found.get(0)?.as_str();
    let is_main = found.get(1).is_some();
    // A page may mark only a teaser or a comment, and its own text must not be lost for that.
    let holds_most = part.matches("<p").count() * 2 > html.matches("<p").count();
    (is_main || holds_most).then_some(part)
}

fn found_by_readability(html: &str) -> Option<String> {
    if html.matches('<').count() > MAX_TAGS {
        return None;
    }
    let mut page = Readability::new(html, None, None).ok()?;
    let is_too_deep = page
        .doc
        .root()
        .descendants_it()
        .any(|node| node.ancestors_it(None).nth(MAX_DEPTH).is_some());
    if is_too_deep {
        return None;
    }
    let article = page.parse().ok()?;
    (!article.text_content.trim().is_empty()).then(|| article.content.to_string())
}
