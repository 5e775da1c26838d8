//! Whether a sentence denies what its passage affirms, or the reverse.

use super::Closeness;
use super::language::Tongue;
use super::reading::{Reading, Script, Token};

/// The words that deny, folded. One language's may be another's "in the", as `no` is in Portuguese.
const DENIALS: [(&str, &str); 9] = [
    (
        "en",
        "not no never cannot neither nor none nothing nobody nowhere",
    ),
    (
        "de",
        "nicht nichts kein keine keinen keinem keiner keines nie niemals niemand weder",
    ),
    (
        "es",
        "no nunca jamas nada nadie ningun ninguna ninguno ni tampoco",
    ),
    ("pt", "nao nunca jamais nada ninguem nenhum nenhuma nem"),
    ("fr", "pas jamais rien aucun aucune ni"),
    ("it", "non mai niente nessun nessuna nessuno"),
    ("nl", "niet geen nooit niets niemand"),
    ("pl", "nie nigdy nic nikt"),
    ("ru", "не нет никогда ничего никто ни"),
];
const JAPANESE_DENIALS: [&str; 4] = ["ない", "ません", "なかっ", "ずに"];
/// Phrases that end like a denial, and deny nothing.
const JAPANESE_IDIOMS: [&str; 9] = [
    "構い",
    "かまい",
    "違い",
    "少",
    "危",
    "しれ",
    "なり",
    "なら",
    "いけ",
];
/// Words that can carry a denial without being one, so that "lacks" may stand for "has no".
const HINTS: &str = "without lack lacks lacked lacking fail fails failed avoid avoids avoided prevent prevents prevented \
    refuse refused reject rejected stop stops stopped only except unless instead rather free absent missing off skip \
    skips skipped ignore ignores ignored exclude excludes excluded forbidden banned impossible optional former \
    formerly defunct non until before must out \
    ohne nur sin solo sem sans senza zonder без";
const ABSOLUTES: &str = "forever always indefinitely permanently unlimited every enough too";
/// Words in which the first character denies nothing.
const CHINESE_IDIOMS: [&str; 16] = [
    "不同", "不仅", "不但", "不断", "不过", "不少", "不久", "不管", "不论", "无论", "非常", "非洲",
    "未来", "无线", "没错", "不错",
];

/// A sentence with this share of its words in the passage says little of its own.
const REWORDING: f32 = 0.7;
/// The [`Closeness`] from which a sentence seems to translate another, and the lead that it needs.
const TRANSLATION: f32 = 0.25;
const CLEARLY_NEARER: f32 = 0.1;
/// How many content words a denial reaches.
const REACH: usize = 3;

/// Whether `said` reverses the one of `passages` that it is closest to.
pub(super) fn is_reversed(said: &Reading, passages: &[&Reading], closeness: Closeness) -> bool {
    let nothing = Reading::of("");
    let share = |passage: &Reading| said.share_in(&[passage], &nothing);
    let closest = passages.iter().max_by(|a, b| share(a).total_cmp(&share(b)));
    if let Some(passage) = closest.filter(|passage| !said.is_translation_of(passage)) {
        return reverses(said, passage);
    }
    denies_translation(said, passages, closeness)
}

/// Whether `said` denies something, and the sentence that it seems to translate denies nothing.
fn denies_translation(said: &Reading, passages: &[&Reading], closeness: Closeness) -> bool {
    // "Not really" answers the question, and denies nothing that a passage says.
    if !(0..said.tokens.len()).any(|at| denies(said, at) && !scope(said, at).is_empty()) {
        return false;
    }
    let mut affirming = Vec::new();
    let mut denying = Vec::new();
    for passage in passages {
        let positions: Vec<usize> = (0..passage.tokens.len()).collect();
        for sentence in
            positions.chunk_by(|&a, &b| passage.tokens[a].sentence == passage.tokens[b].sentence)
        {
            let first = &passage.tokens[sentence[0]];
            let last = &passage.tokens[sentence[sentence.len() - 1]];
            let is_negative = sentence
                .iter()
                .any(|&at| denies(passage, at) || hints_at_denial(passage, at));
            let group = if is_negative {
                &mut denying
            } else {
                &mut affirming
            };
            group.push(&passage.text[first.range.start..last.range.end]);
        }
    }
    let nearest = |sentences: &[&str]| closeness(&said.text, sentences).unwrap_or_default();
    nearest(&affirming) >= TRANSLATION.max(nearest(&denying) + CLEARLY_NEARER)
}

pub(super) fn has_denial(text: &Reading) -> bool {
    (0..text.tokens.len()).any(|at| denies(text, at))
}

fn reverses(said: &Reading, passage: &Reading) -> bool {
    let aligned = aligned_sentences(said, passage);
    let theirs: Vec<usize> = (0..passage.tokens.len())
        .filter(|&at| aligned.contains(&passage.tokens[at].sentence))
        .collect();
    let is_negative = |text: &Reading, at: usize| denies(text, at) || hints_at_denial(text, at);
    let negative_clauses: Vec<usize> = theirs
        .iter()
        .filter(|&&at| is_negative(passage, at))
        .map(|&at| passage.tokens[at].clause)
        .collect();
    let matches = |token: &Token| -> Vec<&Token> {
        theirs
            .iter()
            .map(|&at| &passage.tokens[at])
            .filter(|theirs| token.is_akin(theirs))
            .collect()
    };
    let denies_their_claim = |at: usize| {
        let found: Vec<Vec<&Token>> = scope(said, at)
            .into_iter()
            .map(matches)
            .filter(|found| !found.is_empty())
            .collect();
        let is_denied_there = found
            .iter()
            .flatten()
            .any(|theirs| negative_clauses.contains(&theirs.clause));
        let any_denial = theirs.iter().any(|&at| denies(passage, at));
        let ours = (0..said.tokens.len())
            .filter(|&at| denies(said, at))
            .count();
        // With a denial on each side, a paraphrase may simply have moved it.
        let is_moved = any_denial && ours == 1 && found.len() == 1;
        if found.is_empty() {
            // The denied words are the writer's own. They may draw a conclusion, or reword the passage.
            let is_rewording = said.share_in(&[passage], &Reading::of("")) >= REWORDING;
            is_rewording && negative_clauses.is_empty() && !is_contrast(said, at)
        } else {
            !is_denied_there && !is_moved
        }
    };
    let affirms_their_denial = |at: usize| {
        let scope = scope(passage, at);
        let repeated = scope
            .iter()
            .filter(|theirs| said.tokens.iter().any(|token| token.is_akin(theirs)));
        // A word that the passage also uses outside the denial proves nothing.
        let only_there = |denied: &&&Token| {
            matches(denied)
                .iter()
                .all(|theirs| negative_clauses.contains(&theirs.clause))
        };
        let repeated: Vec<_> = repeated.filter(only_there).collect();
        // "The lid stays shut" has most of "never open the lid", but not the word that is denied.
        match repeated.first() {
            Some(first) if first.script != Script::Unspaced => first.range == scope[0].range,
            _ => repeated.len() * 2 >= scope.len().max(1),
        }
    };
    let mut ours = 0..said.tokens.len();
    if ours.clone().any(|at| is_negative(said, at)) {
        ours.any(|at| {
            denies(said, at) && !is_conclusion(said, at, passage) && denies_their_claim(at)
        })
    } else {
        theirs
            .iter()
            .any(|&at| denies(passage, at) && affirms_their_denial(at))
    }
}

/// Whether the denial `at` follows from the passage, though that denies nothing. "Not for ever" follows
/// from "for a week", and "3 GB won't fit" from "1 GB".
fn is_conclusion(said: &Reading, at: usize, passage: &Reading) -> bool {
    let is_own = |token: &Token| !passage.tokens.iter().any(|theirs| token.is_akin(theirs));
    let in_clause = |token: &&Token| token.clause == said.tokens[at].clause && is_own(token);
    let mut own_words = said.tokens.iter().filter(in_clause);
    let has_own_head = scope(said, at).first().is_some_and(|head| is_own(head));
    own_words.any(|token| {
        ABSOLUTES.split(' ').any(|word| word == token.folded)
            || has_own_head && token.folded.starts_with(char::is_numeric)
    })
}

/// Whether the denial `at` only sets off what is affirmed, as in "green, not blue" or "not blue but green".
fn is_contrast(text: &Reading, at: usize) -> bool {
    let (before, after) = text.text.split_at(text.tokens[at].range.start);
    let is_bare = text.tokens[at].folded == "not"
        && [",", " and", " but"]
            .iter()
            .any(|end| before.trim_end().ends_with(end));
    is_bare || [" but ", "而是"].iter().any(|turn| after.contains(turn))
}

/// The few sentences of the passage that between them hold the most of what was said.
fn aligned_sentences(said: &Reading, passage: &Reading) -> Vec<usize> {
    let mut wanted: Vec<&Token> = said
        .tokens
        .iter()
        .filter(|token| token.weight > 0.0)
        .collect();
    let sentences: Vec<&[Token]> = passage
        .tokens
        .chunk_by(|a, b| a.sentence == b.sentence)
        .collect();
    let holds =
        |sentence: &[Token], token: &Token| sentence.iter().any(|theirs| token.is_akin(theirs));
    // In Japanese only the kanji count, and each for half.
    let further_gain = if said.tongue == Tongue::JAPANESE {
        1.0
    } else {
        2.0
    };
    let mut aligned = Vec::new();
    loop {
        let gain = |sentence: &[Token]| {
            wanted
                .iter()
                .filter(|token| holds(sentence, token))
                .map(|token| token.weight)
                .sum::<f32>()
        };
        let best = sentences
            .iter()
            .map(|sentence| (gain(sentence), sentence))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, best)) = best.filter(|(gain, _)| {
            *gain
                >= if aligned.is_empty() {
                    1.0
                } else {
                    further_gain
                }
        }) else {
            return aligned;
        };
        wanted.retain(|token| !holds(best, token));
        aligned.push(best[0].sentence);
    }
}

fn denies(text: &Reading, at: usize) -> bool {
    let token = &text.tokens[at];
    let rest = &text.text[token.range.start..];
    let next = text.tokens.get(at + 1).map_or("", |next| &next.folded);
    match token.script {
        Script::Hangul => {
            let is_ending = [
                "않", "없", "못하", "못했", "못한", "못합", "아니", "아닌", "아닙",
            ]
            .iter()
            .any(|ending| token.folded.contains(ending));
            is_ending && !token.folded.starts_with("아니라")
                || matches!(&*token.folded, "안" | "못" | "마세요" | "말아야")
        }
        Script::Unspaced if text.tongue == Tongue::JAPANESE => {
            let before = &text.text[..token.range.start];
            JAPANESE_DENIALS
                .iter()
                .any(|denial| rest.starts_with(denial))
                && !JAPANESE_IDIOMS.iter().any(|idiom| before.ends_with(idiom))
        }
        Script::Unspaced => {
            "不没沒未无無非勿".contains(&token.folded)
                && !CHINESE_IDIOMS
                    .iter()
                    .any(|idiom| rest.starts_with(idiom) && !rest.starts_with("不同意"))
        }
        _ if token.folded == "t" => text.text[..token.range.start]
            .trim_end_matches(['\'', '’'])
            .ends_with('n'),
        _ => {
            let is_idiom = matches!(next, "only" | "just" | "matter")
                || rest.starts_with("No.")
                || rest.starts_with("No,");
            // English words turn up in notes of every script.
            let code = if text.tongue.is_cased() {
                text.tongue.0
            } else {
                Tongue::ENGLISH.0
            };
            let mut own = DENIALS.iter().filter(|(language, _)| *language == code);
            !is_idiom && own.any(|(_, words)| words.split(' ').any(|word| word == token.folded))
        }
    }
}

fn hints_at_denial(text: &Reading, at: usize) -> bool {
    let token = &text.tokens[at];
    let word = token.folded.as_str();
    let before = text.text[..token.range.start].trim_end();
    // A task that is not done.
    if ["[ ]", "[-]", "[/]"]
        .iter()
        .any(|tick| before.ends_with(tick))
    {
        return true;
    }
    match token.script {
        Script::Hangul => {
            word.starts_with('불') && word.chars().count() > 2
                || [
                    "금지",
                    "실패",
                    "제외",
                    "피해",
                    "피하",
                    "중단",
                    "대신",
                    "아니라",
                ]
                .iter()
                .any(|hint| word.starts_with(hint))
        }
        Script::Unspaced => "免禁缺拒只仅才否不無未".contains(word),
        _ => {
            let is_prefixed = word.len() > 5
                && (word.starts_with("un")
                    && !word.starts_with("uni")
                    && !word.starts_with("under")
                    || word.starts_with("disab")
                    || word.starts_with("disall")
                    || word.ends_with("less"));
            is_prefixed || HINTS.split_whitespace().any(|hint| hint == word)
        }
    }
}

/// The content words that the denial `at` bears on: before it in Korean and Japanese, after it elsewhere.
fn scope(text: &Reading, at: usize) -> Vec<&Token> {
    let denial = &text.tokens[at];
    let in_clause = |token: &&Token| token.clause == denial.clause;
    let has_content = |token: &&Token| token.weight > 0.0;
    let reach = if denial.script == Script::Unspaced {
        2 * REACH
    } else {
        REACH
    };
    let is_korean_ending = denial.script == Script::Hangul && denial.folded.chars().count() > 1;
    if is_korean_ending || text.tongue == Tongue::JAPANESE {
        text.tokens[..at]
            .iter()
            .rev()
            .take_while(in_clause)
            .filter(has_content)
            .take(reach)
            .collect()
    } else {
        text.tokens[at + 1..]
            .iter()
            .take_while(in_clause)
            .filter(has_content)
            .take(reach)
            .collect()
    }
}
