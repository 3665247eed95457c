//! The syntax of one verb in a format string.

#[derive(Default)]
pub(super) struct Verb {
    pub letter: char,
    pub pads_with_zeros: bool,
    pub aligns_left: bool,
    pub is_alternate: bool,
    /// What stands before a number that is not negative.
    pub positive_sign: &'static str,
    pub width: usize,
    pub precision: Option<usize>,
    /// The operand that `[n]` names, from zero.
    pub operand: Option<usize>,
}

impl Verb {
    /// Reads what follows a `%`, and returns the text after it.
    pub fn parse(text: &str) -> Option<(Verb, &str)> {
        let mut rest = text.trim_start_matches(['0', '-', '#', '+', ' ']);
        let flags = &text[..text.len() - rest.len()];
        let mut verb = Verb {
            pads_with_zeros: flags.contains('0'),
            aligns_left: flags.contains('-'),
            is_alternate: flags.contains('#'),
            positive_sign: ["+", " "].into_iter().find(|&sign| flags.contains(sign)).unwrap_or(""),
            width: take_number(&mut rest),
            ..Verb::default()
        };
        if let Some(after) = rest.strip_prefix('.') {
            rest = after;
            verb.precision = Some(take_number(&mut rest));
        }
        if let Some(after) = rest.strip_prefix('[').filter(|after| !after.starts_with('0')) {
            rest = after;
            verb.operand = Some(take_number(&mut rest).checked_sub(1)?);
            rest = rest.strip_prefix(']')?;
        }
        verb.letter = rest.chars().next().filter(char::is_ascii_alphabetic)?;
        Some((verb, &rest[1..]))
    }

    pub fn is_for_floats(&self) -> bool {
        matches!(self.letter, 'e' | 'E' | 'f' | 'g' | 'G')
    }
}

/// Zero if there are no digits.
fn take_number(text: &mut &str) -> usize {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    *text = rest;
    digits
        .bytes()
        .fold(0, |number: usize, digit| number.saturating_mul(10).saturating_add(usize::from(digit - b'0')))
}
