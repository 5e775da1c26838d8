use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use notegraph_indexer::testing::Scratch;
use notegraph_query::Engine;
use serde_json::{Value, json};

use super::*;

fn call(scratch: &Scratch, caller: Caller) -> Call {
    let engine = Engine::open_with(&scratch.root(), &scratch.home(), scratch.options()).unwrap();
    engine.refresh().unwrap();
    Call::new(Service::new(Arc::new(engine)), caller)
}

#[test]
fn names_are_unique_and_tools_are_plain_and_small() {
    let names: HashSet<_> = operations().iter().map(|op| op.name).collect();
    assert_eq!(names.len(), operations().len());
    let specs: Vec<_> = tools(&Caller::tool(Access::Full))
        .map(Operation::tool_spec)
        .collect();
    let text = serde_json::to_string(&specs).unwrap();
    assert!(specs.iter().all(|spec| spec.parameters["type"] == "object"));
    assert!(
        !["$ref", "oneOf", "\"null\""]
            .iter()
            .any(|word| text.contains(word)),
        "{text}"
    );
    let tokens = notegraph_text::estimate_tokens(&text);
    assert!(
        tokens < 5000,
        "the tools take {tokens} tokens of every prompt"
    );
}

#[tokio::test]
async fn bad_arguments_are_named() {
    let scratch = Scratch::new(&[("Kiln.md", "Fire slowly.")]);
    let (call, search) = (
        call(&scratch, Caller::person()),
        operation("search").unwrap(),
    );
    for (arguments, named) in [
        (json!({}), "`query`"),
        (json!({"query": "fire", "limit": "ten"}), "limit"),
        (json!({"query": "fire", "folders": "x"}), "`folders`"),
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
    for op in operations()
        .iter()
        .filter(|op| op.audience == Audience::Person)
    {
        assert_eq!(
            tool(op.name, &tool_call.caller).err().unwrap().code,
            "unknown_operation"
        );
        assert_eq!(
            op.call(tool_call.clone(), Value::Null)
                .await
                .unwrap_err()
                .code,
            "forbidden"
        );
    }
    let write = Operation::blocking("write", Audience::Models, "", |_, Nothing {}| Ok(1))
        .risking(Risk::Add);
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
    let (scratch, heard) = (Scratch::new(&[]), Arc::new(Mutex::new(Vec::new())));
    let log = heard.clone();
    let call =
        call(&scratch, Caller::person()).heard_by(move |event| log.lock().unwrap().push(event));
    let count = Operation::streaming(
        "count",
        Audience::Person,
        "",
        |_, Nothing {}, events| async move {
            events.send(&0.1f32);
            Ok("done")
        },
    );
    assert_eq!(
        count.call(call.clone(), Value::Null).await,
        Ok(json!("done"))
    );
    assert_eq!(*heard.lock().unwrap(), [json!(0.1)]);
    let broken = Operation::blocking::<Nothing, ()>("broken", Audience::Person, "", |_, _| {
        panic!("on purpose")
    });
    assert_eq!(
        broken.call(call, Value::Null).await.unwrap_err().code,
        "internal"
    );
}

#[tokio::test]
async fn a_result_that_would_flood_a_model_is_refused() {
    let scratch = Scratch::new(&[]);
    let flood = Operation::blocking("flood", Audience::Models, "", |_, Nothing {}| {
        Ok("a".repeat(99_999))
    });
    let refused = flood
        .call_as_tool(call(&scratch, Caller::person()), Value::Null)
        .await;
    assert_eq!(refused.unwrap_err().code, "result_too_large");
}
