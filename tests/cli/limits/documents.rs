//! Documents past a limit.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::{MIB, check, finds, vault};

/// The fixture `name` with these entries added or replaced.
fn repacked(name: &str, entries: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let entries = BTreeMap::from_iter(entries);
    let file = std::fs::File::open(crate::documents::fixture(name)).unwrap();
    let (mut original, mut copy) = (
        zip::ZipArchive::new(file).unwrap(),
        zip::ZipWriter::new(Cursor::new(Vec::new())),
    );
    for (name, bytes) in &entries {
        copy.start_file(
            name,
            SimpleFileOptions::default().compression_level(Some(1)),
        )
        .unwrap();
        copy.write_all(bytes).unwrap();
    }
    for at in 0..original.len() {
        let entry = original.by_index(at).unwrap();
        if !entries.contains_key(&*entry.name().unwrap()) {
            copy.raw_copy_file(entry).unwrap();
        }
    }
    copy.finish().unwrap().into_inner()
}

#[test]
fn a_document_past_a_limit_is_cut_or_refused() {
    // The first row is the header.
    let row = |number| format!(r#"<row r="{number}"><c r="A{number}"><v>1</v></c></row>"#);
    let sheet = format!(
        "<worksheet><sheetData>{}</sheetData></worksheet>",
        String::from_iter((1..=50_002).map(row))
    );
    let wide = format!(
        "<worksheet><sheetData><row>{}</row></sheetData></worksheet>",
        "<c><v>1</v></c>".repeat(257)
    );
    let parts = (0..5).map(|at| (format!("xl/{at}.xml"), vec![b' '; 52 * MIB]));
    let nested = "<tbl>".repeat(257) + &"</tbl>".repeat(257);
    let cases = [
        (
            "a.txt",
            [vec![b'a'; 2 * MIB], vec![b'\n']].concat(),
            "first 2 MiB",
        ),
        ("a.csv", vec![b'a'; 2 * MIB], "first 2 MiB"),
        (
            "a.html",
            [vec![b'a'; 8 * MIB], b"<p>b".into()].concat(),
            "first 8 MiB",
        ),
        (
            "a.xlsx",
            repacked(
                "stock.xlsx",
                [("xl/worksheets/sheet1.xml".into(), sheet.into())],
            ),
            "50000",
        ),
        (
            "a.xlsx",
            repacked(
                "stock.xlsx",
                [("xl/worksheets/sheet1.xml".into(), wide.into())],
            ),
            "256 columns",
        ),
        ("a.xlsx", repacked("stock.xlsx", parts), "limit of 256 MiB"),
        (
            "a.docx",
            repacked(
                "handbook.docx",
                (0..10_001 - 16).map(|at| (at.to_string(), Vec::new())),
            ),
            "limit is 10000",
        ),
        (
            "a.docx",
            repacked(
                "handbook.docx",
                [("word/document.xml".into(), nested.into())],
            ),
            "256 levels",
        ),
    ];
    for (path, bytes, told) in cases {
        let s = vault();
        s.write(path, bytes);
        check(&s, &["index"], "", told);
    }
}

/// A page that draws a form, which draws a form, and so on. Each says how deep it is.
fn pdf_of_forms(depth: usize) -> String {
    let resources =
        |next| format!("/Resources << /Font << /F 4 0 R >> /XObject << /Next {next} 0 R >> >>");
    let stream = |keys: &str, text: &str| {
        format!(
            "<< {keys} /Length {} >>\nstream\n{text}\nendstream",
            text.len()
        )
    };
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>".to_owned(),
        format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 5 0 R {} >>",
            resources(6)
        ),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".to_owned(),
        stream("", "/Next Do"),
    ];
    objects.extend((1..=depth).map(|level| {
        let keys = format!(
            "/Subtype /Form /BBox [0 0 600 800] {}",
            resources(level + 6)
        );
        stream(
            &keys,
            &format!(
                "BT /F 10 Tf 50 {} Td (level{level}) Tj ET /Next Do",
                700 - 12 * level
            ),
        )
    }));
    let (mut pdf, mut table) = ("%PDF-1.4\n".to_owned(), "0000000000 65535 f \n".to_owned());
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", pdf.len());
        pdf += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (objects.len() + 1, pdf.len());
    format!(
        "{pdf}xref\n0 {size}\n{table}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF"
    )
}

#[test]
fn a_form_past_the_limit_is_not_read() {
    let s = vault();
    s.write("a.pdf", pdf_of_forms(13));
    check(&s, &["index", "--json"], "", "page 1: damaged");
    // In quotation marks, or one would be taken for a slip in typing the other.
    assert!(finds(&s, "\"level12\"", "a.pdf") && !finds(&s, "\"level13\"", "a.pdf"));
}
