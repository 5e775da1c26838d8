//! The mapped vocabulary against the library's own, on the published files.

use super::*;
use crate::hub::{self, Wanted};
use crate::{DEFAULT_MODEL, DEFAULT_READER, LoadOptions, sample};

const LIMIT: usize = 64;

const SENTENCES: [&str; 10] = [
    "The dentist moved Tuesday's appointment to 14:30.",
    "Die Nebenkostenabrechnung für März war größer als gedacht.",
    "J’ai oublié l’œuf à côté du réfrigérateur !",
    "¿Cuándo vence el contrato de la señora Muñoz?",
    "Não esqueça a reunião de amanhã, às 9h.",
    "Ёлку купили в четверг, а подарки — ещё нет.",
    "明日の午後、駅前のカフェで田中さんと打ち合わせ。",
    "房东说下个月起房租涨到３５００元。",
    "موعد الطبيب يوم الثلاثاء الساعة ٣",
    "कल सुबह दूध और सब्ज़ियाँ ख़रीदनी हैं।",
];

fn texts() -> Vec<String> {
    let pieces = [
        " ",
        "  ",
        "\n",
        "\r\n",
        "\t",
        "a",
        "the",
        "The",
        "ing",
        "'s",
        "unbelievably",
        "é",
        "e\u{301}",
        "ß",
        "İ",
        "123",
        "4",
        "--",
        "=",
        "[[",
        "]]",
        "#",
        "##",
        "[SEP]",
        "[MASK]",
        "<|return|>",
        "한국어",
        "은",
        "日本",
        "語",
        "ภาษา",
        "🙂",
        "👩‍👩‍👧",
        "\u{0}",
        "\u{feff}",
        "\u{10ffff}",
        "https://",
        "_",
        "<s>",
        "<mask>",
        "▁",
        "\u{1}",
        "\u{a0}",
        "\u{200b}",
        "\u{202e}",
        "ﬁ",
        "Ａ１",
        "ｶﾞ",
        "½",
        "…",
        "ﷺ",
        "\u{1112}\u{1161}\u{11ab}",
        "𓀀",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut texts: Vec<String> = sample::PASSAGES.map(str::to_owned).into();
    texts.extend(SENTENCES.map(str::to_owned));
    texts.extend((0..2000).map(|_| {
        (0..rng.usize(..30))
            .map(|_| pieces[rng.usize(..pieces.len())])
            .collect::<String>()
    }));
    texts.extend(pieces.map(|piece| piece.repeat(150)));
    texts
}

fn check(file: &std::path::Path, is_mapped: bool) {
    let cache = tempfile::tempdir().unwrap();
    let prepared =
        Prepared::open_or_build(cache.path(), "", &[], |out| Source::read(file)?.write(out))
            .unwrap();
    let ours = Tokenizer::open(&prepared, LIMIT).unwrap();
    assert_eq!(ours.vocabulary.is_some(), is_mapped);
    let mut library = tokenizers::Tokenizer::from_file(file).unwrap();
    library
        .with_padding(None)
        .with_truncation(ours.library.get_truncation().cloned())
        .unwrap();
    for text in texts() {
        let (found, expected) = (
            ours.encode(&text, None).unwrap(),
            library.encode(text.as_str(), true).unwrap(),
        );
        assert_eq!(found.get_ids(), expected.get_ids(), "{text:?}");
        let found = ours.encode("a short query", Some(&text)).unwrap();
        let expected = library
            .encode(("a short query", text.as_str()), true)
            .unwrap();
        assert_eq!(
            (found.get_ids(), found.get_type_ids()),
            (expected.get_ids(), expected.get_type_ids()),
            "{text:?}"
        );
    }
}

fn check_published(model: &str) {
    let wanted = Wanted {
        required: &["tokenizer.json"],
        optional: &[],
    };
    let file = hub::open(model, &wanted, &LoadOptions::new(""), |folder| {
        Ok(folder.join("tokenizer.json"))
    });
    check(&file.unwrap(), true);
}

#[test]
fn byte_pairs_get_the_librarys_ids() {
    check_published(DEFAULT_MODEL);
}

#[test]
fn word_pieces_get_the_librarys_ids() {
    check_published("sentence-transformers/all-MiniLM-L6-v2");
}

#[test]
fn unigrams_get_the_librarys_ids() {
    check_published(DEFAULT_READER);
}

#[test]
fn other_vocabularies_are_left_to_the_library() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let model = r#"{"type": "WordLevel", "unk_token": "?", "vocab": {"?": 0, "the": 1, "a": 2}}"#;
    std::fs::write(
        &file,
        format!(r#"{{"pre_tokenizer": {{"type": "Whitespace"}}, "model": {model}}}"#),
    )
    .unwrap();
    check(file.path(), false);
}
