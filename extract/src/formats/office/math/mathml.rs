//! MathML, the equations of OpenDocument.

use super::{accent, fraction, matrix, over, root, scripted, signs, words};
use crate::formats::office::xml::{Element, Node};

pub(in crate::formats::office) fn from_mathml(node: Node) -> String {
    let argument = |at| node.elements().nth(at).map(from_mathml).unwrap_or_default();
    let row = || node.elements().map(from_mathml).collect::<String>();
    match node.name() {
        "mi" | "mn" | "mo" => signs(node.inner_text().trim()),
        "mtext" | "ms" => words(&node.inner_text()),
        "mfrac" => fraction(&argument(0), &argument(1)),
        "msqrt" => root("", &row()),
        "mroot" => root(&argument(1), &argument(0)),
        "msub" | "munder" => scripted(&argument(0), &argument(1), ""),
        "msup" => scripted(&argument(0), "", &argument(1)),
        "msubsup" | "munderover" => scripted(&argument(0), &argument(1), &argument(2)),
        "mover" => {
            let sign = node.elements().nth(1).map(Element::inner_text);
            let sign = sign.filter(|sign| accent(sign).is_some());
            over(&argument(0), &sign.unwrap_or_else(|| argument(1)))
        }
        "mfenced" => {
            let sign = |name, usual| signs(node.attribute(name).unwrap_or(usual));
            sign("open", "(") + &row() + &sign("close", ")")
        }
        "mtable" => matrix(
            node.elements()
                .map(|row| row.elements().map(from_mathml).collect()),
        ),
        "annotation" | "annotation-xml" | "mphantom" => String::new(),
        _ => row(),
    }
}
