//! Typed access to what a run keeps beside its edits.

use std::marker::PhantomData;

use notegraph_edit::history::{History, Run};
use notegraph_vault::{Result, Vault};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

/// The name under which a run keeps one value, and that value's type.
pub struct RunKey<T> {
    name: &'static str,
    value: PhantomData<fn() -> T>,
}

impl<T: Default + Serialize + DeserializeOwned> RunKey<T> {
    /// A key. Its name is stored, and so must not change.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            value: PhantomData,
        }
    }

    /// The value, if the run has one that can be read.
    pub fn get(&self, run: &Run) -> Option<T> {
        T::deserialize(run.extra.get(self.name)?).ok()
    }

    /// Changes the value in a run that the caller saves.
    pub fn change<R>(&self, run: &mut Run, change: impl FnOnce(&mut T) -> R) -> R {
        let mut value = self.get(run).unwrap_or_default();
        let result = change(&mut value);
        run.extra.insert(self.name.into(), json!(value));
        result
    }

    /// Changes the value in the stored run `id`, under the edit lock.
    pub fn update(&self, vault: &Vault, id: &str, change: impl FnOnce(&mut T)) -> Result<()> {
        History::of(vault)
            .update(id, |run| self.change(run, change))
            .map(drop)
    }
}
