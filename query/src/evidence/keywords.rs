//! The words of a question: whether it has a subject of its own, and whether it leans on another.

use std::sync::LazyLock;

use notegraph_text::{content_words, is_cjk, name_key};
use regex::Regex;

/// Words that can be looked for in one another, whole.
pub(super) fn spaced_key(text: &str) -> String {
    format!(" {} ", name_key(text))
}

/// Where the words of `phrase` stand in a [`spaced_key`].
pub(super) fn find(key: &str, phrase: &str) -> Option<usize> {
    let is_whole = |&at: &usize| {
        phrase.starts_with(is_cjk)
            || key[..at].ends_with(' ') && key[at + phrase.len()..].starts_with(' ')
    };
    let mut places = key.match_indices(phrase).map(|(at, _)| at);
    places
        .find(is_whole)
        .filter(|_| !phrase.is_empty())
        .map(|at| at.saturating_sub(1))
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Whether a question is about anything more than the notes themselves and what is in them.
pub(super) fn has_subject(question: &str) -> bool {
    static ASKING: LazyLock<Regex> = LazyLock::new(|| {
        let english = "notes?|vault|topics?|themes?|subjects?|overview|summar[a-z]+|recap|main|key|points?|mostly|mainly|\
            generally|overall|write|writes|wrote|written|writing|noted|says?|said|tell|give|show|list|explain|describe|\
            covers?|covered|contains?|happen[a-z]*|work|worked|working|new|added|changed|things?|kinds?|sorts?|\
            everything|briefly|short|learn|learned|learnt|compare|tl|dr|tldr";
        let korean = "내|나의|제|난|노트|메모|볼트|주제|내용|요약|정리|주로|무엇|무슨|뭐|뭘|어떤|썼|쓴|적었|적은|작성|했|있었|알려|설명|관한|줘|주세요|것|일";
        let chinese = "笔记|主题|话题|内容|主要|关于|总结|概括|摘要|一下|写|记录|做|讲|说|请|发生|东西|事情|方面";
        pattern(&format!(
            r"(?i)(?-u:\b)(?:{english})(?-u:\b)|(?:^|\s)(?:{korean})[가-힣]{{0,5}}|{chinese}"
        ))
    });
    let rest = ASKING.replace_all(question, " ");
    // A particle is left behind when the date or reference before it is taken out.
    content_words(&rest).iter().any(|word| {
        !word
            .term
            .chars()
            .all(|c| "은는이가을를에의서동안".contains(c))
    })
}

/// Whether a question with no subject asks what the vault holds.
pub(super) fn is_about_the_vault(question: &str) -> bool {
    static VAULT: LazyLock<Regex> = LazyLock::new(|| {
        let english = r"my notes|these notes|the notes|vault|topics|themes|everything|overview|I (write|wrote|written)";
        pattern(&format!(
            r"(?i)(?-u:\b)({english})(?-u:\b)|노트|메모|볼트|주제|笔记|主题"
        ))
    });
    VAULT.is_match(question)
}

/// Whether a question leans on the one before it: it points back, or says too little to stand alone.
pub(super) fn is_follow_up(question: &str) -> bool {
    static POINTS_BACK: LazyLock<Regex> = LazyLock::new(|| {
        let pronouns = "it|its|they|them|their|he|him|his|she|her|those|these|this|else|the same|the former|the latter";
        let openers = "and|but|so|also|then|what about|how about";
        let korean = "그것|그건|그게|그걸|그거|그는|그녀|그의|그들|거기|그곳|그때|그럼|그러면|그 ";
        pattern(&format!(
            r"(?i)(?-u:\b)({pronouns})(?-u:\b)|^\s*({openers})(?-u:\b)|(?-u:\b)(that|there|then|one|ones)[\s?.!]*$|(?-u:\b)(is|was|does|did|of|for|about|do|with) that(?-u:\b)|(^|\s)({korean})|[它他她那]|这个|这些|呢"
        ))
    });
    let words = content_words(question);
    let length = words
        .iter()
        .map(|word| if word.term.starts_with(is_cjk) { 1 } else { 4 })
        .sum::<usize>();
    // A long question has usually named the thing that its pronoun stands for.
    let is_short = length <= 6 * 4;
    is_short && POINTS_BACK.is_match(question)
        || !has_subject(question) && !is_about_the_vault(question)
}

/// Whether a follow-up asks the question before it again, of something else: "And for porcelain?"
pub(super) fn asks_the_same(follow_up: &str) -> bool {
    const OPENINGS: [&str; 8] = [
        "and for",
        "and in",
        "and what about",
        "what about",
        "how about",
        "그럼",
        "그러면",
        "那",
    ];
    let key = spaced_key(follow_up);
    OPENINGS
        .iter()
        .any(|opening| find(&key, opening) == Some(0))
}
