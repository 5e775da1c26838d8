//! The classes and relations of a vault.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use notegraph_graph::{Follow, Graph, Ontology, Relation, relation_key};
use notegraph_indexer::NoteMeta;
use notegraph_text::name_key;
use notegraph_vault::path::stem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::source::Source;
use super::{ClassUse, RelationUse, Subgraph, VaultOntology};
use crate::classes::classes_of;
use crate::view::View;
use crate::{Engine, Error, Result};

impl Engine {
    /// The classes and relations in use, and the loops in hierarchies.
    pub fn ontology(&self) -> Result<VaultOntology> {
        let view = View::of(self)?;
        let (ontology, graph) = (view.ontology(), view.relation_graph()?);
        let declared = view
            .config
            .relations
            .iter()
            .map(|relation| (relation_key(&relation.name), 0));
        let mut counts: BTreeMap<String, usize> = declared.collect();
        for name in graph.edges().filter_map(|edge| edge.relation.as_deref()) {
            *counts.entry(relation_key(name)).or_default() += 1;
        }
        let mut relations: Vec<_> = counts
            .into_iter()
            .map(|(name, links)| RelationUse {
                relation: ontology.get(&name),
                links,
            })
            .collect();
        relations.sort_by_key(|relation| Reverse(relation.links));
        let mut classes: Vec<_> = view
            .classes()?
            .into_values()
            .map(|(name, notes)| ClassUse {
                name,
                notes: notes.len(),
            })
            .collect();
        classes.sort_by_key(|class| Reverse(class.notes));
        Ok(VaultOntology {
            classes,
            relations,
            cycles: graph.cycles(&ontology),
        })
    }

    /// The notes that a hierarchy puts above themselves, and the relations that do it.
    pub fn cycles(&self) -> Result<Subgraph> {
        let view = View::of(self)?;
        let (ontology, graph) = (view.ontology(), view.relation_graph()?);
        let cycles = graph.cycles(&ontology);
        let mut cycle_of = FxHashMap::default();
        for (number, cycle) in cycles.iter().enumerate() {
            cycle_of.extend(
                cycle
                    .notes
                    .iter()
                    .map(|path| ((cycle.relation.as_str(), path.as_str()), number)),
            );
        }
        let looping = graph.edges().filter(|edge| {
            ontology.hierarchy(edge.label()).is_some_and(|(name, _)| {
                let [from, to] =
                    [&edge.from, &edge.to].map(|path| cycle_of.get(&(name, path.as_str())));
                from.is_some() && from == to
            })
        });
        let graph = Source::written(&view).graph(Vec::new(), looping.cloned().collect())?;
        Ok(Subgraph {
            cycles,
            ..graph.into()
        })
    }

    /// The notes of a class, and of each class whose note `is-a` it.
    pub fn class_members(&self, class: &str) -> Result<Subgraph> {
        let view = View::of(self)?;
        let mut paths: Vec<_> = view.members_of(class)?.into_iter().collect();
        paths.sort_unstable();
        Ok(Source::written(&view)
            .graph(
                paths.into_iter().map(|path| (path, None)).collect(),
                Vec::new(),
            )?
            .into())
    }
}

impl View<'_> {
    /// The built-in relations, and those that the vault declares.
    pub(super) fn ontology(&self) -> Ontology {
        Ontology::new(self.config.relations.iter().map(|declared| Relation {
            name: declared.name.clone(),
            inverse: declared.inverse.clone(),
            transitive: declared.transitive,
        }))
    }

    /// The paths of the notes in `class` or in a class beneath it.
    pub(super) fn members_of(&self, class: &str) -> Result<FxHashSet<&str>> {
        let classes = self.classes()?;
        let mut names = vec![name_key(class)];
        if let Ok(note) = self.resolve_note(class) {
            let (source, follow) = (
                Source::written(self),
                Follow::new(&self.ontology(), &["has-kind".into()], None),
            );
            let beneath =
                follow.neighbors(&note.path, None, usize::MAX, |path| source.around(path))?;
            names.extend(beneath.reached.iter().map(|(path, _)| name_key(stem(path))));
        } else if !classes.contains_key(&names[0]) {
            let mut known: Vec<_> = classes.iter().collect();
            known.sort_by_cached_key(|(key, _)| {
                Reverse((strsim::jaro_winkler(key, &names[0]) * 1e6) as u32)
            });
            let closest: Vec<_> = known
                .iter()
                .take(5)
                .map(|(_, (name, _))| name.as_str())
                .collect();
            let hint = match closest[..] {
                [] => "give notes a `type` or `categories` property".to_owned(),
                _ => format!("the closest are `{}`", closest.join("`, `")),
            };
            return Err(Error::bad_request(
                format!("no class `{class}` in this vault"),
                hint,
            ));
        }
        let members = names
            .iter()
            .filter_map(|name| classes.get(name))
            .flat_map(|(_, notes)| notes);
        Ok(members.map(|note| note.path.as_str()).collect())
    }

    /// By [`name_key`], each class's name and notes. A template states a class without being of it.
    fn classes(&self) -> Result<BTreeMap<String, (String, Vec<&NoteMeta>)>> {
        let gate = self.searcher.gate();
        let properties = self.properties()?;
        let mut classes: BTreeMap<String, (String, Vec<&NoteMeta>)> = BTreeMap::new();
        for note in self
            .catalog
            .notes_within("")
            .filter(|note| !self.config.is_template(&note.path))
        {
            let stated = properties
                .get(&note.id)
                .map(|properties| classes_of(properties, &note.path, gate));
            for class in stated
                .into_iter()
                .flatten()
                .filter(|_| self.visible(note.id).is_some())
            {
                classes
                    .entry(name_key(&class))
                    .or_insert((class, Vec::new()))
                    .1
                    .push(note);
            }
        }
        Ok(classes)
    }

    fn relation_graph(&self) -> Result<Graph> {
        let source = Source::written(self);
        let edges = source.relations()?;
        source.graph(Vec::new(), edges)
    }
}
