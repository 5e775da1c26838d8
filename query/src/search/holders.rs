//! Puts the notes that hold a pasted command or message before all others.

use notegraph_indexer::NoteId;

use super::fuse::{Ranked, Ranker};
use crate::error::Result;

/// How far a holder's score is set above that of the best note with less of the pasted text.
const LEAD: f32 = 0.05;

impl Ranker<'_> {
    /// `holders` names a note once for each piece of the query that it holds as typed.
    pub(super) fn raise_holders(
        &self,
        holders: &[NoteId],
        ranking: &mut Vec<Ranked>,
    ) -> Result<()> {
        if holders.is_empty() {
            return Ok(());
        }
        let is_missing = |id: &NoteId| ranking.iter().all(|ranked| ranked.id != *id);
        let allowed = holders
            .iter()
            .copied()
            .filter(|&id| self.allowed.contains(id));
        ranking.extend(self.score(allowed.filter(is_missing).collect())?);

        let pieces = |ranked: &Ranked| holders.iter().filter(|&&id| id == ranked.id).count();
        ranking.sort_by(|a, b| pieces(a).cmp(&pieces(b)).then(a.score.total_cmp(&b.score)));
        let mut best_so_far = f32::MIN;
        for equals in ranking.chunk_by_mut(|a, b| pieces(a) == pieces(b)) {
            let raise = (best_so_far + LEAD - equals[0].score).max(0.0);
            for ranked in equals {
                ranked.score += raise;
                best_so_far = ranked.score;
                if pieces(ranked) > 0 {
                    ranked.is_weak = false;
                    ranked.step = None;
                }
            }
        }
        self.order(ranking);
        Ok(())
    }
}
