//! Vectors follow the setting, and are copied and not embedded again.

use super::*;

#[test]
#[ignore = "needs tests/services/postgres.sh"]
fn vectors_go_there_to_other_shards_and_back_without_the_model() {
    let (store, mut vault) = (empty_store(), vault_in("", NOTES));
    let whole = built(&vault).index().dump().unwrap();
    let (a, b) = store.split_once(' ').unwrap();
    vault.embedder.take_seen();
    for (setting, in_database) in [
        (store.as_str(), 5),
        (&format!("{b} {a}"), 5),
        (a, 5),
        ("", 0),
    ] {
        vault.store = setting.to_owned();
        let engine = built(&vault);
        assert_eq!(engine.index().dump().unwrap(), whole);
        assert_eq!(
            (rows("vectors"), vault.embedder.take_seen().len()),
            (in_database, 0)
        );
        let files = std::fs::read_dir(engine.index().dir().join("vectors"))
            .unwrap()
            .count();
        assert_eq!(files == 0, in_database > 0);
    }
    assert_eq!(vault.home_files_with("kiln-7f3a"), Vec::<PathBuf>::new());
}

#[test]
#[ignore = "needs tests/services/postgres.sh"]
fn what_waits_in_the_database_comes_back_too() {
    let mut vault = vault_in(&empty_store(), NOTES);
    let engine = built(&vault);
    leave_to_workers(&vault);
    vault.write("slip.md", "Thin the slip with water.");
    engine.refresh().unwrap();
    assert_eq!((rows("queue"), engine.index().pending().unwrap()), (1, 1));
    let fresh = embedded_dump(&mut vault);
    vault.store.clear();
    assert_eq!(built(&vault).index().dump().unwrap(), fresh);
    assert_eq!((vault.embedder.take_seen().len(), rows("queue")), (1, 0));
}

#[test]
#[ignore = "needs tests/services/postgres.sh"]
fn a_command_without_the_setting_finds_the_vectors_and_moves_nothing() {
    let mut vault = vault_in(&empty_store(), NOTES);
    built(&vault);
    vault.store.clear();
    let engine = open(&vault);
    engine.refresh().unwrap();
    assert_eq!(
        (
            by_meaning(&engine, "wedge clay")[0].as_str(),
            rows("vectors")
        ),
        ("clay.md", 5)
    );
}

#[test]
#[ignore = "needs tests/services/postgres.sh"]
fn the_same_servers_under_another_name_keep_their_tables() {
    let store = empty_store();
    let mut vault = vault_in(&store, NOTES);
    built(&vault);
    let collection = sql("a", "SELECT id FROM notegraph.collections");
    vault.store = store.replace("127.0.0.1", "localhost");
    assert_eq!(by_meaning(&built(&vault), "wedge clay")[0], "clay.md");
    assert_eq!(sql("a", "SELECT id FROM notegraph.collections"), collection);
}

#[test]
#[ignore = "needs tests/services/postgres.sh"]
fn vaults_share_a_database_and_a_rebuild_leaves_no_tables_behind() {
    let store = empty_store();
    let (pots, other) = (
        vault_in(&store, NOTES),
        vault_in(&store, &[("bread.md", "Knead the dough.")]),
    );
    let bread = built(&other);
    built(&pots).index().writer().clear().unwrap();
    assert_eq!(by_meaning(&built(&pots), "knead the dough").len(), 3);
    std::fs::remove_dir_all(pots.home().cache).unwrap();
    built(&pots);
    assert_eq!(
        (by_meaning(&bread, "wedge clay"), rows("vectors")),
        (vec!["bread.md".to_owned()], 6)
    );
}
