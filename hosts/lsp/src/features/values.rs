//! The values of an excerpt in all the instances of its module, as text of a bounded length.

use std::io::Cursor;

use futures_util::future::join_all;
use nigari_api::editing::HiddenKeys;
use nigari_api::language::{Excerpt, decode_json};
use nigari_api::{InstanceKey, Sample, Value};
use nigari_text::{Palette, Plain, brief_text, is_secret, write_value};

use crate::project::{Instance, Instances, Superseded};

/// The most characters of a value, or of several, that stand on one line beside something else.
const BRIEF_LENGTH: usize = 80;
const BYTES_PER_LINE: usize = 120;

/// One value, and where it was taken.
pub struct Case<'a> {
    pub instance: &'a Instance,
    /// Among that instance's samples.
    pub position: usize,
    pub sample: Sample,
}

/// At most `limit` in each instance, and whether there may be more. Those that are reached crowd out the others.
pub async fn cases<'a>(
    excerpt: &Excerpt,
    instances: &'a Instances,
    limit: usize,
) -> Result<(Vec<Case<'a>>, bool), Superseded> {
    let asked = Vec::from_iter(instances.all.iter().map(|instance| excerpt.samples(&instance.module, limit)));
    let (mut cases, mut is_cut) = (Vec::new(), instances.is_cut);
    for (answer, instance) in join_all(asked).await.into_iter().zip(&instances.all) {
        let Some(found) = Superseded::check(answer)? else { continue };
        is_cut |= found.is_cut;
        cases.extend(found.samples.into_iter().enumerate().map(|(position, sample)| Case {
            instance,
            position,
            sample,
        }));
    }
    if cases.iter().any(|case| case.sample.is_reached()) {
        cases.retain(|case| case.sample.is_reached());
    }
    Ok((cases, is_cut))
}

impl Case<'_> {
    /// One line, which is empty if nothing sets it apart.
    pub fn label(&self, hidden: &HiddenKeys) -> String {
        let key = match self.sample.instance() {
            key if hidden.holds(key) => "each.key = (hidden)".into(),
            InstanceKey::None => String::new(),
            InstanceKey::Index(index) => format!("count.index = {index}"),
            InstanceKey::Name(name) => format!("each.key = {}", brief_text(&Value::from(&**name))),
            _ => "any instance".into(),
        };
        let turn = |(name, key): (&str, &Value)| {
            format!("{name}[{}]", if key.is_known() { brief_text(key) } else { "*".into() })
        };
        let parts = [self.instance.label.clone(), key].into_iter().chain(self.sample.turns().map(turn));
        Plain(&Vec::from_iter(parts.filter(|part| !part.is_empty())).join(", ")).to_string()
    }
}

/// Those that read differently, on one line.
pub fn briefly<'a>(values: impl IntoIterator<Item = &'a Value>, is_cut: bool) -> String {
    let mut texts = Vec::new();
    for text in values.into_iter().map(brief_text) {
        if !texts.contains(&text) {
            texts.push(text);
        }
    }
    texts.extend((is_cut && !texts.is_empty()).then(|| "…".into()));
    let line = texts.join(" | ");
    line.char_indices().nth(BRIEF_LENGTH).map_or(line.clone(), |(end, _)| format!("{}…", &line[..end]))
}

/// On at most so many lines, and whether that cut it short. JSON and text of several lines are laid out as such.
pub fn fully(value: &Value, most_lines: usize) -> (String, bool) {
    let (text, mut room) =
        (value.as_str().filter(|_| !is_secret(value)), vec![0; most_lines * BYTES_PER_LINE]);
    let json = text.filter(|text| text.starts_with(['{', '['])).and_then(decode_json);
    let (mut lines, mut is_cut) = match text.filter(|text| json.is_none() && text.trim_end().contains('\n')) {
        Some(text) => {
            let start = &text[..text.floor_char_boundary(room.len())];
            let lines = ["<<EOT"].into_iter().chain(start.lines()).chain(["EOT"]);
            (Vec::from_iter(lines.map(|line| Plain(line).to_string())), start.len() < text.len())
        }
        None => {
            // Writing stops where the room does, however large the value is.
            let mut out = Cursor::new(&mut room[..]);
            let is_cut =
                write_value(&mut out, json.as_ref().unwrap_or(value), Palette { has_color: false }).is_err();
            let written = String::from_utf8_lossy(&out.get_ref()[..out.position() as usize]);
            let written =
                if json.is_some() { format!("jsonencode({})", written.trim_end()) } else { written.into() };
            (Vec::from_iter(written.lines().map(String::from)), is_cut)
        }
    };
    is_cut |= lines.len() > most_lines;
    lines.truncate(most_lines);
    lines.extend(is_cut.then(|| "…".into()));
    (lines.join("\n"), is_cut)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_laid_out_by_what_it_holds() {
        let shown = |value: Value| fully(&value, 10).0;
        assert_eq!(shown(r#"{"a":[1]}"#.into()), "jsonencode({ a = [1] })");
        assert_eq!(shown("a\n\u{1b}b\n".into()), "<<EOT\na\n\\u001bb\nEOT");
        assert_eq!(shown(Value::from("a\nb").sensitive()), "(sensitive)");
    }

    #[test]
    fn a_large_value_is_cut() {
        for large in [Value::tuple(0..100_000), "é".repeat(100_000).into(), "a\n".repeat(100_000).into()] {
            let (text, is_cut) = fully(&large, 5);
            assert!(is_cut && text.ends_with('…') && text.lines().count() <= 6 && text.len() < 700, "{text}");
            assert!(briefly([&large], false).chars().count() <= BRIEF_LENGTH + 1);
        }
    }
}
