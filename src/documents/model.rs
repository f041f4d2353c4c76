//! What a document is made of, whatever it is rendered to. Reviews store it as JSON for good, so a new
//! field needs a default, and none may be renamed.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::aids::Diagram;
use crate::approvals::State;
use crate::charts::{self, Chart};
use crate::error::Result;
use crate::items::{Item, Kind};
use crate::text;
use crate::verdicts::{Reason, Tally, Verdict};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Document {
    /// Its project's name.
    pub project: String,
    /// Its name in the standard.
    pub kind: String,
    pub key: String,
    pub title: String,
    pub revision: i32,
    pub state: State,
    /// The past instant at which it is read, in words.
    pub as_of: Option<String>,
    pub completeness: Completeness,
    /// What a reader should see first: for a summary, its verdict.
    pub front: Vec<Block>,
    pub sections: Vec<Composed>,
    /// The item's short fields, which its identifier section shows.
    #[serde(skip)]
    pub facts: Vec<Fact>,
}

impl Document {
    /// Whatever has not been approved says that it is a draft.
    pub fn standing(&self) -> &'static str {
        match self.state {
            State::Approved => "Approved",
            State::Superseded => "Approved, and since superseded",
            State::InReview => "Draft, in review",
            State::Rejected => "Draft, rejected",
            State::Draft | State::Lapsed => "Draft",
        }
    }

    /// Where signatures stand: under Approvals, or with the identifier if the standard has no such section.
    pub fn add_to_approvals(&mut self, blocks: impl IntoIterator<Item = Block>) {
        let place = self.sections.iter().position(Composed::is_approvals).unwrap_or(0);
        self.sections[place].blocks.extend(blocks);
    }

    /// For a reader who cannot follow links into the project.
    pub fn without_links(self) -> Result<Self> {
        Ok(serde_json::from_value(without_paths(serde_json::to_value(self)?))?)
    }

    /// What a header on paper says of it.
    pub fn identity(&self) -> String {
        let as_of = self.as_of.as_ref().map_or_else(String::new, |as_of| format!(" · {as_of}"));
        format!("{}, revision {} · {}{as_of}", self.key, self.revision, self.standing())
    }
}

/// Empties each `path` in a document's JSON.
pub fn without_paths(mut json: Value) -> Value {
    let mut pending = vec![&mut json];
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(entries) => pending.extend(entries),
            Value::Object(fields) => {
                fields.remove("path");
                pending.extend(fields.values_mut());
            }
            _ => {}
        }
    }
    json
}

/// Of the sections between the identifier and the approvals.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Completeness {
    /// Those with written text, or with something from the records.
    pub filled: usize,
    pub total: usize,
}

impl Completeness {
    pub fn of(sections: &[Composed]) -> Self {
        let counted = sections.iter().filter(|section| section.field.is_some() && !section.is_approvals());
        Self { filled: counted.clone().filter(|section| !section.is_empty()).count(), total: counted.count() }
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Section)]
pub struct Composed {
    pub title: String,
    /// The item's field that holds `text`.
    pub field: Option<String>,
    /// What belongs in it.
    pub help: String,
    /// Markdown.
    pub text: String,
    /// What is derived from the records.
    pub blocks: Vec<Block>,
}

impl Composed {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.blocks.is_empty()
    }

    fn is_approvals(&self) -> bool {
        self.field.as_deref() == Some("approvals")
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block {
    Headline {
        text: String,
        good: bool,
    },
    Sentence {
        text: String,
    },
    /// Markdown.
    Prose {
        text: String,
    },
    Facts {
        facts: Vec<Fact>,
    },
    /// `path` leads to the rows behind the counts.
    Counts {
        caption: String,
        counts: Tally,
        #[serde(default)]
        path: String,
    },
    /// A bar for each of some groups.
    Chart {
        caption: String,
        groups: Vec<Group>,
    },
    Plot {
        chart: Chart,
    },
    Diagram {
        diagram: Diagram,
    },
    /// `more` says what was left out of a long table.
    Table {
        caption: String,
        columns: Vec<String>,
        rows: Vec<Vec<Cell>>,
        more: Option<Cell>,
    },
}

impl Block {
    pub fn sentence(text: impl Into<String>) -> Self {
        Self::Sentence { text: text.into() }
    }

    /// Those of the facts that have a value, if any has.
    pub fn facts(facts: impl IntoIterator<Item = Fact>) -> Option<Self> {
        let facts: Vec<Fact> = facts.into_iter().filter(|fact| !fact.values.is_empty()).collect();
        (!facts.is_empty()).then_some(Self::Facts { facts })
    }

    /// A table, unless it has no rows.
    pub fn table(
        caption: impl Into<String>,
        columns: &[&str],
        rows: impl IntoIterator<Item = impl Into<Vec<Cell>>>,
    ) -> Option<Self> {
        let rows: Vec<Vec<Cell>> = rows.into_iter().map(Into::into).collect();
        (!rows.is_empty()).then(|| Self::Table {
            caption: caption.into(),
            columns: columns.iter().map(ToString::to_string).collect(),
            rows,
            more: None,
        })
    }

    /// A chart, unless it has no points.
    pub fn plot(chart: Chart) -> Option<Self> {
        (!chart.points.is_empty()).then_some(Self::Plot { chart })
    }

    /// A diagram, unless it is too large to draw.
    pub fn diagram(diagram: &Diagram) -> Option<Self> {
        charts::diagram::svg(diagram).map(|_| Self::Diagram { diagram: diagram.clone() })
    }

    /// The caption and the lines, header first, of a table or of a chart's data.
    pub fn sheet(&self) -> Option<(&str, Vec<Vec<String>>)> {
        match self {
            Self::Table { caption, columns, rows, more } => {
                let lines = rows.iter().map(|row| row.iter().map(super::workbook::shown).collect());
                let more = more.iter().map(|more| {
                    let mut line = vec![more.text.clone()];
                    line.resize(columns.len(), String::new());
                    line
                });
                Some((caption, [columns.clone()].into_iter().chain(lines).chain(more).collect()))
            }
            Self::Plot { chart } => Some((&chart.title, chart.lines().collect())),
            _ => None,
        }
    }

    /// Says so if the table shows only some of `total` rows, which are all at `path`.
    pub fn out_of(mut self, total: usize, path: String) -> Self {
        if let Self::Table { rows, more, .. } = &mut self {
            *more =
                (total > rows.len()).then(|| Cell::link(format!("and {} more", total - rows.len()), path));
        }
        self
    }
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Group {
    pub name: Cell,
    pub counts: Tally,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Fact {
    pub label: String,
    pub values: Vec<Cell>,
}

impl Fact {
    pub fn new(label: &str, values: impl IntoIterator<Item = Cell>) -> Self {
        Self { label: label.into(), values: values.into_iter().collect() }
    }
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Cell {
    pub text: String,
    pub style: Style,
    /// The page that it leads to, within the project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The same text with its links, if it says why.
    #[serde(skip)]
    pub reason: Option<Reason>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    Plain,
    Markdown,
    Key,
    /// A verdict or an outcome, by its name.
    Status,
    /// RFC 3339.
    Time,
}

impl Cell {
    pub fn new(style: Style, text: impl ToString) -> Self {
        Self { text: text.to_string(), style, path: None, reason: None }
    }

    pub fn plain(text: impl ToString) -> Self {
        Self::new(Style::Plain, text)
    }

    pub fn reason(reason: Reason) -> Self {
        Self { reason: Some(reason.clone()), ..Self::plain(reason) }
    }

    pub fn optional(text: Option<impl ToString>) -> Self {
        Self::plain(text.map(|text| text.to_string()).unwrap_or_default())
    }

    pub fn link(text: impl ToString, path: String) -> Self {
        Self { path: Some(path), ..Self::plain(text) }
    }

    pub fn key(kind: Kind, key: &str) -> Self {
        Self { path: Some(kind.path(key)), ..Self::new(Style::Key, key) }
    }

    pub fn item(item: &Item) -> Self {
        Self::key(item.kind, &item.key)
    }

    /// A title or a message, short enough for a row.
    pub fn brief(text: &str) -> Self {
        Self::plain(text::cut_middle(text, 300, "…"))
    }

    pub fn verdict(verdict: Option<Verdict>) -> Self {
        verdict.map_or(Self::plain(""), |verdict| Self::new(Style::Status, verdict))
    }

    /// A value of a choice, in words.
    pub fn label(choice: Option<impl ToString>) -> Self {
        Self::optional(choice.map(|choice| text::label(&choice.to_string())))
    }

    pub fn day(day: Option<chrono::NaiveDate>) -> Self {
        Self::optional(day.map(text::day))
    }

    pub fn time(time: chrono::DateTime<chrono::Utc>) -> Self {
        Self::new(Style::Time, time.to_rfc3339_opts(chrono::SecondsFormat::Micros, true))
    }

    pub fn instant(&self) -> chrono::DateTime<chrono::Utc> {
        self.text.parse().unwrap_or_default()
    }
}
