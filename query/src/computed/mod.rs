//! Answers that are computed: a question becomes a request for `find`, and its rows are the answer.
//!
//! Invariant: a plan accounts for every word of the question that is more than grammar. If a word is
//! left over, the question may mean something else, and there is no plan.
//!
//! | Module | Answers |
//! |---|---|
//! | `property` | "When is Ida's birthday?" |
//! | `tasks` | "What is overdue?" |
//! | `table` | "Which books did I rate 5?", "How many recipes do I have?" |
//! | `diary` | "What did I do last weekend?" |

mod classes;
mod conditions;
mod diary;
mod likeness;
mod names;
mod property;
mod question;
mod rows;
mod table;
mod tasks;
mod vocabulary;
mod words;

use jiff::civil::Date;
use notegraph_bases::{Filters, FindRequest, FindResults};

use self::question::Question;
pub(crate) use self::rows::{Computed, Row};
use crate::error::Result;
use crate::view::View;

/// A longer question says more than a plan can.
const MAX_QUESTION_BYTES: usize = 250;

/// What a plan is made and run against.
struct Context<'a> {
    view: &'a View<'a>,
    filters: &'a Filters,
    today: Date,
}

impl Context<'_> {
    /// A request for the notes that the question may draw on.
    fn request(&self, conditions: Vec<String>) -> FindRequest {
        FindRequest {
            conditions,
            filters: self.filters.clone(),
            ..FindRequest::default()
        }
    }

    /// `None` if a name or a value of the vault cannot be said in a condition.
    fn run(&self, request: &FindRequest) -> Result<Option<FindResults>> {
        match crate::find::find(self.view, request) {
            Err(error) if error.code() == "bad_request" => Ok(None),
            found => found.map(Some),
        }
    }
}

/// The answer to `question`, if it is certain what `find` has to be asked.
pub(crate) fn compute(
    view: &View,
    question: &str,
    filters: &Filters,
    today: Date,
) -> Result<Option<Computed>> {
    if question.len() > MAX_QUESTION_BYTES {
        return Ok(None);
    }
    let context = Context {
        view,
        filters,
        today,
    };
    let question = Question::new(question);
    for answer in [
        tasks::answer,
        diary::answer,
        property::answer,
        table::answer,
    ] {
        if let Some(computed) = answer(&context, question.clone())? {
            return Ok(Some(computed));
        }
    }
    Ok(None)
}
