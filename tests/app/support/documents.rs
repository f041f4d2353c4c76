//! Reading a document's JSON.

use super::{Api, Value, text};

/// `path` is an item's, and may end in a query.
#[track_caller]
pub fn sections(api: &Api, path: &str) -> Vec<Value> {
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    api.get(&format!("{path}/document?{query}"))["sections"].as_array().unwrap().clone()
}

fn blocks(sections: &[Value]) -> impl Iterator<Item = &Value> {
    sections.iter().flat_map(|section| section["blocks"].as_array().unwrap())
}

/// These columns of the table with this caption, as a line for each row.
pub fn lines(sections: &[Value], caption: &str, columns: &[usize]) -> Vec<String> {
    let tables = blocks(sections).filter(|block| block["caption"] == caption && block["type"] == "table");
    let line =
        |row: &Value| columns.iter().map(|column| text(&row[column]["text"])).collect::<Vec<_>>().join(" | ");
    tables.flat_map(|table| table["rows"].as_array().unwrap()).map(line).collect()
}

pub fn column(sections: &[Value], caption: &str, column: usize) -> Vec<String> {
    lines(sections, caption, &[column])
}

/// The values of the last fact with this label.
pub fn fact(sections: &[Value], label: &str) -> String {
    let facts = blocks(sections).filter_map(|block| block["facts"].as_array()).flatten();
    let values =
        facts.filter(|fact| fact["label"] == label).last().and_then(|fact| fact["values"].as_array());
    values.into_iter().flatten().map(|cell| text(&cell["text"])).collect::<Vec<_>>().join(" ")
}

pub fn sentences(sections: &[Value]) -> Vec<String> {
    blocks(sections).filter(|block| block["type"] == "sentence").map(|block| text(&block["text"])).collect()
}

/// A day in UTC, as the API takes it and as documents show it.
pub fn day(from_today: i64) -> (String, String) {
    let day = chrono::Utc::now().date_naive() + chrono::TimeDelta::days(from_today);
    (day.to_string(), day.format("%-d %b %Y").to_string())
}
