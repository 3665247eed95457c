//! Places in a text that a function reads.

/// "line 2, column 7", for the byte at `offset`.
pub(crate) fn describe_position(text: &str, offset: usize) -> String {
    let before = &text[..text.floor_char_boundary(offset)];
    let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
    format!("line {}, column {column}", before.matches('\n').count() + 1)
}
