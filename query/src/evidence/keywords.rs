//! The words of a question or a claim that say what it is about.

use std::collections::HashSet;
use std::sync::LazyLock;

use notegraph_text::{Word, fold, is_cjk, words};
use regex::Regex;

const ENGLISH: &str = "a about above according across actually after again against all along already also although \
    always am among an and another any anything are around as at be because been before being between both but by \
    can cannot could d did didn do does doesn doing don done during each either else even ever every for from further \
    get gets got had hadn has hasn have haven having he her here hers herself him himself his how however i if in \
    indeed instead into is isn it its itself just let lets ll m many may me might more most much must my myself \
    neither no nor not now of off on once one only onto or other others our ours out over own per please quite rather \
    re really s same shall she should shouldn simply since so some something still such t than that the their theirs \
    them themselves then there therefore these they this those though through thus to too under until up upon us ve \
    very via was wasn we well were weren what whatever when whenever where whereas whether which while who whom \
    whose why will with within would wouldn yes yet you your yours yourself";
const KOREAN: &str = "그 이 저 그것은 이것은 이는 그는 그녀는 그의 그녀의 그들은 그리고 그러나 하지만 또한 또는 및 등 수 것 \
    것은 것이 것을 것이다 것입니다 있다 있는 있습니다 있으며 있어요 한다 하는 합니다 하며 했다 했습니다 된다 됩니다 되었다 \
    되었습니다 이다 입니다 위해 위한 대해 대한 통해 때 때는 때문에 때문입니다 따르면 따라 경우 무엇인가 무엇인가요 무엇입니까 \
    뭐야 뭔가요 누구인가 누구인가요 언제 언제인가 언제인가요 어디 어디인가 어디인가요 어떻게 어떤 왜 얼마나 몇 나는 내가 제가";
const CHINESE: &str = "的了是在和与及或也都就而把被对从到于为以这那其之个些有着过吗呢吧啊么什哪谁我你他她它们会将要可并且但由所等";

static FUNCTION_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    ENGLISH
        .split_whitespace()
        .chain(KOREAN.split_whitespace())
        .collect()
});

/// Whether a folded word serves grammar alone. English, Korean and Chinese words are known.
pub fn is_function_word(folded: &str) -> bool {
    FUNCTION_WORDS.contains(folded)
        || folded.starts_with(is_cjk) && folded.chars().all(|c| CHINESE.contains(c))
}

/// The words of `text` that are not function words.
pub fn content_words(text: &str) -> Vec<Word> {
    let mut words = words(text);
    words.retain(|word| !is_function_word(&fold(&text[word.range.clone()])));
    words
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
