//! The attribute values of a ReqIF object, under the names of their definitions.

use foldhash::{HashMap, HashSet};

use crate::formats::items::tree::Node;
use crate::formats::items::{collect, html};

/// All that has an `IDENTIFIER`, by it.
#[derive(Default)]
pub struct Index<'a>(HashMap<&'a str, &'a Node>);

pub struct Value<'a> {
    pub name: &'a str,
    pub text: String,
    pub is_html: bool,
    /// False if only the object's type names it.
    pub is_given: bool,
}

impl Value<'_> {
    pub fn is_blank(&self) -> bool {
        let is_bare = |part: &str| !part.starts_with("img ") && part.trim_end().ends_with('>');
        self.text.is_empty() || (self.is_html && self.text.split('<').skip(1).all(is_bare))
    }

    /// Without its formatting.
    pub fn words(self) -> String {
        if self.is_html { collect::block_words(&html::markdown(&self.text)).join(" ") } else { self.text }
    }
}

/// The identifier in an element such as `<TYPE><SPEC-OBJECT-TYPE-REF>`.
pub fn reference<'a>(node: &'a Node, role: &str) -> &'a str {
    node.within(&[role]).first().map_or("", |reference| &reference.text)
}

impl<'a> Index<'a> {
    pub fn add(&mut self, node: &'a Node) {
        if !node.attribute("IDENTIFIER").is_empty() {
            self.0.entry(node.attribute("IDENTIFIER")).or_insert(node);
        }
        node.children.iter().for_each(|child| self.add(child));
    }

    pub fn get(&self, identifier: &str) -> Option<&'a Node> {
        self.0.get(identifier).copied()
    }

    pub fn name(&self, identifier: &'a str) -> &'a str {
        self.get(identifier)
            .map(|node| node.attribute("LONG-NAME"))
            .filter(|name| !name.is_empty())
            .unwrap_or(identifier)
    }

    /// Those that it gives, and then the rest of its type's, with their defaults or empty.
    pub fn values(&self, object: &'a Node) -> Vec<Value<'a>> {
        let given =
            object.within(&["VALUES"]).iter().map(|value| (reference(value, "DEFINITION"), Some(value)));
        let definitions =
            self.get(reference(object, "TYPE")).map_or(&[][..], |kind| kind.within(&["SPEC-ATTRIBUTES"]));
        let defaults = definitions.iter().map(|definition| {
            (definition.attribute("IDENTIFIER"), definition.within(&["DEFAULT-VALUE"]).first())
        });
        let mut seen = HashSet::default();
        let values = given.chain(defaults).filter(|(definition, _)| seen.insert(*definition));
        let values = values.map(|(definition, value)| Value {
            name: self.name(definition),
            text: value.map(|value| self.text(value)).unwrap_or_default(),
            is_given: value.is_some(),
            is_html: value.is_some_and(|value| value.name.ends_with("XHTML")),
        });
        values.collect()
    }

    fn text(&self, value: &'a Node) -> String {
        match (value.child("THE-VALUE"), value.child("VALUES")) {
            (Some(xhtml), _) => xhtml.text.to_string(),
            (_, Some(choices)) => {
                choices.children.iter().map(|choice| self.name(&choice.text)).collect::<Vec<_>>().join(", ")
            }
            _ => value.attribute("THE-VALUE").to_owned(),
        }
    }
}
