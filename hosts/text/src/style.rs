//! Colour, and text that cannot act on a terminal.

use std::fmt::{self, Display};

use anstyle::{AnsiColor, Style};

/// What a piece of text is for, which decides its colour.
#[derive(Clone, Copy)]
pub enum Role {
    Heading,
    Name,
    Faint,
    Good,
    Error,
    Warning,
    Unknown,
    Sensitive,
    /// The part of a source line that is meant.
    Cited,
    Added,
    Removed,
    Changed,
}

#[derive(Clone, Copy)]
pub struct Palette {
    pub has_color: bool,
}

impl Palette {
    pub fn paint(self, role: Role, text: impl Display) -> impl Display {
        let style = match role {
            _ if !self.has_color => Style::new(),
            Role::Heading => AnsiColor::Blue.on_default().bold(),
            Role::Name => Style::new().bold(),
            Role::Faint => Style::new().dimmed(),
            Role::Good | Role::Added => AnsiColor::Green.on_default(),
            Role::Error => AnsiColor::Red.on_default().bold(),
            Role::Warning => AnsiColor::Yellow.on_default().bold(),
            Role::Unknown => AnsiColor::Cyan.on_default(),
            Role::Sensitive => AnsiColor::Magenta.on_default(),
            Role::Removed => AnsiColor::Red.on_default(),
            Role::Changed => AnsiColor::Yellow.on_default(),
            Role::Cited => Style::new().underline(),
        };
        fmt::from_fn(move |out| write!(out, "{style}{text}{style:#}"))
    }
}

/// Prints with an escape for each character that would move the cursor, start a sequence or reorder the line.
#[derive(Clone, Copy)]
pub struct Plain<'a>(pub &'a str);

fn acts(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

impl Display for Plain<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut written = 0;
        for (at, character) in self.0.char_indices().filter(|(_, character)| acts(*character)) {
            out.write_str(&self.0[written..at])?;
            match character {
                '\t' => out.write_str("    ")?,
                _ => write!(out, "\\u{:04x}", u32::from(character))?,
            }
            written = at + character.len_utf8();
        }
        out.write_str(&self.0[written..])
    }
}

#[cfg(test)]
mod tests {
    use super::Plain;

    #[test]
    fn nothing_that_acts_gets_through() {
        assert_eq!(
            Plain("é\u{1b}[2J\r\n\u{9b}\u{202e}!").to_string(),
            r"é\u001b[2J\u000d\u000a\u009b\u202e!"
        );
    }
}
