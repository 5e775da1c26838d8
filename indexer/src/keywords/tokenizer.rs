//! Hands tantivy the terms that [`index_terms`](notegraph_text::index_terms) wrote.

use notegraph_text::VARIANT_SEPARATOR;
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

pub(super) const NAME: &str = "terms";

/// Splits at spaces, and gives the variants of a term its position.
#[derive(Clone, Default)]
pub(super) struct TermTokenizer(Token);

pub(super) struct TermStream<'a> {
    rest: &'a str,
    next_position: usize,
    token: &'a mut Token,
}

impl Tokenizer for TermTokenizer {
    type TokenStream<'a> = TermStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> TermStream<'a> {
        self.0.reset();
        TermStream {
            rest: text,
            next_position: 0,
            token: &mut self.0,
        }
    }
}

impl TokenStream for TermStream<'_> {
    fn advance(&mut self) -> bool {
        let ends_term = |byte: u8| byte == b' ' || byte == VARIANT_SEPARATOR as u8;
        let Some(end) = self.rest.bytes().position(ends_term) else {
            return false;
        };
        self.token.text.clear();
        self.token.text.push_str(&self.rest[..end]);
        self.token.position = self.next_position;
        self.next_position += usize::from(self.rest[end..].starts_with(' '));
        self.rest = &self.rest[end + 1..];
        true
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
