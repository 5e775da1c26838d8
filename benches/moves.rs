//! Random moves in a copy of a vault: how long each takes, and that no link changes its meaning.
//!
//! `NOTEGRAPH_BENCH_VAULT=DIR cargo bench --bench moves`. It needs no model.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use notegraph_edit::Draft;
use notegraph_edit::history::{Access, History};
use notegraph_query::{Engine, SearchRequest};
use notegraph_vault::{FileKind, Home, Scope, Stamp, Vault, parse_note, path};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const MOVES: usize = 200;

fn main() -> Result<()> {
    let Some(source) = std::env::var_os("NOTEGRAPH_BENCH_VAULT") else {
        println!("moves: set NOTEGRAPH_BENCH_VAULT to a vault; it is copied, not changed");
        return Ok(());
    };
    let dir = tempfile::tempdir()?;
    let (root, home) = (dir.path().join("vault"), Home::at(dir.path().join("home")));
    let original = Vault::open(source.as_ref(), &home)?;
    let mut paths: Vec<_> = original
        .scan(Scope::All)?
        .files
        .into_iter()
        .map(|entry| entry.path)
        .collect();
    let mut contents = Vec::new();
    for path in &paths {
        contents.push(original.read_bytes(path)?);
        fs::create_dir_all(root.join(path::parent(path)))?;
        fs::write(root.join(path), &contents[contents.len() - 1])?;
    }
    let (first_paths, engine) = (paths.clone(), Engine::open(&root, &home)?);
    engine.refresh_text()?;
    report(
        "open and scan, nothing changed",
        (0..50).map(|_| scan(&root, &home)).collect::<Result<_>>()?,
    );

    let (vault, history, mut parsed) =
        (engine.vault(), History::of(engine.vault()), HashMap::new());
    let expected = links(vault, &paths, &mut parsed)?;
    let targets: Vec<_> = expected.iter().flatten().flatten().copied().collect();
    let (mut rng, mut times, mut on_disk, mut repaired) = (
        fastrand::Rng::with_seed(1),
        Vec::new(),
        Vec::new(),
        Vec::new(),
    );
    let mut inward = vec![0; paths.len()];
    targets.iter().for_each(|&target| inward[target] += 1);
    let most_linked = (0..paths.len())
        .max_by_key(|&index| inward[index])
        .unwrap_or_default();
    while times.len() <= MOVES {
        let is_last = times.len() == MOVES;
        let index = if is_last {
            most_linked
        } else {
            rng.usize(..paths.len())
        };
        let (folder, other) = (
            path::parent(&paths[rng.usize(..paths.len())]),
            &paths[rng.usize(..paths.len())],
        );
        let name = match rng.u8(..3) {
            0 if !is_last => path::file_name(&paths[index]).to_owned(),
            1 => path::file_name(other).to_owned(),
            _ => format!("Moved {}", rng.u32(..)),
        };
        let start = Instant::now();
        let mut draft = Draft::new(vault)?;
        let to = match draft.move_to(&paths[index], &path::join(folder, &name)) {
            Err(error) if matches!(error.code(), "already_exists" | "bad_path") => continue,
            moved => moved?,
        };
        let applied = history.apply(&history.start("move", Access::Full)?.id, &draft.finish()?)?;
        on_disk.push(start.elapsed());
        engine.after_edit(&applied)?;
        times.push(start.elapsed());
        repaired.push(applied.files.len() - 1);
        if name.starts_with("Moved ") && path::is_note(&to) {
            let request: SearchRequest =
                serde_json::from_value(serde_json::json!({"query": name, "mode": "keyword"}))?;
            assert!(
                engine
                    .search(&request)?
                    .hits
                    .iter()
                    .any(|hit| hit.path == to),
                "{to} is not found"
            );
        }
        paths[index] = to;
        for ((before, now), path) in expected
            .iter()
            .zip(links(vault, &paths, &mut parsed)?)
            .zip(&paths)
        {
            let holds = before.len() == now.len()
                && before.iter().zip(&now).all(|(a, b)| a.is_none() || a == b);
            assert!(
                holds,
                "a link in {path} leads elsewhere after the move to {}",
                paths[index]
            );
        }
    }
    let (slowest, most) = (times[MOVES].as_millis(), repaired[MOVES]);
    repaired.truncate(MOVES);
    repaired.sort_unstable();
    println!(
        "{} files, {} links that resolve: all as before after each of {MOVES} moves",
        paths.len(),
        targets.len()
    );
    println!(
        "notes repaired per move: median {}, most {}",
        repaired[MOVES / 2],
        repaired[MOVES - 1]
    );
    report("move, until it is on disk", on_disk[..MOVES].to_vec());
    report("move, until it is searchable", times[..MOVES].to_vec());
    println!("then the most linked note: {most} notes repaired and searchable in {slowest} ms");

    (0..=MOVES).try_for_each(|_| history.undo(None, None).map(drop))?;
    for (path, bytes) in first_paths.iter().zip(contents) {
        assert!(
            fs::read(root.join(path))? == bytes,
            "{path} differs after undoing all"
        );
    }
    println!("undoing all restored every byte");
    Ok(())
}

fn scan(root: &Path, home: &Home) -> Result<Duration> {
    let start = Instant::now();
    Vault::open(root, home)?.scan(Scope::All)?;
    Ok(start.elapsed())
}

/// For each of `paths`, which of them each of its links leads to.
fn links(
    vault: &Vault,
    paths: &[String],
    parsed: &mut HashMap<Stamp, Vec<String>>,
) -> Result<Vec<Vec<Option<usize>>>> {
    let files = vault.scan(Scope::All)?.files;
    let (resolver, gate) = (vault.resolver(), vault.gate()?);
    let index: BTreeMap<_, _> = paths.iter().map(String::as_str).zip(0..).collect();
    let mut links = vec![Vec::new(); paths.len()];
    for note in files.iter().filter(|file| file.kind == FileKind::Note) {
        if let std::collections::hash_map::Entry::Vacant(entry) = parsed.entry(note.stamp) {
            entry.insert(
                parse_note(&gate.read(&note.path)?.text)
                    .links
                    .into_iter()
                    .map(|link| link.target)
                    .collect(),
            );
        }
        let found = parsed[&note.stamp]
            .iter()
            .map(|target| Some(index[resolver.resolve(target, &note.path)?]));
        links[index[note.path.as_str()]] = found.collect();
    }
    Ok(links)
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort_unstable();
    let at = |percent: usize| times[(times.len() - 1) * percent / 100].as_secs_f64() * 1000.0;
    println!(
        "{what}: median {:.0} ms, 95th percentile {:.0} ms, slowest {:.0} ms",
        at(50),
        at(95),
        at(100)
    );
}
