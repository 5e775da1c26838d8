use std::sync::{Arc, Mutex};

use notegraph_answer::Result;
use notegraph_indexer::testing::Scratch;
use notegraph_query::Engine;
use serde_json::{Value, json};

use crate::*;

fn call(scratch: &Scratch, caller: Caller) -> Call {
    let engine = Engine::open_with(&scratch.root(), &scratch.home(), scratch.options()).unwrap();
    engine.refresh().unwrap();
    Call::new(Service::new(Arc::new(engine)), caller)
}

#[tokio::test]
async fn bad_arguments_are_named() {
    let scratch = Scratch::new(&[("Kiln.md", "Fire slowly.")]);
    let call = call(&scratch, Caller::person());
    let search = Operation::of::<notes::SearchOp>();
    for (arguments, named) in [
        (json!({}), "`query`"),
        (json!({"query": "fire", "limit": "ten"}), "limit"),
        (json!({"query": "fire", "folderz": "x"}), "`folderz`"),
        (json!(["fire"]), "JSON object"),
    ] {
        let failure = search.call(call.clone(), arguments).await.unwrap_err();
        assert!(failure.message.contains(named), "{failure}");
        assert!(failure.hint.unwrap().contains("query (required)"));
    }
    let found = search
        .call_as_tool(call, json!({"query": "fire", "limit": null}))
        .await
        .unwrap();
    assert_eq!(
        (&found["hits"][0]["path"], found["hits"][0].get("marks")),
        (&json!("Kiln.md"), None)
    );
}

#[tokio::test]
async fn tools_get_neither_the_persons_operations_nor_writes() {
    let scratch = Scratch::new(&[]);
    let tool_call = call(&scratch, Caller::tool(Access::Read));
    for op in all().iter().filter(|op| op.audience == Audience::Person) {
        assert_eq!(
            op.call(tool_call.clone(), Value::Null)
                .await
                .unwrap_err()
                .code,
            "forbidden"
        );
    }
    let write = Operation::of::<WriteOp>();
    assert_eq!(
        write.call(tool_call, Value::Null).await.unwrap_err().code,
        "read_only"
    );
    assert_eq!(
        write
            .call(call(&scratch, Caller::tool(Access::Ask)), Value::Null)
            .await,
        Ok(json!(1))
    );
}

#[tokio::test]
async fn events_come_before_the_result_and_a_panic_is_a_failure() {
    let scratch = Scratch::new(&[]);
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    let call =
        call(&scratch, Caller::person()).heard_by(move |event| log.lock().unwrap().push(event));
    let count = Operation::of_async::<CountOp>();
    assert_eq!(
        count.call(call.clone(), Value::Null).await,
        Ok(json!("done"))
    );
    assert_eq!(*heard.lock().unwrap(), [json!(0.1)]);
    let broken = Operation::of::<PanicOp>();
    assert_eq!(
        broken.call(call, Value::Null).await.unwrap_err().code,
        "internal"
    );
}

#[tokio::test]
async fn a_result_that_would_flood_a_model_is_refused() {
    let scratch = Scratch::new(&[]);
    let flood = Operation::of::<FloodOp>();
    let refused = flood
        .call_as_tool(call(&scratch, Caller::person()), Value::Null)
        .await;
    assert_eq!(refused.unwrap_err().code, "result_too_large");
}

/// The `write` operation.
struct WriteOp;

impl Op for WriteOp {
    type Args = Nothing;
    type Output = Value;
    const NAME: &str = "write";
    const DESCRIPTION: &str = "Writes.";
    const EFFECT: Effect = Effect::add(Audience::Models);

    fn run(_: &Call, _: Nothing) -> Result<Value> {
        Ok(json!(1))
    }
}

/// The `count` operation.
struct CountOp;

impl AsyncOp for CountOp {
    type Args = Nothing;
    type Output = Value;
    type Event = f32;
    const NAME: &str = "count";
    const DESCRIPTION: &str = "Counts.";
    const EFFECT: Effect = Effect::read(Audience::Person);

    async fn run(_: Call, _: Nothing, events: Events<f32>) -> Result<Value> {
        events.send(&0.1);
        Ok(json!("done"))
    }
}

/// The `panic` operation.
struct PanicOp;

impl Op for PanicOp {
    type Args = Nothing;
    type Output = Value;
    const NAME: &str = "panic";
    const DESCRIPTION: &str = "Panics.";
    const EFFECT: Effect = Effect::read(Audience::Person);

    fn run(_: &Call, _: Nothing) -> Result<Value> {
        panic!("on purpose")
    }
}

/// The `flood` operation.
struct FloodOp;

impl Op for FloodOp {
    type Args = Nothing;
    type Output = Value;
    const NAME: &str = "flood";
    const DESCRIPTION: &str = "Floods.";
    const EFFECT: Effect = Effect::read(Audience::Models);

    fn run(_: &Call, _: Nothing) -> Result<Value> {
        Ok("a".repeat(99_999).into())
    }
}
