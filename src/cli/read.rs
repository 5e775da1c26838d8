//! `notegraph read`.

use std::io::{IsTerminal, Write};

use notegraph_ops::notes::{ReadArgs, ReadOp};
use notegraph_query::ReadRequest;

use super::context::Person;
use super::output::{link, plain};
use super::{Context, Outcome, Result};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A note's path or name; NOTE#HEADING is one section of it
    note: String,
    /// Further notes
    #[arg(value_name = "NOTE")]
    more: Vec<String>,
    /// Only the section under this heading
    #[arg(long)]
    heading: Option<String>,
    /// The first line to print, from 1
    #[arg(long, value_name = "N")]
    from_line: Option<usize>,
    /// The last line to print
    #[arg(long, value_name = "N")]
    to_line: Option<usize>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Outcome> {
    let person = Person::at(context.text_engine()?);
    let read = person.run::<ReadOp>(ReadArgs {
        request: ReadRequest {
            note: args.note,
            heading: args.heading,
            from_line: args.from_line,
            to_line: args.to_line,
            max_chars: usize::MAX,
        },
        more: args.more,
    })?;
    if read.more.is_empty() && !context.json {
        print_text(&read.first.text)?;
        return Ok(Outcome::Done);
    }
    context.print(&read, |out, read| {
        for (position, note) in read.notes().enumerate() {
            let gap = if position > 0 { "\n" } else { "" };
            writeln!(out, "{gap}==> {} <==", link(person.root(), &note.path))?;
            writeln!(out, "{}", plain(note.text.trim_end_matches(['\n', '\r'])))?;
        }
        Ok(())
    })?;
    Ok(Outcome::Done)
}

/// Prints a note's text. A pipe gets it as it is, and a terminal without control characters.
pub(super) fn print_text(text: &str) -> std::io::Result<()> {
    let mut out = std::io::stdout();
    match out.is_terminal() {
        true => writeln!(out, "{}", plain(text.trim_end_matches(['\n', '\r']))),
        false => out.write_all(text.as_bytes()),
    }
}
