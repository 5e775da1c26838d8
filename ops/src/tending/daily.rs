//! Reading the daily note of any day, and adding to it.

use jiff::civil::Date;
use jiff::{ToSpan, Zoned};
use notegraph_answer::{Code, Failure, Origin, Result};
use notegraph_edit::Draft;
use notegraph_query::{NoteText, ReadRequest};
use notegraph_text::dates::{self, Format, Reading};
use notegraph_vault::path::{file_name, join, normalize, parent, stem};
use notegraph_vault::{Resolved, Vault};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::template::fill;
use super::writing::{TENDING_TOOL, WriteOptions, write};
use crate::editing::{self, Edited, TextChange};
use crate::{Audience, Call, Effect, Op, Operation, Passage, Provenance, Role, ToolView};

/// How many days back a daily note is looked for, to learn their folder where no setting names it.
const RECENT_DAYS: usize = 366;

pub(super) fn all() -> Vec<Operation> {
    vec![Operation::of::<DailyOp>(), Operation::of::<AppendDailyOp>()]
}

/// The arguments of `daily`.
#[derive(Deserialize, JsonSchema)]
pub struct Daily {
    /// A date, or words such as `yesterday`. The default is today.
    pub day: Option<String>,
}

/// The result of `daily`.
#[derive(Serialize, JsonSchema)]
pub struct DailyNote {
    /// The day.
    #[schemars(with = "String")]
    pub day: Date,
    /// Where its note is, or would be made.
    pub path: String,
    /// The note, if there is one.
    pub note: Option<NoteText>,
}

impl Provenance for DailyNote {
    fn origin(&self) -> Origin {
        // The folder of a note that is not there may have been learnt from other notes.
        self.note.as_ref().map_or(Origin::VAULT, NoteText::origin)
    }

    fn passages(&self) -> Vec<Passage> {
        let passages = self.note.iter().flat_map(NoteText::passages);
        passages
            .map(|it| Passage {
                pointer: "/note".into(),
                ..it
            })
            .collect()
    }
}

/// The arguments of `append_daily`.
#[derive(Deserialize, JsonSchema)]
pub struct AppendDaily {
    /// Without it, the note is only made.
    pub text: Option<String>,
    /// A date, or words such as `yesterday`. The default is today.
    pub day: Option<String>,
    /// Add at the end of this section.
    pub heading: Option<String>,
    /// Whether to write.
    #[serde(flatten)]
    pub options: WriteOptions,
}

/// The `daily` operation.
pub struct DailyOp;

impl Op for DailyOp {
    type Args = Daily;
    type Output = DailyNote;
    const NAME: &str = "daily";
    const DESCRIPTION: &str = "Read a day's daily note.";
    const EFFECT: Effect = Effect::read(Audience::Models);

    fn run(call: &Call, args: Daily) -> Result<DailyNote> {
        let vault = call.engine().vault();
        let at = moment(vault, args.day.as_deref())?;
        let path = path_for(vault, &at)?;
        let mut request = ReadRequest::new(&path);
        if call.caller.role == Role::Person {
            request.max_chars = usize::MAX;
        }
        let note = vault
            .is_visible(&path)
            .then(|| editing::read(call, &request));
        Ok(DailyNote {
            day: at.date(),
            path,
            note: note.transpose()?,
        })
    }
}

/// The `append_daily` operation.
pub struct AppendDailyOp;

impl Op for AppendDailyOp {
    type Args = AppendDaily;
    type Output = Edited;
    const NAME: &str = "append_daily";
    const DESCRIPTION: &str =
        "Add to a day's daily note, which is made from the vault's template if need be.";
    const EFFECT: Effect = Effect::add(Audience::Models);
    const TOOL: ToolView = TENDING_TOOL;

    fn run(call: &Call, args: AppendDaily) -> Result<Edited> {
        let vault = call.engine().vault();
        let at = moment(vault, args.day.as_deref())?;
        let path = path_for(vault, &at)?;
        let cite = |text: String| editing::cite(call, &path, &text, TextChange::Addition);
        let text = args.text.map(cite).transpose()?;
        let edited = write(call, &format!("add to {path}"), args.options, |draft| {
            if !vault.is_visible(&path) {
                create(vault, draft, &path, &at)?;
            }
            if let Some(text) = &text {
                draft.unread(|draft| draft.append(&path, text, args.heading.as_deref()))?;
            }
            Ok(())
        });
        // A failure may list the headings of the note or of its template.
        edited.map_err(|failure| failure.derived_from(Origin::VAULT))
    }
}

fn create(vault: &Vault, draft: &mut Draft, path: &str, at: &Zoned) -> Result<()> {
    let config = vault.config();
    let template = match config
        .daily_template
        .as_ref()
        .map(|it| vault.resolve(it, ""))
    {
        None => String::new(),
        Some(Resolved::Visible(template)) => vault.read(&template)?.text,
        Some(Resolved::Hidden | Resolved::Missing) => {
            draft.add_warning(
                "the template for daily notes was not found, so the note starts empty".into(),
            );
            String::new()
        }
    };
    if template.contains("<%") {
        draft.add_warning(
            "the template's Templater commands were copied, and only Obsidian can run them".into(),
        );
    }
    draft.create(
        path,
        &fill(&template, stem(path), at, file_name(&config.daily_format)),
    )?;
    Ok(())
}

/// The present time of day, on the day that `typed` names.
fn moment(vault: &Vault, typed: Option<&str>) -> Result<Zoned> {
    let now = Zoned::now();
    let Some(typed) = typed else {
        return Ok(now);
    };
    let refuse = |problem: &str| {
        let hint = "write it as 2031-04-16, or as `yesterday`, `last Friday` or `-3d`";
        Failure::new(Code::BadRequest, format!("`{typed}` {problem}"), hint)
    };
    let counted = dates::offset(typed, now.date()).map(|day| Reading::Is(day..=day));
    let order = vault.config().dating.order();
    match counted.unwrap_or_else(|| dates::period(typed, now.date(), order)) {
        Reading::Is(days) if days.start() == days.end() => {
            let at = now.with().date(*days.start()).build();
            at.map_err(|_| refuse("is out of range"))
        }
        Reading::Is(_) => Err(refuse("is more than one day")),
        Reading::Ambiguous => Err(refuse("could be either of two days")),
        Reading::Other => Err(refuse("is no day")),
    }
}

/// Where the note of a day is, or else where it belongs.
fn path_for(vault: &Vault, at: &Zoned) -> Result<String> {
    let config = vault.config();
    let format = Format::new(&config.daily_format);
    let name_of = |at: &Zoned| format!("{}.md", format.write(at));
    let gate = vault.gate()?;
    let existing = |at: &Zoned| match gate.resolve(&name_of(at), "") {
        Resolved::Visible(path) => Some(path),
        Resolved::Hidden | Resolved::Missing => None,
    };
    let name = name_of(at);
    if let Some(folder) = &config.daily_folder {
        let usual = normalize(&join(folder, &name))?;
        // An old note may have been filed in a folder beneath, and one elsewhere is a namesake.
        let filed = existing(at).filter(|path| path.starts_with(&format!("{folder}/")));
        return Ok(filed.filter(|_| !gate.is_visible(&usual)).unwrap_or(usual));
    }
    if let Some(path) = existing(at) {
        return Ok(path);
    }
    let earlier = std::iter::successors(Some(Zoned::now()), |day| day.checked_sub(1.day()).ok());
    let recent = earlier.take(RECENT_DAYS).find_map(|day| existing(&day));
    let folder = recent
        .as_deref()
        .filter(|_| !name.contains('/'))
        .map_or("", parent);
    Ok(normalize(&join(folder, &name))?)
}
