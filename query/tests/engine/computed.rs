//! Questions that `find` answers, and those that it must leave alone.

use notegraph_query::evidence::{Basis, EvidenceRequest};
use notegraph_query::{Engine, Filters};

use crate::indexed;

const VAULT: &[(&str, &str)] = &[
    (
        ".obsidian/daily-notes.json",
        r#"{"format": "DD.MM.YYYY", "template": "Templates/Day"}"#,
    ),
    ("Templates/Day.md", "What went well?\n\n- [ ] Stretch"),
    ("Templates/Buch.md", "---\ntyp: Buch\nbewertung: 5\n---\n"),
    (
        "Leute/Ida Marsh.md",
        "---\nbirthday: 14 March\nphone: 555 0101 22\n---\nThrows tall vases.",
    ),
    (
        "Leute/Jon Roe.md",
        "---\nphone: 555 0202 33\n---\nMends kilns.",
    ),
    (
        "Leute/Ana Lind.md",
        "---\nbirthday: 1990-04-22\n---\nHer birthday cake is plum.",
    ),
    (
        "Leute/Ana Berg.md",
        "---\nphone: 555 0303 44\n---\nSells clay.",
    ),
    (
        "Leute/김민수.md",
        "---\n생일: 1988-07-01\n---\n도예 선생님.",
    ),
    ("Leute/Ирина.md", "---\nтелефон: 555 0404 55\n---\nСоседка."),
    (
        "Leute/Eve Stone.md",
        "---\nai: deny\nbirthday: 1970-04-23\n---\n- [ ] Hide marzipan 📅 2031-01-01",
    ),
    (
        "Regal/Ash.md",
        "---\ntyp: Buch\nautor: \"[[Ana Lind]]\"\nbewertung: 5\ngelesen: 2031-03-09\npages: 100\n---\n",
    ),
    (
        "Regal/Bisque.md",
        "---\ntyp: Buch\nautor: Tom Kern\nbewertung: 4\ngelesen: 2030-11-02\npages: 250\n---\n",
    ),
    (
        "Regal/Cones.md",
        "---\ntyp: Buch\nautor: Tom Kern\nstatus: reading\n---\n",
    ),
    ("Recipes/Recipes.md", "All my recipes."),
    ("Recipes/Dal.md", "Lentils."),
    ("Kids/School.md", "Starts at eight."),
    ("Kids/Shoes.md", "Size 30."),
    ("Soup.md", "#recipe Leeks."),
    (
        "Shed.md",
        "- [x] Order wood ✅ 2031-04-08\n- [ ] Pour the floor ⏫ 📅 2031-04-10\n- [/] Paint the door 📅 2031-04-22\n- [-] Fit a stove",
    ),
    (
        "12.04.2031.md",
        "# Saturday\n\nWhat went well?\n\n- Fired the kiln\n- [ ] Buy nails for the shed\n- [x] Swept",
    ),
    (
        "13.04.2031.md",
        "Walked to the weir.\n\nJon's new number is 555 0909 99.",
    ),
];

fn computed(engine: &Engine, question: &str, filters: Filters) -> Option<(bool, String)> {
    let request = EvidenceRequest {
        today: Some(jiff::civil::date(2031, 4, 16)),
        filters,
        ..EvidenceRequest::new(question)
    };
    let evidence = engine.evidence(&request).unwrap();
    assert_eq!(
        evidence.basis == Basis::Computed,
        evidence.computed_answer().is_some()
    );
    Some((evidence.found, evidence.computed_answer()?))
}

/// Each case is an answer without its command, and the questions that get it, between `|`.
fn check(cases: &[(&str, &str)]) {
    let (_vault, engine) = indexed(VAULT);
    let mut wrong = Vec::new();
    for (expected, questions) in cases {
        for question in questions.split('|').map(str::trim) {
            let (_, answer) = computed(&engine, question, Filters::default()).unwrap_or_default();
            if answer.split("\n\n`").next() != Some(expected) {
                wrong.push(format!("{question}: {answer:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_named_note_gives_its_property() {
    check(&[
        (
            "Ida Marsh, birthday: 14 March [S1]",
            "When is Ida's birthday? | Can you tell me Ida's birthday? | when was ida marsh born | Wann hat Ida Geburtstag? | Idas Geburtstag \
             | ¿Cuándo es el cumpleaños de Ida? | Quand est l'anniversaire d'Ida ? | Когда день рождения у Ida? \
             | Ida 생일이 언제야? | Idaの誕生日はいつですか？ | Ida的生日是什么时候？ | [[Ida Marsh]] birthday",
        ),
        (
            "Ida Marsh, phone: 555 0101 22 [S1]",
            "What's Ida's number? | I need Ida's current phone number",
        ),
        (
            "김민수, 생일: 1988-07-01 [S1]",
            "민수 생일은 언제예요? | When is 김민수's birthday?",
        ),
        ("Ирина, телефон: 555 0404 55 [S1]", "Какой телефон у Ирины?"),
        (
            "Ash, autor: Ana Lind [S1]",
            "Who wrote Ash? | Wer ist der Autor von Ash?",
        ),
        (
            "Bisque, pages: 250 [S1]",
            "How many pages does Bisque have?",
        ),
        (
            "The note “Jon Roe” gives no birthday.",
            "When is Jon's birthday?",
        ),
    ]);
}

#[test]
fn tasks_are_chosen_by_state_date_and_note() {
    check(&[
        (
            "Pour the floor ⏫ 📅 2031-04-10 (Shed) [S1]",
            "What is overdue? | Welche Aufgaben sind überfällig? | ¿Qué tareas están vencidas? | Quelles tâches sont en retard ? \
             | Какие задачи просрочены? | 기한이 지난 할 일은? | 期限切れのタスクは？ | 有哪些逾期的任务？ | my urgent tasks",
        ),
        (
            "Paint the door 📅 2031-04-22 (Shed) [S1]",
            "What is due next week? | Was ist nächste Woche fällig? | tasks due on Tuesday",
        ),
        ("Fit a stove (Shed) [S1]", "Which tasks did I cancel?"),
        (
            "Order wood ✅ 2031-04-08 (Shed) [S1]",
            "Which tasks did I finish on 8 April? | What did I tick off on 8 April?",
        ),
        (
            "3 tasks:\n- Pour the floor ⏫ 📅 2031-04-10 (Shed) [S1]\n- Paint the door 📅 2031-04-22 (Shed) [S2]\n\
             - Buy nails for the shed (12.04.2031) [S3]",
            "How many open tasks do I have? | How many tasks are left for the shed?",
        ),
    ]);
}

#[test]
fn notes_are_chosen_by_kind_and_property() {
    check(&[
        (
            "Ash, bewertung: 5 [S1]",
            "Which books did I rate 5? | my five-star books | books rated above 4 | Which book has the highest rating? \
             | Welche Bücher habe ich mit 5 bewertet? | ¿Qué libros tienen 5 estrellas? | Quels livres ont la note 5 ? \
             | Какие книги я оценил на 5? | 평점 5점 준 책은? | 評価が5の本は？ | 哪些书我打了5分？",
        ),
        (
            "- Bisque, autor: Tom Kern [S1]\n- Cones, autor: Tom Kern [S2]",
            "Which books are by Tom Kern? | books by Kern",
        ),
        (
            "Cones, status: reading [S1]",
            "Which books am I reading? | What am I reading? | Welches Buch lese ich gerade?",
        ),
        (
            "1 note:\n- Ash, gelesen: 2031-03-09 [S1]",
            "How many books did I read this year?",
        ),
        (
            "Ash, gelesen: 2031-03-09 [S1]",
            "Which book did I read most recently?",
        ),
        (
            "2 notes:\n- Dal [S1]\n- Soup [S2]",
            "How many recipes do I have? | Wie viele Rezepte habe ich? | 레시피가 몇 개 있어?",
        ),
        (
            "Ida Marsh, birthday: 14 March [S1]",
            "Whose birthday is in March?",
        ),
        (
            "Ana Lind, birthday: 1990-04-22 [S1]",
            "Who has a birthday next week?",
        ),
        (
            "pages, sum: 350, over 2 notes:\n- Ash, pages: 100 [S1]\n- Bisque, pages: 250 [S2]",
            "How many pages do my books have in total?",
        ),
    ]);
}

#[test]
fn a_period_gives_what_was_written_then() {
    check(&[(
        "Saturday 2031-04-12 [S1]\n- Fired the kiln\n- Swept\n\nSunday 2031-04-13 [S2]\n- Walked to the weir.\n- Jon's new number is 555 0909 99.",
        "What did I do last weekend? | Was habe ich letztes Wochenende gemacht? | ¿Qué hice el fin de semana pasado? \
         | Qu'est-ce que j'ai fait le week-end dernier ? | Что я делал в прошлые выходные? | 지난 주말에 뭐 했지? \
         | 先週末は何をしましたか？ | 我上周末做了什么？ | What did I write last week?",
    )]);
}

#[test]
fn a_question_that_may_mean_something_else_is_left_alone() {
    check(&[(
        "",
        "When is Ana's birthday? | When is Eve's birthday? | What is Jon's phone number? | When is Ida's son's birthday? \
         | Where was Ida born? | What did I get Ida for her birthday? | What did Ida do on her birthday? | Ida 생일선물 뭐야? \
         | What is Ida's passport number? | Which books did I not rate 5? | Which books are about glaze? | Which books did I rate 2? \
         | What is a task? | How do I make a task? | When is the rent due? | Which tasks are not overdue? \
         | What did Ida do last weekend? | What did I cook last weekend? | Who did I see last weekend? | What do I do on Saturday? \
         | How many people came? | How many eggs are in the recipe? | Who is Tom Kern? | Which books do I want to read? | Which recipes have I rated? \
         | What did I watch in March? \
         | Idaのおかあさんの誕生日は？ | How many kids do I have? | What did he do last weekend? | 先週末は何をしなかった？",
    )]);
}

#[test]
fn rows_cite_their_lines_and_keep_to_the_filters() {
    let (_vault, engine) = indexed(VAULT);
    let evidence = engine
        .evidence(&EvidenceRequest::new("Ida's phone"))
        .unwrap();
    let first = &evidence.sources[0];
    assert_eq!((first.line, &*first.text), (3, "phone: 555 0101 22"));
    let command = "`notegraph find 'file.path=Leute/Ida Marsh.md' --columns phone`";
    assert!(evidence.context.contains(command), "{}", evidence.context);
    let in_recipes = || Filters {
        folder: Some("Recipes".into()),
        ..Filters::default()
    };
    for question in ["Ida's phone", "Jon's birthday", "What is overdue?"] {
        assert_eq!(
            computed(&engine, question, in_recipes()),
            None,
            "{question}"
        );
    }
    let (is_found, _) = computed(&engine, "Jon's birthday", Filters::default()).unwrap();
    assert!(!is_found);
}

#[test]
fn a_count_draws_on_the_notes_that_are_not_listed_too() {
    let names: Vec<String> = (0..40).map(|at| format!("Jobs/{at}.md")).collect();
    let notes: Vec<(&str, &str)> = names.iter().map(|name| (&**name, "- [ ] Sweep")).collect();
    let (_vault, engine) = indexed(&notes);
    let evidence = engine
        .evidence(&EvidenceRequest::new("How many tasks are open?"))
        .unwrap();
    let answer = evidence.computed_answer().unwrap();
    assert!(
        answer.starts_with("40 tasks:") && answer.contains("- and 10 more"),
        "{answer}"
    );
    assert_eq!(evidence.context_notes.len(), names.len());
}
