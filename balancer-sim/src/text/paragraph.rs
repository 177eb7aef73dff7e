//! Wrapped text.

use std::fmt::Display;

use balancer_io::printable;

/// `text` after `label`, wrapped to a width that reads well, and indented under its first word.
pub(super) fn paragraph(label: &str, text: impl Display) -> String {
    let indent = " ".repeat(label.len());
    let options = textwrap::Options::new(100)
        .initial_indent(label)
        .subsequent_indent(&indent)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&printable(&text.to_string()), options)
}

#[test]
fn a_paragraph_breaks_between_names_only() {
    let name = "long-name-".repeat(11);
    assert_eq!(
        paragraph("Why: ", format!("{name} is\nhot")),
        format!("Why: {name}\n     is\\nhot")
    );
}
