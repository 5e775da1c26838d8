//! An outline as a canvas: a tree that grows to the right, each branch in a band of its own.

use serde_json::{Value, json};

use crate::error::{Error, Result};

const MAX_CARDS: usize = 500;
const WIDTH: i64 = 300;
/// The room between columns, and between cards. A file's name stands above its card.
const GAP: (i64, i64) = (140, 40);
const FILE_HEIGHT: i64 = 200;
/// How many narrow letters fit in a line of a card, and how high a line is.
const LINE: (usize, i64) = (28, 26);

struct Idea {
    text: String,
    file: Option<String>,
    parent: Option<usize>,
    column: i64,
    height: i64,
    /// The height that its children take together.
    below: i64,
}

impl Idea {
    fn band(&self) -> i64 {
        self.below.max(self.height + GAP.1)
    }
}

/// The JSON of a canvas for a Markdown outline of headings and nested lists. An item that is only
/// a link, and for whose target `resolve` gives a path, becomes a card of that file.
pub fn mind_map(outline: &str, resolve: impl Fn(&str) -> Option<String>) -> Result<String> {
    let mut ideas = read(outline, resolve)?;
    for at in (0..ideas.len()).rev() {
        if let (Some(parent), band) = (ideas[at].parent, ideas[at].band()) {
            ideas[parent].below += band;
        }
    }
    // Where the next child of each idea goes, and the next root.
    let (mut free, mut free_for_roots) = (vec![0; ideas.len()], 0);
    let (mut nodes, mut edges, mut branches) = (Vec::<Value>::new(), Vec::new(), 0);
    for (at, idea) in ideas.iter().enumerate() {
        let slot = idea
            .parent
            .map_or(&mut free_for_roots, |parent| &mut free[parent]);
        let top = std::mem::replace(slot, *slot + idea.band());
        free[at] = top + (idea.band() - idea.below) / 2;
        let (kind, content) = idea
            .file
            .as_ref()
            .map_or(("text", &idea.text), |path| ("file", path));
        let mut node = json!({
            "id": format!("n{at}"), "type": kind, kind: content, "width": WIDTH, "height": idea.height,
            "x": idea.column * (WIDTH + GAP.0), "y": top + (idea.band() - idea.height) / 2,
        });
        if let Some(parent) = idea.parent {
            branches += usize::from(idea.column == 1);
            node["color"] = ((branches - 1) % 6 + 1).to_string().into();
            edges.push(json!({
                "id": format!("e{at}"), "color": node["color"],
                "fromNode": format!("n{parent}"), "fromSide": "right", "toNode": node["id"], "toSide": "left",
            }));
        }
        nodes.push(node);
    }
    Ok(format!("{:#}\n", json!({ "nodes": nodes, "edges": edges })))
}

fn read(outline: &str, resolve: impl Fn(&str) -> Option<String>) -> Result<Vec<Idea>> {
    let (mut ideas, mut trail) = (Vec::new(), Vec::<(usize, usize)>::new());
    for line in outline.lines().filter(|line| !line.trim().is_empty()) {
        let line = line.replace('\t', "    ");
        let content = line.trim();
        let (mark, rest) = content.split_once(' ').unwrap_or(("", content));
        let indent = line.len() - line.trim_start().len();
        let is_number = mark
            .strip_suffix(['.', ')'])
            .is_some_and(|number| number.parse::<u32>().is_ok());
        // Headings lie outside all else, and a bare line outside the items that follow it.
        let (depth, text) = match mark {
            "#" | "##" | "###" | "####" | "#####" | "######" => (mark.len(), rest),
            _ if is_number || matches!(mark, "-" | "*" | "+") => (8 + indent, rest),
            _ => (7 + indent, content),
        };
        trail.retain(|&(outer, _)| outer < depth);
        let link = text
            .strip_prefix("[[")
            .and_then(|text| text.strip_suffix("]]"));
        let file = link
            .filter(|link| !link.contains(['[', '|', '#']))
            .and_then(&resolve);
        let letters: usize = text
            .chars()
            .map(|c| if c < '\u{1100}' { 1 } else { 2 })
            .sum();
        let height = if file.is_some() {
            FILE_HEIGHT
        } else {
            34 + letters.div_ceil(LINE.0) as i64 * LINE.1
        };
        let item = format!("- {text}");
        let is_task = !notegraph_vault::parse_note(&item).tasks.is_empty();
        let text = if is_task { item } else { text.into() };
        let parent = trail.last().map(|&(_, at)| at);
        ideas.push(Idea {
            text,
            file,
            parent,
            column: trail.len() as i64,
            height,
            below: 0,
        });
        trail.push((depth, ideas.len() - 1));
        if ideas.len() > MAX_CARDS {
            return Err(Error::TooLarge(format!("the limit is {MAX_CARDS} cards")));
        }
    }
    Ok(ideas)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::canvas::{CardKind, Plan};

    #[test]
    fn it_reads_back_as_the_outline() {
        let outline = "# Pots\n- Clay\n\t- [[Kiln]]\n\t- [[Nowhere]]\n- [ ] Glaze\n";
        let drawn = mind_map(outline, |name| {
            (name == "Kiln").then(|| "Studio/Kiln.md".into())
        })
        .unwrap();
        let plan = Plan::read(&drawn).unwrap();
        let mut arrows: Vec<_> = plan
            .arrows
            .iter()
            .map(|arrow| plan.describe(arrow))
            .collect();
        arrows.sort();
        assert_eq!(
            arrows,
            [
                "Clay → Nowhere",
                "Clay → [[Studio/Kiln.md]]",
                "Pots → Clay",
                "Pots → Glaze"
            ]
        );
        assert_eq!(
            plan.cards
                .iter()
                .filter(|card| card.kind == CardKind::Task)
                .count(),
            1
        );
    }

    #[test]
    fn one_card_past_the_limit_is_refused() {
        let error = mind_map(&"- Clay\n".repeat(MAX_CARDS + 1), |_| None).unwrap_err();
        assert!(error.to_string().contains("500 cards"), "{error}");
    }

    #[test]
    fn no_two_cards_overlap() {
        let mut rng = fastrand::Rng::with_seed(9);
        for _ in 0..20 {
            let item = |_| {
                format!(
                    "{}- {}\n",
                    "  ".repeat(rng.usize(..5)),
                    "word ".repeat(rng.usize(1..60))
                )
            };
            let drawn: Value = serde_json::from_str(
                &mind_map(&(0..60).map(item).collect::<String>(), |_| None).unwrap(),
            )
            .unwrap();
            let bounds =
                |node: &Value| ["x", "y", "width", "height"].map(|key| node[key].as_i64().unwrap());
            let cards: Vec<_> = drawn["nodes"]
                .as_array()
                .unwrap()
                .iter()
                .map(bounds)
                .collect();
            assert_eq!(cards.len(), 60);
            for (at, a) in cards.iter().enumerate() {
                let is_apart =
                    |b: &[i64; 4]| (0..2).any(|i| a[i] + a[i + 2] < b[i] || b[i] + b[i + 2] < a[i]);
                assert!(cards[..at].iter().all(is_apart), "{a:?}");
            }
        }
    }
}
