//! Web pages.

use htmd::element_handler::Handlers;
use htmd::options::{BulletListMarker, NestingDepthLimit, Options};
use htmd::{Element, HtmlToMarkdown};

use crate::error::{Error, Result};
use crate::markdown::{escape, is_web_address};

pub(super) fn read(html: &str) -> Result<String> {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        pad_table_cells: false,
        bare_pre_as_code_block: true,
        nesting_depth_limit: NestingDepthLimit::Error(400),
        ..Options::default()
    };
    let converter = HtmlToMarkdown::builder()
        .options(options)
        .skip_tags(vec![
            "head", "script", "style", "noscript", "template", "nav", "svg", "iframe", "rp",
        ])
        // A picture would be a missing file in the vault, or a request to some server on each reading.
        .add_handler(vec!["img"], |_: &dyn Handlers, image: &Element| {
            image.node.attr("alt").map(|words| escape(&words).into())
        })
        .add_handler(vec!["rt"], |handlers: &dyn Handlers, reading: &Element| {
            let reading = handlers.walk_children_content(reading.node, reading.context);
            Some(format!("({})", reading.trim()).into())
        })
        .add_handler(
            vec!["a"],
            |handlers: &dyn Handlers, link: &Element| match link
                .node
                .attr("href")
                .is_some_and(|to| is_web_address(&to))
            {
                true => handlers.fallback(link),
                false => Some(
                    handlers
                        .walk_children_content(link.node, link.context)
                        .into(),
                ),
            },
        );
    converter.build().convert(html).map_err(Error::broken)
}
