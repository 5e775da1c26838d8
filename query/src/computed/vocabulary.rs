//! The words that say what a question wants, and the usual names of properties and kinds of notes.
//!
//! Other properties, tags and folders are matched by their own words, or by [likeness](super::likeness).

use std::sync::LazyLock;

use super::words::{Form, Word, split};

/// The languages of each entry's phrases, in order.
pub(super) const LANGUAGES: [&str; 8] = ["en", "de", "es", "fr", "ru", "ko", "ja", "zh"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    // What a plan may pass over.
    /// The function words that change nothing. Any other, such as "not" or "his", rules out a plan.
    Grammar,
    Polite,
    List,
    Who,
    When,
    Where,
    Me,
    /// "Number", "name": a word for any value.
    Value,
    // What a plan must account for.
    /// What changes the question although it is made of such words, or of endings.
    Unsupported,
    Doing,
    Writing,
    Count,
    Total,
    Average,
    Highest,
    AtLeast,
    MoreThan,
    AtMost,
    LessThan,
    Task,
    ToDo,
    Open,
    Due,
    Overdue,
    Cancelled,
    Urgent,
    /// In a note, a sign that an earlier value may no longer hold.
    Changed,
    // States, which are values or the names of dates.
    Finished,
    Active,
    Planned,
    // Properties.
    Birthday,
    Phone,
    Email,
    Address,
    Employer,
    Author,
    Director,
    Rating,
    Year,
    Price,
    /// The property that tells what kind of note it is.
    Type,
    /// A kind of note, by its English name.
    Kind(&'static str),
}

impl Meaning {
    pub fn can_be_passed_over(self) -> bool {
        use Meaning::*;
        matches!(
            self,
            Grammar | Polite | List | Who | When | Where | Me | Value
        )
    }

    pub fn is_property(self) -> bool {
        use Meaning::*;
        matches!(
            self,
            Birthday
                | Phone
                | Email
                | Address
                | Employer
                | Author
                | Director
                | Rating
                | Year
                | Price
        )
    }

    /// Whether a vault may have its own word for it.
    fn names_something(self) -> bool {
        use Meaning::*;
        self.is_property() || matches!(self, Finished | Active | Planned | Type | Kind(_))
    }
}

pub(super) struct Phrase {
    pub words: Vec<Word>,
    pub meaning: Meaning,
    /// One of [`LANGUAGES`].
    pub language: &'static str,
    /// Whether it asks for the thing without naming it, as "live" asks for an address.
    pub only_asks: bool,
}

pub(super) static PHRASES: LazyLock<Vec<Phrase>> = LazyLock::new(|| {
    let mut phrases = Vec::new();
    for &(meaning, by_language) in TABLE {
        for (language, listed) in LANGUAGES.into_iter().zip(by_language) {
            phrases.extend(listed.split_terminator('|').map(|phrase| Phrase {
                words: split(phrase),
                meaning,
                language,
                only_asks: phrase.starts_with('?'),
            }));
        }
    }
    phrases
});

/// What a vault's own name for a property, a state or a kind of note stands for.
pub(super) fn meanings_of(label: &[Word]) -> impl Iterator<Item = Meaning> {
    let names = PHRASES.iter().filter(move |phrase| {
        phrase.meaning.names_something()
            && !phrase.only_asks
            && phrase.words.len() == label.len()
            && Form::Inflected.starts_with(label, &phrase.words)
    });
    names.map(|phrase| phrase.meaning)
}

/// Phrases stand between `|`. One that starts with `?` only asks. Regular plurals are not listed.
#[rustfmt::skip]
const TABLE: &[(Meaning, [&str; LANGUAGES.len()])] = {
    use Meaning::*;
    &[
    (Grammar, [
        "a|an|the|am|is|are|was|were|be|been|s|m|re|ve|do|does|did|has|have|had|got|get|can|could|you|there|any|anything|\
            that|of|for|in|on|at|to|by|from|with|as|and|this|ever",
        "der|die|das|den|dem|des|ein|eine|einen|einer|ist|sind|war|waren|wurde|hat|haben|hatte|bin|es|von|vom|für|in|im|an|am|\
            auf|aus|bei|beim|mit|zu|zum|zur|und|denn|so|alles|etwas|welchem|du|kannst",
        "el|la|los|las|un|una|es|son|fue|era|está|están|ha|han|tienen|de|del|a|al|en|con|por|para|que|y|se|le|les|lo|algo",
        "le|la|les|l|un|une|de|d|du|des|est|sont|était|a|ai|ont|au|aux|en|dans|pour|par|avec|et|que|qu|ce|s|il|elle|t|me|m",
        "у|в|во|на|с|со|для|по|из|к|за|и|а|ли|был|была|были|это|какое|какую|каком",
        "은|는|이|가|을|를|의|에",
        "",
        "的|了|是|在|有|吗|呢|吧|啊|过|都|个|些|给|和|里|中|为",
    ]),
    (Polite, [
        "what|whats|how much|please|tell|tell me|give me|remind me|i need|give|need|know|remind|remember|find|look up|note|vault|so far|still|yet|currently|now|right now",
        "was|wie|wie viel|bitte|sag mir|sag|gib|brauche|lautet|gibt es|notiz|bisher|noch|aktuell|gerade|habe|hab",
        "qué|cuál|cuánto|por favor|dime|dame|necesito|hay|nota|todavía|aún|ahora|tiene",
        "quel|quelle|quoi|qu est ce que|dis|donne|y a t il|note|encore|actuellement",
        "что|какой|какая|каков|скажи|подскажи|пожалуйста|есть|заметка|заметок|сейчас|ещё",
        "뭐|뭔|얼마|무엇|무슨|알려|좀|있|노트|메모|어떻게 되|어떻게 돼|아직|지금|현재",
        "何|教え|下さい|ノート|メモ|今|現在",
        "什么|什么事|是多少|请|告诉|笔记|一下|还|现在|目前|一共",
    ]),
    (List, [
        "which|list|show|all",
        "welche|welcher|welches|welchen|liste|zeig|zeige|alle",
        "cuáles|lista|muestra|muéstrame|todos|todas",
        "quels|quelles|liste|montre|affiche|tous|toutes",
        "какие|каким|список|покажи|перечисли|все",
        "어떤|목록|보여|모든|전부",
        "どの|どれ|どんな|一覧|見せ|全て|全部",
        "哪些|哪几|哪本|哪部|列出|所有|显示",
    ]),
    (Who, ["who|whose", "wer|wessen|wem", "quién|quiénes", "qui", "кто|кого|чей", "누구|누가", "誰|だれ", "谁"]),
    (When, [
        "when|what date|what day|which day", "wann", "cuándo|qué día|qué fecha", "quand|quelle date|quel jour",
        "когда|какого числа", "언제|며칠", "いつ|何日|何月何日", "什么时候|哪天|哪一天|几号|几月几号",
    ]),
    (Where, ["where", "wo", "dónde", "où", "где", "어디", "どこ", "哪里|哪儿|哪"]),
    (Me, [
        "i|my|me|we|our", "ich|mein|meine|meiner|meinem|mir|wir", "yo|mi|me|he|tengo", "je|j|mon|ma|mes|moi",
        "я|мой|моя|мои|моих|меня|мне|мы", "나|내|제|저|우리", "私|僕|自分", "我",
    ]),
    (Value, [
        "number|name|date|called", "nummer|name|datum|heißt", "número|nombre|fecha|se llama", "numéro|nom|date",
        "номер|имя|дата|зовут", "번호|이름|날짜", "番号|名前", "号码|名字",
    ]),
    (Unsupported, [
        "do i do|do we do|do you do|can i do|could i do", "", "", "", "", "", "ない|なかっ|ません|なぜ|どうして|どう|について|から|まで", "",
    ]),
    (Doing, [
        "do|doing|done|get|got|get done|happen|happened|going on|went on|up to|how did i spend|how did we spend|how was|tell me about|recap|\
            summarise|summarize",
        "gemacht|getan|passiert|geschah|los|unternommen|erlebt|machte|wie war",
        "hice|hicimos|hecho|pasó|ocurrió|sucedió|cómo fue",
        "fait|passé|faisais",
        "делал|сделал|было|произошло|случилось|чем я занимался|чем я занималась|как прошёл|как прошли",
        "뭐 했|뭘 했|무엇을 했|뭐 하|무슨 일|한 일",
        "何をし|何し|何があ|何をやっ|出来事",
        "做了|做过|干了|干什么|做什么|发生",
    ]),
    (Writing, [
        "write|wrote|written|write about|write down|noted|note down", "geschrieben|notiert|schrieb", "escribí|escrito|anoté",
        "écrit|noté", "писал|написал|записал", "뭘 썼|썼|적었|작성", "書い|書き", "写了|记了|记录",
    ]),
    (Count, [
        "how many|number of|count", "wie viele|wieviele|anzahl", "cuántos|cuántas", "combien", "сколько",
        "몇|몇 개|몇 권|몇 편|몇 명", "いくつ|何冊|何本|何件|何人|何個", "多少|多少本|多少个|多少部|几个|几本|几部",
    ]),
    (Total, ["total|altogether|sum", "insgesamt|summe", "total", "total", "всего|сумма", "총|합계", "合計", "总共|总"]),
    (Average, [
        "average|mean", "durchschnitt|durchschnittliche", "promedio|media", "moyenne|moyen", "средний", "평균", "平均", "平均",
    ]),
    (Highest, [
        "highest|best|top", "höchste|beste|am besten|am höchsten", "mejor|más alta", "meilleur|mieux|plus haute",
        "лучший|самый высокий", "가장 높|제일 높|최고", "一番高|最高|最も高", "最高",
    ]),
    (AtLeast, [
        "at least|or more|or higher|or above|or better|and up|and above", "mindestens|oder mehr|oder besser|oder höher",
        "al menos|o más", "au moins|ou plus", "не менее|не ниже|и выше|или выше|и более", "이상", "以上", "以上|至少",
    ]),
    (MoreThan, [
        "more than|over|above|higher than|better than|greater than", "mehr als|über|besser als", "más de", "plus de",
        "больше|выше|более", "초과|넘", "より高|超え", "超过|高于|大于",
    ]),
    (AtMost, [
        "at most|or less|or fewer|or lower|or below|or worse", "höchstens|oder weniger", "como máximo|o menos", "ou moins",
        "не более|и ниже|или ниже", "이하", "以下", "以下|最多",
    ]),
    (LessThan, [
        "less than|fewer than|under|below|lower than", "weniger als|unter", "menos de", "moins de",
        "меньше|ниже|менее", "미만", "未満|より低", "低于|少于|小于",
    ]),
    (Task, [
        "task|todo|to dos|todo list|to do list|to do item|action item|chore|tick off|ticked off|check off|checked off", "aufgabe|todo|to dos", "tarea", "tâche",
        "задача|дела", "할 일|작업|태스크|과제", "タスク|やること|作業", "任务|待办|待办事项",
    ]),
    (ToDo, [
        "to do|left to do|need to do|have to do|got to do|needs doing|to be done|is left|s left|is still open|s still open|outstanding",
        "zu tun|zu erledigen|muss ich noch tun|muss ich noch machen|muss ich noch erledigen|steht noch an|noch offen",
        "por hacer|que hacer|queda|pendiente", "à faire|reste|reste t il",
        "осталось|осталось сделать|нужно сделать|надо сделать", "해야|해야 할|남은 일|안 한 일", "やるべき|残ってい", "要做|需要做|还没做|没做完",
    ]),
    (Open, [
        "open|pending|remaining|remain|left|unfinished|incomplete|undone|not done|not finished|unchecked",
        "offen|unerledigt|ausstehend|nicht erledigt", "abierta|sin hacer|sin terminar|falta", "ouverte|restante|en attente",
        "открытые|невыполненные|оставшиеся|незавершённые|не выполнены", "남은|남아|미완료|안 끝난|열린", "未完了|残り|終わっていない",
        "未完成|没完成|剩下|剩余",
    ]),
    (Due, [
        "due|fall due|coming up|deadline", "fällig|frist|steht an|stehen an", "vence|plazo", "échéance|dues|prévue", "срок|дедлайн",
        "마감|기한", "期限|締め切り|締切", "到期|截止",
    ]),
    (Overdue, [
        "overdue|past due|late|behind|missed the deadline|missed deadline|past the deadline|past their deadline|past their due date",
        "überfällig", "vencida|vencido|atrasada|atrasado|retrasada", "en retard", "просроченные|просрочено",
        "기한이 지난|기한 지난|마감이 지난|마감 지난|밀린", "期限切れ|期限を過ぎ|期限が過ぎ|遅れ", "逾期|过期",
    ]),
    (Cancelled, [
        "cancel|cancelled|canceled|dropped|abandoned", "abgebrochen|gestrichen|abgesagt|storniert", "cancelada|cancelado|cancelé",
        "annulé", "отменённые|отменил", "취소", "キャンセル|中止", "取消",
    ]),
    (Urgent, [
        "urgent|high priority|important", "dringend|wichtig|hohe priorität|hoher priorität", "urgente|prioridad alta|alta prioridad",
        "urgente|prioritaire", "срочные|важные", "급한|중요", "緊急|重要", "紧急|重要",
    ]),
    (Changed, [
        "new|changed|change|moved|moving|switched|instead|no longer|correction|actually|went up|gone up|dropped",
        "neu|neue|geändert|umgezogen|gewechselt|statt|nicht mehr", "nuevo|nueva|cambió|cambiado|mudó|mudado|ya no",
        "nouveau|nouvelle|nouvel|changé|déménagé", "новый|сменил|поменял|переехал|теперь", "새|바뀌|바꿨|바뀐|변경|이사|옮",
        "新しい|変わ|変更|引っ越|転職", "新|换|改|搬",
    ]),
    (Finished, [
        "finished|finish|done|completed|complete|read|watched|watch|seen|?see|?saw|?tick off|?ticked off|?check off|?checked off|date read|date finished|read on|finished on|watched on",
        "gelesen|gelesen am|gesehen|erledigt|fertig|abgeschlossen|beendet",
        "leído|leída|?leí|visto|vista|?vi|terminado|terminada|?terminé|completado|completada|?completé",
        "lu|lus|vu|vus|terminé|fini", "прочитано|прочитал|?читал|просмотрено|посмотрел|?смотрел|завершён|выполнено|выполнил",
        "완독|읽음|?읽은|?읽었|?다 읽|?본|?봤|완료|끝낸", "読了|読了日|?読ん|?読み|?見た|?観た|?見ま|完了", "已读|读完|?读了|?读过|看过|?看了|完成",
    ]),
    (Active, [
        "active|in progress|ongoing|reading|watching|?working on|?under way", "aktiv|laufend|in arbeit|lese|am lesen",
        "activo|en curso|leyendo", "actif|en cours|?lis", "активный|в процессе|в работе|читаю", "진행 중|읽는 중|?읽고 있",
        "進行中|読書中|?読んでい", "进行中|在读|?正在读",
    ]),
    (Planned, [
        "to read|to watch|want to read|want to watch|unread|planned", "ungelesen|geplant|zu lesen", "por leer|por ver",
        "à lire|à voir", "в планах|хочу прочитать", "읽을 예정|?읽을", "未読|積読", "想读|未读",
    ]),
    (Birthday, [
        "birthday|born|birthdate|birth date|date of birth|dob|bday", "geburtstag|geboren|geburtsdatum",
        "cumpleaños|cumple|nacimiento|fecha de nacimiento|?nació|?cumple años", "anniversaire|naissance|date de naissance|?né|?née",
        "день рождения|дата рождения|?родился|?родилась", "생일|생년월일|생신|?태어", "誕生日|生年月日|?生まれ", "生日|出生|出生日期",
    ]),
    (Phone, [
        "phone|phone number|telephone|tel|mobile|cell|?number", "telefon|telefonnummer|handy|handynummer|mobil|rufnummer|?nummer",
        "teléfono|móvil|celular|?número", "téléphone|portable|?numéro", "телефон|мобильный|?номер",
        "전화|전화번호|휴대폰|핸드폰|연락처|?번호", "電話|電話番号|携帯", "电话|电话号码|手机|手机号",
    ]),
    (Email, [
        "email|e mail|mail|email address|e mail address", "mailadresse|e mail adresse", "correo|correo electrónico|dirección de correo",
        "courriel|adresse mail|adresse e mail|adresse email", "почта|электронная почта|адрес электронной почты", "이메일|메일|이메일 주소|메일 주소",
        "メール|メールアドレス", "邮箱|电子邮件|电子邮箱|邮箱地址",
    ]),
    (Address, [
        "address|?live", "adresse|anschrift|wohnort|?wohnt", "dirección|domicilio|?vive", "adresse|?habite", "адрес|?живёт",
        "주소|?살", "住所|?住ん", "地址|住址|?住",
    ]),
    (Employer, [
        "company|employer|organization|organisation|works at|?work", "firma|arbeitgeber|?arbeitet", "empresa|?trabaja",
        "entreprise|société|employeur|?travaille", "компания|?работает", "회사|직장", "会社|勤務先", "公司|单位",
    ]),
    (Author, [
        "author|writer|?wrote|?written", "autor|autorin|verfasser|?geschrieben|?schrieb", "autor|autora|?escribió",
        "auteur|autrice|?écrit", "автор|?написал", "저자|작가|지은이|?쓴|?썼", "著者|作者|?書い", "作者|?写",
    ]),
    (Director, [
        "director|?directed", "regie|regisseur|regisseurin|?gedreht|?regie geführt|?führte regie", "director|directora|?dirigió",
        "réalisateur|réalisatrice|réalisation|?réalisé", "режиссёр|?снял", "감독", "監督", "导演",
    ]),
    (Rating, [
        "rating|stars|score|?rate|?rated|?how did i rate|?out of 5|?out of 10", "bewertung|sterne|?bewertet|?gegeben",
        "puntuación|valoración|calificación|estrella|nota|?puntué|?califiqué|?valoré|?valorado|?di", "note|étoile|évaluation|?donné",
        "оценка|рейтинг|звёзд|?оценил|?поставил|?балл", "평점|별점|?점|?준|?줬", "評価|星|?点|?つ星|?付け", "评分|星|?分|?打",
    ]),
    (Year, [
        "year|released|published|release year|?come out|?came out", "jahr|erscheinungsjahr|?erschienen|?erschien", "año|?salió|?estrenó",
        "année|?sorti", "год|?вышел", "연도|년도|?개봉", "公開年|出版年|?何年", "年份|?哪一年|?哪年",
    ]),
    (Price, ["price|cost", "preis|kosten|?kostet", "precio|coste|?cuesta", "prix|coût", "цена|стоимость", "가격", "値段|価格", "价格"]),
    (Type, ["type|category|kind|class", "typ|kategorie|art", "tipo|categoría", "catégorie", "тип|категория", "유형|종류|분류", "種類|カテゴリ", "类型|分类"]),
    (Kind("book"), ["book", "buch|bücher", "libro", "livre", "книга", "책|도서", "本|書籍", "书|书籍"]),
    (Kind("film"), ["film|movie", "film", "película|peli", "film", "фильм|кино", "영화", "映画", "电影"]),
    (Kind("recipe"), ["recipe", "rezept", "receta", "recette", "рецепт", "레시피|요리법", "レシピ", "食谱|菜谱"]),
    (Kind("project"), ["project", "projekt", "proyecto", "projet", "проект", "프로젝트", "プロジェクト", "项目"]),
    (Kind("person"), ["person|people|contact", "person|leute|kontakt", "persona|gente|contacto", "personne|gens", "люди|человек|контакт", "사람|인물", "人物", "人物|联系人"]),
    (Kind("meeting"), ["meeting", "besprechung|sitzung", "reunión", "réunion", "встреча|совещание", "회의|미팅", "会議|ミーティング", "会议"]),
    (Kind("trip"), ["trip|travel", "reise", "viaje", "voyage", "поездка|путешествие", "여행", "旅行", "旅行"]),
    ]
};
