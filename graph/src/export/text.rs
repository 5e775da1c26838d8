//! GraphML, DOT and Mermaid.

use petgraph::visit::EdgeRef;

use super::arrows;
use crate::{Graph, NodeKind};

pub(super) fn graphml(graph: &Graph) -> String {
    let mut out = String::from(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n",
    );
    let node_keys = ["path", "label", "kind", "classes", "topic"].map(|name| ("node", name));
    let edge_keys = ["kind", "relation", "line", "sentence"].map(|name| ("edge", name));
    for (owner, name) in node_keys.into_iter().chain(edge_keys) {
        let kind = if name == "line" { "int" } else { "string" };
        out += &format!(
            "  <key id=\"{owner}_{name}\" for=\"{owner}\" attr.name=\"{name}\" attr.type=\"{kind}\"/>\n"
        );
    }
    let data = |keys: &[(&str, &str)], values: &[Option<&str>]| -> String {
        let present = keys
            .iter()
            .zip(values)
            .filter_map(|(key, value)| Some((key, (*value)?)));
        present
            .map(|((owner, name), value)| {
                format!("<data key=\"{owner}_{name}\">{}</data>", xml(value))
            })
            .collect()
    };
    out += "  <graph id=\"notes\" edgedefault=\"directed\">\n";
    for (id, node) in graph.nodes().enumerate() {
        let classes = (!node.classes.is_empty()).then(|| node.classes.join(", "));
        let values = [
            Some(node.path.as_str()),
            Some(&node.title),
            Some(node.kind.as_str()),
            classes.as_deref(),
            node.topic.as_deref(),
        ];
        out += &format!(
            "    <node id=\"n{id}\">{}</node>\n",
            data(&node_keys, &values)
        );
    }
    for reference in graph.inner.edge_references() {
        let (from, to, edge) = (
            reference.source().index(),
            reference.target().index(),
            reference.weight(),
        );
        let line = edge.line.map(|line| line.to_string());
        let values = [
            Some(edge.kind.as_str()),
            edge.relation.as_deref(),
            line.as_deref(),
            edge.sentence.as_deref(),
        ];
        out += &format!(
            "    <edge source=\"n{from}\" target=\"n{to}\">{}</edge>\n",
            data(&edge_keys, &values)
        );
    }
    out + "  </graph>\n</graphml>\n"
}

pub(super) fn dot(graph: &Graph) -> String {
    let mut out = String::from(
        "digraph notes {\n  rankdir=LR;\n  overlap=false;\n  node [shape=box, style=rounded];\n",
    );
    for (id, node) in graph.nodes().enumerate() {
        let style = match node.kind {
            NodeKind::Note => "",
            NodeKind::Attachment => ", shape=note",
            NodeKind::Missing => ", style=\"rounded,dashed\"",
            NodeKind::Tag => ", shape=ellipse",
        };
        out += &format!(
            "  n{id} [label={}, tooltip={}{style}];\n",
            quoted(&node.title),
            quoted(&node.path)
        );
    }
    for arrow in arrows(graph) {
        let attributes = [
            arrow
                .edge
                .relation
                .as_deref()
                .map(|name| format!("label={}", quoted(name))),
            arrow.mutual.then(|| "dir=both".to_owned()),
            arrow.inferred().then(|| "style=dashed".to_owned()),
        ];
        let attributes = attributes
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(", ");
        let attributes = if attributes.is_empty() {
            attributes
        } else {
            format!(" [{attributes}]")
        };
        out += &format!("  n{} -> n{}{attributes};\n", arrow.from, arrow.to);
    }
    out + "}\n"
}

pub(super) fn mermaid(graph: &Graph) -> String {
    let mut out = String::from("flowchart LR\n");
    for (id, node) in graph.nodes().enumerate() {
        let (open, close) = if node.kind == NodeKind::Note {
            ("[", "]")
        } else {
            ("([", "])")
        };
        out += &format!("  n{id}{open}\"{}\"{close}\n", entities(&node.title));
    }
    for arrow in arrows(graph) {
        let tail = if arrow.mutual { "<" } else { "" };
        let line = if arrow.inferred() { "-.->" } else { "-->" };
        let label = arrow
            .edge
            .relation
            .as_deref()
            .map(|name| format!("|\"{}\"|", entities(name)));
        out += &format!(
            "  n{} {tail}{line}{} n{}\n",
            arrow.from,
            label.unwrap_or_default(),
            arrow.to
        );
    }
    out
}

/// `text` on one line, with what `special` selects replaced. Control characters, which XML cannot
/// hold even escaped, become spaces.
pub(super) fn escape(text: &str, special: impl Fn(char) -> Option<String>) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match special(c) {
            Some(escaped) => out += &escaped,
            None if c.is_control()
                || matches!(c, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}') =>
            {
                out.push(' ')
            }
            None => out.push(c),
        }
    }
    out
}

fn xml(text: &str) -> String {
    escape(text, |c| {
        matches!(c, '<' | '>' | '&').then(|| format!("&#{};", u32::from(c)))
    })
}

/// A DOT string. Graphviz expands entities and `\N` in labels, so `&` and `\` need care as well.
fn quoted(text: &str) -> String {
    let special = |c| match c {
        '"' | '\\' => Some(format!("\\{c}")),
        '&' => Some("&amp;".to_owned()),
        _ => None,
    };
    format!("\"{}\"", escape(text, special))
}

/// A Mermaid label. It is read as Markdown and HTML and searched for directives even inside quotes,
/// so all punctuation but the harmless becomes an entity.
fn entities(text: &str) -> String {
    let starts_list = text
        .trim_start()
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .starts_with(['.', '-']);
    let harmless =
        |c| matches!(c, ',' | '\'' | '?' | '/') || (matches!(c, '.' | '-') && !starts_list);
    let label = escape(text, |c| {
        (c.is_ascii_punctuation() && !harmless(c)).then(|| format!("#{};", u32::from(c)))
    });
    if label.trim().is_empty() {
        "#32;".to_owned()
    } else {
        label
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::tests::graph_of;
    use crate::{Edge, EdgeKind};

    fn awkward() -> Graph {
        graph_of(vec![Edge::typed(
            "a\"] --> <b>\\N\n&lt;\u{1}",
            "x\"|y",
            "1. 한글",
        )])
    }

    #[test]
    fn names_stay_text_in_graphml() {
        let out = graphml(&awkward());
        assert!(
            out.contains(r#"<data key="node_label">a"] --&#62; &#60;b&#62;\N &#38;lt; </data>"#),
            "{out}"
        );
        assert!(
            out.contains(r#"<edge source="n0" target="n1"><data key="edge_kind">relation</data>"#),
            "{out}"
        );
    }

    #[test]
    fn names_stay_text_in_dot() {
        let out = dot(&awkward());
        assert!(
            out.contains(r#"n0 [label="a\"] --> <b>\\N &amp;lt; ", "#),
            "{out}"
        );
        assert!(out.contains(r#"n0 -> n1 [label="x\"|y"];"#), "{out}");
    }

    #[test]
    fn names_stay_text_in_mermaid() {
        let expected = "flowchart LR
  n0[\"a#34;#93; --#62; #60;b#62;#92;N #38;lt#59; \"]
  n1[\"1#46; 한글\"]
  n0 -->|\"x#34;#124;y\"| n1
";
        assert_eq!(mermaid(&awkward()), expected);
    }

    #[test]
    fn repeated_and_mutual_links_are_drawn_once() {
        let link = |from, to| Edge::new(from, EdgeKind::Link, to);
        let out = mermaid(&graph_of(vec![
            link("a", "b"),
            link("a", "b"),
            link("b", "a"),
            link("b", "c"),
        ]));
        assert!(out.ends_with("]\n  n0 <--> n1\n  n1 --> n2\n"), "{out}");
    }
}
