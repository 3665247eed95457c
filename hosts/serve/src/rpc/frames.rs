//! From bytes to the bodies of messages.

use std::fmt;
use std::io::{BufRead, Read};

const LONGEST_HEADER: usize = 4096;
const LONGEST_BODY: u64 = 256 << 20;
const LENGTH: &[u8] = b"content-length:";

/// The body of each message, until the input ends. After a bad frame it goes on at the next `Content-Length`.
///
/// It holds no more than has arrived, whatever a header promises.
pub struct Frames<R> {
    input: R,
    header: Vec<u8>,
    /// A bad frame has been reported, and no header has begun since.
    is_lost: bool,
}

/// Why some input is not a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadFrame {
    Header,
    TooLong,
}

impl fmt::Display for BadFrame {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            BadFrame::Header => {
                out.write_str("A message must begin with `Content-Length: N` and an empty line.")
            }
            BadFrame::TooLong => write!(out, "A message may have at most {LONGEST_BODY} bytes."),
        }
    }
}

impl<R: BufRead> Frames<R> {
    pub fn new(input: R) -> Frames<R> {
        Frames { input, header: Vec::new(), is_lost: false }
    }

    fn next_length(&mut self) -> Option<Result<u64, BadFrame>> {
        loop {
            let byte = self.input.by_ref().bytes().next()?.ok()?;
            if self.header.is_empty() && byte.is_ascii_whitespace() {
                continue;
            }
            self.header.push(byte);
            let (before, last) = self.header.split_at(self.header.len().saturating_sub(LENGTH.len()));
            let follows_junk = self.is_lost || before.last().is_some_and(|byte| *byte != b'\n');
            let (start, is_too_long) = (before.len(), self.header.len() > LONGEST_HEADER);
            let begins_anew = follows_junk && last.eq_ignore_ascii_case(LENGTH);
            if begins_anew || is_too_long {
                self.header.drain(..start);
                if !std::mem::replace(&mut self.is_lost, !begins_anew) {
                    return Some(Err(BadFrame::Header));
                }
            } else if byte == b'\n'
                && !self.is_lost
                && let Some(length) = length_in(&self.header)
            {
                self.header.clear();
                self.is_lost = length.is_err();
                return Some(length);
            }
        }
    }
}

/// `None` if the header is sound so far, but not over.
fn length_in(header: &[u8]) -> Option<Result<u64, BadFrame>> {
    let mut room = [httparse::EMPTY_HEADER; 8];
    let fields = match httparse::parse_headers(header, &mut room) {
        Ok(httparse::Status::Partial) => return None,
        Ok(httparse::Status::Complete((_, fields))) => fields,
        Err(_) => return Some(Err(BadFrame::Header)),
    };
    let field = fields.iter().rfind(|field| field.name.eq_ignore_ascii_case("Content-Length"));
    Some(match field.and_then(|field| str::from_utf8(field.value).ok()?.parse().ok()) {
        Some(length @ ..=LONGEST_BODY) => Ok(length),
        Some(_) => Err(BadFrame::TooLong),
        None => Err(BadFrame::Header),
    })
}

impl<R: BufRead> Iterator for Frames<R> {
    type Item = Result<Vec<u8>, BadFrame>;

    fn next(&mut self) -> Option<Self::Item> {
        let length = match self.next_length()? {
            Ok(length) => length,
            Err(bad) => return Some(Err(bad)),
        };
        let mut body = Vec::with_capacity(length.min(64 << 10) as usize);
        self.input.by_ref().take(length).read_to_end(&mut body).ok()?;
        (body.len() as u64 == length).then_some(Ok(body))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOOD: &str = "Content-Length: 2\r\n\r\n{}";

    fn read(input: &str) -> String {
        let each = Frames::new(input.as_bytes());
        let each =
            each.map(|it| it.map_or_else(|bad| format!("{bad:?}"), |it| String::from_utf8(it).unwrap()));
        each.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_bad_frame_is_one_error_and_the_next_message_is_read() {
        for (first, expected) in [
            ("content-type: x\r\nCONTENT-LENGTH:1\r\n\r\n1\r\n", "1 {}"),
            ("Content-Length: 1\n\n1", "1 {}"),
            ("{\"no\": \"header\"}\n", "Header {}"),
            ("{\"no\": \"line end\"}", "Header {}"),
            ("Content-Type: x\r\n\r\n{}", "Header {}"),
            ("Content-Length: -1\r\n\r\n{}", "Header {}"),
            ("Content-Length: 99999999999999\r\n\r\n{}", "TooLong {}"),
            ("Content-Length: 1\r\n\r\n[1, 2]", "[ Header {}"),
        ] {
            assert_eq!(read(&format!("{first}{GOOD}")), expected, "{first}");
        }
    }

    #[test]
    fn junk_of_any_length_is_passed_over() {
        for length in (LONGEST_HEADER - 20..LONGEST_HEADER + 20).chain([5 * LONGEST_HEADER]) {
            let read = read(&format!("{}{GOOD}{GOOD}", "x".repeat(length)));
            assert!(read.starts_with("Header") && read.ends_with("Header {} {}"), "{length}: {read}");
        }
    }

    #[test]
    fn a_message_that_is_cut_short_is_none() {
        (0..GOOD.len()).for_each(|end| assert_eq!(read(&format!("{GOOD}{}", &GOOD[..end])), "{}"));
    }
}
