//! Small PDFs that are written here, and the Markdown that they give.

use crate::Document;

const FONTS: &str = "/Font << /Body << /Subtype /Type1 /BaseFont /Times-Roman /Encoding /WinAnsiEncoding >> \
    /Bold << /Subtype /Type1 /BaseFont /Times-Bold >> /Code << /Subtype /Type1 /BaseFont /Courier >> \
    /Japanese << /Subtype /Type0 /Encoding /UniJIS-UCS2-H /DescendantFonts [ << /DW 1000 >> ] >> \
    /Vertical << /Subtype /Type0 /Encoding /UniJIS-UCS2-V /DescendantFonts [ << /DW 1000 >> ] >> \
    /Chinese << /Subtype /Type0 /Encoding /GBK-EUC-H /DescendantFonts [ << /DW 1000 >> ] >> \
    /Mute << /Subtype /Type0 /Encoding /Identity-H /DescendantFonts [ << /DW 500 >> ] >> >>";

/// Reads a PDF that has, for each page, these drawing instructions and further keys.
fn read_with(pages: &[(&str, &str)]) -> Document {
    let kids: String = (0..pages.len())
        .map(|at| format!("{} 0 R ", 3 + 2 * at))
        .collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} >>", pages.len()),
    ];
    for (content, keys) in pages {
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Resources << {FONTS} >> /Contents {} 0 R {keys} >>",
            objects.len() + 2
        ));
        objects.push(format!(
            "<< /Length {} >>\nstream\n{content}\nendstream",
            content.len()
        ));
    }
    let mut pdf = "%PDF-1.7\n".to_owned();
    let mut table = "0000000000 65535 f \n".to_owned();
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", pdf.len());
        pdf += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (objects.len() + 1, pdf.len());
    pdf += &format!(
        "xref\n0 {size}\n{table}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF"
    );
    super::read(pdf.as_bytes()).unwrap()
}

fn read(pages: &[&str]) -> Document {
    read_with(
        &pages
            .iter()
            .map(|content| (*content, ""))
            .collect::<Vec<_>>(),
    )
}

/// Draws each of the `lines` under the one before.
fn text(font: &str, size: u8, (x, y): (u16, u16), lines: &str) -> String {
    let lines: String = lines
        .lines()
        .map(|line| format!("({}) Tj T* ", line.trim()))
        .collect();
    format!(
        "BT /{font} {size} Tf {} TL {x} {y} Td {lines}ET\n",
        f32::from(size) * 1.2
    )
}

fn body(place: (u16, u16), lines: &str) -> String {
    text("Body", 10, place, lines)
}

fn japanese(font: &str, size: u8, (x, y): (u16, u16), text: &str) -> String {
    let codes: String = text
        .encode_utf16()
        .map(|unit| format!("{unit:04X}"))
        .collect();
    format!("BT /{font} {size} Tf {x} {y} Td <{codes}> Tj ET\n")
}

fn paper() -> Document {
    let margins =
        |page: u8| body((50, 770), &format!("Ash glazes {page}")) + &body((50, 30), "Kiln Letters");
    let first = [
        text("Bold", 18, (50, 720), "Ash glazes"),
        text("Bold", 12, (50, 680), "1 Method"),
        body(
            (50, 660),
            "We burned the wood of six kinds of fruit tree\nand washed each ash twice before we sieved",
        ),
        body(
            (320, 680),
            "it through a mesh of eighty, as the older books\nadvise for stoneware and for all of the porce-",
        ),
        text("Body", 8, (320, 100), "The wood was a gift."),
        body((50, 30), "Kiln Letters"),
    ];
    let rows = [("Tree", "Colour"), ("Apple", "Green"), ("Plum", "Amber")];
    let row = |(at, (tree, colour)): (u16, (&str, &str))| {
        body((50, 700 - 12 * at), tree) + &body((150, 700 - 12 * at), colour)
    };
    let second = [
        margins(2),
        body((50, 720), "Table 1: Colours"),
        (0..).zip(rows).map(row).collect(),
        body(
            (50, 640),
            "lain that is fired in a kiln with a long flame\nand cooled slowly.",
        ),
        text("Bold", 10, (50, 600), "1.1 Firing"),
        body((50, 580), "\\225 Dry the porcelain\n\\225 Fire it"),
        text("Code", 10, (50, 540), "fire(cone)"),
    ];
    read(&[
        &first.concat(),
        &second.concat(),
        &(margins(3) + &body((50, 720), "That is all.")),
    ])
}

#[test]
fn a_paper_flows_across_columns_floats_and_pages() {
    let expected = "# Ash glazes\n\n## 1 Method\n\n\
        We burned the wood of six kinds of fruit tree and washed each ash twice before we sieved it through a mesh of \
        eighty, as the older books advise for stoneware and for all of the porcelain that is fired in a kiln with a long \
        flame and cooled slowly.\n\nThe wood was a gift.\n\nTable 1: Colours\n\n\
        | Tree | Colour |\n| --- | --- |\n| Apple | Green |\n| Plum | Amber |\n\n\
        ### 1.1 Firing\n\n- Dry the porcelain\n- Fire it\n\n```\nfire(cone)\n```\n\nThat is all.\n\nKiln Letters\n";
    assert_eq!(paper().flowing(), expected);
}

#[test]
fn an_index_has_each_half_of_a_paragraph_on_its_own_page() {
    let located = paper().located();
    let (first, second) = located.split_once("## Page 2").unwrap();
    assert!(
        first.contains("all of the porcelain\n") && second.starts_with("\n\nthat is fired"),
        "{located}"
    );
}

#[test]
fn a_total_at_the_foot_of_each_page_is_no_footer() {
    let page = |total: &str| body((50, 700), "Clay and glaze") + &body((50, 30), total);
    let text = read(&[&page("Total 140"), &page("Total 75")]).flowing();
    assert!(
        text.contains("Total 140") && text.contains("Total 75"),
        "{text}"
    );
}

#[test]
fn a_ruled_table_has_cells_of_several_lines() {
    let cell =
        |x: u16, y: u16, lines| format!("{x} {y} 100 30 re S\n") + &body((x + 4, y + 18), lines);
    let page = [
        cell(50, 700, "Glaze"),
        cell(150, 700, "Fault"),
        cell(50, 670, "Copper\nred"),
        cell(150, 670, "Runs"),
    ];
    assert_eq!(
        read(&[&page.concat()]).flowing(),
        "| Glaze | Fault |\n| --- | --- |\n| Copper red | Runs |\n"
    );
}

#[test]
fn columns_that_are_drawn_across_the_page_are_read_downward() {
    let row = |at: u16| {
        let left = body(
            (50, 700 - 12 * at),
            &format!("the left column has a line that is number {at}"),
        );
        left + &body(
            (320, 700 - 12 * at),
            &format!("the right column has a line that is number {at}"),
        )
    };
    let text = read(&[&(4..8).map(row).collect::<String>()]).flowing();
    assert!(
        text.rfind("left") < text.find("right") && !text.contains('|'),
        "{text}"
    );
}

#[test]
fn what_was_typed_stands_beside_its_label() {
    let annotations = "/Annots [ \
        << /Subtype /Widget /Rect [120 695 250 712] /Parent << /FT /Tx /V <FEFF004B00F6006C006E> >> >> \
        << /Subtype /Widget /Rect [120 655 250 672] /FT /Ch /V (g) /Opt [[(g) (Green)] [(r) (Red)]] >> \
        << /Subtype /Widget /Rect [120 615 132 630] /FT /Btn /AS /Yes >> \
        << /Subtype /Widget /Rect [120 575 250 592] /FT /Tx /Ff 8192 /V (password) >> \
        << /Subtype /Widget /Rect [120 535 250 552] /FT /Tx /F 2 /V (unseen) >> \
        << /Subtype /FreeText /Rect [50 400 250 440] /Contents (Paid in cash) >> \
        << /Subtype /Highlight /Rect [50 695 90 712] /T (Bursar) /Contents (Check this) >> ]";
    let labels =
        body((50, 700), "Town:") + &body((50, 660), "Colour:") + &body((50, 620), "Member:");
    assert_eq!(
        read_with(&[(&labels, annotations)]).flowing(),
        "Town: Köln\n\nColour: Green\n\nMember: ☒\n\nPaid in cash\n\nComment by Bursar: Check this\n"
    );
}

#[test]
fn east_asian_fonts_need_no_map_of_their_own() {
    let vertical = japanese("Vertical", 10, (500, 700), "春はあけぼの");
    assert_eq!(read(&[&vertical]).flowing(), "春はあけぼの\n");
    assert_eq!(
        read(&["BT /Chinese 10 Tf 50 700 Td <CCD5B4C9 41> Tj ET"]).flowing(),
        "陶瓷A\n"
    );
}

#[test]
fn furigana_follow_their_word() {
    let page = [
        japanese("Japanese", 10, (50, 700), "あの灯"),
        japanese("Japanese", 5, (70, 710), "とうだい"),
        japanese("Japanese", 10, (80, 700), "台まで"),
    ];
    assert_eq!(
        read(&[&page.concat()]).flowing(),
        "あの灯台(とうだい)まで\n"
    );
}

#[test]
fn accents_overprints_and_raised_digits_leave_words_whole() {
    let page = "BT /Body 10 Tf 50 700 Td [(caf) -50 (\\264) 550 (e)] TJ /Body 6 Tf 4 Ts (2) Tj 0 Ts ET \
        BT /Body 10 Tf 50 600 Td (Shadow) Tj 0.3 0.3 Td (Shadow) Tj ET";
    assert_eq!(read(&[page]).flowing(), "café<sup>2</sup>\n\nShadow\n");
}

#[test]
fn pages_that_cannot_be_read_are_named() {
    let sound = body((50, 700), "Sound");
    let mute = "BT /Mute 10 Tf 50 700 Td <000500060007> Tj ET";
    let scan = "600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI";
    let document = read(&[&sound, mute, "", scan, &format!("{sound} /Missing Do")]);
    assert_eq!(document.scanned_pages, [2, 4]);
    let starts: Vec<_> = document
        .caveats
        .iter()
        .map(|caveat| &caveat[..14])
        .collect();
    assert_eq!(starts, ["page 2: a font", "page 5: damage"]);
}
