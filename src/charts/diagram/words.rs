//! A label, broken into lines.

use quick_xml::escape::escape;

use super::INK;

pub const LINE: f64 = 14.0;

pub struct Words(pub Vec<String>);

impl Words {
    pub fn new(text: &str, columns: usize, most_lines: usize) -> Self {
        let is_gap = |letter: char| {
            letter.is_whitespace() || letter.is_control() || "\u{fffe}\u{ffff}".contains(letter)
        };
        let mut lines: Vec<Vec<char>> = vec![];
        for word in text.split(is_gap) {
            for piece in Vec::from_iter(word.chars().take(columns * most_lines + 1)).chunks(columns) {
                match lines.last_mut() {
                    Some(line) if line.len() + piece.len() < columns => {
                        line.extend([' '].iter().chain(piece))
                    }
                    _ => lines.push(piece.to_vec()),
                }
            }
            if lines.len() > most_lines {
                lines.truncate(most_lines);
                lines[most_lines - 1].push('…');
                break;
            }
        }
        Self(lines.into_iter().map(String::from_iter).collect())
    }

    /// An estimate with room for a wide sans font.
    pub fn width(&self) -> f64 {
        let width = |letter: char| match letter {
            ' ' | 'i' | 'j' | 'l' | 't' | 'f' | 'r' | '.' | ',' => 4.6,
            'm' | 'w' | 'M' | 'W' | '@' | '%' | '\u{1100}'.. => 12.0,
            _ if letter.is_uppercase() => 9.2,
            _ => 7.5,
        };
        self.0.iter().map(|line| line.chars().map(width).sum()).fold(0.0, f64::max)
    }

    pub fn height(&self) -> f64 {
        self.0.len() as f64 * LINE
    }

    /// `y` is the middle of its height.
    pub fn svg(&self, x: f64, y: f64, anchor: &str) -> String {
        let line = |(index, line): (usize, &String)| {
            let (y, line) = (y - self.height() / 2.0 + index as f64 * LINE + 11.0, escape(line));
            format!(
                r#"<text class="label" x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="{INK}">{line}</text>"#
            )
        };
        self.0.iter().enumerate().map(line).collect()
    }
}
