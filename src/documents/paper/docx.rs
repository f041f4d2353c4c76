//! DOCX, with real heading styles, so that a word processor can outline and restyle it.

use std::io::Cursor;

use docx_rs::{
    AlignmentType, BreakType, Docx, Footer, Header, LineSpacing, PageMargin, PageNum, Paragraph, Run,
    RunFonts, Shading, SpecialIndentType, Style, StyleType, Table, TableCell, TableLayoutType, TableRow,
    WidthType,
};

use super::{Element, Line, Paper, Span};
use crate::error::Result;

/// In twentieths of a point: A4 less its margins.
const TEXT_WIDTH: usize = 9_638;
const MARGIN: i32 = 1_134;
const INDENT: i32 = 400;

pub fn render(paper: &Paper) -> Result<Vec<u8>> {
    let plain = |text: &str| paragraph(&Line::new(vec![Span::plain(text)]));
    let mut docx = with_styles(Docx::new())
        .page_margin(PageMargin::new().left(MARGIN).right(MARGIN))
        .header(Header::new().add_paragraph(plain(&paper.identity)))
        .footer(
            Footer::new()
                .add_paragraph(Paragraph::new().align(AlignmentType::Right).add_page_num(PageNum::new())),
        )
        .add_paragraph(plain(&format!("{} · {}", paper.project, paper.kind)))
        .add_paragraph(plain(&paper.title).style("Title"));
    for element in paper.front.iter().chain(&paper.body) {
        docx = match element {
            Element::Heading { level, text } => {
                docx.add_paragraph(plain(text).style(&format!("Heading{level}")).keep_next(true))
            }
            Element::Paragraph { line, depth: 0, .. } => docx.add_paragraph(spaced(paragraph(line))),
            Element::Paragraph { line, depth, marker } => {
                let entry = Paragraph::new().add_run(Run::new().add_text(marker).add_tab());
                let indented = entry.indent(
                    Some(INDENT * *depth as i32),
                    Some(SpecialIndentType::Hanging(INDENT)),
                    None,
                    None,
                );
                docx.add_paragraph(line.spans.iter().map(run).fold(indented, Paragraph::add_run))
            }
            Element::Code { text } => docx.add_paragraph(spaced(
                Paragraph::new().add_run(run(&Span { code: true, ..Span::plain(text) })),
            )),
            Element::Bar { parts } => {
                let cell = |part: &super::BarPart| {
                    TableCell::new().add_paragraph(Paragraph::new()).shading(Shading::new().fill(part.colour))
                };
                let row = TableRow::new(parts.iter().map(cell).collect());
                docx.add_table(sized(
                    Table::without_borders(vec![row]),
                    &parts.iter().map(|part| part.width).collect::<Vec<_>>(),
                ))
            }
            Element::Table { widths, header, rows } => {
                docx.add_table(table(widths, header, rows)).add_paragraph(Paragraph::new())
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

fn paragraph(line: &Line) -> Paragraph {
    let mut paragraph = line.spans.iter().map(run).fold(Paragraph::new(), Paragraph::add_run);
    if line.rtl {
        paragraph.property = paragraph.property.bidi(true);
    }
    paragraph
}

fn run(span: &Span) -> Run {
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

fn table(widths: &[usize], header: &[Line], rows: &[Vec<Line>]) -> Table {
    let cell = |line: &Line| TableCell::new().add_paragraph(paragraph(line));
    let shaded = header.iter().map(|line| cell(line).shading(Shading::new().fill("eceef2")));
    let header = (!header.is_empty()).then(|| TableRow::new(shaded.collect()).cant_split());
    sized(
        Table::new(
            header
                .into_iter()
                .chain(rows.iter().map(|row| TableRow::new(row.iter().map(cell).collect())))
                .collect(),
        ),
        widths,
    )
}

fn sized(table: Table, widths: &[usize]) -> Table {
    let total = widths.iter().sum::<usize>().max(1);
    table
        .layout(TableLayoutType::Fixed)
        .width(TEXT_WIDTH, WidthType::Dxa)
        .set_grid(widths.iter().map(|width| width * TEXT_WIDTH / total).collect())
}
