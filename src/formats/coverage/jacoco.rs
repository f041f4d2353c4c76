//! JaCoCo's XML report.

use std::io::BufRead;
use std::mem::take;

use foldhash::HashMap;

use super::{File, Line, Listed, NAME_WEIGHT, Unit, is_hit, line_number};
use crate::error::Result;
use crate::formats::tidy;
use crate::formats::xml::{self, Element, Path, Visitor};

pub fn read(input: impl BufRead, listed: &mut Listed) -> Result<()> {
    let (package, class, source, method, methods, files) = Default::default();
    xml::walk(input, &mut Reader { listed, package, class, source, method, methods, files })
}

struct Reader<'a> {
    listed: &'a mut Listed,
    package: String,
    class: String,
    source: String,
    /// With how many lines it missed.
    method: (Unit, usize),
    /// Those of the open package, by source file.
    methods: HashMap<String, Vec<(Unit, usize)>>,
    files: Vec<(String, File)>,
}

impl Visitor for Reader<'_> {
    fn start(&mut self, element: Element) -> Result<()> {
        match element.path.last() {
            [_, "package"] => self.package = tidy::name(&element.attribute("name")?),
            [_, "class"] => {
                let [name, source] = element.attributes(["name", "sourcefilename"])?;
                self.class = tidy::name(name.rsplit('/').next().unwrap_or_default());
                // Older versions do not name a class's file.
                let outer = self.class.split('$').next().unwrap_or_default();
                self.source = if source.is_empty() { format!("{outer}.java") } else { tidy::name(&source) };
            }
            ["class", "method"] => {
                let [name, line] = element.attributes(["name", "line"])?;
                self.listed.count(NAME_WEIGHT)?;
                let name = tidy::name(&[&self.class, ".", &name].concat());
                self.method = (Unit { name, line: line.parse().ok(), ..Unit::default() }, 0);
            }
            ["method", "counter"] => {
                let [kind, missed, covered] = element.attributes(["type", "missed", "covered"])?;
                let [missed, covered] =
                    [missed, covered].map(|count| usize::from(count.parse::<u16>().unwrap_or(0)));
                match &*kind {
                    "LINE" => (self.method.0.lines_total, self.method.1) = (missed + covered, missed),
                    "COMPLEXITY" => self.method.0.complexity = (missed + covered) as f64,
                    _ => {}
                }
            }
            [_, "sourcefile"] => {
                self.listed.count(NAME_WEIGHT)?;
                self.files.push((tidy::name(&element.attribute("name")?), File::default()));
            }
            ["sourcefile", "line"] => {
                let [number, instructions, covered, missed] = element.attributes(["nr", "ci", "cb", "mb"])?;
                let [covered, missed] = [covered, missed].map(|count| count.parse::<u16>().unwrap_or(0));
                self.listed.count(1)?;
                if let Some((_, file)) = self.files.last_mut() {
                    file.lines.push(Line {
                        number: line_number(number.as_bytes())?,
                        covered: is_hit(instructions.as_bytes()),
                        branches_covered: covered,
                        branches_total: covered.saturating_add(missed),
                    });
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, path: &Path) -> Result<()> {
        match path.last() {
            ["class", "method"] if self.method.0.complexity > 0.0 => {
                self.methods.entry(self.source.clone()).or_default().push(take(&mut self.method));
            }
            [_, "package"] => self.end_package()?,
            _ => {}
        }
        Ok(())
    }
}

impl Reader<'_> {
    fn end_package(&mut self) -> Result<()> {
        let mut methods = take(&mut self.methods);
        for (name, mut file) in take(&mut self.files) {
            file.settle();
            let missed: Vec<u32> =
                file.lines.iter().filter(|line| !line.covered).map(|line| line.number).collect();
            // The report gives a method's first line and how many it missed, but not which. They are
            // taken to be the next missed lines of its file.
            for (mut unit, count) in methods.remove(&name).unwrap_or_default() {
                let first = missed.partition_point(|number| Some(*number) < unit.line);
                unit.missed = missed[first..].iter().take(count).copied().collect();
                self.listed.count(unit.missed.len())?;
                file.units.push(unit);
            }
            let separator = if self.package.is_empty() { "" } else { "/" };
            self.listed.add(&[&self.package, separator, &name].concat(), file)?;
        }
        Ok(())
    }
}
