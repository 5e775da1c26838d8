//! Reads `tokenizer.json` into the sections of a prepared file.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::unigram::Unigram;
use super::vocabulary::{self, EMPTY, Entry, Merge, Rules, Table};
use crate::prepared::Writer;
use crate::{Error, Result};

pub(super) const SKELETON: &str = "tokenizer";

/// A string that is borrowed from the file unless it has escapes.
#[derive(Deserialize, PartialEq, Eq, Hash)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
#[serde(untagged)]
enum Pair<'a> {
    Apart(#[serde(borrow)] Text<'a>, #[serde(borrow)] Text<'a>),
    Spaced(#[serde(borrow)] Text<'a>),
}

#[derive(Deserialize)]
struct Published<M> {
    added_tokens: Vec<Value>,
    normalizer: Value,
    pre_tokenizer: Value,
    post_processor: Value,
    model: M,
}

/// A WordPiece or BPE model.
#[derive(Deserialize)]
struct Model<'a> {
    #[serde(borrow)]
    vocab: HashMap<Text<'a>, u32>,
    #[serde(borrow)]
    merges: Option<Vec<Pair<'a>>>,
    unk_token: Option<String>,
    continuing_subword_prefix: Option<String>,
    end_of_word_suffix: Option<String>,
    max_input_chars_per_word: Option<usize>,
    #[serde(default)]
    byte_fallback: bool,
    #[serde(default)]
    ignore_merges: bool,
}

#[derive(Deserialize)]
struct UnigramModel<'a> {
    /// Each token and its score, in the order of their ids.
    #[serde(borrow)]
    vocab: Vec<(Text<'a>, f64)>,
    unk_id: u32,
    #[serde(default)]
    byte_fallback: bool,
}

/// A tokenizer, ready to be written.
pub(crate) struct Source {
    skeleton: Vec<u8>,
    tables: Option<Tables>,
    /// Of the published file.
    pub(crate) hash: blake3::Hash,
}

struct Tables {
    rules: Rules,
    text: Vec<u8>,
    entries: Vec<Entry>,
    slots: Vec<u32>,
    merges: Vec<Merge>,
    scores: Option<Vec<f64>>,
}

impl Source {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(Error::io(path))?;
        let hash = blake3::hash(&bytes);
        let mapped =
            take_apart(&bytes, Model::tables).or_else(|| take_apart(&bytes, UnigramModel::tables));
        // Any other kind of vocabulary is left to the library, which also says what is wrong with a bad file.
        let (skeleton, tables) = mapped.unwrap_or((bytes, None));
        tokenizers::Tokenizer::from_bytes(&skeleton)
            .map_err(|error| Error::damaged(path, error))?;
        Ok(Self {
            skeleton,
            tables,
            hash,
        })
    }

    pub(crate) fn write(&self, out: &mut Writer) -> Result<()> {
        out.add(SKELETON, &self.skeleton)?;
        let Some(tables) = &self.tables else {
            return Ok(());
        };
        out.add_json(vocabulary::RULES, &tables.rules)?;
        out.add(vocabulary::TEXT, &tables.text)?;
        out.add(vocabulary::ENTRIES, &tables.entries)?;
        out.add(vocabulary::SLOTS, &tables.slots)?;
        if let Some(scores) = &tables.scores {
            out.add(vocabulary::SCORES, scores)?;
        }
        out.add(vocabulary::MERGES, &tables.merges)
    }
}

/// The skeleton and the tables of a tokenizer whose model is an `M` that `tables` can hold.
fn take_apart<'a, M: Deserialize<'a>>(
    json: &'a [u8],
    tables: impl Fn(&M) -> Option<Tables>,
) -> Option<(Vec<u8>, Option<Tables>)> {
    let published: Published<M> = serde_json::from_str(std::str::from_utf8(json).ok()?).ok()?;
    Some((published.skeleton()?, Some(tables(&published.model)?)))
}

impl Tables {
    /// Tables that find the ids of `tokens`, without merges or scores.
    fn new(rules: Rules, tokens: &[&str]) -> Self {
        let (mut text, mut entries) = (Vec::new(), vec![Entry { text: 0, merges: 0 }]);
        for token in tokens {
            text.extend(token.as_bytes());
            entries.push(Entry {
                text: text.len() as u32,
                merges: 0,
            });
        }
        let mut tables = Self {
            rules,
            text,
            entries,
            slots: vec![EMPTY; (2 * tokens.len()).next_power_of_two()],
            merges: Vec::new(),
            scores: None,
        };
        for (id, token) in tokens.iter().enumerate() {
            let slot = tables.table().slot(token.as_bytes());
            tables.slots[slot] = id as u32;
        }
        tables
    }

    fn table(&self) -> Table<'_> {
        Table {
            text: &self.text,
            entries: &self.entries,
            slots: &self.slots,
        }
    }
}

impl<M> Published<M> {
    /// The same tokenizer with only the added tokens for a vocabulary, which makes them keep their ids.
    fn skeleton(&self) -> Option<Vec<u8>> {
        let added = self
            .added_tokens
            .iter()
            .map(|token| Some((token["content"].as_str()?, &token["id"])));
        let skeleton = json!({
            "added_tokens": self.added_tokens,
            "normalizer": self.normalizer,
            "pre_tokenizer": self.pre_tokenizer,
            "post_processor": self.post_processor,
            "model": {"type": "WordLevel", "vocab": added.collect::<Option<HashMap<_, _>>>()?, "unk_token": ""},
        });
        Some(skeleton.to_string().into_bytes())
    }
}

impl Model<'_> {
    fn rules(&self) -> Option<Rules> {
        let prefix = self.continuing_subword_prefix.clone().unwrap_or_default();
        if self.merges.is_none() {
            let unknown = *self.vocab.get(&Text(self.unk_token.clone()?.into()))?;
            return Some(Rules::WordPiece {
                prefix,
                unknown,
                max_chars: self.max_input_chars_per_word?,
            });
        }
        let has_affixes = !prefix.is_empty()
            || self
                .end_of_word_suffix
                .as_ref()
                .is_some_and(|suffix| !suffix.is_empty());
        let is_plain = !has_affixes && self.unk_token.is_none() && !self.byte_fallback;
        is_plain.then_some(Rules::Bpe {
            whole_words: self.ignore_merges,
        })
    }

    fn tables(&self) -> Option<Tables> {
        let rules = self.rules()?;
        let mut tokens = vec![""; self.vocab.len()];
        for (token, id) in &self.vocab {
            *tokens.get_mut(*id as usize)? = &token.0;
        }
        let mut tables = Tables::new(rules, &tokens);
        let table = tables.table();
        let (mut merges, mut joined) = (Vec::new(), String::new());
        for (rank, pair) in self.merges.iter().flatten().enumerate() {
            let (left, right) = match pair {
                Pair::Apart(left, right) => (&*left.0, &*right.0),
                Pair::Spaced(both) => both.0.split_once(' ')?,
            };
            joined.clear();
            joined.extend([left, right]);
            merges.push((
                table.id(joined.as_bytes())?,
                Merge {
                    left_len: left.len() as u32,
                    rank: rank as u32,
                },
            ));
        }
        merges.sort_by_key(|(id, _)| *id);
        for (id, entry) in tables.entries.iter_mut().enumerate() {
            entry.merges = merges.partition_point(|(made, _)| (*made as usize) < id) as u32;
        }
        tables.merges = merges.into_iter().map(|(_, merge)| merge).collect();
        Some(tables)
    }
}

impl UnigramModel<'_> {
    fn tables(&self) -> Option<Tables> {
        if self.byte_fallback {
            return None;
        }
        let (tokens, scores): (Vec<&str>, Vec<f64>) = self
            .vocab
            .iter()
            .map(|(token, score)| (&*token.0, *score))
            .unzip();
        let rules = Rules::Unigram(Unigram::new(&tokens, &scores, self.unk_id)?);
        let mut tables = Tables::new(rules, &tokens);
        tables.scores = Some(scores);
        Some(tables)
    }
}
