//! xUnit.net's XML, in versions 1 to 3.

use std::io::BufRead;

use crate::error::Result;
use crate::formats::draft::{self, Draft};
use crate::formats::xml::{self, Element, Embedded, Path, Visitor};
use crate::formats::{Take, tidy};
use crate::results::Outcome;

pub fn read(input: impl BufRead, take: Take) -> Result<()> {
    xml::walk(input, &mut Reader { take, assembly: String::new(), open: None, embedded: Embedded::default() })
}

struct Reader<'a> {
    take: Take<'a>,
    assembly: String,
    /// A test, or an error outside any.
    open: Option<Draft>,
    embedded: Embedded,
}

impl Visitor for Reader<'_> {
    fn start(&mut self, element: Element) -> Result<()> {
        match (element.path.last(), &mut self.open) {
            ([_, "assembly"], _) => {
                let [name, date, time] = element.attributes(["name", "run-date", "run-time"])?;
                self.assembly = tidy::name(tidy::file_name(&name));
                draft::timestamp(self.take, &[date, time].join(" "))?;
            }
            ([_, "test"], None) => {
                let [name, class, result, time] = element.attributes(["name", "type", "result", "time"])?;

                let test =
                    self.open.insert(Draft::new("", &name.replace("\\\"", "\""), tidy::stated(&result)));
                super::place(test, &class);
                test.duration_ms = tidy::milliseconds(&time);
            }
            (["errors", "error"] | ["class", "failure"], None) => {
                self.open = Some(Draft::new(&self.assembly, &element.attribute("name")?, Outcome::Error));
            }
            (["traits", "trait"], Some(test)) => {
                let [name, value] = element.attributes(["name", "value"])?;
                super::property(&mut test.names, &name, &value);
            }
            (["attachments", "attachment"], _) => {
                let [name, media_type] = element.attributes(["name", "media-type"])?;
                self.embedded = Embedded::new(&name, &media_type);
            }
            _ => {}
        }
        Ok(())
    }

    fn text(&mut self, path: &Path, text: &str) {
        let Some(test) = &mut self.open else { return };
        match path.last() {
            ["failure" | "reason", "message"] | [_, "reason"] => {
                tidy::collect(&mut test.detail.message, text)
            }
            ["failure", "stack-trace"] => tidy::collect(&mut test.detail.trace, text),
            ["test", "output"] => test.output(text),
            ["attachments", "attachment"] => self.embedded.collect(text),
            _ => {}
        }
    }

    fn end(&mut self, path: &Path) -> Result<()> {
        match (path.last(), self.open.take()) {
            ([_, "test"], Some(mut test)) => {
                test.detail.message = unescaped(&test.detail.message);
                test.send(self.take)?;
            }
            (["errors", "error"] | ["class", "failure"], Some(error)) => {
                let suite = tidy::nested(&error.group, tidy::portable(&error.name));
                error.send_as_suite_error(&suite, self.take)?;
            }
            (["attachments", "attachment"], Some(mut test)) => {
                match std::mem::take(&mut self.embedded) {
                    Embedded { name, media_type, data } if media_type.is_empty() => {
                        test.attach_bytes(&name, "text/plain", data.into())
                    }
                    Embedded { name, media_type, data } => test.attach_base64(&name, &media_type, &data),
                }
                self.open = Some(test);
            }
            (_, open) => self.open = open,
        }
        Ok(())
    }
}

/// Later versions escape a message as C# does a string, which leaves it on one line.
fn unescaped(text: &str) -> String {
    if !text.contains('\\') || text.trim().contains('\n') {
        return text.to_owned();
    }
    let parts = text
        .split("\\\\")
        .map(|part| part.replace("\\\"", "\"").replace("\\r\\n", "\n").replace("\\n", "\n"));
    parts.collect::<Vec<_>>().join("\\")
}

#[cfg(test)]
mod tests {
    use crate::formats::tests::{assert_reads, fixture};

    #[test]
    fn theories_are_variants_and_a_failed_clean_up_is_a_suite_error() {
        assert_reads(
            fixture("xunit-theory-and-clean-up-error.xml"),
            &[
                "Shop.Tests.dll › Shop.Cart failed outside any test: no database",
                "Shop.Cart|Add|code: \"EUR\" failed “Expected: 3\nActual: 2” requirements=REQ-5 file=shot.png:3",
                "Shop.Cart|Converts money skipped “no rates”",
            ],
        );
    }
}
