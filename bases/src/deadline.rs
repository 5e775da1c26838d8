//! How long the formulas of one request may run.

use std::time::{Duration, Instant};

use crate::error::{Error, Result};

const TIME_LIMIT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub(crate) struct Deadline(Instant);

impl Deadline {
    pub fn start() -> Self {
        Self(Instant::now() + TIME_LIMIT)
    }

    pub fn check(self) -> Result<()> {
        if Instant::now() <= self.0 {
            return Ok(());
        }
        let problem = format!(
            "the formulas ran past the limit of {} s",
            TIME_LIMIT.as_secs()
        );
        Err(Error::bad_request(problem, "make them simpler"))
    }
}
