//! The parents of requirements, from heading rows and outline levels.

use super::table::Table;

pub struct Outline {
    /// Whether levels are numbers such as 1.2.3. Otherwise they are depths.
    is_dotted: bool,
    heading: Option<usize>,
    /// The entries that can still gain children, outermost first, with their levels.
    open: Vec<(Vec<u32>, usize)>,
}

impl Outline {
    pub fn of(table: &Table) -> Self {
        let is_dotted = table.rows.iter().any(|(_, row)| table.joined(row, "outline", ".").contains('.'));
        Self { is_dotted, heading: None, open: vec![] }
    }

    /// A row with only a name is the parent of the rows up to the next such row.
    pub fn heading(&mut self, entry: usize) {
        self.heading = Some(entry);
        self.open.clear();
    }

    pub fn parent(&mut self, entry: usize, level: &str) -> Option<usize> {
        let mut level: Vec<u32> = level.split(['.', '-']).map_while(|part| part.parse().ok()).collect();
        // Doorstop numbers a heading 2.0, and what is under it 2.1.
        while level.len() > 1 && level.last() == Some(&0) {
            level.pop();
        }
        if level.is_empty() {
            return self.open.last().map(|(_, entry)| *entry).or(self.heading);
        }
        let holds = |outer: &Vec<u32>| *outer < level && (!self.is_dotted || level.starts_with(outer));
        while self.open.pop_if(|(outer, _)| !holds(outer)).is_some() {}
        let parent = self.open.last().map(|(_, entry)| *entry);
        self.open.push((level, entry));
        parent.or(self.heading)
    }
}
