//! Requirements in Markdown, each under a heading that starts with its key.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, HeadingLevel, Tag};
use regex::Regex;

use super::collect::{self, Collector};
use super::{Entry, files};
use crate::error::Result;

/// A key without a hyphen, such as `R1`, needs brackets or a colon to tell it from a word.
static KEYED: LazyLock<Regex> = LazyLock::new(|| {
    let (word, number) =
        (r"\p{L}[\p{L}\d_.-]*\d[a-z]?", r"\p{Lu}[\p{Lu}\d_-]*[-_]\p{Lu}*\d+(?:[._-]\d+)*[a-z]?");
    Regex::new(&format!(r"^(?:\[({word})\]|({word}):|({number})\.?(?:\s|$))[\s:–—-]*(.*)$"))
        .expect("a valid pattern")
});

pub struct Heading {
    level: HeadingLevel,
    range: Range<usize>,
    key: String,
    title: String,
}

/// The headings that are items: those with keys, and those above them. None if there are none.
pub fn headings(text: &str) -> Option<Vec<Heading>> {
    if !text.starts_with('#') && !["\n#", "\n==", "\n--"].iter().any(|mark| text.contains(mark)) {
        return None;
    }
    let (mut all, mut depth, start) = (vec![], 0, front_matter(text));
    for (event, range) in collect::markdown_events(&text[start..]).into_offset_iter() {
        if let (Event::Start(Tag::Heading { level, .. }), 0) = (&event, depth) {
            let range = start + range.start..start + range.end;
            let words = collect::block_words(&text[range.clone()]).join(" ");
            let (key, title) = KEYED.captures(&words).map_or(("", &*words), |parts| {
                let (_, [key, title]) = parts.extract();
                (key, title)
            });
            all.push(Heading { level: *level, range, key: key.into(), title: title.into() });
        }
        depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
    }
    // In CSV, a heading lies within the quotes of a cell.
    let before = &text[..all.iter().find(|heading| !heading.key.is_empty())?.range.start];
    if before.matches('"').count() % 2 == 1 && !text[start..].trim_start().starts_with('#') {
        return None;
    }
    let (mut is_item, mut open) = (vec![true; all.len()], Vec::<usize>::new());
    for (index, heading) in all.iter().enumerate() {
        open.retain(|outer| all[*outer].level < heading.level);
        if heading.key.is_empty() {
            is_item[index] = open.iter().all(|outer| all[*outer].key.is_empty());
        } else {
            open.iter().for_each(|outer| is_item[*outer] = true);
        }
        open.push(index);
    }
    Some(all.into_iter().zip(is_item).filter_map(|(heading, is_item)| is_item.then_some(heading)).collect())
}

fn front_matter(text: &str) -> usize {
    const FENCE: &str = "\n---\n";
    text.find(FENCE).filter(|_| text.starts_with("---\n")).map_or(0, |end| end + FENCE.len())
}

pub fn read(text: &str, headings: &[Heading], found: &mut Collector) -> Result<()> {
    if headings.first().is_some_and(|first| !text[..first.range.start].trim().is_empty()) {
        found.doubt("Line 1", "The text above the first heading is left out.");
    }
    let (mut open, mut line, mut counted) = (Vec::<(HeadingLevel, usize)>::new(), 1, 0);
    for (index, heading) in headings.iter().enumerate() {
        line += text[counted..heading.range.start].matches('\n').count();
        counted = heading.range.start;
        open.retain(|(level, _)| *level < heading.level);
        let parent = open.last().map(|(_, parent)| *parent);
        let mut entry =
            Entry { place: format!("Line {line}"), id: heading.key.clone(), parent, ..Entry::default() };
        let body =
            &text[heading.range.end..headings.get(index + 1).map_or(text.len(), |next| next.range.start)];
        for event in collect::markdown_events(body) {
            if let Event::Start(Tag::Image { dest_url, .. }) = event
                && !dest_url.contains(':')
            {
                found.doubt(&entry.place, files::missing(&dest_url));
            }
        }
        entry.put("title", &heading.title);
        entry.put("text", body);
        entry.put("heading", if heading.key.is_empty() { "yes" } else { "" });
        open.push((heading.level, found.add(entry)?));
    }
    Ok(())
}
