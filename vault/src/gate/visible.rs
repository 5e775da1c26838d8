//! Proof that the gate has passed a file. An index asks for it before it gives out any text.

use std::ops::Deref;

use super::outline::{Epoch, Outline};
use super::{Gate, copies, denies};
use crate::file::read_regular;
use crate::path::{ancestors, is_note};
use crate::{Stamp, limits};

/// Something that the gate has just passed. Only [`Gate::admit`] makes one.
#[derive(Debug, Clone, Copy)]
pub struct Visible<T>(T);

impl<T> Visible<T> {
    /// What was passed, without the proof.
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T> Deref for Visible<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// A file of the vault as an index knows it.
pub trait IndexedFile {
    /// Its path in the vault.
    fn path(&self) -> &str;
    /// Its stamp when it was read.
    fn stamp(&self) -> Stamp;
}

impl Gate<'_> {
    /// Passes a file if it may be shown as of now.
    ///
    /// `visible_in` is an epoch in which this version of the file is known to have been visible. If
    /// neither has changed since, the record of all files is not consulted.
    pub fn admit<T: IndexedFile>(&self, file: T, visible_in: Option<Epoch>) -> Option<Visible<T>> {
        let outline = self.outline.as_deref();
        let is_as_before = outline
            .filter(|outline| Some(outline.epoch) == visible_in)
            .is_some_and(|outline| self.is_unchanged_note(outline, &file));
        (is_as_before || self.is_visible(file.path())).then_some(Visible(file))
    }

    /// Whether a link to `target` could lead to a file that is in no index, past one that is.
    pub fn is_contested(&self, target: &str) -> bool {
        let outline = self.outline.as_deref();
        outline.is_none_or(|outline| outline.is_contested(target))
    }

    /// An attachment is never taken on trust, since its standing rests on the notes that link to it.
    fn is_unchanged_note(&self, outline: &Outline, file: &impl IndexedFile) -> bool {
        let path = file.path();
        let root = self.vault.root();
        let has_same_stamp = || {
            let metadata = root.join(path).symlink_metadata();
            metadata.is_ok_and(|now| now.is_file() && Stamp::of(&now) == file.stamp())
        };
        let original_denies = |original: &copies::Original| {
            let read = read_regular(&root.join(&original.path), limits::NOTE_BYTES);
            read.is_ok_and(|(bytes, _)| denies(&bytes))
        };
        is_note(path)
            && ancestors(path).all(|folder| self.is_plain_folder(outline, folder))
            && has_same_stamp()
            && !copies::originals(path).iter().any(original_denies)
    }

    /// Whether `folder` is no link, and has gained no rule file.
    fn is_plain_folder(&self, outline: &Outline, folder: &str) -> bool {
        let known = || {
            let folders = self.plain_folders.lock();
            folders.unwrap_or_else(|poisoned| poisoned.into_inner())
        };
        if known().contains(folder) {
            return true;
        }
        let root = self.vault.root();
        let metadata = root.join(folder).symlink_metadata();
        let is_plain =
            metadata.is_ok_and(|now| now.is_dir()) && !outline.rules.appeared_in(root, folder);
        known().extend(is_plain.then(|| folder.to_owned()));
        is_plain
    }
}
