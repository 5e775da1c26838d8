//! The user's settings: one TOML file with a section for each part of the product.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::{Table, Value};

use crate::home::{lock_file, read_if_present};
use crate::{Error, Home, Result, create_private_dir, decode, write_private};

const FORMAT: i64 = 1;

/// The settings file in memory. Keys that this release does not know survive a save.
#[derive(Debug, Clone)]
pub struct Settings {
    file: PathBuf,
    table: Table,
    /// The keys that were set, or with `None` unset, since the file was read, in order.
    changes: Vec<(String, Option<Value>)>,
}

impl Home {
    /// The user's settings, empty if none were ever saved.
    pub fn settings(&self) -> Result<Settings> {
        Settings::load(self.settings_file())
    }
}

impl Settings {
    pub(crate) fn load(file: PathBuf) -> Result<Self> {
        let (text, _) = decode(&read_if_present(&file)?.unwrap_or_default());
        let mut table = match text.parse::<Table>() {
            Ok(table) => table,
            Err(error) => {
                // The library's own rendering quotes the line, which may hold a key.
                let before = error
                    .span()
                    .and_then(|span| text.get(..span.start))
                    .unwrap_or_default();
                let cause = format!(
                    "line {}: {}",
                    before.matches('\n').count() + 1,
                    error.message()
                );
                return Err(Error::BadSettings { file, cause });
            }
        };
        match table
            .remove("format")
            .and_then(|format| format.as_integer())
        {
            Some(found) if found > FORMAT => Err(Error::NewerFormat {
                file,
                found: found.unsigned_abs(),
            }),
            _ => Ok(Self {
                file,
                table,
                changes: Vec::new(),
            }),
        }
    }

    /// Where the settings are stored.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// The table `name` as a typed value, or the default if there is none.
    pub fn section<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let Some(section) = self.get(name) else {
            return Ok(T::default());
        };
        section
            .clone()
            .try_into()
            .map_err(|error: toml::de::Error| Error::BadSettings {
                file: self.file.clone(),
                cause: format!("[{name}]: {}", error.to_string().trim().replace('\n', " ")),
            })
    }

    /// The value at a dotted key such as `chat.model`.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let mut parts = key.split('.');
        let first = self.table.get(parts.next()?)?;
        parts.try_fold(first, |value, part| value.get(part))
    }

    /// Sets a dotted key, making the tables on the way.
    pub fn set(&mut self, key: &str, value: Value) {
        self.changes.push((key.to_owned(), Some(value.clone())));
        set_in(&mut self.table, key, value);
    }

    /// Removes a dotted key, and any table that this leaves empty. Returns the old value.
    pub fn unset(&mut self, key: &str) -> Option<Value> {
        self.changes.push((key.to_owned(), None));
        unset_in(&mut self.table, key)
    }

    /// Every value that is set, by dotted key.
    pub fn entries(&self) -> Vec<(String, &Value)> {
        flatten(&self.table, "")
    }

    /// Writes the changes to the file atomically, readable by the user alone. What another process
    /// has saved under other keys in the meantime stays.
    pub fn save(&mut self) -> Result<()> {
        self.file.parent().map_or(Ok(()), create_private_dir)?;
        let _lock = lock_file(&self.file.with_extension("lock"))?;
        let mut latest = Self::load(self.file.clone())?;
        for (key, value) in &self.changes {
            match value {
                Some(value) => set_in(&mut latest.table, key, value.clone()),
                None => drop(unset_in(&mut latest.table, key)),
            }
        }
        let text = format!("format = {FORMAT}\n\n{}", latest.table);
        write_private(&self.file, text.as_bytes())?;
        *self = latest;
        Ok(())
    }
}

fn set_in(table: &mut Table, key: &str, value: Value) {
    let (key, value) = match key.split_once('.') {
        None => (key, value),
        Some((first, rest)) => {
            let mut inner = table
                .get(first)
                .and_then(Value::as_table)
                .cloned()
                .unwrap_or_default();
            set_in(&mut inner, rest, value);
            (first, Value::Table(inner))
        }
    };
    table.insert(key.to_owned(), value);
}

fn unset_in(table: &mut Table, key: &str) -> Option<Value> {
    let Some((first, rest)) = key.split_once('.') else {
        return table.remove(key);
    };
    let inner = table.get_mut(first)?.as_table_mut()?;
    let old = unset_in(inner, rest);
    if inner.is_empty() {
        table.remove(first);
    }
    old
}

fn flatten<'a>(table: &'a Table, prefix: &str) -> Vec<(String, &'a Value)> {
    let entries = table.iter().flat_map(|(key, value)| match value {
        Value::Table(inner) => flatten(inner, &format!("{prefix}{key}.")),
        _ => vec![(format!("{prefix}{key}"), value)],
    });
    entries.collect()
}
