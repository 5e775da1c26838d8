//! Keys, each bound to one host. They are kept apart from the settings, so that listing those shows none.

use std::collections::BTreeMap;
use std::path::PathBuf;

use notegraph_vault::{Home, write_private};
use serde::{Deserialize, Serialize};

use crate::provider::{Error, Result};
use crate::stored::{FORMAT, check_format, read_if_present};

/// A secret that does not print.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key(String);

impl Key {
    /// Takes a key as it was pasted, with or without white space around it.
    pub fn new(text: &str) -> Result<Self> {
        let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::BadKey);
        }
        Ok(Self(text.to_owned()))
    }

    /// The secret, for a request's header.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Debug for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("[key]")
    }
}

/// Where the key for a host comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeySource {
    /// The file of keys holds it.
    Value(Key),
    /// The environment variable of this name holds it.
    Env(String),
}

/// The person's file of keys.
#[derive(Debug)]
pub struct Keys {
    file: PathBuf,
    stored: Stored,
}

#[derive(Debug, Serialize, Deserialize)]
struct Stored {
    format: u64,
    hosts: BTreeMap<String, KeySource>,
}

impl Keys {
    /// Reads the file, which need not exist.
    pub fn open(home: &Home) -> Result<Self> {
        let file = home.config.join("keys.json");
        let stored = match read_if_present(&file)? {
            None => Stored {
                format: FORMAT,
                hosts: BTreeMap::new(),
            },
            // The parser's own message may quote a key.
            Some(bytes) => {
                serde_json::from_slice(&bytes).map_err(|_| Error::Damaged(file.clone()))?
            }
        };
        check_format(&file, stored.format, FORMAT)?;
        Ok(Self { file, stored })
    }

    /// The key set up for `origin`, which is a scheme, host and port.
    pub fn get(&self, origin: &str) -> Option<&KeySource> {
        self.stored.hosts.get(origin)
    }

    /// Sets or forgets the key for `origin`, and saves the file.
    pub fn set(&mut self, origin: &str, source: Option<KeySource>) -> Result<()> {
        match source {
            Some(source) => self.stored.hosts.insert(origin.to_owned(), source),
            None => self.stored.hosts.remove(origin),
        };
        let text =
            serde_json::to_vec_pretty(&self.stored).expect("maps with string keys serialise");
        Ok(write_private(&self.file, &text)?)
    }
}
