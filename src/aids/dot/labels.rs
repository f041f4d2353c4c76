//! Labels as one line of plain text.

use std::collections::BTreeMap;

use super::{Node, Value};
use crate::text;

const LABEL_LIMIT: usize = 1_000;

pub fn plain(value: &Value) -> String {
    if value.is_html {
        let parts = value.text.split('<').map(|part| part.split_once('>').map_or(part, |(_, after)| after));
        let bare = parts.collect::<Vec<_>>().join(" ").replace("&nbsp;", " ");
        tidy(&quick_xml::escape::unescape(&bare).unwrap_or(bare.as_str().into()))
    } else {
        tidy(&fields(&value.text, "", false).concat())
    }
}

/// Its label, and for a record the text of each field that has a port.
pub fn of_node(node: &Node) -> (Option<String>, BTreeMap<String, String>) {
    let mut ports = BTreeMap::new();
    // Graphviz writes `\N`, which means the name, as the default label.
    let label = node.attributes.get("label").filter(|value| value.text != "\\N").map(|value| {
        if value.is_html {
            return plain(value);
        }
        let mut body = vec![];
        for field in fields(&value.text, &node.name, node.attributes.has("shape", "record")) {
            match field.trim_start().strip_prefix('\0').and_then(|rest| rest.split_once('>')) {
                Some((port, text)) => drop(ports.insert(port.trim().to_owned(), tidy(text))),
                None => body.push(field),
            }
        }
        let body = tidy(&body.join(" "));
        if body.is_empty() { tidy(&Vec::from_iter(ports.values().cloned()).join(" ")) } else { body }
    });
    (label, ports)
}

/// Resolves escapes. In a record it also splits the fields, and puts NUL for the `<` that opens a port.
fn fields(label: &str, name: &str, is_record: bool) -> Vec<String> {
    let (mut fields, mut field, mut name) = (vec![], String::new(), Some(name));
    let mut letters = label.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => match letters.next() {
                Some('n' | 'l' | 'r') => field.push(' '),
                Some('N') => field.extend(name.take()),
                other => field.extend(other),
            },
            '{' | '}' | '|' if is_record => fields.push(std::mem::take(&mut field)),
            '<' if is_record => field.push('\0'),
            _ => field.push(letter),
        }
    }
    fields.push(field);
    fields
}

pub fn tidy(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    text::cut_middle(&line, LABEL_LIMIT, "…").into()
}
