//! Names for topics, chosen among the phrases of their notes.
//!
//! A good phrase is one that most members are about and few other notes are. Titles, tags, classes
//! and folders are preferred to plain words, because a person chose them as names.

use notegraph_text::is_function_word;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Corpus;
use super::network::top;
use super::phrases::{Origin, Phrase};

/// Phrases that get an exact score, chosen by an upper bound on it.
const SHORTLIST: usize = 80;
/// The titles of this many central notes are always among them.
const CENTRAL_TITLES: usize = 12;
/// How much a note is about the title of one that it is linked with.
const LINKED: f32 = 0.55;
/// How much more it matters that a phrase covers its topic than that it is found nowhere else.
const BREADTH: f32 = 1.3;
const KEY_TERMS: usize = 8;
const LABEL_PHRASES: usize = 3;
/// A further phrase joins a label if it adds this share of what the first one says.
const WORTH_ADDING: f32 = 0.5;
const LABEL_CHARS: usize = 48;

/// The notes that are being divided into topics, indexed by term.
pub(super) struct Scope<'c> {
    corpus: &'c Corpus,
    notes: &'c [u32],
    /// For each term, its notes in ascending order with its presence in each; and the sum of those.
    postings: FxHashMap<u32, (Vec<(u32, f32)>, f32)>,
}

/// A phrase with its score for one topic.
pub(super) struct Candidate {
    pub text: String,
    pub score: f32,
    spelling: Vec<String>,
    /// The members that are about it, and how much.
    members: Vec<(u32, f32)>,
}

/// A label, and the terms that it is spelled with.
#[derive(Clone, Default)]
pub(super) struct Label {
    pub text: String,
    pub spelling: Vec<String>,
}

impl<'c> Scope<'c> {
    /// `notes` must be in ascending order.
    pub fn new(corpus: &'c Corpus, notes: &'c [u32]) -> Self {
        let mut postings: FxHashMap<u32, (Vec<(u32, f32)>, f32)> = FxHashMap::default();
        for &note in notes {
            for (term, presence) in corpus.presence(note as usize) {
                let (list, sum) = postings.entry(term).or_default();
                list.push((note, presence));
                *sum += presence;
            }
        }
        Self {
            corpus,
            notes,
            postings,
        }
    }

    /// The phrases that could name `members`, best first. Each member comes with how central it is, up to 1.
    pub fn candidates(&self, members: &[(u32, f32)]) -> Vec<Candidate> {
        let corpus = self.corpus;
        let centrality: FxHashMap<u32, f32> = members.iter().copied().collect();
        let mut inside: FxHashMap<u32, f32> = FxHashMap::default();
        let mut offers: FxHashMap<u32, (u32, f32)> = FxHashMap::default();
        for &(note, central) in members {
            corpus
                .presence(note as usize)
                .for_each(|(term, presence)| *inside.entry(term).or_default() += presence);
            for &phrase in &corpus.entries[note as usize].phrases {
                let (count, most_central) = offers.entry(phrase).or_default();
                (*count, *most_central) = (*count + 1, most_central.max(central));
            }
        }
        let size = members.len() as f32;
        let prior = |id: u32| self.prior(&corpus.phrases[id as usize], offers[&id]);
        let bound = |id: u32| {
            let terms = &corpus.phrases[id as usize].terms;
            let held = terms
                .iter()
                .map(|term| inside.get(term).copied().unwrap_or(0.0))
                .fold(f32::MAX, f32::min);
            prior(id) * fit(held, self.rarest(terms).1.max(held), size)
        };
        // A film among notes that include "Films" is an example of the subject, however well linked it is.
        let titles: FxHashSet<_> = members
            .iter()
            .map(|&(note, _)| &corpus.notes[note as usize].title)
            .collect();
        let is_example = |note: u32| {
            corpus.notes[note as usize]
                .classes
                .iter()
                .any(|class| titles.contains(class))
        };
        let titled = members
            .iter()
            .filter_map(|&(note, _)| Some((corpus.entries[note as usize].title?, note)));
        let titled: FxHashMap<u32, u32> = titled
            .filter(|&(_, note)| !is_example(note))
            .take(CENTRAL_TITLES)
            .collect();
        let bounds = offers.keys().map(|&id| {
            (
                id,
                if titled.contains_key(&id) {
                    f32::MAX
                } else {
                    bound(id)
                },
            )
        });
        let shortlist = top(bounds.collect(), SHORTLIST);

        let mut candidates: Vec<_> = shortlist
            .into_iter()
            .map(|(id, _)| {
                let phrase = &corpus.phrases[id as usize];
                let mut about = self.about(&phrase.terms);
                if let Some(&note) = titled.get(&id) {
                    self.add_linked(note, &mut about);
                }
                let anywhere = about.iter().map(|(_, presence)| presence).sum();
                about.retain(|(note, _)| centrality.contains_key(note));
                let score = prior(id)
                    * fit(
                        about.iter().map(|(_, presence)| presence).sum(),
                        anywhere,
                        size,
                    );
                Candidate {
                    text: phrase.text.clone(),
                    score,
                    spelling: corpus.spelling(phrase),
                    members: about,
                }
            })
            .collect();
        candidates.sort_by(|a, b| {
            b.score
                .total_cmp(&a.score)
                .then(a.text.len().cmp(&b.text.len()))
        });
        candidates
    }

    /// How good a name a phrase is, whatever it covers.
    fn prior(&self, phrase: &Phrase, (offered_by, central): (u32, f32)) -> f32 {
        let words = phrase.text.split_whitespace().count();
        let opens_weakly = phrase
            .text
            .split_whitespace()
            .next()
            .is_some_and(|word| is_function_word(word, phrase.language));
        let origin = match phrase.origin {
            Origin::Title => 1.1 + 0.7 * central,
            Origin::PartOfTitle if offered_by > 1 => 1.1,
            Origin::PartOfTitle => 0.7,
            Origin::Class => 1.8,
            Origin::Folder => 1.3,
            Origin::Tag => 1.0,
            Origin::Word if offered_by > 1 => 0.6,
            Origin::Word => 0.2,
        };
        let length = match words {
            _ if opens_weakly => 0.8,
            1 => 1.0,
            2 | 3 => 1.3,
            _ => 0.9,
        };
        // Within a small topic any everyday word can look like the mark of one part.
        let rarity = phrase
            .terms
            .iter()
            .map(|&term| self.corpus.idf(term))
            .fold(0.0, f32::max);
        origin * length * (rarity / 2.0).min(1.0).sqrt()
    }

    /// Counts the notes linked with `note` as being about its title, which finds an author's own index pages.
    fn add_linked(&self, note: u32, about: &mut Vec<(u32, f32)>) {
        let linked = self.corpus.entries[note as usize].linked.iter();
        about.extend(
            linked
                .filter(|other| self.notes.binary_search(other).is_ok())
                .map(|&other| (other, LINKED)),
        );
        about.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        about.dedup_by_key(|(note, _)| *note);
    }

    fn rarest(&self, terms: &[u32]) -> (&[(u32, f32)], f32) {
        let lists = terms.iter().map(|term| {
            self.postings
                .get(term)
                .map_or((&[][..], 0.0), |(list, sum)| (list, *sum))
        });
        lists.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }

    /// The notes that hold all of `terms`, each with the least presence among them.
    fn about(&self, terms: &[u32]) -> Vec<(u32, f32)> {
        let mut notes = self.rarest(terms).0.to_vec();
        for (list, _) in terms
            .iter()
            .filter(|_| terms.len() > 1)
            .filter_map(|term| self.postings.get(term))
        {
            notes.retain_mut(|(note, presence)| {
                let found = list.binary_search_by_key(note, |entry| entry.0);
                found.map(|at| *presence = presence.min(list[at].1)).is_ok()
            });
        }
        notes
    }
}

/// The F-measure of a phrase that is present `inside` a topic of `size` notes, and `anywhere` in all.
fn fit(inside: f32, anywhere: f32, size: f32) -> f32 {
    inside / (anywhere + BREADTH * size)
}

impl Candidate {
    /// Whether it would say again what `spelling` says.
    fn repeats(&self, spelling: &[String]) -> bool {
        self.spelling
            .iter()
            .filter(|term| spelling.contains(term))
            .count()
            * 2
            >= self.spelling.len()
    }
}

/// The best phrase, and then those that speak for the members that it leaves out.
///
/// It says nothing that the labels `above` it say, and uses no phrase that is `taken` by one beside it.
pub(super) fn label(
    candidates: &[Candidate],
    above: &[String],
    taken: &mut FxHashSet<Vec<String>>,
) -> Option<Label> {
    let is_new = |spelling: &Vec<String>| {
        !taken.contains(spelling) && !spelling.iter().all(|term| above.contains(term))
    };
    let mut open: Vec<_> = candidates
        .iter()
        .filter(|candidate| is_new(&candidate.spelling))
        .collect();
    let first = *open.first()?;
    let mut label = Label::default();
    let mut covered: FxHashMap<u32, f32> = FxHashMap::default();
    let mut next = first;
    for count in 1.. {
        label.text = if count == 1 {
            capitalised(&next.text)
        } else {
            format!("{} · {}", label.text, capitalised(&next.text))
        };
        label.spelling.extend(next.spelling.iter().cloned());
        for &(note, presence) in &next.members {
            covered
                .entry(note)
                .and_modify(|most| *most = most.max(presence))
                .or_insert(presence);
        }
        open.retain(|candidate| !candidate.repeats(&label.spelling));
        taken.insert(next.spelling.clone());
        let room = LABEL_CHARS.saturating_sub(label.text.chars().count() + 3);
        let gains = open
            .iter()
            .filter(|candidate| candidate.text.chars().count() <= room)
            .map(|&candidate| {
                let new = |&(note, presence): &(u32, f32)| {
                    (presence - covered.get(&note).unwrap_or(&0.0)).max(0.0)
                };
                let all: f32 = candidate.members.iter().map(|(_, presence)| presence).sum();
                (
                    candidate,
                    candidate.score * (candidate.members.iter().map(new).sum::<f32>() / all).sqrt(),
                )
            });
        match gains.rev().max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((best, gain)) if count < LABEL_PHRASES && gain >= WORTH_ADDING * first.score => {
                next = best
            }
            _ => break,
        }
    }
    Some(label)
}

/// The best phrases, leaving out those that only respell a better one.
pub(super) fn key_terms(candidates: &[Candidate]) -> Vec<String> {
    let mut said = FxHashSet::default();
    let fresh = candidates.iter().filter(|candidate| {
        let known = candidate
            .spelling
            .iter()
            .filter(|&term| !said.insert(term))
            .count();
        known * 2 <= candidate.spelling.len()
    });
    fresh
        .take(KEY_TERMS)
        .map(|candidate| candidate.text.clone())
        .collect()
}

/// `macOS` and `iPhone` stay as they are.
fn capitalised(text: &str) -> String {
    let keeps_case = text
        .split(' ')
        .next()
        .is_some_and(|word| word.chars().any(char::is_uppercase));
    let mut chars = text.chars();
    match chars.next() {
        Some(first) if !keeps_case => first.to_uppercase().chain(chars).collect(),
        _ => text.to_owned(),
    }
}
