//! Changes of case. Each character maps to exactly one, whatever stands around it.

use crate::prelude::*;

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::text("upper", &[string("str")], |call| Ok(mapped(call.string(0), upper))).that(Use::Builds),
    Function::text("lower", &[string("str")], |call| Ok(mapped(call.string(0), lower))).that(Use::Builds),
    Function::text("title", &[string("str")], title).that(Use::Builds),
];

fn mapped(text: &str, change: impl FnMut(char) -> char) -> Value {
    let mut changed = String::with_capacity(text.len());
    changed.extend(text.chars().map(change));
    Value::string(changed)
}

fn upper(character: char) -> char {
    let shifted = |by| char::from_u32(character as u32 + by).unwrap_or(character);
    match character {
        // Greek letters with an iota below have a one-character capital beside the usual two.
        '\u{1f80}'..='\u{1f87}' | '\u{1f90}'..='\u{1f97}' | '\u{1fa0}'..='\u{1fa7}' => shifted(8),
        '\u{1fb3}' | '\u{1fc3}' | '\u{1ff3}' => shifted(9),
        _ => {
            let mut capitals = character.to_uppercase();
            if capitals.len() == 1 { capitals.next().unwrap_or(character) } else { character }
        }
    }
}

fn lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

fn title(call: &Call) -> Outcome {
    let mut starts_word = true;
    Ok(mapped(call.string(0), |character| {
        let changed = if starts_word { title_case(character) } else { character };
        starts_word = if character.is_ascii() {
            !character.is_ascii_alphanumeric() && character != '_'
        } else {
            character.is_whitespace()
        };
        changed
    }))
}

fn title_case(character: char) -> char {
    match character {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        // Georgian has capitals, but does not start words with them.
        '\u{10d0}'..='\u{10ff}' => character,
        _ => upper(character),
    }
}
