//! Names for runs, and for files in the trash.

use jiff::Timestamp;
use notegraph_vault::ContentHash;

/// Twelve random hexadecimal digits.
pub(crate) fn new_id() -> String {
    let random = getrandom::u64()
        .unwrap_or_else(|_| ContentHash::of(Timestamp::now().to_string().as_bytes()).short());
    format!("{:012x}", random >> 16)
}
