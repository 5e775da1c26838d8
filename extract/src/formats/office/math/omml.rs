//! Office Math, the equations of Word and PowerPoint.

use super::{fraction, matrix, over, root, scripted, signs, words};
use crate::formats::office::xml::{Element, Node};

/// The TeX of all that `parent` holds.
pub(in crate::formats::office) fn from_omml(parent: Node) -> String {
    parent.elements().map(tex).collect()
}

fn tex(node: Node) -> String {
    let part = |name| node.child(name).map(from_omml).unwrap_or_default();
    let properties = node.child(&format!("{}Pr", node.name()));
    let property = |name| properties.and_then(|it| it.value(name));
    match node.name() {
        "r" => run(node),
        "f" if property("type") == Some("noBar") => {
            format!("{{{} \\atop {}}}", part("num"), part("den"))
        }
        "f" => fraction(&part("num"), &part("den")),
        "sSub" | "sSup" | "sSubSup" => scripted(&part("e"), &part("sub"), &part("sup")),
        "sPre" => scripted("", &part("sub"), &part("sup")) + &part("e"),
        "rad" => root(&part("deg"), &part("e")),
        "nary" => {
            let operator = signs(property("chr").unwrap_or("∫"));
            format!(
                "{} {}",
                scripted(&operator, &part("sub"), &part("sup")),
                part("e")
            )
        }
        "func" => format!("{}{{{}}}", part("fName"), part("e")),
        "limLow" => scripted(&part("e"), &part("lim"), ""),
        "limUpp" => over(&part("e"), &part("lim")),
        "acc" => over(&part("e"), property("chr").unwrap_or("\u{302}")),
        "bar" if property("pos") == Some("top") => over(&part("e"), "¯"),
        "bar" => format!("\\underline{{{}}}", part("e")),
        "d" => {
            let delimiter = |name, usual| match property(name).unwrap_or(usual) {
                "" => ".".into(),
                sign => signs(sign),
            };
            let items: Vec<_> = node.each("e").map(from_omml).collect();
            let items = items.join(&delimiter("sepChr", "|"));
            format!(
                "\\left{}{items}\\right{}",
                delimiter("begChr", "("),
                delimiter("endChr", ")")
            )
        }
        "m" => matrix(
            node.each("mr")
                .map(|row| row.each("e").map(from_omml).collect()),
        ),
        "eqArr" => matrix(node.each("e").map(|row| vec![from_omml(row)])),
        "del" => String::new(),
        _ => from_omml(node),
    }
}

fn run(node: Node) -> String {
    let text: String = node.each("t").map(Element::inner_text).collect();
    match node.find("nor") {
        Some(_) => words(&text),
        None => signs(&text),
    }
}
