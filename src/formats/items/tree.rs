//! An XML file as a tree, for formats whose parts refer to one another.

use std::io::BufRead;
use std::rc::Rc;

use foldhash::HashSet;
use quick_xml::escape::escape;

use crate::error::{Error, Result};
use crate::formats::tidy;
use crate::formats::xml::{self, Element, Path, Visitor};

const ELEMENT_LIMIT: usize = 12_000_000;
/// All that any reader asks for.
const ATTRIBUTES: [&str; 9] =
    ["IDENTIFIER", "LONG-NAME", "THE-VALUE", "name", "title", "doc_id", "internalid", "classname", "time"];
const XHTML_ATTRIBUTES: [&str; 7] = ["href", "src", "alt", "title", "start", "colspan", "rowspan"];

#[derive(Default)]
pub struct Node {
    pub name: Rc<str>,
    attributes: Box<[(&'static str, Box<str>)]>,
    /// Trimmed. That of ReqIF's `THE-VALUE` is the XHTML in it, as HTML.
    pub text: Box<str>,
    pub children: Box<[Node]>,
}

impl Node {
    pub fn parse(input: impl BufRead) -> Result<Self> {
        let mut builder = Builder { open: vec![Open::default()], ..Builder::default() };
        xml::walk(input, &mut builder)?;
        match builder.open.pop().map(|top| <[Node; 1]>::try_from(top.children)) {
            Some(Ok([root])) => Ok(root),
            _ => Err(Error::Invalid("The file holds more than one XML document.".into())),
        }
    }

    pub fn attribute(&self, name: &str) -> &str {
        self.attributes.iter().find(|(found, _)| *found == name).map_or("", |(_, value)| value)
    }

    pub fn child(&self, name: &str) -> Option<&Node> {
        self.children.iter().find(|child| *child.name == *name)
    }

    /// The children of the element at the end of a path.
    pub fn within(&self, path: &[&str]) -> &[Node] {
        path.iter().try_fold(self, |node, name| node.child(name)).map_or(&[], |node| &node.children)
    }

    pub fn text_of(&self, child: &str) -> &str {
        self.child(child).map_or("", |child| &child.text)
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.children.is_empty()
    }
}

#[derive(Default)]
struct Open {
    attributes: Box<[(&'static str, Box<str>)]>,
    text: String,
    children: Vec<Node>,
}

#[derive(Default)]
struct Builder {
    open: Vec<Open>,
    names: HashSet<Rc<str>>,
    elements: usize,
    /// Within a `THE-VALUE`, what ends each open element of XHTML.
    end_tags: Option<Vec<String>>,
    /// The depth of an `object` that is a picture. What it holds is only a stand-in.
    picture: Option<usize>,
}

impl Builder {
    fn append(&mut self, text: &str) {
        if let Some(open) = self.open.last_mut().filter(|_| self.picture.is_none()) {
            open.text.push_str(text);
        }
    }

    /// Returns the tag that ends it.
    fn start_xhtml(&mut self, element: &Element) -> Result<String> {
        let name = element.name();
        if name == "object" {
            let [data, media_type, label] = element.attributes(["data", "type", "name"])?;
            let is_named = !label.is_empty() || data.starts_with("data:");
            let label = escape(if is_named { &label } else { tidy::file_name(&data) });
            let data = escape(&*data);
            if ["image/png", "image/jpeg", "image/gif", "image/webp"].contains(&&*media_type) {
                self.append(&format!("<img src=\"{data}\" alt=\"{label}\">"));
                self.picture.get_or_insert(element.path.depth());
            } else {
                let label = if label.is_empty() { "File" } else { &label };
                self.append(&format!("<a href=\"{data}\">{label}</a> "));
            }
            return Ok(String::new());
        }
        let values = element.attributes(XHTML_ATTRIBUTES)?;
        let given = XHTML_ATTRIBUTES.iter().zip(values).filter(|(_, value)| !value.is_empty());
        let attributes: String =
            given.map(|(name, value)| format!(" {name}=\"{}\"", escape(value))).collect();
        self.append(&format!("<{name}{attributes}>"));
        Ok(if ["br", "hr", "img", "col"].contains(&name) { String::new() } else { format!("</{name}>") })
    }
}

impl Visitor for Builder {
    fn start(&mut self, element: Element) -> Result<()> {
        self.elements += 1;
        if self.elements > ELEMENT_LIMIT {
            let limit = ELEMENT_LIMIT / 1_000_000;
            return Err(Error::TooLarge(format!(
                "The file has over {limit} million XML elements. Split it."
            )));
        }
        if self.end_tags.is_some() {
            let end_tag = self.start_xhtml(&element)?;
            self.end_tags.get_or_insert_default().push(end_tag);
            return Ok(());
        }
        let given = ATTRIBUTES.into_iter().zip(element.attributes(ATTRIBUTES)?);
        let attributes =
            given.filter(|(_, value)| !value.is_empty()).map(|(name, value)| (name, tidied(&value)));
        self.open.push(Open { attributes: attributes.collect(), ..Open::default() });
        self.end_tags = (element.name() == "THE-VALUE").then(Vec::new);
        Ok(())
    }

    fn text(&mut self, _: &Path, text: &str) {
        self.append(&if self.end_tags.is_some() { escape(text) } else { text.into() });
    }

    fn end(&mut self, path: &Path) -> Result<()> {
        if let Some(end_tag) = self.end_tags.as_mut().and_then(Vec::pop) {
            self.append(&end_tag);
            self.picture.take_if(|depth| *depth == path.depth());
            return Ok(());
        }
        self.end_tags = None;
        let [name] = path.last();
        let name = self.names.get(name).cloned().unwrap_or_else(|| name.into());
        self.names.insert(name.clone());
        if let Some((Open { attributes, text, children }, parent)) = self.open.pop().zip(self.open.last_mut())
        {
            parent.children.push(Node { name, attributes, text: tidied(&text), children: children.into() });
        }
        Ok(())
    }
}

fn tidied(text: &str) -> Box<str> {
    super::collect::plain(text.trim()).into()
}
