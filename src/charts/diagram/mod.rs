//! Draws a graph from the top down. Colours are given twice: as attributes for paper, and as classes for the themes.

use quick_xml::escape::escape;

use crate::aids::Diagram;
use crate::text::counted;

mod layout;
mod words;

use layout::{Layout, Room};
use words::{LINE, Words};

const NODE_LIMIT: usize = 80;
const EDGE_LIMIT: usize = 200;
const PADDING: f64 = 8.0;
/// How far an edge from a node to itself reaches out.
const LOOP: f64 = 24.0;
const ARROW: f64 = 7.0;
const INK: &str = "#1f2430";
const GREY: &str = "#667085";

/// `None` if the graph is empty, or too large to read as a picture.
pub fn svg(diagram: &Diagram) -> Option<String> {
    let count = diagram.nodes.len();
    let is_whole = diagram.edges.iter().all(|edge| edge.0.max(edge.1) < count);
    if !(1..=NODE_LIMIT).contains(&count) || diagram.edges.len() > EDGE_LIMIT || !is_whole {
        return None;
    }
    let (own, edges): (Vec<_>, Vec<_>) = diagram.edges.iter().partition(|edge| edge.0 == edge.1);
    let names: Vec<_> = diagram.nodes.iter().map(|name| Words::new(name, 24, 3)).collect();
    let labels: Vec<_> = edges.iter().map(|edge| Words::new(&edge.2, 18, 3)).collect();
    // A node's edges to itself share one loop, with their labels one below another.
    let loops = Vec::from_iter((0..count).map(|node| {
        let labels: Vec<_> =
            own.iter().filter(|edge| edge.0 == node).map(|edge| Words::new(&edge.2, 18, 2).0).collect();
        (!labels.is_empty()).then(|| Words(labels.concat()))
    }));
    let node_rooms = names.iter().zip(&loops).map(|(name, own)| {
        let (half, height) = half_width_and_height(name);
        let (beside, tall) = own.as_ref().map_or((0.0, 0.0), |own| (LOOP + 4.0 + own.width(), own.height()));
        Room { left: half, right: half + beside, height: height.max(tall) }
    });
    let links = edges.iter().zip(&labels).map(|(edge, label)| {
        (edge.0, edge.1, Room { left: 0.0, right: label.width() + 4.0, height: label.height() })
    });
    let layout = Layout::new(node_rooms.collect(), &Vec::from_iter(links), &diagram.ends);

    let mut body = String::new();
    for (route, label) in layout.routes.iter().zip(&labels) {
        body += &edge(&layout, route, &names);
        let (x, y) = layout.centre(route[1]);
        body += &label.svg(x + 4.0, y, "start");
    }
    for (node, (name, own)) in names.iter().zip(&loops).enumerate() {
        let ((x, y), (half, height)) = (layout.centre(node), half_width_and_height(name));
        let (class, fill, stroke, radius) = if diagram.ends.contains(&node) {
            ("node end", "#e4ebf7", 2, 14)
        } else {
            ("node", "#f6f7f9", 1, 4)
        };
        let (left, right, top, width) = (x - half, x + half, y - height / 2.0, 2.0 * half);
        body += &format!(
            r#"<rect class="{class}" x="{left:.1}" y="{top:.1}" width="{width:.1}" height="{height}" rx="{radius}" fill="{fill}" stroke="{GREY}" stroke-width="{stroke}"/>"#
        );
        body += &name.svg(x, y, "middle");
        if let Some(own) = own {
            body += &line(&format!("M{right:.1} {:.1}c{LOOP} -14 {} 14 {ARROW} 14", y - 7.0, LOOP + 8.0));
            body += &arrow(&format!("M{right:.1} {:.1}l{ARROW} -3.5v7z", y + 7.0));
            body += &own.svg(right + LOOP + 4.0, y, "start");
        }
    }
    let (width, height) = (layout.width.ceil(), layout.height.ceil());
    let about =
        format!("A diagram of {} and {}", counted(count, "node"), counted(diagram.edges.len(), "arrow"));
    Some(format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" class="diagram" viewBox="0 0 {width} {height}" width="{width}" height="{height}" role="img" aria-label="{}" font-family="Libertinus Serif" font-size="12">{body}</svg>"#,
        escape(&about)
    ))
}

fn half_width_and_height(name: &Words) -> (f64, f64) {
    ((name.width() / 2.0 + PADDING).max(24.0), name.height().max(LINE) + 2.0 * PADDING)
}

/// It runs straight through each row and bends only between rows, so it crosses no node or label.
fn edge(layout: &Layout, route: &[usize], names: &[Words]) -> String {
    let last = route.len() - 1;
    let sign = (layout.centre(route[last]).1 - layout.centre(route[0]).1).signum();
    let port = |node: usize, next: usize, side: f64| {
        let ((x, y), (half, height)) = (layout.centre(node), half_width_and_height(&names[node]));
        (x + layout.share(node, next) * 2.0 * (half - PADDING), y + side * height / 2.0)
    };
    let (start, end) = (port(route[0], route[1], sign), port(route[last], route[last - 1], -sign));
    let border = |slot: usize, side: f64| layout.centre(slot).1 + side * layout.row_height(slot) / 2.0;
    let (mut path, mut from) = (format!("M{:.1} {:.1}", start.0, start.1), start.0);
    for pair in route.windows(2) {
        let (x, room) = if pair[1] == route[last] { (end.0, ARROW) } else { (layout.centre(pair[1]).0, 0.0) };
        let (leave, reach) = (border(pair[0], sign), border(pair[1], -sign) - sign * room);
        if (x - from).abs() > 0.1 {
            let middle = leave.midpoint(reach);
            path += &format!("V{leave:.1}C{from:.1} {middle:.1} {x:.1} {middle:.1} {x:.1} {reach:.1}");
            from = x;
        }
    }
    line(&format!("{path}V{:.1}", end.1 - sign * ARROW))
        + &arrow(&format!("M{:.1} {:.1}l-3.5 {}h7z", end.0, end.1, -sign * ARROW))
}

fn line(path: &str) -> String {
    format!(r#"<path class="edge" d="{path}" fill="none" stroke="{GREY}"/>"#)
}

fn arrow(path: &str) -> String {
    format!(r#"<path class="arrow" d="{path}" fill="{GREY}"/>"#)
}

#[cfg(test)]
mod tests {
    use quick_xml::events::Event;

    use super::*;

    #[test]
    fn any_text_gives_well_formed_xml() {
        let nodes = vec!["<b>&\"\0\u{ffff}".into(), "long ".repeat(500), String::new()];
        let edges = [(0, 1), (0, 1), (1, 0), (1, 1)].map(|(from, to)| (from, to, "</svg>".into())).into();
        let picture = svg(&Diagram { nodes, edges, ends: vec![0] }).unwrap();
        let mut reader = quick_xml::Reader::from_str(&picture);
        while reader.read_event().unwrap() != Event::Eof {}
        assert!(
            !picture.contains(['\0', '\u{ffff}']) && !picture.contains("<b>") && !picture.contains("style")
        );
        assert_eq!((picture.matches("\"arrow\"").count(), picture.matches('…').count()), (4, 1));
    }

    #[test]
    fn an_empty_or_vast_graph_has_no_picture() {
        let of = |nodes, edges| {
            svg(&Diagram {
                nodes: vec!["a".into(); nodes],
                edges: vec![(0, 1, String::new()); edges],
                ends: vec![],
            })
        };
        assert!(of(NODE_LIMIT, EDGE_LIMIT).is_some());
        assert_eq!(
            [of(0, 0), of(1, 1), of(NODE_LIMIT + 1, 0), of(2, EDGE_LIMIT + 1)],
            [None, None, None, None]
        );
    }
}
