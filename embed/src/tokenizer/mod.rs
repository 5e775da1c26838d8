//! Text to token ids.
//!
//! The `tokenizers` library normalises, splits into words, truncates and adds special tokens. Loading a
//! large vocabulary into it takes a second and hundreds of megabytes, so for WordPiece, Unigram and
//! byte-level BPE it gets a *skeleton* without one, and words are looked up in a mapped [`Vocabulary`].

mod source;
#[cfg(test)]
mod tests;
mod unigram;
mod vocabulary;

pub(crate) use source::Source;
use tokenizers::{
    Encoding, Model, OffsetType, PreTokenizer, Token, TruncationDirection, TruncationParams,
};
use vocabulary::Vocabulary;

use crate::prepared::Prepared;
use crate::{Error, Result};

/// Drops what cannot be within `max_tokens`, so that a huge text is not even split into words.
pub(crate) fn clip(text: &str, max_tokens: usize) -> &str {
    const BYTES_PER_TOKEN: usize = 64;
    &text[..text.floor_char_boundary(max_tokens * BYTES_PER_TOKEN)]
}

pub(crate) struct Tokenizer {
    library: tokenizers::Tokenizer,
    vocabulary: Option<Vocabulary>,
    max_tokens: usize,
}

impl Tokenizer {
    pub(crate) fn open(prepared: &Prepared, max_tokens: usize) -> Result<Self> {
        let mut library: tokenizers::Tokenizer = prepared.json(source::SKELETON)?;
        // Some published files pad and cut every text to a length that the model does not need.
        let truncation = TruncationParams {
            max_length: max_tokens,
            ..TruncationParams::default()
        };
        library
            .with_padding(None)
            .with_truncation(Some(truncation))
            .map_err(Error::inference)?;
        Ok(Self {
            library,
            vocabulary: Vocabulary::open(prepared)?,
            max_tokens,
        })
    }

    /// A text, or a pair of texts, with its special tokens and within the limit.
    pub(crate) fn encode(&self, text: &str, second: Option<&str>) -> Result<Encoding> {
        let encode = || {
            let second = second.map(|text| self.split(text, 1)).transpose()?;
            self.library
                .post_process(self.split(text, 0)?, second, true)
        };
        encode().map_err(Error::inference)
    }

    fn split(&self, text: &str, type_id: u32) -> tokenizers::Result<Encoding> {
        let text = clip(text, self.max_tokens);
        let mut words = self
            .library
            .get_added_vocabulary()
            .extract_and_normalize(self.library.get_normalizer(), text);
        if let Some(splitter) = self.library.get_pre_tokenizer() {
            splitter.pre_tokenize(&mut words)?;
        }
        let tokens = |word: &tokenizers::NormalizedString| match &self.vocabulary {
            Some(vocabulary) => Ok(vocabulary
                .split(word.get())
                .into_iter()
                .map(|id| Token::new(id, String::new(), (0, 0)))
                .collect()),
            None => self.library.get_model().tokenize(word.get()),
        };
        words.tokenize_with_limit(tokens, self.max_tokens, TruncationDirection::Right)?;
        let mut encoding = words.into_encoding(None, type_id, OffsetType::None)?;
        // Without offsets, the library leaves out the type too.
        encoding.set_type_ids(vec![type_id; encoding.len()]);
        Ok(encoding)
    }
}
