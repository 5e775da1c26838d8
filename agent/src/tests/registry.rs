//! The list of operations as a whole.

use std::collections::HashSet;

use crate::ops::{Access, Audience, Caller, Operation, operations, tool, tools};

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
        tokens < 6000,
        "the tools take {tokens} tokens of every prompt"
    );
}

#[test]
fn no_operation_of_the_person_is_a_tool() {
    let caller = Caller::tool(Access::Full);
    for operation in operations()
        .iter()
        .filter(|operation| operation.audience == Audience::Person)
    {
        assert_eq!(
            tool(operation.name, &caller).err().unwrap().code,
            "unknown_operation"
        );
        assert!(
            crate::run::agent_tools()
                .iter()
                .all(|tool| tool.name != operation.name)
        );
    }
}
