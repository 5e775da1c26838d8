//! The named numbers that decide which units answer a question.
//!
//! A share of the question counts each word by its idf. A unit's caption is its note's names, its
//! heading and the line that leads into it.

use notegraph_graph::features;

features! {
    /// What speaks for a unit, and for calling it an answer.
    UnitFeatures {
        /// Always 1.
        constant,
        /// The reader's score, if there is a reader.
        reader,
        /// Its closeness to the question in meaning.
        closeness,
        /// How well its passage fits the question.
        fit,
        /// The share of the question that it or its caption has.
        words,
        /// The share that it has and its caption lacks.
        own_words,
        /// The share that it has and the best other note lacks.
        new_words,
        /// The share that its note and one of the best others have between them.
        pair_words,
        /// The share that no note has.
        unknown_words,
        /// Whether the question has a name that it and its caption lack.
        lacks_name,
        /// Whether it has the date, number or name that the question asks for.
        has_kind,
        /// Whether it lacks that.
        lacks_kind,
        /// Whether what it lacks is a number.
        lacks_number,
        /// Whether it is a whole list, table or code block.
        is_whole,
        /// The same, if the question asks for no date, number or name.
        whole_asked,
        /// The share of the question that the caption of such a whole has.
        whole_caption,
        /// Whether it is a property.
        is_property,
        /// Whether it is a property that has words of the question.
        property_words,
        /// Whether it is code.
        is_code,
        /// Whether its note states a date.
        is_dated,
        /// The same, if the question asks for the latest of something.
        latest_dated,
        /// Whether it is an open task, a question, or leads into something else.
        is_open,
        /// The logarithm of its length.
        length,
        /// Whether it is the first of its note.
        opens_note,
        /// Whether it is in another language than the question.
        is_foreign,
        /// Whether it names another of the best notes, and so is a step on the way.
        leads_on,
        /// How good the best unit is that names its note.
        led_to,
        /// Whether the question asks for the latest of something.
        latest,
        /// The best score of any unit.
        best_score,
        /// For the verdict alone: the chance that it is the best unit.
        chance,
        /// For the verdict alone: how close its words come to that word of the question which it lacks most.
        alignment,
    }
}

features! {
    /// What speaks for a newer unit having taken the place of an older one.
    Succession {
        /// Always 1.
        constant,
        /// Whether the question asks for the latest of something.
        latest,
        /// Of the question's words that either has, the share that both have.
        same_words,
        /// The same, if the question asks for the latest.
        latest_same_words,
        /// The share of the question that the newer has.
        words,
        /// How rare the other words are that both have.
        shared_words,
        /// Their closeness in meaning.
        likeness,
        /// Whether they have values of one form, such as a price or a dose.
        same_form,
        /// The same, if the question asks for a number or a date.
        asked_form,
        /// Whether the newer has words such as "now" and "instead".
        tells_change,
        /// Whether the newer lacks the date, number or name that the question asks for.
        lacks_kind,
        /// Whether the newer is an open task or a question.
        is_open,
        /// The newer's score less the older's, if that is negative.
        score_gap,
        /// The same for their closeness to the question.
        closeness_gap,
        /// The same for the fit of their passages.
        fit_gap,
        /// Whether the older is of no date.
        from_undated,
        /// Whether the older is a whole list, table or code block.
        from_whole,
    }
}
