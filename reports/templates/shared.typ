#let sans-fonts = ("Noto Sans", "Noto Sans CJK JP")

// Signatures and hashes have no spaces, and must still break.
#let long-word = regex("[!-,.0-~]{24,}")
#let word-piece = regex(".{0,11}[,:=_|]|.{1,12}")
#let (han, kana, hangul) = (regex("\p{Han}"), regex("[\p{Hiragana}\p{Katakana}]"), regex("\p{Hangul}"))

// A string from the results, placed as text and never evaluated.
#let said(string) = {
  show long-word: it => it.text.matches(word-piece).map(piece => piece.text).join(box())
  // One font holds the Chinese, Japanese and Korean forms of a character; the language picks among them.
  set text(lang: if kana in string { "ja" } else if hangul in string { "ko" } else { "zh" }) if han in string
  string
}

#let alignments = (left: left, center: center, right: right, top: top, baseline: bottom, center_baseline: horizon)

#let picture(drawn) = block(width: drawn.width * 1pt, height: drawn.height * 1pt, {
  image(bytes(drawn.svg), format: "svg", width: 100%, height: 100%)
  for label in drawn.labels {
    let (across, down) = (alignments.at(label.across), alignments.at(label.down))
    let words = text(font: sans-fonts, top-edge: if down == top { "ascender" } else { "cap-height" }, size: label.size * 1pt, fill: rgb(label.colour), weight: label.weight, said(label.text))
    let anchored = box(width: 0pt, height: 0pt, place(across + down, box(width: 1000pt, height: 50pt, align(across + down, words))))
    place(top + left, dx: label.x * 1pt, dy: label.y * 1pt, rotate(-label.angle * 1deg, anchored))
  }
})
