//! Draws a chart. Colours are given twice: as attributes for paper, and as classes for the themes.

use askama::Template;

use super::scale::Scale;
use super::{Chart, Layout, Mark, Series};
use crate::text;

const WIDTH: f64 = 560.0;
const LEFT: f64 = 50.0;
const RIGHT: f64 = 552.0;
const TOP: f64 = 16.0;
const BOTTOM: f64 = 186.0;
const ROW: f64 = 36.0;
/// As many as fit below the axis on a phone.
const LABELS: usize = 4;

#[derive(Template)]
#[template(path = "charts/drawing.html")]
pub struct Drawing<'a> {
    chart: &'a Chart,
    base: Option<&'a str>,
    height: f64,
    rules: String,
    shapes: Vec<Shape<'a>>,
    labels: Vec<Label>,
    /// The outline of each point's room.
    spots: Vec<String>,
}

impl askama::filters::HtmlSafe for Drawing<'_> {}

struct Shape<'a> {
    series: &'a Series,
    path: String,
}

struct Label {
    x: f64,
    y: f64,
    anchor: &'static str,
    text: String,
}

pub fn draw<'a>(chart: &'a Chart, base: Option<&'a str>) -> Drawing<'a> {
    let mut drawing = Drawing {
        chart,
        base,
        height: 0.0,
        rules: String::new(),
        shapes: vec![],
        labels: vec![],
        spots: vec![],
    };
    if chart.layout == Layout::Rows {
        drawing.rows()
    } else {
        drawing.plot()
    }
    drawing
}

fn rectangle(x: f64, y: f64, width: f64, height: f64) -> String {
    format!("M{x:.1} {y:.1}h{width:.1}v{height:.1}h{:.1}z", -width)
}

fn polyline(points: impl Iterator<Item = (f64, f64)>) -> String {
    let steps = points.zip(std::iter::once('M').chain(std::iter::repeat('L')));
    steps.map(|((x, y), verb)| format!("{verb}{x:.1} {y:.1}")).collect()
}

/// XML cannot hold control characters at all.
fn printable(text: &str, limit: usize) -> String {
    text::cut_middle(text, limit, "…")
        .replace(|letter: char| letter.is_control() || letter > '\u{fffd}' && letter <= '\u{ffff}', " ")
}

impl<'a> Drawing<'a> {
    fn marked(&self, mark: Mark) -> impl Iterator<Item = &'a Series> + use<'a> {
        self.chart.series.iter().filter(move |series| series.mark == mark)
    }

    fn totals(&self) -> Vec<f64> {
        let total = |index| self.marked(Mark::Block).filter_map(|series| series.at(index)).sum();
        (0..self.chart.points.len()).map(total).collect()
    }

    fn label(&mut self, x: f64, y: f64, anchor: &'static str, text: String) {
        self.labels.push(Label { x: x.round(), y: y.round(), anchor, text });
    }

    /// `place` gives the outline of a point's part that runs from one value to another.
    fn stack(&mut self, place: impl Fn(usize, f64, f64) -> String) {
        let mut ends = vec![0.0; self.chart.points.len()];
        for series in self.marked(Mark::Block) {
            let parts = ends.iter_mut().enumerate().filter_map(|(index, end)| {
                let start = *end;
                *end += series.at(index).filter(|value| *value > 0.0)?;
                Some(place(index, start, *end))
            });
            self.shapes.push(Shape { series, path: parts.collect() });
        }
    }

    fn rows(&mut self) {
        let (chart, totals) = (self.chart, self.totals());
        let unit = WIDTH / totals.iter().copied().fold(f64::MIN_POSITIVE, f64::max).max(1e-9);
        self.height = ROW * totals.len() as f64;
        self.stack(|index, start, end| {
            rectangle(start * unit, ROW * index as f64 + 21.0, (end - start) * unit, 10.0)
        });
        for (index, (point, total)) in chart.points.iter().zip(totals).enumerate() {
            let top = ROW * index as f64;
            self.label(0.0, top + 16.0, "start", printable(&point.label, 44));
            self.label(WIDTH, top + 16.0, "end", text::figure(total));
            self.spots.push(rectangle(0.0, top, WIDTH, ROW));
        }
    }

    fn plot(&mut self) {
        let (chart, count) = (self.chart, self.chart.points.len());
        let drawn = chart.series.iter().filter(|series| series.mark != Mark::Note);
        let floor =
            if chart.layout == Layout::Readings { vec![] } else { [self.totals(), vec![0.0]].concat() };
        let up =
            Scale::holding(drawn.flat_map(|series| series.values.iter().flatten().copied()).chain(floor));
        let along = Scale::holding(chart.points.iter().filter_map(|point| point.x));
        let room = (RIGHT - LEFT) / count.max(1) as f64;
        let x = |index: usize| match chart.points[index].x {
            Some(x) => LEFT + (RIGHT - LEFT) * along.share(x),
            None => LEFT + room * (index as f64 + 0.5),
        };
        let height = |share: f64| BOTTOM - (BOTTOM - TOP) * share;
        let y = |value| height(up.share(value));
        let line =
            |series: &'a Series| (0..count).filter_map(move |index| Some((x(index), y(series.at(index)?))));
        self.height = BOTTOM + 26.0;
        for (share, label) in up.ticks() {
            self.rules += &format!("M{LEFT} {:.1}H{RIGHT}", height(share));
            self.label(LEFT - 7.0, height(share) + 4.0, "end", label);
        }
        if let Some(series) = self.marked(Mark::Low).next() {
            let high = |index| self.marked(Mark::High).find_map(|high| high.at(index)).map_or(TOP, y);
            let upper = (0..count).rev().filter(|index| series.at(*index).is_some());
            let path = polyline(line(series).chain(upper.map(|index| (x(index), high(index))))) + "z";
            self.shapes.push(Shape { series, path });
        }
        // One failure among thousands must still be seen.
        let width = (room * 0.78).min(56.0);
        self.stack(|index, start, end| {
            rectangle(x(index) - width / 2.0, y(end), width, (y(start) - y(end)).max(2.0))
        });
        for series in &chart.series {
            let path = match series.mark {
                Mark::Line | Mark::Dashes => polyline(line(series)),
                Mark::Dot => line(series)
                    .map(|(x, y)| format!("M{x:.1} {y:.1}m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0"))
                    .collect(),
                Mark::Square => line(series).map(|(x, y)| rectangle(x - 4.5, y - 4.5, 9.0, 9.0)).collect(),
                _ => continue,
            };
            self.shapes.push(Shape { series, path });
        }
        if let Some(now) = chart.now.filter(|now| *now < count).map(x) {
            self.rules += &format!("M{now:.1} {TOP}V{BOTTOM}");
            self.label(now - 5.0, BOTTOM - 6.0, "end", "now".into());
        }
        let below: Vec<(f64, String)> = match chart.layout {
            Layout::Curves => {
                along.ticks().map(|(share, label)| (LEFT + (RIGHT - LEFT) * share, label)).collect()
            }
            _ => (0..count)
                .rev()
                .step_by(count.div_ceil(LABELS).max(1))
                .map(|index| (x(index), printable(&chart.points[index].label, 12)))
                .collect(),
        };
        for (x, label) in below {
            let is_last = x > RIGHT - 45.0;
            self.label(
                if is_last { (x + room / 2.0).min(WIDTH) } else { x },
                BOTTOM + 19.0,
                if is_last { "end" } else { "middle" },
                label,
            );
        }
        self.spots =
            (0..count).map(|index| rectangle(x(index) - room / 2.0, TOP, room, BOTTOM - TOP)).collect();
    }

    /// Each point's outline, what it says when it is pointed at, and where it leads.
    fn described(&self) -> impl Iterator<Item = (&String, String, Option<String>)> {
        self.chart.rows().zip(&self.spots).filter(|_| self.base.is_some()).map(|((point, values), spot)| {
            let named = self.chart.series.iter().zip(values).filter(|(_, value)| !value.is_empty());
            let named: Vec<String> =
                named.map(|(series, value)| format!("{} {value}", series.name)).collect();
            let link = self.base.zip(point.path.as_ref()).map(|(base, path)| format!("{base}{path}"));
            (spot, format!("{}: {}", point.label, named.join(", ")), link)
        })
    }

    fn title(&self) -> String {
        printable(&self.chart.title, 200)
    }
}

#[cfg(test)]
mod tests {
    use crate::charts::{Chart, Layout, Mark, Point};

    #[test]
    fn odd_numbers_and_names_still_make_a_well_formed_picture() {
        for layout in [Layout::Columns, Layout::Readings, Layout::Curves, Layout::Rows] {
            for values in [&[][..], &[0.0], &[f64::NAN, 1.0], &[f64::MAX, f64::MIN], &[1e-320, 2e-320]] {
                let points = values.iter().map(|_| Point::new("</text>\u{1}", "/a".to_owned()));
                let chart = [Mark::Block, Mark::Line, Mark::Low]
                    .into_iter()
                    .fold(Chart::new("<b>", "Build", layout, points), |chart, mark| {
                        chart.with("Found", mark, "ink", values.iter().copied())
                    });
                let svg = chart.svg(None).to_string();
                assert!(!["NaN", "inf", "<b>", "\u{1}", "<a "].iter().any(|bad| svg.contains(bad)), "{svg}");
                assert_eq!(svg.matches("<text").count(), svg.matches("</text>").count());
            }
        }
    }
}
