//! DOCX, with real heading styles, so that a word processor can outline and restyle it.

use std::io::Cursor;

use docx_rs::{
    AlignmentType, BreakType, Docx, Footer, Header, LineSpacing, LineSpacingType, PageMargin, PageNum,
    Paragraph, Pic, Run, RunFonts, Shading, SpecialIndentType, Style, StyleType, Table, TableCell,
    TableLayoutType, TableRow, WidthType,
};

use super::{BarPart, Element, Line, Paper, Picture, Span};
use crate::error::Result;

/// In twentieths of a point: A4 less its margins.
const TEXT_WIDTH: usize = 9_638;
const MARGIN: i32 = 1_134;
const INDENT: i32 = 400;
const CELL_PADDING: usize = 220;
const PIXEL: f64 = 15.0;
const PICTURE_HEIGHT: f64 = 11_000.0;
/// Pictures are measured in a unit of their own, with this many to one of those.
const EMUS: f64 = 635.0;

pub fn render(paper: &Paper) -> Result<Vec<u8>> {
    let plain = |text: &str| paragraph(&Line::new(vec![Span::plain(text)]), paper, 0);
    let mut docx = with_styles(Docx::new())
        .page_margin(PageMargin::new().left(MARGIN).right(MARGIN))
        .header(Header::new().add_paragraph(plain(&paper.identity)))
        .footer(
            Footer::new()
                .add_paragraph(Paragraph::new().align(AlignmentType::Right).add_page_num(PageNum::new())),
        )
        .add_paragraph(plain(&format!("{} · {}", paper.project, paper.kind)))
        .add_paragraph(plain(&paper.title).style("Title"));
    for (index, element) in
        paper.front.iter().chain(paper.parts.iter().flat_map(|part| &part.body)).enumerate()
    {
        let element = if let Element::Drawing { data, .. } = element { data } else { element };
        docx = match element {
            Element::Drawing { .. } => docx,
            Element::Heading { level, text } => {
                let starts_part = index == paper.front.len() || *level == 1 && paper.parts.len() > 1;
                docx.add_paragraph(
                    plain(text)
                        .style(&format!("Heading{level}"))
                        .keep_next(true)
                        .page_break_before(starts_part),
                )
            }
            Element::Paragraph { line, depth: 0, .. } | Element::Code { line } => {
                docx.add_paragraph(spaced(paragraph(line, paper, TEXT_WIDTH)))
            }
            Element::Paragraph { line, depth, marker } => {
                let (entry, indent) = (
                    Paragraph::new().add_run(Run::new().add_text(marker).add_tab()),
                    INDENT * *depth.min(&12) as i32,
                );
                let indented =
                    entry.indent(Some(indent), Some(SpecialIndentType::Hanging(INDENT)), None, None);
                docx.add_paragraph(
                    line.spans
                        .iter()
                        .map(|span| run(span, paper, TEXT_WIDTH - indent as usize))
                        .fold(indented, Paragraph::add_run),
                )
            }
            Element::Bar { parts, labels } => {
                docx.add_table(bar(parts, labels.as_ref(), paper)).add_paragraph(thin())
            }
            Element::Table { widths, repeat, header, rows } => {
                docx.add_table(table(widths, *repeat, header, rows, paper)).add_paragraph(Paragraph::new())
            }
        };
    }
    // The library cannot mark a row to be repeated on each page, so `table` uses another mark in its place.
    let mut parts = docx.build();
    parts.document =
        String::from_utf8_lossy(&parts.document).replace("<w:cantSplit", "<w:tblHeader").into_bytes();
    let mut file = Cursor::new(Vec::new());
    parts.pack(&mut file).map_err(anyhow::Error::from)?;
    Ok(file.into_inner())
}

fn with_styles(docx: Docx) -> Docx {
    let style = |id: String, name: String, size| {
        Style::new(id, StyleType::Paragraph)
            .name(name)
            .based_on("Normal")
            .size(size)
            .bold()
            .line_spacing(LineSpacing::new().before(280).after(100))
    };
    let headings = [(1, 30), (2, 26), (3, 22)].map(|(level, size)| {
        style(format!("Heading{level}"), format!("heading {level}"), size).outline_lvl(level - 1)
    });
    let docx = docx.default_size(21).default_fonts(RunFonts::new().ascii("Calibri").hi_ansi("Calibri"));
    headings.into_iter().fold(docx.add_style(style("Title".into(), "Title".into(), 48)), Docx::add_style)
}

fn spaced(paragraph: Paragraph) -> Paragraph {
    paragraph.line_spacing(LineSpacing::new().before(80).after(80))
}

/// It keeps two tables from becoming one.
fn thin() -> Paragraph {
    Paragraph::new().line_spacing(LineSpacing::new().line_rule(LineSpacingType::Exact).line(60))
}

/// `room` is the most width for a picture.
fn paragraph(line: &Line, paper: &Paper, room: usize) -> Paragraph {
    let mut paragraph =
        line.spans.iter().map(|span| run(span, paper, room)).fold(Paragraph::new(), Paragraph::add_run);
    if line.rtl {
        paragraph.property = paragraph.property.bidi(true);
    }
    paragraph
}

fn run(span: &Span, paper: &Paper, room: usize) -> Run {
    if let Some(Picture { index, width, height }) = span.picture {
        let shown = (f64::from(width) * PIXEL)
            .min(room as f64)
            .min(PICTURE_HEIGHT * f64::from(width) / f64::from(height))
            * EMUS;
        let file = Pic::new_with_dimensions(paper.pictures[index].clone(), width, height);
        return Run::new()
            .add_image(file.size(shown as u32, (shown * f64::from(height) / f64::from(width)) as u32));
    }
    let mut run = Run::new();
    for (index, text) in span.text.split('\n').enumerate() {
        run = if index == 0 { run } else { run.add_break(BreakType::TextWrapping) };
        // XML cannot hold these at all.
        run = run.add_text(text.replace(
            |letter| matches!(letter, '\0'..='\x08' | '\x0b'..='\x1f' | '\u{fffe}' | '\u{ffff}'),
            "\u{fffd}",
        ));
    }
    run = if span.bold { run.bold() } else { run };
    run = if span.italic { run.italic() } else { run };
    run = if span.code { run.fonts(RunFonts::new().ascii("Consolas").hi_ansi("Consolas")) } else { run };
    span.colour.into_iter().fold(run, Run::color)
}

fn bar(parts: &[BarPart], labels: Option<&[Line; 2]>, paper: &Paper) -> Table {
    let coloured = parts.iter().map(|part| {
        (TableCell::new().add_paragraph(thin()).shading(Shading::new().fill(part.colour)), 6 * part.width)
    });
    let mut cells: Vec<_> = coloured.collect();
    if let Some([name, figure]) = labels {
        let (label, total) = (
            |line| TableCell::new().add_paragraph(paragraph(line, paper, 0)),
            parts.iter().map(|part| part.width).sum::<usize>(),
        );
        cells.insert(0, (label(name), 3 * total));
        cells.push((label(figure), 2 * total));
    }
    let (cells, widths): (Vec<_>, Vec<_>) = cells.into_iter().unzip();
    sized(Table::without_borders(vec![TableRow::new(cells).row_height(200.0)]), &in_points(&widths))
}

fn table(widths: &[usize], repeat: bool, header: &[Line], rows: &[Vec<Line>], paper: &Paper) -> Table {
    let widths = in_points(widths);
    let cell = |(line, width): (&Line, &usize)| {
        TableCell::new().add_paragraph(paragraph(line, paper, width.saturating_sub(CELL_PADDING)))
    };
    let shaded = TableRow::new(
        header.iter().zip(&widths).map(|pair| cell(pair).shading(Shading::new().fill("eceef2"))).collect(),
    );
    let header = (!header.is_empty()).then(|| if repeat { shaded.cant_split() } else { shaded });
    let rows = rows.iter().map(|row| TableRow::new(row.iter().zip(&widths).map(cell).collect()));
    sized(Table::new(header.into_iter().chain(rows).collect()), &widths)
}

/// Proportions as twentieths of a point.
fn in_points(widths: &[usize]) -> Vec<usize> {
    let total = widths.iter().sum::<usize>().max(1);
    widths.iter().map(|width| width * TEXT_WIDTH / total).collect()
}

fn sized(table: Table, widths: &[usize]) -> Table {
    table.layout(TableLayoutType::Fixed).width(TEXT_WIDTH, WidthType::Dxa).set_grid(widths.to_vec())
}
