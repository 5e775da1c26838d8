//! The named numbers that a ranking weighs. A share of the query counts each word by its idf.

use notegraph_graph::features;

features! {
    /// What speaks for a note on its own. Words and meaning are scaled to the query, so that they
    /// count alike whether its best candidate is very close or only somewhat.
    NoteFeatures {
        /// BM25 of its text.
        text,
        /// BM25 of its best passage.
        passage,
        /// The share of the query that its names have.
        name_words,
        /// The share of the query that it has anywhere.
        coverage,
        /// The share of the query that stands within the length of a paragraph.
        paragraph,
        /// The share of the query whose neighbouring words are neighbours in the note too.
        pairs,
        /// The share of the query that is one of its names, word for word.
        named,
        /// Closeness in meaning of its best passage.
        best_meaning,
        /// That of its first passage.
        first_meaning,
        /// That of all its passages, leaning to the best.
        meaning_throughout,
        /// That of the passage with the best words.
        meaning_at_words,
        /// That of the whole note, apart from what all notes of the vault share.
        meaning_apart,
        /// The logarithm of the number of its passages. Among many, one is close by chance.
        passages,
        /// The logarithm of the number of notes that link to it.
        linkers,
        /// Whether its date lies in the period that the query speaks of.
        in_period,
        /// 1 within that period, and less for each day after it. People write of what has just happened.
        in_or_after_period,
        /// 1 within it, and less for each day before or after it.
        near_period,
    }
}

features! {
    /// What tells whether a note is on a query's subject at all. Nothing here is scaled to the query.
    SubjectFeatures {
        /// Always 1.
        constant,
        /// The share of the query that the note has anywhere, guesses aside.
        coverage,
        /// The share that stands within the length of a paragraph.
        paragraph,
        /// Closeness in meaning of its best passage.
        best_meaning,
        /// That of the whole note, apart from what all notes of the vault share.
        meaning_apart,
        /// The logarithm of the number of its passages.
        passages,
        /// The logarithm of the number of the query's words. A short query is close to anything.
        words,
    }
}

features! {
    /// What tells whether a query needs more than its first hit.
    Need {
        /// Always 1.
        constant,
        /// The root of the share of the query that names the first hit.
        first_named,
        /// The share of the query that the first hit lacks.
        missing,
        /// Whether it lacks anything that matters.
        much_missing,
        /// Closeness in meaning of its best passage.
        first_closeness,
        /// The share of the query that it has within one paragraph.
        first_paragraph,
        /// The logarithm of its odds against the second hit.
        lead,
        /// The greatest [`Addition::named_apart`] of the other hits.
        other_named,
        /// Whether the query opens with a function word or ends with a question mark.
        is_question,
        /// The logarithm of the number of the query's words.
        words,
    }
}

features! {
    /// What a note adds to the first hit.
    Addition {
        /// The logarithm of its own odds against the first hit's.
        gap,
        /// Its BM25 for the words that the first hit lacks.
        missing_words,
        /// Its closeness to what the first hit leaves open of the query's meaning.
        open_meaning,
        /// Its closeness to the first hit.
        likeness,
        /// The root of the share of the query that names it.
        named,
        /// The same, without the words of the first hit's name.
        named_apart,
        /// The share of the query that its names and the first hit's both have.
        same_name,
        /// Closeness in meaning of its best passage to the query.
        meaning,
        /// Whether it states a date, as daily notes and minutes do.
        is_dated,
    }
}
