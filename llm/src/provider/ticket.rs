//! Keeps choices of the chat model in the order in which the person made them.
//!
//! A choice is tried before it is saved, which can take minutes. It must not then replace a later one,
//! whichever process saved that.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::PathBuf;

use notegraph_vault::{Home, create_private_dir};
use serde::{Deserialize, Serialize};

use crate::provider::{Error, Result};

const FILE_NAME: &str = "chat-choices.json";

/// A choice's place among all choices of the chat model.
#[derive(Debug)]
pub struct Ticket {
    file: PathBuf,
    number: u64,
}

#[derive(Default, Serialize, Deserialize)]
struct Counters {
    /// The number of the latest ticket.
    issued: u64,
    /// The number of the ticket whose choice is in the settings.
    saved: u64,
}

impl Ticket {
    /// Takes the next place. Call it at the moment when the person chooses.
    pub fn take(home: &Home) -> Result<Self> {
        create_private_dir(&home.data)?;
        let mut ticket = Self {
            file: home.data.join(FILE_NAME),
            number: 0,
        };
        ticket.number = ticket.with_counters(|counters| {
            counters.issued += 1;
            Ok(counters.issued)
        })?;
        Ok(ticket)
    }

    /// Runs `save`, unless a later choice has been saved already.
    pub fn redeem(self, save: impl FnOnce() -> Result<()>) -> Result<()> {
        self.with_counters(|counters| {
            if counters.saved > self.number {
                return Err(Error::Superseded);
            }
            counters.saved = self.number;
            save()
        })
    }

    /// Changes the counters under a lock that all processes share. A failure leaves them as they were.
    fn with_counters<T>(&self, change: impl FnOnce(&mut Counters) -> Result<T>) -> Result<T> {
        let failed = |action| notegraph_vault::Error::io::<std::io::Error>(action, &self.file);
        let mut options = File::options();
        options.create(true).truncate(false).read(true).write(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.open(&self.file).map_err(failed("open"))?;
        file.lock().map_err(failed("lock"))?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(failed("read"))?;
        // The counters matter only while a choice is being tried, so damaged ones can start anew.
        let mut counters = serde_json::from_slice(&bytes).unwrap_or_default();
        let result = change(&mut counters)?;
        let bytes = serde_json::to_vec(&counters).expect("numbers serialise");
        file.rewind()
            .and_then(|()| file.write_all(&bytes))
            .and_then(|()| file.set_len(bytes.len() as u64))
            .map_err(failed("write"))?;
        Ok(result)
    }
}
