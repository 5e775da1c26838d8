//! Making a long conversation fit a model. The log loses nothing, and no model is asked to summarise.

use std::collections::BTreeSet;

use notegraph_llm::provider::Message;
use notegraph_text::estimate_tokens;
use serde::{Deserialize, Serialize};

use super::{Conversation, Entry, Record, Visible};
use crate::Result;

/// About what providers charge for a picture.
const IMAGE_TOKENS: usize = 1200;

/// How much of the log a model is shown. It is stored, so that the history sent stays the same from
/// turn to turn and providers can cache it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Compaction {
    /// Entries before this are left out, but for the question that they answer.
    pub start: usize,
    /// Entries before this lose their passages and tool results.
    pub thin: usize,
    /// Entries before this hold at most `cap` tokens of either.
    pub capped: usize,
    pub cap: usize,
    /// The size of the context that made this necessary; `None` if the person asked for it.
    pub context_tokens: Option<usize>,
}

impl Compaction {
    pub fn cap_at(&self, entry: usize) -> usize {
        if entry < self.capped {
            self.cap
        } else {
            usize::MAX
        }
    }
}

pub(super) fn tokens_of(messages: &[Message]) -> usize {
    let tokens = |message: &Message| match message {
        Message::User { text, images } => estimate_tokens(text) + images.len() * IMAGE_TOKENS,
        Message::Assistant(turn) => {
            let calls = turn
                .calls
                .iter()
                .map(|call| estimate_tokens(&call.arguments) + 10);
            estimate_tokens(&turn.text) + estimate_tokens(&turn.thinking) + calls.sum::<usize>()
        }
        Message::Tool(results) => results
            .iter()
            .map(|result| estimate_tokens(&result.content) + 10)
            .sum(),
    };
    messages.iter().map(tokens).sum()
}

impl Conversation {
    /// Leaves out old passages and tool results now, without waiting for the context to fill.
    /// Returns about how many tokens the history took before, and takes after.
    pub fn compact_now(&mut self, visible: Visible) -> Result<(usize, usize)> {
        let hidden = self.hidden_notes(visible);
        let before = tokens_of(&self.messages(&hidden, self.compaction));
        let compaction = Compaction {
            thin: self.entries.len(),
            context_tokens: None,
            ..self.compaction
        };
        self.record(Record::Compaction(compaction))?;
        Ok((before, tokens_of(&self.messages(&hidden, compaction))))
    }

    /// Brings back what was left out to fit a smaller context than this.
    pub(super) fn expand_to(&mut self, context_tokens: usize) -> Result<()> {
        let made_for = self.compaction.context_tokens;
        if made_for.is_some_and(|made_for| made_for < context_tokens) {
            self.record(Record::Compaction(Compaction::default()))?;
        }
        Ok(())
    }

    /// Shrinks the history to `target` tokens, or as near as it can. Returns whether it shrank.
    pub(super) fn compact(
        &mut self,
        hidden: &BTreeSet<String>,
        target: usize,
        context_tokens: usize,
    ) -> Result<bool> {
        let size = |compaction| tokens_of(&self.messages(hidden, compaction));
        let steps = self.compactions(target);
        let chosen = *steps
            .iter()
            .find(|&&step| size(step) <= target)
            .or(steps.last())
            .unwrap_or(&self.compaction);
        let shrank = size(chosen) < size(self.compaction);
        if shrank {
            self.record(Record::Compaction(Compaction {
                context_tokens: Some(context_tokens),
                ..chosen
            }))?;
        }
        Ok(shrank)
    }

    /// Ever harsher choices: old passages go first, then old exchanges, then the steps of this one.
    fn compactions(&self, target: usize) -> Vec<Compaction> {
        let questions: Vec<usize> = self.question_positions().collect();
        let Some((&current, earlier)) = questions.split_last() else {
            return Vec::new();
        };
        let called = |at: &usize| matches!(&self.entries[*at].entry, Entry::Reply { turn, .. } if !turn.calls.is_empty());
        let calls: Vec<usize> = (current..self.entries.len()).filter(called).collect();
        let mut state = self.compaction;
        let mut steps = Vec::new();
        let mut step = |start: usize, thin: usize| {
            state = Compaction {
                start: state.start.max(start),
                thin: state.thin.max(thin),
                ..state
            };
            steps.push(state);
        };
        earlier
            .last()
            .into_iter()
            .chain([&current])
            .for_each(|&at| step(0, at));
        halves(&questions).for_each(|at| step(at, at));
        halves(&calls).for_each(|at| step(0, at));
        halves(&calls).for_each(|at| step(at, at));
        let caps = [target * 3 / 4, target / 2, target / 4].map(|cap| Compaction {
            capped: self.entries.len(),
            cap,
            ..state
        });
        steps.extend(caps);
        steps
    }
}

/// The positions that keep the last half of a list, the last quarter, and so on down to one item.
fn halves(positions: &[usize]) -> impl Iterator<Item = usize> {
    let kept = std::iter::successors(Some(positions.len().div_ceil(2)), |&kept| {
        (kept > 1).then(|| kept.div_ceil(2))
    });
    kept.filter_map(|kept| positions.get(positions.len() - kept).copied())
}
