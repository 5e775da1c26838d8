//! A catalog on a base answers as one that was read from the database whole.

use notegraph_vault::Scope;

use super::*;
use crate::testing::Scratch;

fn describe(catalog: &Catalog) -> String {
    let owners = catalog.owners();
    let owners = owners.slots().map(|slot| {
        let mut ids: Vec<_> = owners.of(slot).collect();
        ids.sort_unstable();
        (slot, ids)
    });
    let owners: Vec<_> = owners.filter(|(_, ids)| !ids.is_empty()).collect();
    let by_key = (0..4).map(|n| format!("n{n}")).map(|key| {
        let targets: Vec<_> = catalog.link_targets(&key).map(|note| note.id).collect();
        (catalog.named(&key), catalog.linker_count(&key, 3), targets)
    });
    let lengths = catalog.notes().map(|it| catalog.lengths()[it.id as usize]);
    format!(
        "{:?}\n{:?}\n{:?}\n{:?}\n{owners:?}\n{:?}",
        catalog.notes().collect::<Vec<_>>(),
        catalog
            .notes_within("1")
            .map(|it| it.id)
            .collect::<Vec<_>>(),
        by_key.collect::<Vec<_>>(),
        lengths.collect::<Vec<_>>(),
        catalog.totals,
    )
}

#[test]
fn a_base_and_its_overlay_agree_with_the_database_after_any_history() {
    let vault = Scratch::new(&[("keep.md", "Stays."), ("10/n0.md", "Stays.")]);
    let mut rng = fastrand::Rng::with_seed(1);
    let index = vault.index();
    let stores = index.stores();
    for step in 0..60 {
        let path = format!("{}/n{}.md", rng.usize(..3), rng.usize(..4));
        let sections = (0..rng.usize(..4)).map(|_| format!("## H\n[[n{}]]\n", rng.usize(..4)));
        vault.write(&path, sections.collect::<String>());
        if rng.usize(..4) == 0 {
            vault.remove(&path);
        }
        index.writer().update(Scope::Paths(&[path])).unwrap();
        if step % 13 == 0 {
            stores.catalogs.rewrite(&stores.store).unwrap();
        }
        let mut whole = Catalog::default();
        stores.store.read(|db| whole.catch_up(db)).unwrap();
        let catalog = index.catalog().unwrap();
        assert!(catalog.base.is_some());
        assert_eq!(describe(&catalog), describe(&whole), "step {step}");
    }
}

#[test]
fn names_are_found_half_typed_mistyped_and_in_text() {
    let vault = Scratch::new(&[("Old Kiln.md", ""), ("Old.md", ""), ("窑炉.md", "")]);
    let index = vault.index();
    let stores = index.stores();
    stores.catalogs.rewrite(&stores.store).unwrap();
    let catalog = index.catalog().unwrap();
    for typed in ["old ki", "old klin", "ld kiln"] {
        let mut names = Vec::new();
        catalog.visit_names_like(typed, |name, _| names.push(name.to_owned()));
        assert_eq!(names, ["old kiln"], "{typed}");
    }
    let text = "The OLD kiln is older than the old 窑炉。";
    let found = catalog.names_in(text);
    let found: Vec<_> = found.into_iter().map(|name| &text[name.range]).collect();
    assert_eq!(found, ["OLD kiln", "old", "窑炉"]);
}

#[test]
fn a_damaged_base_is_passed_over_and_written_again() {
    let vault = Scratch::new(&[]);
    (0..200).for_each(|n| vault.write(&format!("n{n}.md"), format!("[[n{}]]", n / 2)));
    let whole = vault.index().dump().unwrap();
    let files = std::fs::read_dir(vault.index().dir()).unwrap().flatten();
    let mut bases = files.filter(|file| file.file_name().to_string_lossy().starts_with("catalog"));
    let base = bases.next().unwrap().path();
    let mut bytes = std::fs::read(&base).unwrap();
    bytes[100..200].fill(0);
    std::fs::write(&base, bytes).unwrap();
    let index = vault.index();
    assert_eq!(index.dump().unwrap(), whole);
    assert!(index.catalog().unwrap().base.is_some() && !base.exists());
}
