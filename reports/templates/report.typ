// The report arrives as JSON. Its strings are placed as text and never evaluated.
#let report = json(bytes(sys.inputs.content))
#let (ink, grey) = (rgb("#1F2328"), rgb("#5B6470"))
#let fallback = ("Noto Sans", "Noto Sans CJK JP")
#let sans = text.with(font: fallback)

#set document(title: report.title, date: none)
#set page(paper: "a4", margin: (x: 2cm, top: 2cm, bottom: 2.2cm), footer: context align(center, text(9pt, grey, counter(page).display())))
#set text(font: ("Libertinus Serif", ..fallback), size: 10.5pt, fill: ink, hyphenate: false)
#set par(leading: 0.58em, spacing: 0.9em)
#set heading(numbering: "1")
#show heading: it => block(above: 1.9em, below: 0.9em, sticky: true, sans(12pt, weight: "semibold")[
  #if it.numbering != none [#counter(heading).display()#h(0.7em)]#it.body
])

// Signatures and hashes have no spaces, and must still break.
#let long-word = regex("[!-~]{30,}")
#let (han, kana, hangul) = ("Han", "Hiragana}\p{Katakana", "Hangul").map(script => regex("[\p{" + script + "}]"))
#let said(string) = {
  show long-word: it => it.text.clusters().chunks(5).map(array.join).join(h(0pt))
  // One font holds the Chinese, Japanese and Korean forms of a character; the language picks among them.
  if han in string { text(lang: if kana in string { "ja" } else if hangul in string { "ko" } else { "zh" }, string) } else { string }
}

#let mark(scorer) = {
  let style = report.palette.at(scorer)
  let corners = style.outline.map(((x, y)) => (2.7pt * (1 + x), 2.7pt * (1 - y)))
  box(width: 9pt, height: 5.4pt, place(polygon(fill: rgb(style.colour), ..corners)))
}

#let caption(label, item) = text(9.5pt)[#strong[#label #item.number. #said(item.title).] #said(item.caption)]

#let cell(shown, column, stacked, interval-width) = {
  if not column.numeric { return said(shown.text) }
  let value = shown.text
  if shown.underline { value = underline(offset: 1.5pt, value) }
  if shown.bold { value = strong(value) }
  if shown.absent { value = text(grey, emph(value)) }
  value + if shown.note != "" { box(width: 0pt, align(left, super(shown.note))) }
  let interval = text(0.8em, grey, shown.interval)
  if stacked and shown.interval != "" {
    linebreak() + box(interval)
  } else if not stacked and column.intervals {
    box(width: interval-width, h(1fr) + interval)
  }
}

#let grid-of(part) = context {
  let count = part.columns.len()
  let lines = part.bands.map(band => band.lines).flatten()
  let marked = lines.any(line => line.scorer != "")
  let interval-widths = range(count).map(index => {
    let longest = lines.filter(line => index < line.cells.len()).map(line => line.cells.at(index).interval).sorted(key: str.len).at(-1, default: "")
    measure(text(0.8em, longest)).width + 5pt
  })
  let has-prose = part.columns.any(column => column.wraps)
  // A cell that spans columns must not widen them, so the last column is an empty one that takes the rest.
  let spanning(columns, body) = table.cell(colspan: columns + 1, align: left, body)
  let rows = part.bands.enumerate().map(((index, band)) => {
    if index > 0 { (table.hline(stroke: 0.3pt + grey),) }
    if band.title != "" { (table.header(level: 2, spanning(count, emph(said(band.title)))),) }
    for line in band.lines {
      line.cells.enumerate().map(((index, shown)) => {
        if index == 0 and line.scorer != "" { mark(line.scorer) } else if index == 0 and marked { h(9pt) }
        cell(shown, part.columns.at(index), part.stacked, interval-widths.at(index))
      })
      if line.missing == "" { ([],) } else { (spanning(count - line.cells.len(), text(grey, emph(said(line.missing)))),) }
    }
  })
  table(
    columns: (..part.columns.map(column => if column.wraps { column.width * 1fr } else { auto }), if has-prose { 0.001fr } else { 1fr }),
    align: (x, y) => if x < count and part.columns.at(x).numeric { right } else { left } + if y == 0 { bottom } else { top },
    inset: (x, y) => (left: if x in (0, count) { 0pt } else { 4pt }, right: if x == count { 0pt } else { 4pt }, y: if has-prose { 3.6pt } else { 2.9pt }),
    stroke: none,
    table.header(
      table.hline(stroke: 0.8pt + ink),
      ..part.columns.map(column => strong(column.heading.map(line => box(said(line))).join(linebreak()))), [],
      table.hline(stroke: 0.4pt + ink),
    ),
    ..rows.flatten(),
    table.hline(stroke: 0.8pt + ink),
  )
}

#let show-table(item) = {
  block(above: 1.6em, below: 0.7em, sticky: true, caption("Table", item))
  set text(8.5pt, number-width: "tabular")
  set par(leading: 0.42em)
  for part in item.parts {
    let short = part.bands.map(band => band.lines.len()).sum(default: 0) <= 14 and not part.columns.any(column => column.wraps)
    block(below: 0.9em, breakable: not short, grid-of(part))
  }
  for (note, words) in item.notes { block(spacing: 0.55em, text(8pt, grey)[#super(note)#said(words)]) }
  v(1.7em, weak: true)
}

#let show-figure(item) = for (index, svg) in item.pages.enumerate() {
  block(breakable: false, above: 1.5em, below: 1.7em, width: 100%, {
    align(center, context {
      let picture = image.with(bytes(svg), format: "svg")
      if measure(picture()).height > 22cm { picture(height: 22cm) } else { picture() }
    })
    if index == 0 { caption("Figure", item) } else { text(9.5pt, strong[Figure #item.number, continued.]) }
  })
}

#let show-item(item) = {
  if item.kind == "table" { return show-table(item) }
  if item.kind == "figure" { return show-figure(item) }
  let words = [#if item.lead != "" [#strong(said(item.lead)) ]#said(item.text)]
  if item.kind == "left-out" {
    block(stroke: (left: 1.5pt + luma(200)), inset: (left: 8pt, y: 2pt), text(9.5pt, grey, words))
  } else { par(words) }
}

#block(below: 0.9em, sans(19pt, weight: "semibold", said(report.title)))
#if report.subtitle != "" { sans(9.5pt, grey, said(report.subtitle)) }
#block(below: 1.3em, line(length: 100%, stroke: 0.8pt + ink))
#report.summary.map(show-item).join()

#if report.sections.len() > 0 {
  block(above: 2em, breakable: false, text(9.5pt, outline(title: "Contents")))
  pagebreak(weak: true)
}
#for (title, items) in report.sections {
  heading(said(title))
  items.map(show-item).join()
}
