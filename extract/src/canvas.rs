//! A canvas as a plan: groups are folders, cards are notes or tasks, and arrows give the order.

use std::collections::{BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::markdown::escape;
use crate::{Document, Part};

/// The most cards and groups in a canvas. Each card is compared with each group.
const MAX_NODES: usize = 20_000;

/// What a canvas says.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Plan {
    /// The cards, each after those whose arrows point to it, and otherwise from the top down.
    pub cards: Vec<Card>,
    /// The arrows between cards. One that ends at a group stands for each card in the group.
    pub arrows: Vec<Arrow>,
    /// Whether the arrows run in a circle, so that no order can follow them all.
    pub has_cycle: bool,
}

/// A card of a canvas.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Card {
    /// What it holds.
    pub kind: CardKind,
    /// Its Markdown, the path of its file, or its web address.
    pub text: String,
    /// The labels of the groups around it, outermost first, joined by `/`.
    pub folder: String,
}

/// What a [`Card`] holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CardKind {
    /// A note or another file of the vault.
    File,
    /// Text with a checkbox.
    Task,
    /// Other text.
    Text,
    /// A web page.
    Link,
}

/// An arrow between two cards.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Arrow {
    /// The place of its first card among the cards, from 0.
    pub from: usize,
    /// The place of the card that it points to.
    pub to: usize,
    /// What is written on it.
    pub label: Option<String>,
    /// False for a line with no head, or with two.
    pub directed: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    id: String,
    r#type: String,
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    text: Option<String>,
    file: Option<String>,
    url: Option<String>,
    label: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Edge {
    from_node: String,
    to_node: String,
    from_end: Option<String>,
    to_end: Option<String>,
    label: Option<String>,
}

impl Node {
    fn surrounds(&self, card: &Self) -> bool {
        (self.x..self.x + self.width).contains(&(card.x + card.width / 2.0))
            && (self.y..self.y + self.height).contains(&(card.y + card.height / 2.0))
    }

    fn card(&self, groups: &[Self]) -> Card {
        let (kind, text) = match (
            &self.file,
            &self.url,
            self.text.as_deref().unwrap_or_default(),
        ) {
            (Some(path), ..) => (CardKind::File, path.as_str()),
            (_, Some(url), _) => (CardKind::Link, url.as_str()),
            (.., text) if notegraph_vault::parse_note(text).tasks.is_empty() => {
                (CardKind::Text, text)
            }
            (.., text) => (CardKind::Task, text),
        };
        let around = groups.iter().filter(|group| group.surrounds(self));
        let labels: Vec<_> = around
            .filter_map(|group| group.label.as_deref())
            .take(16)
            .collect();
        Card {
            kind,
            text: text.trim().to_owned(),
            folder: labels.join("/"),
        }
    }
}

impl Plan {
    /// Reads the text of a `.canvas` file.
    pub fn read(json: &str) -> Result<Self> {
        let json = if json.trim().is_empty() { "{}" } else { json };
        let File { nodes, edges } = serde_json::from_str(json).map_err(Error::broken)?;
        let too_large = || {
            Error::TooLarge(format!(
                "the limit is {MAX_NODES} cards, and as many arrows"
            ))
        };
        if nodes.len() > MAX_NODES {
            return Err(too_large());
        }
        let (mut groups, mut cards): (Vec<_>, Vec<_>) =
            nodes.into_iter().partition(|n| n.r#type == "group");
        groups.sort_by(|a, b| (b.width * b.height).total_cmp(&(a.width * a.height)));
        cards.sort_by(|a, b| a.y.total_cmp(&b.y).then(a.x.total_cmp(&b.x)));
        let places: HashMap<_, _> = cards
            .iter()
            .enumerate()
            .map(|(at, card)| (&card.id, at))
            .collect();
        let members = |id: &String| match places.get(id) {
            Some(&at) => vec![at],
            None => {
                let group = groups.iter().find(|group| group.id == *id);
                (0..cards.len())
                    .filter(|&at| group.is_some_and(|group| group.surrounds(&cards[at])))
                    .collect()
            }
        };
        let mut arrows = Vec::new();
        for edge in edges.iter().take(MAX_NODES + 1) {
            let forward = edge.to_end.as_deref() != Some("none");
            let backward = edge.from_end.as_deref() == Some("arrow");
            let (mut from, mut to) = (members(&edge.from_node), members(&edge.to_node));
            if backward && !forward {
                (from, to) = (to, from);
            }
            if arrows.len() + from.len() * to.len() > MAX_NODES {
                return Err(too_large());
            }
            let label = edge
                .label
                .as_deref()
                .map(|label| first_line(label).to_owned())
                .filter(|l| !l.is_empty());
            let pairs = from
                .iter()
                .flat_map(|&from| to.iter().map(move |&to| (from, to)));
            let arrow = |(from, to)| Arrow {
                from,
                to,
                label: label.clone(),
                directed: forward != backward,
            };
            arrows.extend(pairs.filter(|(from, to)| from != to).map(arrow));
        }
        let (order, has_cycle) = order(cards.len(), &arrows);
        let mut place = vec![0; cards.len()];
        order
            .iter()
            .enumerate()
            .for_each(|(new, &old)| place[old] = new);
        arrows
            .iter_mut()
            .for_each(|arrow| (arrow.from, arrow.to) = (place[arrow.from], place[arrow.to]));
        arrows.sort_by_key(|arrow| (arrow.from, arrow.to));
        Ok(Self {
            cards: order.iter().map(|&at| cards[at].card(&groups)).collect(),
            arrows,
            has_cycle,
        })
    }

    /// The cards under their groups, then the arrows.
    pub fn document(&self) -> Document {
        let mut parts = vec![Part::default()];
        let mut folders = HashMap::from([("", 0)]);
        for card in &self.cards {
            let at = *folders.entry(&card.folder).or_insert_with(|| {
                parts.push(Part::at(escape(&card.folder), String::new()));
                parts.len() - 1
            });
            let text = if card.kind == CardKind::File {
                &card.name()
            } else {
                &card.text
            };
            parts[at].markdown.extend([text, "\n\n"]);
        }
        if !self.arrows.is_empty() {
            let markdown = self
                .arrows
                .iter()
                .map(|arrow| format!("- {}\n", self.describe(arrow)))
                .collect();
            parts.push(Part::at("Arrows".into(), markdown));
        }
        Document {
            parts,
            ..Document::default()
        }
    }

    /// An arrow as a line, such as `Wedge → then → [[Kiln.md]]`.
    pub fn describe(&self, arrow: &Arrow) -> String {
        let (from, to) = (self.cards[arrow.from].name(), self.cards[arrow.to].name());
        let words: Vec<_> = [from]
            .into_iter()
            .chain(arrow.label.as_deref().map(escape))
            .chain([to])
            .collect();
        words.join(if arrow.directed { " → " } else { " — " })
    }
}

impl Card {
    fn name(&self) -> String {
        match self.kind {
            CardKind::File => format!("[[{}]]", first_line(&self.text)),
            _ => escape(
                &first_line(&self.text)
                    .replace("- [ ] ", "")
                    .replace("[[", "")
                    .replace("]]", ""),
            ),
        }
    }
}

fn first_line(text: &str) -> &str {
    let line = text
        .trim()
        .lines()
        .next()
        .unwrap_or_default()
        .trim_start_matches(['#', ' ']);
    &line[..line.floor_char_boundary(300)]
}

/// The cards in an order that follows the arrows, and whether a circle had to be broken for it.
fn order(cards: usize, arrows: &[Arrow]) -> (Vec<usize>, bool) {
    let (mut next, mut waiting) = (vec![Vec::new(); cards], vec![0_usize; cards]);
    for arrow in arrows.iter().filter(|arrow| arrow.directed) {
        next[arrow.from].push(arrow.to);
        waiting[arrow.to] += 1;
    }
    let (mut ready, mut blocked): (BTreeSet<_>, BTreeSet<_>) =
        (0..cards).partition(|&at| waiting[at] == 0);
    let (mut order, mut has_cycle) = (Vec::new(), false);
    while let Some(at) = ready
        .pop_first()
        .or_else(|| blocked.pop_first().inspect(|_| has_cycle = true))
    {
        order.push(at);
        for &to in &next[at] {
            waiting[to] -= 1;
            if waiting[to] == 0 && blocked.remove(&to) {
                ready.insert(to);
            }
        }
    }
    (order, has_cycle)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn arrows_order_the_cards_and_groups_hold_them() {
        let canvas = json!({
            "nodes": [
                {"id": "fire", "type": "file", "file": "Kiln.md", "x": 0, "y": 0, "width": 90, "height": 90},
                {"id": "all", "type": "group", "label": "Making", "x": 0, "y": 100, "width": 500, "height": 500},
                {"id": "wet", "type": "group", "label": "Wet", "x": 0, "y": 300, "width": 200, "height": 200},
                {"id": "a", "type": "text", "text": "- [ ] Wedge", "x": 9, "y": 309, "width": 90, "height": 90},
                {"id": "b", "type": "text", "text": "Trim", "x": 300, "y": 109, "width": 90, "height": 90},
            ],
            "edges": [
                {"fromNode": "b", "toNode": "a", "fromEnd": "arrow", "toEnd": "none"},
                {"fromNode": "all", "toNode": "fire", "label": "then"},
                {"fromNode": "a", "toNode": "gone"},
            ],
        });
        let plan = Plan::read(&canvas.to_string()).unwrap();
        let cards: Vec<_> = plan
            .cards
            .iter()
            .map(|card| (card.kind, card.folder.as_str()))
            .collect();
        assert_eq!(
            cards,
            [
                (CardKind::Task, "Making/Wet"),
                (CardKind::Text, "Making"),
                (CardKind::File, "")
            ]
        );
        let arrows: Vec<_> = plan
            .arrows
            .iter()
            .map(|arrow| plan.describe(arrow))
            .collect();
        assert_eq!(
            arrows,
            [
                "Wedge → Trim",
                "Wedge → then → [[Kiln.md]]",
                "Trim → then → [[Kiln.md]]"
            ]
        );
        assert!(!plan.has_cycle);
    }

    #[test]
    fn a_circle_is_reported_and_loses_no_card() {
        let arrow = |from, to| Arrow {
            from,
            to,
            label: None,
            directed: true,
        };
        assert_eq!(order(3, &[arrow(1, 0), arrow(0, 1)]), (vec![2, 0, 1], true));
    }
}
