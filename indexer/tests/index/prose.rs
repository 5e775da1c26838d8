//! What the readers of documents escape, search reads as it was written.

use notegraph_text::prose;

#[test]
fn a_document_reads_as_it_was_written() {
    let written = "See [1](a), 2 ** 3, #4, <b>, _x_, a|b, C:\\dir and `%%`";
    assert_eq!(
        prose(&format!("**{}**", notegraph_extract::escape(written))),
        written
    );
}
