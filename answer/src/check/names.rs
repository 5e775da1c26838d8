//! Names in a sentence: by their capitals, or in Korean, Japanese and Chinese by how names are formed.

use std::ops::Range;
use std::sync::LazyLock;

use notegraph_text::dates::{is_calendar_word, month_named};
use regex::Regex;

use super::language::Tongue;
use super::negation::has_denial;
use super::reading::{Reading, Token, shared_prefix};

/// Endings of common words, which seldom end a name.
const COMMON_ENDINGS: [&str; 14] = [
    "s", "ed", "ing", "ly", "tion", "sion", "ment", "ity", "ness", "able", "ive", "ous", "ful",
    "al",
];
/// Peoples whose adjective does not begin like their country.
const PEOPLES: &[&[&str]] = &[
    &["american", "us", "usa", "states"],
    &["british", "uk", "britain", "kingdom"],
    &["danish", "denmark"],
    &["dutch", "netherlands"],
    &["french", "france"],
    &["greek", "greece"],
    &["irish", "ireland"],
    &["spanish", "spain"],
    &["swiss", "switzerland"],
    &["welsh", "wales"],
];

/// A surname with a given name, a transcribed foreign name, or a country or large city.
static UNCASED_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let given = "[가건경광구국규근기나남다대덕도동명문미민범병보빈상서석선성세소수숙순승시아연영예옥완용우욱웅원유윤율은인일자재정종주준중지진찬창철태하한해혁현형혜호환훈희]";
    let korean = [
        format!("[김이박최정강조윤장임한오서신권황안송류홍전고문양손배백허유남노]{given}{{2}}"),
        "서울|부산|대구|인천|광주|대전|울산|제주|수원|경주|전주|강릉|평양|도쿄|베이징|런던|파리|뉴욕|로마|베를린|모스크바".into(),
        // Syllables that spell foreign words, and hardly any others.
"[가-힣]{1,3}?[스즈크트프드브츠카키코쿠케캐커티테터토페피퍼베버엑데디메머네러레셰샤쇼슈래글클플블턴슨틴][가-힣]{0,4}?|[크트프드브카키코쿠케캐커티테페퍼베엑디메셰샤쇼슈][가-힣]{2,5}?".into(),
"한국|북한|미국|중국|일본|영국|독일|프랑스|러시아|이탈리아|스페인|캐나다|호주|브라질|멕시코|베트남|이집트|그리스|네덜란드|스웨덴|스위스".into(),
    ];
    let chinese: [String; 4] = [
        "[王李刘陈杨赵吴徐孙朱郭郑梁宋唐韩冯邓曹彭萧潘蒋蔡杜魏吕沈姚卢崔谭廖贾邹孟秦邱侯邵]\\p{Han}".into(),
        "[阿埃艾爱安奥巴拜班保鲍贝本比彼波伯勃博布查达戴丹德迪蒂丁杜顿多恩尔法菲芬弗福夫盖格哥戈哈海汉赫亨华霍基吉加杰金卡凯坎康柯科克肯库拉莱兰朗劳勒雷里利莉林琳卢鲁路伦罗洛马玛迈麦曼梅蒙米摩莫姆穆纳娜奈内尼妮纽诺欧帕佩皮普奇齐乔切琼瑞萨塞桑瑟森沙莎史舒斯丝苏索塔泰坦汤特提图托瓦威韦维温沃乌西希锡夏辛休逊雅亚扬耶伊因尤约泽扎詹兹佐]{3,}".into(),
        "北京|上海|广州|深圳|天津|重庆|成都|杭州|南京|武汉|西安|苏州|香港|台北|东京|首尔|伦敦|巴黎|纽约|罗马|柏林".into(),
        "中国|美国|英国|法国|德国|日本|韩国|意大利|西班牙|加拿大|印度|巴西|埃及|希腊|荷兰|瑞典|瑞士|波兰|比利时|葡萄牙|土耳其|越南|泰国|挪威|丹麦|芬兰".into(),
    ];
    let particles = "(?:[은는이가을를의와과도에로만인입였님씨]|으로|라는|특별시|광역시|부터|까지|한테|[^가-힣]|$)";
    Regex::new(&format!(
        "(?:^|[^가-힣])({}){particles}|({})",
        korean.join("|"),
        chinese.join("|")
    ))
    .expect("the patterns are valid")
});

/// A word in katakana, or a name before its title.
static JAPANESE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([ァ-ヺ][ァ-ー]{2,})|(\p{Han}{2,3})(?:さん|氏|様|先生|[市県町村駅])")
        .expect("the pattern is valid")
});

const KOREAN_VERB_ENDINGS: [char; 5] = ['요', '다', '까', '죠', '고'];
/// An abbreviation of this many letters, among Korean, Japanese or Chinese, is a term and no name.
const TERM_LETTERS: usize = 2;

/// German gives every noun a capital, so a word is taken for a name only after one of these.
const BEFORE_GERMAN_NAMES: &str =
    "herr herrn frau dr in nach bei von aus an laut heisst namens ist";
const GERMAN_NOUN_ENDINGS: [&str; 10] = [
    "ung", "heit", "keit", "schaft", "tion", "en", "er", "e", "ln", "rn",
];

/// The names in `said` that none of `known` has, as they were written. `passages` are those that it cites.
pub(super) fn missing<'a>(
    said: &'a Reading,
    passages: &[&Reading],
    known: &[&Reading],
) -> Vec<&'a str> {
    // A name from another script may be spelt in many ways.
    if said.tongue.is_cased() && passages.iter().any(|passage| !passage.tongue.is_cased()) {
        return Vec::new();
    }
    let is_known = |token: &Token| known.iter().any(|text| is_present(said, token, text));
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (at, token) in said.tokens.iter().enumerate() {
        let is_term = !said.tongue.is_cased() && token.range.len() <= TERM_LETTERS;
        if !is_capitalised(said, token) || is_term || is_known(token) {
            continue;
        }
        let is_name = passages.iter().any(|passage| {
            if is_calendar_word(said.surface(token)) && !is_copied_date(said, token, passage) {
                false
            } else if said.tongue == Tongue::GERMAN {
                is_german_name(said, at, passage)
            } else {
                !is_opening(said, at) || opens_with_name(said, at, passage)
            }
        });
        match ranges.last_mut() {
            Some(last) if is_name && &said.text[last.end..token.range.start] == " " => {
                last.end = token.range.end
            }
            _ => ranges.extend(is_name.then(|| token.range.clone())),
        }
    }
    let mut names: Vec<&str> = ranges.into_iter().map(|range| &said.text[range]).collect();
    // These forms fit some common words too, so a name counts only where it displaces one.
    let has_one_left_out = |passage: &&Reading| {
        !said.is_translation_of(passage)
            && uncased_names(passage).any(|name| !said.holds_phrase(name))
    };
    if passages.iter().any(has_one_left_out) {
        let is_new = |name: &&str| {
            !name.ends_with(KOREAN_VERB_ENDINGS)
                && !known.iter().any(|text| holds_most_of(text, name))
        };
        names.extend(uncased_names(said).filter(is_new));
    }
    names
}

/// Whether the name of a month or a weekday should be in the passage. A translator has other words
/// for both, a weekday can be worked out from a date, and "not on Tuesday" follows from its absence.
fn is_copied_date(said: &Reading, name: &Token, passage: &Reading) -> bool {
    let is_weekday = month_named(said.surface(name)).is_none();
    let may_be_worked_out = is_weekday && passage.text.contains(char::is_numeric);
    !(said.is_translation_of(passage) || may_be_worked_out || has_denial(said))
}

fn uncased_names(text: &Reading) -> impl Iterator<Item = &str> {
    let pattern = match text.tongue {
        Tongue::JAPANESE => &JAPANESE_NAME,
        _ => &UNCASED_NAME,
    };
    pattern
        .captures_iter(&text.text)
        .filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()))
}

/// A run of the characters that spell foreign names may take in a neighbour at either end.
fn holds_most_of(passage: &Reading, name: &str) -> bool {
    let chars: Vec<char> = name.chars().collect();
    let length = if name.starts_with(|c| ('가'..='힣').contains(&c)) {
        chars.len()
    } else {
        (chars.len() - 1).max(2)
    };
    chars
        .windows(length)
        .any(|part| passage.holds_phrase(&part.iter().collect::<String>()))
}

/// Whether a word of a German sentence, which the passage lacks, is a name and no common noun.
fn is_german_name(said: &Reading, at: usize, passage: &Reading) -> bool {
    let token = &said.tokens[at];
    let is_joined = |first: &Token, second: &Token| {
        &said.text[first.range.end..second.range.start] == " "
            && is_capitalised(said, first)
            && is_capitalised(said, second)
    };
    let before = at.checked_sub(1).map(|before| &said.tokens[before]);
    let after = said.tokens.get(at + 1);
    let is_first_name = after.is_some_and(|after| {
        (is_joined(token, after) || is_opening(said, at) && after.weight > 0.0)
            && displaces(passage, said, after)
    });
    let Some(before) = before.filter(|_| !is_opening(said, at)) else {
        return is_first_name;
    };
    let is_title = matches!(&*before.folded, "herr" | "herrn" | "frau" | "dr");
    let is_surname =
        is_joined(before, token) && passage.has_key(&before.key) && is_name_in(passage, before);
    let is_introduced = BEFORE_GERMAN_NAMES
        .split(' ')
        .any(|word| word == before.folded);
    let is_common = GERMAN_NOUN_ENDINGS
        .iter()
        .any(|ending| token.folded.ends_with(ending));
    is_title
        || is_first_name
        || is_surname
        || is_introduced && !is_common && has_rival(passage, said)
}

/// Whether the passage has `word` with a capital, and another such word after it.
fn is_name_in(passage: &Reading, word: &Token) -> bool {
    passage.tokens.windows(2).any(|pair| {
        pair[0].key == word.key && pair.iter().all(|token| is_capitalised(passage, token))
    })
}

/// Whether the passage has a word with a capital inside a sentence, which `said` leaves out.
fn has_rival(passage: &Reading, said: &Reading) -> bool {
    passage.tokens.iter().enumerate().any(|(at, theirs)| {
        is_capitalised(passage, theirs)
            && !is_opening(passage, at)
            && !is_present(passage, theirs, said)
    })
}

fn is_capitalised(text: &Reading, token: &Token) -> bool {
    token.weight > 0.0
        && token.folded.chars().count() > 1
        && text.surface(token).starts_with(char::is_uppercase)
}

/// Whether the token stands where any word would have a capital.
fn is_opening(text: &Reading, at: usize) -> bool {
    let Some(before) = at.checked_sub(1).map(|before| &text.tokens[before]) else {
        return true;
    };
    before.sentence != text.tokens[at].sentence
        || text.text[before.range.end..text.tokens[at].range.start]
            .contains([':', '|', '"', '“', '„', '«', '¿', '¡', '\n', '–', '—', '('])
}

/// Whether the first word of a sentence, which the passage lacks, is a name.
fn opens_with_name(said: &Reading, at: usize, passage: &Reading) -> bool {
    let token = &said.tokens[at];
    let Some(next) = said.tokens.get(at + 1) else {
        return false;
    };
    let gap = &said.text[token.range.end..next.range.start];
    if said.surface(token).chars().skip(1).any(char::is_uppercase)
        || next.script != token.script && said.tongue.is_cased()
        || !said.tongue.is_cased()
        || matches!(&*next.folded, "who" | "whose")
        || ["ian", "ese"]
            .iter()
            .any(|ending| token.folded.ends_with(ending))
    {
        return true;
    }
    if gap == " " && is_capitalised(said, next) {
        return !is_present(said, next, passage) || displaces(passage, said, next);
    }
    if said.tongue != Tongue::ENGLISH {
        // A verb may come first, so only the words that follow can tell.
        return gap == " " && displaces(passage, said, next);
    }
    let is_possessive = next.folded == "s" && gap.starts_with(['\'', '’']);
    // A cell of a table is a label, whose first word may be reworded.
    let is_in_sentence = gap == " " && next.weight > 0.0 && !said.text.contains('|');
    if is_possessive || is_in_sentence && displaces(passage, said, next) {
        return true;
    }
    let is_subject = |text: &Reading, at: usize| {
        let acts = |next: &Token| {
            next.clause == text.tokens[at].clause
                && (next.folded.ends_with("ed")
                    || next.folded.ends_with('s')
                    || next.weight > 0.0 && next.key != notegraph_text::stem(&next.folded)
                    || matches!(
                        &*next.folded,
                        "will" | "had" | "did" | "can" | "also" | "first"
                    ))
        };
        // A final s makes no plural before a verb in the singular: "Thomas leads".
        let is_singular = text
            .tokens
            .get(at + 1)
            .is_some_and(|next| next.folded.ends_with('s') && next.folded != "as");
        let is_common = COMMON_ENDINGS[usize::from(is_singular)..]
            .iter()
            .any(|ending| text.tokens[at].folded.ends_with(ending));
        !is_common
            && text
                .tokens
                .get(at + 1)
                .is_some_and(|next| acts(next) && !matches!(&*next.folded, "this" | "its" | "his"))
    };
    let is_rival = |(at, theirs): (usize, &Token)| {
        is_capitalised(passage, theirs)
            && !is_present(passage, theirs, said)
            && (!is_opening(passage, at) || is_subject(passage, at))
    };
    let shares_words = |sentence: usize| {
        passage
            .tokens
            .iter()
            .filter(|theirs| {
                theirs.sentence == sentence && theirs.weight > 0.0 && said.has_key(&theirs.key)
            })
            .count()
            >= 2
    };
    // What has done something is more often a person than what is something.
    let is_personal = next.folded.ends_with("ed") || next.folded == "also";
    is_subject(said, at)
        && passage.tokens.iter().enumerate().any(|(at, theirs)| {
            is_rival((at, theirs)) && (is_personal || shares_words(theirs.sentence))
        })
}

/// Whether the passage puts another name before `surname`, one that the sentence leaves out.
fn displaces(passage: &Reading, said: &Reading, surname: &Token) -> bool {
    passage.tokens.windows(2).any(|pair| {
        let is_joined = &passage.text[pair[0].range.end..pair[1].range.start] == " ";
        is_joined
            && pair[1].key == surname.key
            && is_capitalised(passage, &pair[0])
            && !said.has_key(&pair[0].key)
    })
}

/// Whether `name` is one of a run of words whose initials are `acronym`.
fn spells(text: &Reading, name: &Token, acronym: &str) -> bool {
    let words: Vec<&Token> = text
        .tokens
        .iter()
        .filter(|token| text.surface(token).starts_with(char::is_uppercase))
        .collect();
    let mut runs = words.windows(acronym.chars().count());
    runs.any(|run| {
        run.iter().any(|word| word.range == name.range)
            && run
                .windows(2)
                .all(|pair| pair[1].range.start - pair[0].range.end <= " of the ".len())
            && run
                .iter()
                .zip(acronym.chars())
                .all(|(word, initial)| word.folded.starts_with(initial))
    })
}

/// Whether `other` has the name in some form: inflected, shortened, as initials or as an adjective.
fn is_present(text: &Reading, name: &Token, other: &Reading) -> bool {
    let word = name.folded.as_str();
    let is_adjective = |word: &str| {
        ["an", "ish", "ese", "i", "ic"]
            .iter()
            .any(|ending| word.ends_with(ending))
    };
    let is_form = |theirs: &Token| {
        let shared = shared_prefix(word, &theirs.folded);
        let is_demonym = (is_adjective(word) || is_adjective(&theirs.folded))
            && shared >= 4
            && shared + 3 >= word.len().min(theirs.folded.len());
        let is_inflected = text.tongue != Tongue::ENGLISH && name.is_akin(theirs);
        // `Londres` is `London`.
        let is_respelt =
            text.is_translation_of(other) && shared >= 4 && is_capitalised(other, theirs);
        let is_same_people = PEOPLES
            .iter()
            .any(|forms| forms.contains(&word) && forms.contains(&&*theirs.folded));
        is_demonym
            || is_inflected
            || is_same_people
            || is_respelt
            || shared == 3 && theirs.folded.len() == 3 && is_calendar_word(word)
    };
    let initials = |text: &Reading| -> String {
        let capitalised = text
            .tokens
            .iter()
            .filter(|token| text.surface(token).starts_with(char::is_uppercase));
        capitalised
            .filter_map(|token| token.folded.chars().next())
            .collect()
    };
    let is_acronym = |text: &Reading, token: &Token| {
        token.folded.len() > 1 && text.surface(token).chars().all(char::is_uppercase)
    };
    let in_date = || {
        month_named(word).is_some_and(|month| {
            [
                format!("-{month:02}-"),
                format!("/{month:02}/"),
                format!("{month}월"),
                format!("{month}月"),
            ]
            .iter()
            .any(|date| other.text.contains(date))
        })
    };
    other.has_key(&name.key)
        || word.len() > 5 && other.holds_phrase(word)
        || other.tokens.iter().any(is_form)
        || is_acronym(text, name) && initials(other).contains(word)
        || other
            .tokens
            .iter()
            .any(|theirs| is_acronym(other, theirs) && spells(text, name, &theirs.folded))
        || in_date()
}
