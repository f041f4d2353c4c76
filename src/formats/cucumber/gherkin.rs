//! What Cucumber Messages say of the scenarios before any is run.

use std::rc::Rc;

use foldhash::HashMap;
use serde::Deserialize;

use super::{TAG_LIMIT, Tag};
use crate::formats::draft::Draft;
use crate::formats::json::{Capped, Text};
use crate::formats::tidy;
use crate::results::Outcome;

#[derive(Deserialize)]
pub struct Document {
    feature: Option<Node>,
}

/// A feature, a rule, a background, a scenario, or anything in one.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Node {
    id: String,
    #[serde(alias = "value")]
    name: Text,
    keyword: Text,
    tags: Capped<Tag, TAG_LIMIT>,
    #[serde(alias = "background", alias = "rule")]
    scenario: Option<Box<Node>>,
    children: Vec<Node>,
    steps: Vec<Node>,
    #[serde(alias = "tableBody")]
    examples: Vec<Node>,
    cells: Vec<Node>,
}

/// A scenario, or one example of an outline, as it is to be run.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Pickle {
    pub id: String,
    uri: Text,
    #[serde(alias = "text")]
    name: Text,
    tags: Capped<Tag, TAG_LIMIT>,
    steps: Vec<Pickle>,
    ast_node_ids: Vec<String>,
}

struct Feature {
    name: String,
    tags: Vec<Tag>,
}

#[derive(Default)]
pub struct Scenarios {
    /// By id: a scenario's name, a step's keyword, or the values of an example.
    words: HashMap<String, (Rc<Feature>, String)>,
    pickles: HashMap<String, Pickle>,
    steps: HashMap<String, String>,
}

impl Scenarios {
    pub fn add_document(&mut self, document: Document) {
        if let Some(Node { name, tags, children, .. }) = document.feature {
            let feature = Rc::new(Feature { name: tidy::name(&name), tags: tags.0 });
            children.into_iter().for_each(|child| self.add_node(&feature, child));
        }
    }

    fn add_node(&mut self, feature: &Rc<Feature>, node: Node) {
        let Node { id, name, scenario, children, steps, examples, cells, .. } = node;
        let values: Vec<&str> = cells.iter().map(|cell| &*cell.name).collect();
        self.words.insert(
            id,
            (feature.clone(), tidy::name(&if values.is_empty() { name.0 } else { values.join(", ") })),
        );
        self.words
            .extend(steps.into_iter().map(|step| (step.id, (feature.clone(), tidy::name(&step.keyword)))));
        for inner in scenario.map(|inner| *inner).into_iter().chain(children).chain(examples) {
            self.add_node(feature, inner);
        }
    }

    pub fn add_pickle(&mut self, mut pickle: Pickle) {
        for step in std::mem::take(&mut pickle.steps) {
            let keyword = self.source(&step, 0).map_or("", |(_, keyword)| keyword);
            let text = tidy::name(&[keyword, " ", &step.name].concat());
            self.steps.insert(step.id, text);
        }
        pickle.name.0 = tidy::name(&pickle.name);
        pickle.uri.0 = tidy::name(tidy::portable(&pickle.uri));
        self.pickles.insert(pickle.id.clone(), pickle);
    }

    fn source(&self, pickle: &Pickle, index: usize) -> Option<&(Rc<Feature>, String)> {
        self.words.get(pickle.ast_node_ids.get(index)?)
    }

    pub fn step(&self, id: &str) -> Option<&str> {
        self.steps.get(id).map(String::as_str)
    }

    /// An example is named for its outline, with its values as parameters.
    pub fn draft(&self, pickle_id: &str) -> Option<Draft> {
        let pickle = self.pickles.get(pickle_id)?;
        let (group, name, tags) = match self.source(pickle, 0) {
            Some((feature, name)) => (&*feature.name, &**name, &*feature.tags),
            None => (&*pickle.uri, &*pickle.name, &[][..]),
        };
        let mut test = Draft::new(group, name, Outcome::Passed);
        test.parameters = Some(self.source(pickle, 1).map(|(_, values)| values.clone()).unwrap_or_default());
        super::add_tags(&mut test, tags, &pickle.tags.0);
        Some(test)
    }
}
