//! Whether a sentence denies what its passage affirms, or the reverse.

use super::reading::{Reading, Script, Token};

const DENIALS: &str = "not no never cannot neither nor none nothing nobody nowhere nicht kein keine nie pas jamais nunca не нет";
/// Words that can carry a denial without being one, so that "lacks" may stand for "has no".
const HINTS: &str = "without lack lacks lacked lacking fail fails failed avoid avoids avoided prevent prevents prevented \
    refuse refused reject rejected stop stops stopped only except unless instead rather free absent missing off skip \
    skips skipped ignore ignores ignored exclude excludes excluded forbidden banned impossible optional former \
    formerly defunct non until before must";
/// Words in which the first character denies nothing.
const CHINESE_IDIOMS: [&str; 16] = [
    "不同", "不仅", "不但", "不断", "不过", "不少", "不久", "不管", "不论", "无论", "非常", "非洲",
    "未来", "无线", "没错", "不错",
];

/// How many content words a denial reaches.
const REACH: usize = 3;

pub(super) fn is_reversed(said: &Reading, passage: &Reading) -> bool {
    let aligned = aligned_sentences(said, passage);
    let theirs: Vec<usize> = (0..passage.tokens.len())
        .filter(|&at| aligned.contains(&passage.tokens[at].sentence))
        .collect();
    let is_negative =
        |text: &Reading, at: usize| denies(text, at) || hints_at_denial(&text.tokens[at]);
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
            // The denied words are the writer's own, so all depends on whether the passage denies anything.
            !aligned.is_empty() && negative_clauses.is_empty() && !is_contrast(said, at)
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
        let has_head = repeated
            .first()
            .is_some_and(|first| first.script != Script::Unspaced && first.range == scope[0].range);
        has_head || repeated.len() * 2 >= scope.len().max(1)
    };
    let mut ours = 0..said.tokens.len();
    if ours.clone().any(|at| is_negative(said, at)) {
        ours.any(|at| denies(said, at) && denies_their_claim(at))
    } else {
        theirs
            .iter()
            .any(|&at| denies(passage, at) && affirms_their_denial(at))
    }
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
        let Some((_, best)) =
            best.filter(|(gain, _)| *gain >= if aligned.is_empty() { 1.0 } else { 2.0 })
        else {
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
            !is_idiom && DENIALS.split(' ').any(|denial| denial == token.folded)
        }
    }
}

fn hints_at_denial(token: &Token) -> bool {
    let word = token.folded.as_str();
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
        Script::Unspaced => "免禁缺拒只仅才否".contains(word),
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

/// The content words that the denial `at` bears on: before it in Korean, after it elsewhere.
fn scope(text: &Reading, at: usize) -> Vec<&Token> {
    let denial = &text.tokens[at];
    let in_clause = |token: &&Token| token.clause == denial.clause;
    let has_content = |token: &&Token| token.weight > 0.0;
    let reach = if denial.script == Script::Unspaced {
        2 * REACH
    } else {
        REACH
    };
    if denial.script == Script::Hangul && denial.folded.chars().count() > 1 {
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
