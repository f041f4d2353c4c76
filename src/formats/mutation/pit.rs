//! PIT's `mutations.xml`.

use std::io::BufRead;

use super::{Mutant, Mutation};
use crate::error::Result;
use crate::formats::tidy;
use crate::formats::xml::{self, Element, Path, Visitor};

pub fn read(input: impl BufRead, mutation: &mut Mutation) -> Result<()> {
    xml::walk(input, &mut Reader { mutation, detected: None, fields: Default::default() })
}

const FIELDS: [&str; 8] = [
    "sourceFile",
    "mutatedClass",
    "mutatedMethod",
    "methodDescription",
    "lineNumber",
    "mutator",
    "index",
    "description",
];

struct Reader<'a> {
    mutation: &'a mut Mutation,
    detected: Option<bool>,
    fields: [String; FIELDS.len()],
}

impl Visitor for Reader<'_> {
    fn start(&mut self, element: Element) -> Result<()> {
        if element.name() == "mutation" {
            self.fields.iter_mut().for_each(String::clear);
            self.detected = super::is_detected(&element.attribute("status")?)?;
        }
        Ok(())
    }

    fn text(&mut self, path: &Path, text: &str) {
        let [name] = path.last();
        if let Some(index) = FIELDS.iter().position(|field| *field == name) {
            tidy::collect(&mut self.fields[index], text);
        }
    }

    fn end(&mut self, path: &Path) -> Result<()> {
        let (["mutation"], Some(detected)) = (path.last(), self.detected) else { return Ok(()) };
        let [source, class, method, signature, line, mutator, index, description] =
            self.fields.each_ref().map(|field| field.trim());
        let package = class.rfind('.').map_or("", |dot| &class[..=dot]);
        let file = package.replace('.', "/") + source;
        let change = [class, method, signature, mutator, index].join(" ");
        let description =
            if description.is_empty() { mutator.rsplit('.').next().unwrap_or_default() } else { description };
        let mutant = Mutant { file: &file, line: line.parse().ok(), change: &change, detected };
        self.mutation.add(mutant, || format!("{method}: {description}"))
    }
}
