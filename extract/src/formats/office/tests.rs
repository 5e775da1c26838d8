//! Small office files that are written here, and the Markdown that they give.

use std::io::{Cursor, Write};

use crate::error::{Error, Result};
use crate::{Document, Format};

/// Reads an archive of these files. Each is wrapped in an outermost element, and `r:` is declared.
fn read(format: Format, files: &[(&str, &str)]) -> Result<Document> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, xml) in files {
        zip.start_file(*path, zip::write::SimpleFileOptions::default())
            .unwrap();
        write!(zip, "<root xmlns:r='relationships'>{xml}</root>").unwrap();
    }
    crate::formats::read(format, &zip.finish().unwrap().into_inner())
}

/// Relationships whose ids are their kinds.
fn relationships(targets: &[(&str, &str)]) -> String {
    let one = |(kind, target): &(&str, &str)| {
        let mode = if target.contains(':') { "External" } else { "" };
        format!("<Relationship Id='{kind}' Type='x/{kind}' Target='{target}' TargetMode='{mode}'/>")
    };
    targets.iter().map(one).collect()
}

fn word(body: &str) -> String {
    read(Format::Docx, &[("word/document.xml", body)])
        .unwrap()
        .flowing()
}

#[test]
fn a_word_is_not_parted_by_emphasis_or_by_its_readings() {
    let bold = |text| format!("<r><rPr><b/></rPr><t>{text}</t></r>");
    let body = format!(
        "<p>{}<r><t>orcelain is </t></r>{}{}</p>",
        bold("P"),
        bold("ve"),
        bold("ry white")
    );
    assert_eq!(word(&body), "Porcelain is **very white**\n");
    let ruby = |base, reading| {
        format!("<r><ruby><rt><t>{reading}</t></rt><rubyBase><t>{base}</t></rubyBase></ruby></r>")
    };
    assert_eq!(
        word(&format!(
            "<p>{}{}</p>",
            ruby("灯", "とう"),
            ruby("台", "だい")
        )),
        "灯台(とうだい)\n"
    );
}

#[test]
fn only_what_word_shows_is_read_and_only_once() {
    let text_box = "<txbxContent><p><r><t>Boxed</t></r></p></txbxContent>";
    let body = format!(
        "<sdt><sdtContent><p><ins><r><t>New</t></r></ins><del><r><t>Old</t></r></del><r><rPr><vanish/></rPr><t>Unseen</t></r>\
        <r><AlternateContent><Choice>{text_box}</Choice><Fallback>{text_box}</Fallback></AlternateContent></r></p></sdtContent></sdt>"
    );
    assert_eq!(word(&body), "New\n\nBoxed\n");
}

#[test]
fn text_that_looks_like_markup_stays_text() {
    let body = "<p><r><t>%</t></r><r><t>% [[Kiln]] #tag</t><br/><t>&gt; 5</t></r><oMath><r><t>[[a]]$</t></r></oMath></p>";
    let markdown = word(body);
    let note = notegraph_vault::parse_note(&markdown);
    assert!(note.links.is_empty() && note.tags.is_empty(), "{markdown}");
    assert_eq!(markdown, "\\%% \\[\\[Kiln]] \\#tag\n\\> 5$[ [a]]\\$$\n");
}

#[test]
fn an_equation_becomes_tex() {
    let part = |name, text| format!("<{name}><r><t>{text}</t></r></{name}>");
    let radical = format!("<rad>{}{}</rad>", part("deg", "3"), part("e", "x"));
    let sum = format!(
        "<nary><naryPr><chr val='∑'/></naryPr>{}{}<e><d><e>{radical}</e></d></e></nary>",
        part("sub", "i"),
        part("sup", "n")
    );
    let markdown = word(&format!(
        "<p><oMathPara><oMath>{sum}</oMath></oMathPara></p>"
    ));
    assert_eq!(markdown, "$$\\sum_{i}^{n} \\left(\\sqrt[3]{x}\\right)$$\n");
}

#[test]
fn lists_are_counted_and_losses_are_named() {
    let item = |depth, text| {
        format!(
            "<p><pPr><numPr><ilvl val='{depth}'/><numId val='1'/></numPr></pPr><r><t>{text}</t></r></p>"
        )
    };
    let link = "<p><hyperlink r:id='hyperlink'><r><t>Rules</t></r></hyperlink><r><OLEObject ProgID='Equation.3'/></r></p>";
    let body = [
        item(0, "Fees"),
        item(1, "Cash"),
        item(1, "Card"),
        link.into(),
        item(0, "Keys"),
    ]
    .concat();
    let numbering = "<abstractNum abstractNumId='0'><lvl ilvl='0'><start val='4'/><lvlText val='%1.'/></lvl>\
        <lvl ilvl='1'><numFmt val='lowerLetter'/><lvlText val='%1(%2)'/></lvl></abstractNum>\
        <num numId='1'><abstractNumId val='0'/></num>";
    let parts = [
        ("numbering", "n.xml"),
        ("footnotes", "f.xml"),
        ("hyperlink", "https://example.org/a b"),
    ];
    let files = [
        ("word/document.xml", body.as_str()),
        ("word/n.xml", numbering),
        ("word/_rels/document.xml.rels", &relationships(&parts)),
    ];
    let document = read(Format::Docx, &files).unwrap();
    assert_eq!(
        document.flowing(),
        "4. Fees\n    - 4(a) Cash\n    - 4(b) Card\n\n[Rules](https://example.org/a%20b)\n\n5. Keys\n"
    );
    assert!(document.caveats[0].starts_with("`word/f.xml` was not read"));
    assert_eq!(
        document.caveats[1],
        "an embedded object (Equation.3) was not read"
    );
}

#[test]
fn a_slide_has_its_chart_diagram_notes_and_comments() {
    let shape = |kind, text| {
        format!(
            "<sp><nvSpPr><ph type='{kind}'/></nvSpPr><txBody><p><r><t>{text}</t></r></p></txBody></sp>"
        )
    };
    let slide = format!(
        "<spTree>{}{}<grpSp><chart r:id='chart'/><relIds r:dm='data'/></grpSp></spTree>",
        shape("title", "Sales"),
        shape("sldNum", "1")
    );
    let chart = "<ser><tx><v>Sold</v></tx><cat><pt idx='0'><v>Jugs</v></pt></cat><val><pt idx='0'><v>12</v></pt></val></ser>";
    let parts = [
        ("chart", "c.xml"),
        ("data", "d.xml"),
        ("notesSlide", "n.xml"),
        ("comments", "m.xml"),
    ];
    let files = [
        (
            "ppt/presentation.xml",
            "<sldIdLst><sldId id='7' r:id='a'/><sldId id='8' r:id='b'/></sldIdLst>",
        ),
        (
            "ppt/_rels/presentation.xml.rels",
            &relationships(&[("a", "/ppt/1.xml"), ("b", "2.xml")]),
        ),
        ("ppt/1.xml", &slide),
        ("ppt/_rels/1.xml.rels", &relationships(&parts)),
        ("ppt/c.xml", chart),
        ("ppt/d.xml", "<pt><t><p><r><t>Throw</t></r></p></t></pt>"),
        ("ppt/n.xml", &shape("body", "Speak slowly")),
        ("ppt/m.xml", "<cm><text>Too few</text></cm>"),
    ];
    let document = read(Format::Slides, &files).unwrap();
    assert_eq!(
        document.flowing(),
        "## Slide 1: Sales\n\n|  | Sold |\n| --- | --- |\n| Jugs | 12 |\n\n- Throw\n\n### Notes\n\nSpeak slowly\n\nComment: Too few\n"
    );
    assert!(
        document.caveats[0].starts_with("slide 2: it is broken"),
        "{document:?}"
    );
}

#[test]
fn hwpx_has_headings_tables_notes_and_equations() {
    let paragraph = |inside: &str| format!("<p><run>{inside}</run></p>");
    let list = |text: &str| {
        format!(
            "<subList>{}</subList>",
            paragraph(&format!("<t>{text}</t>"))
        )
    };
    let cell = |column, text| format!("<tc>{}<cellAddr colAddr='{column}'/></tc>", list(text));
    let first = [
        "<p paraPrIDRef='1'><run><t>가마</t></run></p>".into(),
        paragraph(&format!(
            "<ctrl><header>{}</header></ctrl><t>천천히<deleteBegin/>빨리<deleteEnd/><tab/>식힌다</t><ctrl><footNote>{}</footNote></ctrl>",
            list("공방 소식"),
            list("사흘 동안")
        )),
        paragraph(&format!(
            "<tbl><tr>{}{}</tr><tr>{}</tr></tbl>",
            cell(0, "유약"),
            cell(1, "온도"),
            cell(1, "1280")
        )),
        paragraph(
            "<dutmal><mainText>陶工</mainText><subText>도공</subText></dutmal><equation><script>a over b</script></equation>",
        ),
    ];
    let files = [
        (
            "Contents/header.xml",
            "<paraPr id='1'><heading type='OUTLINE' level='0'/></paraPr>",
        ),
        (
            "Contents/section10.xml",
            &paragraph(&format!(
                "<rect><drawText>{}</drawText></rect>",
                list("글상자")
            )),
        ),
        ("Contents/section2.xml", &first.concat()),
    ];
    assert_eq!(
        read(Format::Hwpx, &files).unwrap().flowing(),
        "# 가마\n\n천천히 식힌다[^1]\n\n[^1]: 사흘 동안\n\n| 유약 | 온도 |\n| --- | --- |\n|  | 1280 |\n\n\
        陶工(도공)$\\frac{a}{b}$\n\n글상자\n\n공방 소식\n"
    );
    let locked = read(
        Format::Hwpx,
        &[("META-INF/manifest.xml", "<encryption-data/>")],
    );
    assert_eq!(locked, Err(Error::Encrypted));
}

#[test]
fn a_cell_that_is_repeated_without_end_is_cut_short() {
    let sheet = "<table name='Grid'><table-row number-rows-repeated='999999999'>\
        <table-cell number-columns-repeated='999999999'><p>Once more</p></table-cell></table-row></table>";
    let caveats = read(Format::Workbook, &[("content.xml", sheet)])
        .unwrap()
        .caveats;
    assert_eq!(
        caveats[0],
        "sheet Grid: only the first 256 columns were read"
    );
    assert!(
        caveats[1].ends_with("2 MiB of its text were read, up to Sheet Grid"),
        "{caveats:?}"
    );
}
