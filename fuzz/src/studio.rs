//! The vault that queries and formulas are tried on.

use std::sync::LazyLock;

use notegraph_indexer::testing::Scratch;
use notegraph_query::Engine;

/// How many visible notes the [`STUDIO`] has.
pub const NOTES: usize = 3;

/// A small indexed vault with a value of every kind and a hidden note.
pub static STUDIO: LazyLock<(Scratch, Engine)> = LazyLock::new(|| {
    let kiln = "---\nrating: 4.5\ndue: 2031-04-02\nat: 2031-04-02T10:30\ndone: true\ntags: [gear/hot]\n\
        maker: \"[[Tea]]\"\nsizes: [1, two, [3]]\nabout: {cone: 6}\nodd: 01/02/2031\n---\n\
        # Kiln\nThe kiln fires salt glaze. See [[Tea]] and [[Diary]].\n\n- [ ] Mend the lid [due:: 2031-05-01]\n";
    let vault = Scratch::new(&[
        ("Gear/Kiln.md", kiln),
        (
            "Tea.md",
            "---\nrating: \"3\"\nstatus: Café İstanbul\n---\nBoil the kettle. #drink 緑茶を飲む ﬁne straße\n",
        ),
        (
            "2031-04-09.md",
            "상감 기법 with the [kiln](Gear/Kiln.md).\nrating:: 2\n",
        ),
        (
            "Diary.md",
            "---\nai: deny\nrating: 5\nstatus: zzyzx\n---\nThe kiln is zzyzx. [[Kiln]] #zzyzx\n",
        ),
        ("Table.base", ""),
    ]);
    let engine = Engine::open_with(&vault.root(), &vault.home(), vault.options()).unwrap();
    engine.build(|_| {}).unwrap();
    (vault, engine)
});

/// Panics if a reply holds the hidden note's word. A reply may repeat what was asked.
pub fn assert_no_leak(input: &str, reply: &impl std::fmt::Debug) {
    let reply = format!("{reply:?}");
    assert!(
        input.contains(['z', 'Z']) || !reply.contains("zzyzx"),
        "a leak in {reply}"
    );
}
