//! What relations mean: their inverses, and whether they carry along a chain.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The built-in hierarchies: the name that points up, and the one that points down.
const HIERARCHIES: [(&str, &str); 4] = [
    ("up", "down"),
    ("parent", "child"),
    ("is-a", "has-kind"),
    ("part-of", "has-part"),
];

/// The other built-in relations: name, inverse, transitive.
const LATERAL: [(&str, &str, bool); 3] = [
    ("next", "prev", false),
    ("same", "same", true),
    ("related", "related", false),
];

/// Other spellings of built-in names.
const SYNONYMS: [(&str, &str); 5] = [
    ("parents", "parent"),
    ("children", "child"),
    ("previous", "prev"),
    ("isa", "is-a"),
    ("partof", "part-of"),
];

/// The form in which relation names are compared: `Part of`, `part_of` and `part-of` are one name.
pub fn relation_key(name: &str) -> String {
    let words: Vec<_> = name
        .split([' ', '_', '-'])
        .filter(|word| !word.is_empty())
        .collect();
    let key = words.join("-").to_lowercase();
    SYNONYMS
        .iter()
        .find(|(spelling, _)| *spelling == key)
        .map_or(key, |(_, name)| (*name).to_owned())
}

/// A kind of typed link.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Relation {
    /// The property or inline field that states it.
    pub name: String,
    /// The name that states it from the other end. A relation that is its own inverse is symmetric.
    pub inverse: Option<String>,
    /// Whether it holds from A to C when it holds from A to B and from B to C.
    pub transitive: bool,
}

/// The relations that have a meaning beyond their name. Any other name is a plain, one-step relation.
#[derive(Debug, Clone)]
pub struct Ontology {
    relations: Vec<Relation>,
}

impl Default for Ontology {
    fn default() -> Self {
        Self::new([])
    }
}

impl Ontology {
    /// The built-in relations and `declared`. A declaration replaces a built-in that uses either of its names.
    pub fn new(declared: impl IntoIterator<Item = Relation>) -> Self {
        let built_in = HIERARCHIES
            .into_iter()
            .map(|(up, down)| (up, down, true))
            .chain(LATERAL)
            .map(|(name, inverse, transitive)| Relation {
                name: name.into(),
                inverse: Some(inverse.into()),
                transitive,
            });
        let mut relations: Vec<Relation> = Vec::new();
        for relation in declared.into_iter().chain(built_in) {
            let name = relation_key(&relation.name);
            let inverse = relation.inverse.as_deref().map(relation_key);
            let is_known = |key: &str| relations.iter().any(|known| known.is_named(key));
            if !is_known(&name) && !inverse.as_deref().is_some_and(is_known) {
                relations.push(Relation {
                    name,
                    inverse,
                    transitive: relation.transitive,
                });
            }
        }
        Self { relations }
    }

    /// Declared relations, then the built-in ones.
    pub fn relations(&self) -> &[Relation] {
        &self.relations
    }

    /// What `name` means, read from its own end: for `down`, the inverse is `up`.
    pub fn get(&self, name: &str) -> Relation {
        let name = relation_key(name);
        match self
            .relations
            .iter()
            .find(|relation| relation.is_named(&name))
        {
            Some(known) if known.name == name => known.clone(),
            Some(known) => Relation {
                name,
                inverse: Some(known.name.clone()),
                transitive: known.transitive,
            },
            None => Relation {
                name,
                inverse: None,
                transitive: false,
            },
        }
    }

    /// The relations that a query for `name` means. `ancestors` and `descendants` span the built-in
    /// hierarchies, unless the vault declares those names itself.
    pub fn expand(&self, name: &str) -> Vec<Relation> {
        let relation = self.get(name);
        let declared = self
            .relations
            .iter()
            .any(|known| known.is_named(&relation.name));
        let mut relations: Vec<_> = match relation.name.as_str() {
            "ancestors" if !declared => HIERARCHIES.iter().map(|(up, _)| self.get(up)).collect(),
            "descendants" if !declared => {
                HIERARCHIES.iter().map(|(_, down)| self.get(down)).collect()
            }
            _ => Vec::new(),
        };
        relations.push(relation);
        relations
    }

    /// If `name` orders notes, the hierarchy's own name, and whether `name` points the same way.
    pub fn hierarchy(&self, name: &str) -> Option<(&str, bool)> {
        let key = relation_key(name);
        let relation = self
            .relations
            .iter()
            .find(|relation| relation.is_named(&key))?;
        let symmetric = relation.inverse.as_ref() == Some(&relation.name);
        (relation.transitive && !symmetric).then(|| (relation.name.as_str(), relation.name == key))
    }
}

impl Relation {
    fn is_named(&self, key: &str) -> bool {
        self.name == key || self.inverse.as_deref() == Some(key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relation_reads_from_either_end() {
        let child = Ontology::default().get("Children");
        assert_eq!(
            child,
            Relation {
                name: "child".into(),
                inverse: Some("parent".into()),
                transitive: true
            }
        );
        assert_eq!(Ontology::default().get("director").inverse, None);
    }

    #[test]
    fn a_declaration_replaces_a_built_in() {
        let declared = Relation {
            name: "Parent".into(),
            inverse: Some("offspring".into()),
            transitive: false,
        };
        let ontology = Ontology::new([declared]);
        assert_eq!(ontology.get("offspring").inverse.as_deref(), Some("parent"));
        assert_eq!(ontology.get("child").inverse, None);
        assert_eq!(ontology.hierarchy("parent"), None);
    }
}
