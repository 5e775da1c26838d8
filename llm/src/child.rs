//! Starting another program.

use std::ffi::OsStr;

use tokio::process::Command;

/// They lead to the vault or to its index in a database, which is no other program's business.
const WITHHELD: [&str; 3] = ["NOTEGRAPH_VAULT", "NOTEGRAPH_STORE", "PGPASSWORD"];

/// A command whose process ends when it is dropped.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for name in WITHHELD {
        command.env_remove(name);
    }
    command.kill_on_drop(true);
    command
}
