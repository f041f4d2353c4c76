//! Cobertura XML, as coverage.py, Coverlet, Istanbul and gcovr write it.

use std::io::BufRead;
use std::mem::take;

use super::{File, Line, Listed, NAME_WEIGHT, Unit, is_hit, line_number};
use crate::error::Result;
use crate::formats::tidy;
use crate::formats::xml::{self, Element, Path, Visitor};

pub fn read(input: impl BufRead, listed: &mut Listed) -> Result<()> {
    let (class, method) = Default::default();
    xml::walk(input, &mut Reader { listed, path: String::new(), file: File::default(), class, method })
}

struct Reader<'a> {
    listed: &'a mut Listed,
    path: String,
    file: File,
    class: Unit,
    method: Unit,
}

impl Visitor for Reader<'_> {
    fn start(&mut self, element: Element) -> Result<()> {
        match element.path.last() {
            [_, _, "class"] => {
                let [name, path, complexity] = element.attributes(["name", "filename", "complexity"])?;
                self.path = if path.is_empty() { &name } else { &path }.to_string();
                self.class = unit(&name, &complexity);
            }
            [_, _, "method"] => {
                let [name, complexity] = element.attributes(["name", "complexity"])?;
                self.listed.count(NAME_WEIGHT)?;
                self.method = unit(&[&self.class.name, ".", &name].concat(), &complexity);
            }
            // A method's lines repeat those of its class, which alone count.
            [owner @ ("class" | "method"), "lines", "line"] => {
                self.listed.count(1)?;
                let line = line(&element)?;
                let unit = if owner == "class" { &mut self.class } else { &mut self.method };
                unit.line = Some(unit.line.map_or(line.number, |first| first.min(line.number)));
                unit.lines_total += 1;
                if !line.covered && unit.complexity > 0.0 {
                    unit.missed.push(line.number);
                }
                if owner == "class" {
                    self.file.lines.push(line);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, path: &Path) -> Result<()> {
        match path.last() {
            ["method"] if self.method.complexity > 0.0 => self.file.units.push(take(&mut self.method)),
            ["class"] => {
                if self.file.units.is_empty() && self.class.complexity > 0.0 {
                    self.file.units.push(take(&mut self.class));
                }
                self.listed.add(&self.path, take(&mut self.file))?;
            }
            _ => {}
        }
        Ok(())
    }
}

/// Tools that do not measure complexity write 0 or NaN.
fn unit(name: &str, complexity: &str) -> Unit {
    let complexity = complexity.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite());
    Unit { name: tidy::name(name), complexity: complexity.unwrap_or(0.0), ..Unit::default() }
}

fn line(element: &Element) -> Result<Line> {
    let [number, hits, conditions] = element.attributes(["number", "hits", "condition-coverage"])?;
    // As in `50% (1/2)`.
    let counts = conditions
        .split_once('(')
        .and_then(|(_, counts)| counts.trim_end_matches([')', ' ']).split_once('/'));
    let (covered, total) = counts.unwrap_or_default();
    let [covered, total] = [covered, total].map(|count| count.trim().parse::<u16>().unwrap_or(0));
    Ok(Line {
        number: line_number(number.as_bytes())?,
        covered: is_hit(hits.as_bytes()),
        branches_covered: covered.min(total),
        branches_total: total,
    })
}
