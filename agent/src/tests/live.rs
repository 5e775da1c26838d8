//! What only a real provider can show. These tests spend tokens, so they run only when asked to:
//!
//! ```sh
//! NOTEGRAPH_TEST_CHAT=anthropic:MODEL NOTEGRAPH_TEST_KEY=KEY cargo test --workspace --lib live -- --ignored
//! ```
//!
//! They never use the provider's usual variable. `NOTEGRAPH_TEST_CHAT_URL` gives another address.

use super::*;

const CONES: (&str, &str) = ("Cones.md", "Cone 04 is 1060 degrees, and cone 6 is 1222.\n");

impl Fixture {
    async fn live(&self, task: &str, person: impl FnMut(&Value) -> Acts) -> Ran {
        let chat =
            std::env::var("NOTEGRAPH_TEST_CHAT").expect("NOTEGRAPH_TEST_CHAT names the model");
        let request = json!({
            "task": task,
            "access": "full",
            "chat": chat,
            "chat_url": std::env::var("NOTEGRAPH_TEST_CHAT_URL").ok(),
            "chat_key_env": "NOTEGRAPH_TEST_KEY",
        });
        let ran = self.attend(request, person).await;
        assert_eq!(ran.card["ending"], "finished", "{}", ran.card);
        ran
    }
}

#[tokio::test]
#[ignore = "needs a real provider"]
async fn a_table_passes_the_check() {
    let task = "Show the temperatures in [[Cones]] as a table. Change no note.";
    let card = Fixture::new(&[CONES]).live(task, |_| Vec::new()).await.card;
    let answer = card["answer"].as_str().unwrap();
    assert!(
        answer
            .lines()
            .any(|row| row.starts_with('|') && row.contains("222")),
        "{answer}"
    );
    assert!(!answer.contains("[unverified"), "{answer}");
}

#[tokio::test]
#[ignore = "needs a real provider"]
async fn several_calls_of_one_reply_are_all_answered() {
    let fixture = Fixture::new(&[]);
    let task = "In one reply, create the note Red with the text 'Iron' and the note Blue with the text \
        'Cobalt', and search for celadon. Then tell me what the search found.";
    let ran = fixture.live(task, |_| Vec::new()).await;
    assert!(fixture.text("Red.md").contains("Iron") && fixture.text("Blue.md").contains("Cobalt"));
    assert!(ran.outcomes().contains(&"ok"), "{:?}", ran.events);
}

#[tokio::test]
#[ignore = "needs a real provider"]
async fn a_message_sent_in_the_middle_of_an_answer_is_heeded() {
    let fixture = Fixture::new(&[]);
    let mut message = Some((
        "agent_send",
        json!({"text": "Also create the note Red, with the text 'Iron'."}),
    ));
    let person = |event: &Value| Vec::from_iter(message.take_if(|_| event["type"] == "text"));
    fixture
        .live("Explain in 300 words what [[Kiln]] says.", person)
        .await;
    assert!(fixture.text("Red.md").contains("Iron"));
}
