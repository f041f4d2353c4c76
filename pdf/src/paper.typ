// Lays out the `Paper` of Casebook's `documents::paper`.
#let paper = json("paper.json")
#let muted = rgb("5a6475")
#let rule = 0.5pt + rgb("c9cfd9")

#set document(title: paper.title.join())
#set text(font: "Libertinus Serif", size: 10.5pt, fill: rgb("1b2230"))
#set par(spacing: 0.9em)
#set page(paper: "a4", flipped: paper.wide, margin: (x: 20mm, y: 24mm))
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 3): set text(size: 10.5pt)
#show table: set text(size: 9pt)

// A line may break between two pieces. Unlike a space of no width, this adds nothing to text that is copied out.
#let words(pieces) = pieces.join(h(0.001pt))

// At 96 pixels to the inch, unless that is more than its column or a page can hold.
#let picture(it) = box(layout(room => {
  let width = calc.min(it.width * 0.75pt, room.width, 200mm * it.width / it.height)
  image(str(it.index) + ".png", width: width)
}))

#let span(it) = {
  let body = if it.picture != none { picture(it.picture) } else { words(it.text) }
  if it.code { body = text(font: "DejaVu Sans Mono", size: 0.8em, ligatures: false, body) }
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

#let bar(parts) = grid(
  columns: parts.map(part => part.width * 1fr),
  column-gutter: 1pt,
  ..parts.map(part => rect(width: 100%, height: 9pt, fill: rgb(part.colour))),
)

#let element(it) = if it.type == "heading" {
  heading(level: it.level, outlined: it.level < 3, words(it.text))
} else if it.type == "paragraph" and it.depth == 0 {
  block(spans(it.line))
} else if it.type == "paragraph" {
  pad(left: calc.min(it.depth - 1, 12) * 1.6em, grid(columns: (1.8em, 1fr), it.marker, spans(it.line)))
} else if it.type == "code" {
  block(width: 100%, fill: rgb("f6f7f9"), inset: 6pt, spans(it.line))
} else if it.type == "bar" and it.labels == none {
  block(sticky: true, bar(it.parts))
} else if it.type == "bar" {
  let (name, figure) = it.labels.map(label => text(size: 9pt, spans(label)))
  block(spacing: 6pt, grid(columns: (3fr, 6fr, 2fr), column-gutter: 8pt, align: horizon, name, bar(it.parts), figure))
} else if it.type == "drawing" {
  block(breakable: false, width: 140mm, {
    // No larger than it was drawn, and small enough for a page.
    context {
      let size = measure(image(bytes(it.svg), format: "svg"))
      image(bytes(it.svg), format: "svg", width: calc.min(size.width, 140mm, 200mm * (size.width / size.height)))
    }
    text(size: 9pt, spans(it.legend))
  })
} else if it.type == "table" {
  let cells = it.header.map(cell => text(fill: muted, spans(cell)))
  table(
    columns: it.widths.map(width => width * 1fr),
    stroke: (x: none, top: none, bottom: rule),
    inset: (x: 4pt, y: 4pt),
    ..if cells.len() > 0 { (table.header(repeat: it.repeat, ..cells),) },
    ..it.rows.flatten().map(spans),
  )
}

#let running(identity, kind) = text(size: 9pt, fill: muted, identity + h(1fr) + kind)

#v(if paper.front.len() > 0 { 2% } else { 22% })
#text(size: 13pt, fill: muted, paper.project + " · " + paper.kind)

#text(size: 26pt, weight: "bold", words(paper.title))

#text(size: 12pt, paper.identity)
#v(2em)
#for it in paper.front { element(it) }

#set page(footer: context text(size: 9pt, fill: muted, h(1fr) + [Page #here().page() of #counter(page).final().first()]))
#let is-long = paper.parts.len() > 1
#if is-long {
  page(header: running(paper.identity, ""), outline(title: "Contents", depth: if paper.parts.len() > 10 { 1 } else { 2 }))
}
#for part in paper.parts {
  page(header: running(part.identity, part.kind), {
    if not is-long and part.body.any(it => it.type == "heading") {
      outline(title: "Contents")
      v(1em)
    }
    for it in part.body { element(it) }
  })
}
