// Lays out the `Paper` of Casebook's `documents::paper`.
#let paper = json("paper.json")
#let muted = rgb("5a6475")
#let rule = 0.5pt + rgb("c9cfd9")

#set document(title: paper.title)
#set text(font: "Libertinus Serif", size: 10.5pt, fill: rgb("1b2230"))
#set par(spacing: 0.9em)
#set page(paper: "a4", flipped: paper.wide, margin: (x: 20mm, y: 24mm))
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 3): set text(size: 10.5pt)
#show table: set text(size: 9pt)

// A long name, such as a test's, may wrap after each part, so that it stays inside its column.
// The patterns are made once: compiling them takes far longer than setting a cell.
#let long-name = regex("[A-Za-z0-9_./:-]{28,}")
#let name-part = regex("[^_./]{1,16}[_./]*")
#let breakable(words) = words.replace(long-name, name => name.text.replace(name-part, part => part.text + "\u{200b}"))

#let span(it) = {
  let body = if it.code { raw(it.text) } else { breakable(it.text) }
  if it.bold { body = strong(body) }
  if it.italic { body = emph(body) }
  if it.colour != none { body = text(fill: rgb(it.colour), body) }
  if it.link != none { body = link(it.link, body) }
  body
}

#let spans(line) = {
  let body = line.spans.map(span).join()
  if line.rtl { block(width: 100%, text(dir: rtl, body)) } else { body }
}

#let element(it) = if it.type == "heading" {
  heading(level: it.level, outlined: it.level < 3, it.text)
} else if it.type == "paragraph" and it.depth == 0 {
  block(spans(it.line))
} else if it.type == "paragraph" {
  pad(left: (it.depth - 1) * 1.6em, grid(columns: (1.8em, 1fr), it.marker, spans(it.line)))
} else if it.type == "code" {
  block(width: 100%, fill: rgb("f6f7f9"), inset: 6pt, raw(it.text, block: true))
} else if it.type == "bar" {
  let parts = it.parts.map(part => rect(width: 100%, height: 9pt, fill: rgb(part.colour)))
  block(sticky: true, grid(columns: it.parts.map(part => part.width * 1fr), column-gutter: 1pt, ..parts))
} else if it.type == "table" {
  let header = if it.header.len() > 0 { (table.header(..it.header.map(cell => text(fill: muted, spans(cell)))),) } else { () }
  table(
    columns: it.widths.map(width => width * 1fr),
    stroke: (x: none, top: none, bottom: rule),
    inset: (x: 4pt, y: 4pt),
    ..header,
    ..it.rows.flatten().map(spans),
  )
}

#v(18%)
#text(size: 13pt, fill: muted, paper.project + " · " + paper.kind)

#text(size: 26pt, weight: "bold", paper.title)

#text(size: 12pt, paper.identity)
#v(2em)
#for it in paper.front { element(it) }

#set page(
  header: text(size: 9pt, fill: muted, paper.identity + h(1fr) + paper.kind),
  footer: context text(size: 9pt, fill: muted, h(1fr) + [Page #here().page() of #counter(page).final().first()]),
)
#if paper.body.any(it => it.type == "heading") {
  outline(title: "Contents")
  pagebreak()
}
#for it in paper.body { element(it) }
