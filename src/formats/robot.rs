//! Robot Framework's `output.xml`, from version 2 on.

use std::io::BufRead;
use std::mem::take;

use super::draft::{self, Draft};
use super::xml::{self, Element, Embedded, Path, Visitor};
use super::{Entry, Take, tidy};
use crate::error::Result;
use crate::results::Outcome;
use crate::text;

const WARNING_LIMIT: usize = 10;
const DAY_MS: i32 = 86_400_000;

pub fn read(input: impl BufRead, take: Take) -> Result<()> {
    let (suites, open, steps, text, html, message, warnings) = Default::default();
    xml::walk(input, &mut Reader { take, suites, open, steps, text, html, message, warnings })
}

struct Reader<'a> {
    take: Take<'a>,
    suites: Vec<String>,
    /// A test, or a suite's set-up or teardown.
    open: Option<Draft>,
    /// The place of each open step, unless it is past the limit.
    steps: Vec<Option<usize>>,
    text: String,
    /// A message in HTML can have an image in it.
    html: Embedded,
    message: Message,
    warnings: usize,
}

#[derive(Default)]
struct Message {
    is_html: bool,
    is_error: bool,
}

fn is_step(name: &str) -> bool {
    matches!(name, "kw" | "for" | "iter" | "branch" | "while" | "group")
}

impl Visitor for Reader<'_> {
    fn start(&mut self, element: Element) -> Result<()> {
        self.text.clear();
        let suite = self.suites.last().map_or("", String::as_str);
        match (element.path.last(), &mut self.open) {
            (["", _], _) => draft::timestamp(self.take, &element.attribute("generated")?)?,
            (["robot" | "suite", "suite"], _) => {
                self.suites.push(tidy::nested(suite, &element.attribute("name")?))
            }
            (["suite", "test" | "kw"], _) => {
                let test = self.open.insert(Draft::new(suite, &element.attribute("name")?, Outcome::Error));
                test.parameters = Some(String::new());
                self.steps.clear();
            }
            ([_, name], Some(test)) if is_step(name) => {
                let [own, kind, condition] = element.attributes(["name", "type", "condition"])?;
                let text = match name {
                    "kw" | "group" => own,
                    "branch" => [kind, condition].join(" ").into(),
                    "iter" => "Iteration".into(),
                    _ => [&name.to_uppercase(), " ", &condition].concat().into(),
                };
                self.steps.push(test.step(self.steps.len(), &text, None, None));
            }
            ([owner, "status"], Some(test)) if owner == "test" || is_step(owner) => {
                let [status, elapsed, start, end] =
                    element.attributes(["status", "elapsed", "starttime", "endtime"])?;
                let (outcome, duration_ms) =
                    (tidy::stated(&status), tidy::milliseconds(&elapsed).or_else(|| between(&start, &end)));
                match self.steps.last() {
                    None => (test.outcome, test.duration_ms) = (outcome, duration_ms),
                    Some(Some(place)) => {
                        let step = &mut test.detail.reported_steps[*place];
                        (step.outcome, step.duration_ms) = (Some(outcome), duration_ms);
                    }
                    Some(None) => {}
                }
            }
            ([_, "msg"], _) => {
                let [level, html] = element.attributes(["level", "html"])?;
                self.message =
                    Message { is_html: matches!(&*html, "true" | "yes"), is_error: level == "ERROR" };
            }
            _ => {}
        }
        Ok(())
    }

    fn text(&mut self, path: &Path, text: &str) {
        match (path.last(), &mut self.open) {
            (["msg"], Some(test)) if !self.message.is_html => test.output(text),
            (["msg"], Some(_)) if self.message.is_html => self.html.collect(text),
            (["msg" | "arg" | "tag" | "doc" | "status"], _) => tidy::collect(&mut self.text, text),
            _ => {}
        }
    }

    fn end(&mut self, path: &Path) -> Result<()> {
        let text = &self.text;
        match (path.last(), &mut self.open) {
            ([_, "robot" | "suite", "suite"], _) => drop(self.suites.pop()),
            ([_, "suite", "test"], open) => open.take().map_or(Ok(()), |test| test.send(self.take))?,
            ([_, "suite", "kw"], open) => {
                if let Some(mut hook) = open.take().filter(|hook| hook.outcome.is_failure()) {
                    // Before version 7, a keyword's status does not repeat why it failed.
                    if hook.detail.message.is_empty() {
                        hook.detail.message =
                            hook.detail.output.lines().last().unwrap_or_default().to_owned();
                    }
                    let suite = tidy::nested(&hook.group, &hook.name);
                    hook.send_as_suite_error(&suite, self.take)?;
                }
            }
            ([.., name], Some(_)) if is_step(name) => drop(self.steps.pop()),
            ([.., "arg"], Some(test)) => {
                if let Some(Some(place)) = self.steps.last() {
                    test.extend_step(*place, &["  ", text].concat());
                }
            }
            ([_, "test", "tag"] | ["test", "tags", "tag"], Some(test)) => test.names.tag(text),
            ([_, "test", "doc"], Some(test)) => {
                for (name, value) in
                    text.lines().filter_map(|line| line.trim().strip_prefix("- ")?.split_once(':'))
                {
                    test.property(name, value);
                }
            }
            ([_, "test", "status"] | ["suite", "kw", "status"], Some(test)) if !text.is_empty() => {
                explain(test, text)
            }
            ([.., "msg"], Some(test)) if self.message.is_html => log_html(test, &take(&mut self.html).data),
            ([.., "msg"], Some(test)) => test.output("\n"),
            ([_, "errors", "msg"], None) if self.message.is_error && self.warnings < WARNING_LIMIT => {
                self.warnings += 1;
                let error = tidy::name(&text::one_line(&take(&mut self.text)));
                (self.take)(Entry::Warning(format!("Robot Framework reported an error: {error}")))?;
            }
            _ => {}
        }
        Ok(())
    }
}

/// Libraries log a screenshot as an image.
fn log_html(test: &mut Draft, html: &str) {
    for source in html.split(" src=\"").skip(1).filter_map(|rest| Some(rest.split_once('"')?.0)) {
        match source.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) {
            Some((media_type, data)) => test.attach_base64("", media_type, data),
            None if source.contains("://") => {}
            None => test.attach_path("", source),
        }
    }
    test.output(plain(html).trim());
    test.output("\n");
}

/// `rebot --merge` writes the tries of a test that was run again into its message, the newest first.
fn explain(test: &mut Draft, message: &str) {
    let Some(html) = message.strip_prefix("*HTML*") else {
        return message.clone_into(&mut test.detail.message);
    };
    test.detail.message = plain(html);
    for part in html.rsplit("<hr>").map(plain) {
        let (status, message) = part.split_once('\n').unwrap_or((&part, ""));
        let message = message.split_once("message: ").map_or("", |(_, message)| message).to_owned();
        match status.split_once(" status: ") {
            Some(("Old", status)) => test.other_try(tidy::stated(status), message, String::new()),
            Some(("New", _)) => test.detail.message = message,
            _ => {}
        }
    }
}

fn plain(html: &str) -> String {
    let html = html.replace("<br>", "\n");
    let mut parts = html.split('<');
    let first = parts.next().unwrap_or_default().to_owned();
    let text = parts.fold(first, |text, part| text + part.split_once('>').map_or(part, |(_, after)| after));
    quick_xml::escape::unescape(&text).map_or(text.clone(), Into::into)
}

/// Times as in `20240501 23:59:59.900`.
fn between(start: &str, end: &str) -> Option<i32> {
    let [start, end] = [start, end].map(|time| tidy::clock(time.split_once(' ')?.1));
    Some((end? - start?).rem_euclid(DAY_MS))
}

#[cfg(test)]
mod tests {
    use crate::formats::tests::{assert_reads, fixture, read};

    #[test]
    fn keywords_are_steps_and_a_failed_teardown_is_a_suite_error() {
        assert_reads(
            fixture("robot7-failed-teardown.xml"),
            &[
                "Cart|Adds passed cases=C123 tags=REQ-5,smoke keys=REQ-5 step=0:Log  <img src=\"shot.png\">  html=True \
                 step=0:FOR step=1:Iteration step=2:Log  item ${n} file=shot.png:shot.png",
                "Cart|Rounds failed “2 != 3” step=0:Should Be Equal  2  3:failed",
                "Cart › Fail failed outside any test: no database",
            ],
        );
    }

    #[test]
    fn a_merged_rerun_is_a_try() {
        let report = r#"<robot><suite name="Cart"><test name="Adds">
            <status status="PASS" starttime="20260501 23:59:59.900" endtime="20260502 00:00:00.150"><![CDATA[*HTML* Merged.<hr><span>New status:</span> <span>PASS</span><br><hr><span>Old status:</span> <span>FAIL</span><br><span>Old message:</span> 1 &lt; 2<br>]]></status>
            </test></suite></robot>"#;
        assert_reads(report, &["Cart|Adds passed try=failed:1 < 2"]);
        assert_eq!(read(report).unwrap().tests[0].duration_ms, Some(250));
    }
}
