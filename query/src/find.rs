//! Tables of notes and tasks. [`notegraph_bases`] computes them, for the notes that are looked up here.

use notegraph_bases::{Files, FindRequest, FindResults, Scope, TaskState, Tasks};

use crate::engine::Engine;
use crate::error::Result;
use crate::filter::Allowed;
use crate::view::View;

impl Engine {
    /// Computes a table from the properties of visible notes.
    pub fn find(&self, request: &FindRequest) -> Result<FindResults> {
        find(&View::of(self)?, request)
    }
}

pub(crate) fn find(view: &View, request: &FindRequest) -> Result<FindResults> {
    let this = request.this.as_deref().map(|name| view.resolve_note(name));
    let this = this.transpose()?;
    let allowed = Allowed::new(view, &request.filters)?;
    let is_allowed = |id| allowed.contains(id);
    let load_tasks = |state| {
        let only_open = state == TaskState::Open;
        let load = || Ok(Tasks::load(&view.searcher, only_open)?);
        let cache = &view.engine.caches.tasks;
        cache.get(view.catalog.generation, only_open, load)
    };
    let tasks = request.tasks.map(load_tasks).transpose()?;
    let scope = Scope {
        allowed: (!allowed.is_everything()).then_some(&is_allowed),
        this: this.map(|note| note.into_inner().path.as_str()),
        tasks: tasks.as_deref(),
    };
    let files = Files::new(&view.searcher, view.properties()?);
    Ok(notegraph_bases::find(&files, request, &scope)?)
}
