//! A vault and a home in a scratch folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use notegraph_vault::{Home, Scan, Scope, Vault};

pub struct Fixture {
    pub dir: tempfile::TempDir,
    pub vault: Vault,
}

impl Fixture {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let dir = tempfile::tempdir().unwrap();
        fs::create_dir(dir.path().join("notes")).unwrap();
        let vault = Vault::open(
            &dir.path().join("notes"),
            &Home::at(dir.path().join("home")),
        )
        .unwrap();
        let fixture = Self { dir, vault };
        files
            .iter()
            .for_each(|(path, text)| fixture.write(path, text));
        fixture
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.vault.root().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    /// The same vault as another process would see it.
    pub fn reopen(&self) -> Vault {
        Vault::open(self.vault.root(), self.vault.home()).unwrap()
    }

    /// The visible files, as a new process finds them.
    pub fn visible(&self) -> Vec<String> {
        paths(&self.reopen().scan(Scope::All).unwrap())
    }
}

pub fn paths(scan: &Scan) -> Vec<String> {
    scan.files.iter().map(|entry| entry.path.clone()).collect()
}

/// Everything under a folder: each file with its bytes, and each folder with `None`.
pub fn tree(root: &Path) -> BTreeMap<String, Option<Vec<u8>>> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(root).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.file_type().unwrap().is_dir() {
            all.extend(
                tree(&entry.path())
                    .into_iter()
                    .map(|(path, bytes)| (format!("{name}/{path}"), bytes)),
            );
        }
        all.insert(name, fs::read(entry.path()).ok());
    }
    all
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}
