//! The fuzz targets' checks hold for their seeds, and so keep compiling.

#[path = "../../fuzz/src/lib.rs"]
mod checks;

#[test]
fn every_seed_passes_its_check() {
    let targets = [
        ("notes", checks::notes::check as fn(&str)),
        ("links", checks::links::check),
        ("edits", checks::edits::check),
        ("queries", checks::queries::check),
        ("dates", checks::dates::check),
        ("formulas", checks::formulas::check),
    ];
    for (name, check) in targets {
        for seed in
            std::fs::read_dir(format!("{}/fuzz/seeds/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
        {
            check(&std::fs::read_to_string(seed.unwrap().path()).unwrap());
        }
    }
}
