//! The characters of a string, as the language counts them.

use unicode_segmentation::UnicodeSegmentation;

/// The grapheme clusters of Unicode 15.0, in which an Indic conjunct is not yet one cluster.
pub fn graphemes(text: &str) -> impl Iterator<Item = &str> {
    text.graphemes(true).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let (first, others) = rest.split_at(conjunct_break(rest).unwrap_or(rest.len()));
            rest = others;
            (!first.is_empty()).then_some(first)
        })
    })
}

/// Where a letter is in the cluster only as the next consonant of a conjunct.
fn conjunct_break(cluster: &str) -> Option<usize> {
    let are_apart = |a, b| String::from_iter([a, b]).graphemes(true).count() == 2;
    let mut pairs = cluster.chars().zip(cluster.char_indices().skip(1));
    let found = pairs.find(|&(previous, (_, next))| {
        let is_hangul =
            matches!(next, '\u{1100}'..='\u{11ff}' | '\u{a960}'..='\u{a97f}' | '\u{ac00}'..='\u{d7ff}');
        let is_pictograph = matches!(next, '\u{2100}'..='\u{33ff}' | '\u{1f000}'..='\u{1ffff}');
        next.is_alphabetic()
            && !is_hangul
            && !is_pictograph
            && are_apart('a', next)
            && are_apart(previous, 'a')
    });
    found.map(|(_, (at, _))| at)
}

pub fn grapheme_count(text: &str) -> usize {
    if is_one_byte_each(text) { text.len() } else { graphemes(text).count() }
}

/// Splits after `count` graphemes, or at the end.
pub fn split_after(text: &str, count: usize) -> (&str, &str) {
    let bytes = if is_one_byte_each(text) {
        count.min(text.len())
    } else {
        graphemes(text).take(count).map(str::len).sum()
    };
    text.split_at(bytes)
}

fn is_one_byte_each(text: &str) -> bool {
    text.is_ascii() && !text.contains('\r')
}
