//! The end of what a plugin has written to its standard error.

use std::collections::VecDeque;

const KEPT_BYTES: usize = 32 << 10;
const SHOWN_LINES: usize = 20;

#[derive(Default)]
pub struct Tail {
    bytes: VecDeque<u8>,
    has_lost_start: bool,
}

impl Tail {
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
        let excess = self.bytes.len().saturating_sub(KEPT_BYTES);
        self.bytes.drain(..excess);
        self.has_lost_start |= excess > 0;
    }

    /// The last lines. Go gives the cause of a crash before a long stack trace, so that line is kept too.
    pub fn last_lines(&mut self) -> String {
        let text = String::from_utf8_lossy(self.bytes.make_contiguous());
        let text = text.replace(|it: char| it.is_control() && !matches!(it, '\n' | '\t'), "");
        // The remains of a line could hold part of a secret, which would not be recognized.
        let lines: Vec<&str> = text.trim_end().lines().skip(self.has_lost_start.into()).collect();
        let (earlier, last) = lines.split_at(lines.len().saturating_sub(SHOWN_LINES));
        match earlier.iter().rfind(|line| line.starts_with("panic: ") || line.starts_with("fatal error: ")) {
            Some(cause) => format!("{cause}\n…\n{}", last.join("\n")),
            None => last.join("\n"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_of_a_crash_outlasts_its_stack_trace() {
        let mut tail = Tail::default();
        tail.push("noise\n".repeat(KEPT_BYTES).as_bytes());
        tail.push(format!("panic: no luck\n{}", "frame\n".repeat(100)).as_bytes());
        assert_eq!(tail.last_lines(), format!("panic: no luck\n…{}", "\nframe".repeat(SHOWN_LINES)));
    }
}
