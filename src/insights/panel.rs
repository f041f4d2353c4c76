//! One figure, with all that it takes to trust it.

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::documents::model::Block;
use crate::gate::State;

#[derive(Serialize, ToSchema)]
pub struct Panel {
    #[serde(skip)]
    pub name: &'static str,
    pub title: String,
    /// For a criterion.
    pub state: Option<State>,
    /// What the figures mean.
    pub sentence: String,
    /// How they are worked out, and what they take for granted.
    pub assumptions: &'static str,
    /// The page with the rows behind them, within the project.
    pub path: String,
    /// The numbers, by name. Null means that there is no estimate.
    #[schema(value_type = Object)]
    pub figures: Value,
    /// Its charts and tables.
    pub blocks: Vec<Block>,
    /// Its share of a page's width, in twelfths.
    #[serde(skip)]
    pub width: u8,
}

impl Panel {
    pub fn new(name: &'static str, title: &str, assumptions: &'static str, path: String) -> Self {
        let (title, figures) = (title.into(), Value::Object(Default::default()));
        Self {
            name,
            title,
            state: None,
            sentence: String::new(),
            assumptions,
            path,
            figures,
            blocks: vec![],
            width: 6,
        }
    }

    pub fn says(self, sentence: impl Into<String>) -> Self {
        Self { sentence: sentence.into(), ..self }
    }

    pub fn with(self, figures: Value) -> Self {
        Self { figures, ..self }
    }

    pub fn shows(mut self, block: impl Into<Option<Block>>) -> Self {
        self.blocks.extend(block.into());
        self
    }

    pub fn full_width(self) -> Self {
        Self { width: 12, ..self }
    }

    /// What each of its tables and charts is called.
    pub fn captions(&self) -> Vec<&str> {
        let captions = self.blocks.iter().filter_map(|block| match block {
            Block::Table { caption, .. } => Some(caption),
            Block::Plot { chart } => Some(&chart.title),
            _ => None,
        });
        captions.map(|caption| if caption.is_empty() { &*self.title } else { caption }).collect()
    }

    /// Whether it opens with a chart, below which its sentence then stands.
    pub fn is_a_picture(&self) -> bool {
        matches!(self.blocks[..], [Block::Plot { .. }])
    }
}

/// A share in percent, for a sentence.
pub fn percent(part: usize, whole: usize) -> String {
    format!("{}%", crate::text::percent(part, whole).unwrap_or_default())
}
