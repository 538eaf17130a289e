// Lays out a report on A4 pages. core/exchange/report/pdf.py writes document.json.
// Every text is a string, so Typst never reads it as markup.
#let doc = json("document.json")
#let colour(name) = rgb(doc.colours.at(name))
#let page-width = 174mm

#set document(title: doc.full_title)
#set text(font: "DejaVu Sans", size: 8.8pt, fill: colour("ink"), lang: "en", ligatures: false)
#set par(leading: 0.64em, spacing: 1.1em)
#set page(
  paper: "a4",
  margin: (x: 18mm, y: 17mm),
  header: text(8pt, weight: "bold", {
    text(colour("accent"), upper(doc.kind))
    h(1fr)
    text(colour("confirmed"), doc.marks.join(" · ", default: ""))
  }),
  footer: text(7.2pt, colour("dim"), {
    doc.footer
    h(1fr)
    context "Page " + counter(page).display()
  }),
)
#show heading: set text(12pt, colour("accent"))
#show heading: set block(above: 18pt, below: 9pt)

// Lets a word that is wider than `width` break anywhere, so that it stays on the page.
// Typst breaks the scripts that are written without spaces by itself.
#let long-word = regex("[^\\s\\p{Han}\\p{Hira}\\p{Kana}\\p{Thai}\\p{Lao}\\p{Khmer}]{10,}")
#let wrapped(body, width: page-width) = {
  show long-word: word => context {
    if measure(word).width > width { word.text.clusters().join(box()) } else { word }
  }
  body
}
#let aside(body) = text(7.8pt, colour("dim"), wrapped(body))
#let linked(body, target) = if target == "" { body } else {
  link(target, text(colour("accent"), underline(body)))
}
#let boxed(fill, body) = block(width: 100%, inset: 7pt, spacing: 6pt, fill: colour(fill), body)

#let paragraph(it) = {
  let body = wrapped(it.text, width: page-width - 14pt)
  (
    body: par(body),
    lead: par(text(10.5pt, body)),
    aside: par(aside(it.text)),
    warning: boxed("warning", body),
    conclusion: boxed("wash", text(10.5pt, body)),
    negative: boxed("warning", text(10.5pt, body)),
  ).at(it.style)
}

#let headlines(it) = grid(
  columns: (1fr,) * it.items.len(),
  gutter: 3pt,
  inset: 9pt,
  fill: colour("wash"),
  ..it.items.map(((value, label, ink)) => stack(
    spacing: 7pt,
    text(if it.items.len() > 4 { 14pt } else { 16pt }, colour(ink), weight: "bold", value),
    aside(label),
  )),
)

#let report-table(it) = {
  let columns = it.header.len()
  let cell(value, column) = {
    let share = it.widths.at(column, default: 100) / 100
    wrapped(value, width: share * page-width - 10pt)
  }
  if it.title != "" { block(sticky: true, above: 14pt, below: 6pt, strong(it.title)) }
  // A table of many columns is set smaller, to fit the page.
  set text(calc.min(8.2pt, 66pt / columns))
  // A table that is surely short stays on one page.
  let letters = it.rows.flatten().map(str.len).sum(default: 0)
  show: block.with(breakable: it.rows.len() > 10 or letters > 400)
  table(
    columns: if it.widths == () { columns } else { it.widths.map(width => width * 1fr) },
    inset: 5pt,
    stroke: (bottom: 0.4pt + colour("line"), rest: none),
    fill: (_, row) => if row == 0 { colour("wash") },
    table.header(..it.header.map(name => text(0.95em, colour("dim"), weight: "bold", name))),
    ..for (number, row) in it.rows.enumerate() {
      let weight = if number in it.bold_rows { "bold" } else { "regular" }
      row.enumerate().map(((column, value)) => text(
        weight: weight,
        linked(cell(value, column), it.targets.at(number).at(column)),
      ))
    },
  )
}

#let chart(it) = block(breakable: false, {
  image(it.png, width: 100%, alt: it.description)
  if it.show_caption { par(aside(it.description)) }
})

#let tile((jpeg, caption)) = {
  let width = (page-width - 3pt * (doc.strip_columns - 1)) / doc.strip_columns
  let size = (width: width, height: width * doc.tile_size.at(1) / doc.tile_size.at(0))
  set text(7.2pt, colour("dim"))
  stack(
    spacing: 3pt,
    if jpeg == none {
      block(..size, inset: 5pt, fill: colour("wash"), align(horizon, "No face found"))
    } else {
      image(jpeg, ..size, alt: "The eyes at " + caption)
    },
    caption,
  )
}

#let card(it) = {
  // Only the remarks may run on to another page.
  block(breakable: false, above: 12pt, inset: (top: 8pt), stroke: (top: 0.5pt + colour("line")), {
    par(text(9.5pt, weight: "bold", it.title + h(1fr) + text(colour(it.colour), it.verdict)))
    par(it.facts)
    if it.clip != none {
      par(text(colour("dim"), "Clip: ") + linked(wrapped(it.clip.at(0)), it.clip.at(1)))
    }
    if it.strip != () {
      grid(columns: doc.strip_columns, column-gutter: 3pt, row-gutter: 6pt, ..it.strip.map(tile))
    }
  })
  set par(spacing: 0.75em)
  for (label, remark) in it.remarks {
    par(text(colour("dim"), wrapped(label + ":")) + " " + wrapped(remark))
  }
}

#let renderers = (
  Heading: it => heading(it.text),
  Paragraph: paragraph,
  Headlines: headlines,
  ReportTable: report-table,
  Chart: chart,
  Card: card,
  PageBreak: _ => pagebreak(weak: true),
)

#block(above: 0pt, below: 10pt, text(18pt, weight: "bold", wrapped(doc.title)))
#if doc.subtitle != "" { par(aside(doc.subtitle)) }
#for (it, before) in doc.blocks.zip((none, ..doc.blocks)) {
  let body = renderers.at(it.type)(it)
  // A heading and the aside that explains it never end a page.
  let explains = it.at("style", default: "") == "aside" and before != none and before.type == "Heading"
  if explains { block(sticky: true, body) } else { body }
}
