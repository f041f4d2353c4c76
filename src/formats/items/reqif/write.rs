//! Requirements as one ReqIF 1.2 file.

use std::collections::{BTreeMap, BTreeSet};

use xxhash_rust::xxh3::xxh3_128;

use super::xhtml::{self, escaped};
use super::{MARKDOWN, TOOL};
use crate::error::{Error, Result};
use crate::formats::items::Entry;
use crate::text;

/// Each level takes two elements, and XML is read to a depth of 200.
const DEPTH_LIMIT: usize = 90;
const TYPES: [&str; 2] = ["Requirement", "Heading"];
const OWN: [&str; 6] = ["ReqIF.ForeignID", "ReqIF.Name", "ReqIF.ChapterName", "Priority", "Tags", MARKDOWN];

struct Writer<'a> {
    title: &'a str,
    time: String,
    xml: String,
}

/// `time` is in the form of RFC 3339.
pub fn write(title: &str, time: &str, entries: &[Entry]) -> Result<Vec<u8>> {
    let mut writer = Writer { title, time: escaped(time), xml: String::new() };
    let (identifier, name, time) = (writer.identifier("header"), escaped(title), escaped(time));
    writer.xml = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<REQ-IF xmlns="http://www.omg.org/spec/ReqIF/20110401/reqif.xsd" xmlns:xhtml="http://www.w3.org/1999/xhtml">
<THE-HEADER><REQ-IF-HEADER IDENTIFIER="{identifier}">
<CREATION-TIME>{time}</CREATION-TIME>
<REQ-IF-TOOL-ID>{TOOL}</REQ-IF-TOOL-ID>
<REQ-IF-VERSION>1.0</REQ-IF-VERSION>
<SOURCE-TOOL-ID>{TOOL}</SOURCE-TOOL-ID>
<TITLE>{name}</TITLE>
</REQ-IF-HEADER></THE-HEADER>
<CORE-CONTENT><REQ-IF-CONTENT>
"#
    );
    writer.types(entries);
    writer.xml += "<SPEC-OBJECTS>\n";
    entries.iter().for_each(|entry| writer.object(entry));
    writer.xml += "</SPEC-OBJECTS>\n<SPECIFICATIONS>\n";
    writer.open("SPECIFICATION", "specification", title, "");
    writer.refer("TYPE", "SPECIFICATION-TYPE", "document");
    let mut children = BTreeMap::<_, Vec<_>>::new();
    for (index, entry) in entries.iter().enumerate() {
        children
            .entry(entry.parent.filter(|parent| *parent < entries.len()))
            .or_default()
            .push((index, entry));
    }
    writer.hierarchy(&children, None, 0)?;
    writer.xml += "</SPECIFICATION>\n</SPECIFICATIONS>\n</REQ-IF-CONTENT></CORE-CONTENT>\n</REQ-IF>\n";
    Ok(writer.xml.into_bytes())
}

impl Writer<'_> {
    /// The same in every export of a project, so that another tool updates what it has.
    fn identifier(&self, what: &str) -> String {
        format!("_{:032x}", xxh3_128(format!("{}\0{what}", self.title).as_bytes()))
    }

    fn open(&mut self, element: &str, what: &str, name: &str, more: &str) {
        let (identifier, name, time) = (self.identifier(what), escaped(name), &self.time);
        self.xml += &format!(
            r#"<{element} IDENTIFIER="{identifier}" LAST-CHANGE="{time}" LONG-NAME="{name}"{more}>"#
        );
    }

    fn refer(&mut self, role: &str, element: &str, what: &str) {
        let identifier = self.identifier(what);
        self.xml += &format!("<{role}><{element}-REF>{identifier}</{element}-REF></{role}>");
    }

    fn types(&mut self, entries: &[Entry]) {
        self.xml += "<DATATYPES>\n";
        self.open(
            "DATATYPE-DEFINITION-STRING",
            "STRING",
            "String",
            &format!(r#" MAX-LENGTH="{}""#, text::PROSE_LIMIT),
        );
        self.xml += "</DATATYPE-DEFINITION-STRING>\n";
        self.open("DATATYPE-DEFINITION-XHTML", "XHTML", "Rich text", "");
        self.xml += "</DATATYPE-DEFINITION-XHTML>\n</DATATYPES>\n<SPEC-TYPES>\n";
        let others: BTreeSet<&str> =
            entries.iter().flat_map(|entry| &entry.others).map(|(name, _)| &**name).collect();
        for kind in TYPES {
            self.open("SPEC-OBJECT-TYPE", kind, kind, "");
            self.xml += "<SPEC-ATTRIBUTES>\n";
            let own =
                OWN.map(|name| ("STRING", "own", name)).into_iter().chain([("XHTML", "own", "ReqIF.Text")]);
            for (datatype, group, name) in own.chain(others.iter().map(|name| ("STRING", "other", *name))) {
                self.open(
                    &format!("ATTRIBUTE-DEFINITION-{datatype}"),
                    &format!("{kind} {group} {name}"),
                    name,
                    "",
                );
                self.refer("TYPE", &format!("DATATYPE-DEFINITION-{datatype}"), datatype);
                self.xml += &format!("</ATTRIBUTE-DEFINITION-{datatype}>\n");
            }
            self.xml += "</SPEC-ATTRIBUTES></SPEC-OBJECT-TYPE>\n";
        }
        self.open("SPECIFICATION-TYPE", "document", "Document", "");
        self.xml += "</SPECIFICATION-TYPE>\n</SPEC-TYPES>\n";
    }

    fn object(&mut self, entry: &Entry) {
        let (is_heading, title, text) =
            (!entry.field("heading").is_empty(), entry.field("title"), entry.field("text"));
        let kind = TYPES[usize::from(is_heading)];
        self.open("SPEC-OBJECT", &format!("object {}", entry.id), title, "");
        self.refer("TYPE", "SPEC-OBJECT-TYPE", kind);
        self.xml += "<VALUES>\n";
        let own = [
            Some(&*entry.id),
            (!is_heading).then_some(title),
            is_heading.then_some(title),
            Some(entry.field("priority")),
            Some(entry.field("tags")),
            // A reader would look for the file that a link names.
            (text.contains("](") || xhtml::read_back(text).as_deref() != Some(text)).then_some(text),
        ];
        let own = OWN.into_iter().zip(own).filter_map(|(name, value)| Some(("own", name, value?)));
        for (group, name, value) in
            own.chain(entry.others.iter().map(|(name, value)| ("other", &**name, &**value)))
        {
            self.xml += &format!(r#"<ATTRIBUTE-VALUE-STRING THE-VALUE="{}">"#, escaped(value));
            self.refer("DEFINITION", "ATTRIBUTE-DEFINITION-STRING", &format!("{kind} {group} {name}"));
            self.xml += "</ATTRIBUTE-VALUE-STRING>\n";
        }
        self.xml += "<ATTRIBUTE-VALUE-XHTML>";
        self.refer("DEFINITION", "ATTRIBUTE-DEFINITION-XHTML", &format!("{kind} own ReqIF.Text"));
        self.xml += &xhtml::render(text);
        self.xml += "</ATTRIBUTE-VALUE-XHTML>\n</VALUES></SPEC-OBJECT>\n";
    }

    fn hierarchy(
        &mut self,
        children: &BTreeMap<Option<usize>, Vec<(usize, &Entry)>>,
        parent: Option<usize>,
        depth: usize,
    ) -> Result<()> {
        let Some(entries) = children.get(&parent) else { return Ok(()) };
        if depth == DEPTH_LIMIT {
            return Err(Error::TooLarge(format!("Requirements are nested over {DEPTH_LIMIT} deep.")));
        }
        self.xml += "<CHILDREN>\n";
        for (index, entry) in entries {
            self.open("SPEC-HIERARCHY", &format!("node {}", entry.id), &entry.id, "");
            self.refer("OBJECT", "SPEC-OBJECT", &format!("object {}", entry.id));
            self.hierarchy(children, Some(*index), depth + 1)?;
            self.xml += "</SPEC-HIERARCHY>\n";
        }
        self.xml += "</CHILDREN>";
        Ok(())
    }
}
