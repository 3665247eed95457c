//! Source text as people may see it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use nigari_values::ArcStr;
use rustc_hash::FxHashSet;

use super::Secrets;
use super::scan::scan;
use super::urls::credentials_in_urls;
use crate::{SourceFile, Span};

/// A shorter literal is left in a message, where it is more likely one of the message's own words.
const SHORTEST_QUOTED: usize = 3;

/// What is secret in one file, for one evaluation: what its own text says, and what the loader adds from other
/// files. The text is searched when a part of it is first shown, so a run that shows none pays nothing.
#[derive(Clone, Debug)]
pub struct Masks {
    file: Arc<SourceFile>,
    is_json: bool,
    declarations: Arc<FxHashSet<ArcStr>>,
    regions: FxHashSet<Range<usize>>,
    texts: Vec<Range<usize>>,
    found: OnceLock<Found>,
}

#[derive(Clone, Debug)]
struct Found {
    regions: Ranges,
    masked: Ranges,
}

/// Sorted, and apart.
#[derive(Clone, Debug)]
struct Ranges(Vec<Range<usize>>);

impl Ranges {
    fn new(ranges: impl IntoIterator<Item = Range<usize>>) -> Ranges {
        let mut ranges = Vec::from_iter(ranges);
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|later, kept| {
            let overlaps = later.start < kept.end;
            kept.end = if overlaps { kept.end.max(later.end) } else { kept.end };
            overlaps
        });
        Ranges(ranges)
    }

    /// The parts of them that lie in `bounds`.
    fn within(&self, bounds: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let from_first = self.0[self.0.partition_point(|range| range.end <= bounds.start)..].iter();
        let touching = from_first.take_while(move |range| range.start < bounds.end);
        touching.map(move |range| range.start.max(bounds.start)..range.end.min(bounds.end))
    }

    fn holds(&self, byte: usize) -> bool {
        self.within(byte..byte + 1).next().is_some()
    }
}

fn range_of(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

impl Masks {
    pub fn new(name: &str, file: Arc<SourceFile>) -> Masks {
        let (declarations, regions, texts, found) = Default::default();
        Masks { file, is_json: name.ends_with(".json"), declarations, regions, texts, found }
    }

    /// Names the variables and outputs that some file of the module declares secret.
    pub fn hide_declarations(&mut self, names: Arc<FxHashSet<ArcStr>>) {
        (self.declarations, self.found) = (names, OnceLock::new());
    }

    /// Hides the literals that start in a range.
    pub fn hide_literals(&mut self, span: Span) {
        self.regions.insert(range_of(span));
        self.found.take();
    }

    /// Hides every byte of a range.
    pub fn hide_text(&mut self, span: Span) {
        self.texts.push(range_of(span));
        self.found.take();
    }

    fn found(&self) -> &Found {
        self.found.get_or_init(|| {
            let scanned = scan(&self.file.text, self.is_json, &|name| self.declarations.contains(name));
            let hiding_all = Ranges::new(scanned.hiding_all.into_iter().chain(self.regions.iter().cloned()));
            let regions = Ranges::new(scanned.hiding_values.into_iter().chain(hiding_all.0.iter().cloned()));
            let values = scanned.values.into_iter().filter(|value| regions.holds(value.start));
            let keys = scanned.keys.into_iter().filter(|key| hiding_all.holds(key.start));
            let texts = self.texts.iter().cloned().chain(credentials_in_urls(&self.file.text));
            Found { masked: Ranges::new(values.chain(keys).chain(texts)), regions }
        })
    }

    /// The text of a range, with an asterisk for each byte that may be part of a secret.
    pub fn shown(&self, start: u32, end: u32) -> String {
        let bounds = start as usize..end as usize;
        let Some(text) = self.file.text.get(bounds.clone()) else { return String::new() };
        let mut bytes = text.as_bytes().to_vec();
        for masked in self.found().masked.within(bounds.clone()) {
            let masked = &mut bytes[masked.start - bounds.start..masked.end - bounds.start];
            masked.iter_mut().filter(|byte| !b"\n\r".contains(byte)).for_each(|byte| *byte = b'*');
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Whether what is written here goes into a secret.
    pub fn is_in_secret(&self, span: Span) -> bool {
        self.found().regions.holds(span.start as usize)
    }

    /// A message about this place, without the literals that are masked there.
    pub fn hide_in(&self, message: String, span: Span) -> String {
        self.literals_in(span).hide_in(&message)
    }

    /// The literals that are masked in a range.
    pub fn literals_in(&self, span: Span) -> Secrets {
        let mut secrets = Secrets::default();
        let masked = self.found().masked.within(range_of(span)).filter_map(|range| self.file.text.get(range));
        let literals = masked.map(|text| text.trim_matches('"')).filter(|text| text.len() >= SHORTEST_QUOTED);
        literals.for_each(|text| secrets.add_text(text));
        secrets
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(name: &str, text: &str) -> String {
        let mut masks = Masks::new(name, Arc::new(SourceFile::new(text.into())));
        masks.hide_declarations(Arc::new(FxHashSet::from_iter(["elsewhere".into()])));
        masks.shown(0, text.len() as u32)
    }

    #[test]
    fn a_secret_is_masked_byte_for_byte() {
        assert_eq!(shown("a.tf", "token = \"é\"\r\nb = 1"), "token = ****\r\nb = 1");
        assert_eq!(shown("a.tf", "token = \"a${var.b[\"c\"]}d\""), "token = **${var.b[\"c\"]}**");
    }

    #[test]
    fn only_what_may_be_secret_is_masked() {
        let native = [
            "variable \"elsewhere\" { default = \"hunter\" }\nvariable \"shown\" { default = \"shown\" }",
            "variable \"v\" {\ndefault = { hunter = [1] }\ndescription = \"shown\"\nephemeral = yes\n}",
            "variable \"v\" {\ndefault = \"shown\"\nsensitive = false\n}",
            "variable \"db_password\" { default = \"hunter\" }",
            "variable \"v\" { default = hunter, sensitive true",
            "output \"o\" {\nvalue = [\"hunter\", local.shown[\"shown\"]]\nsensitive = true\n}",
            "a = [sensitive({ hunter = upper(\"hunter\") }), nonsensitive(\"shown\"), \"shown\"]",
            "a = \"shown ${core::sensitive(\"hunter\")} shown\"",
            "provider \"shown\" { secret_key = \"hunter\" }\nb = \"shown\"",
            "\u{feff}password = c ? \"hunter\" : \"hunter\" # hunter\nshown = 1",
            "password = <<-EOT\n  hunter\n  x = hunter ${var.shown} \"hunter\n  EOT\nb = \"shown\"",
            "password = \"a\\\"hunter$${hunter}\"\nb = \"shown\"",
            "password = \"hunter\nb = \"shown\"",
            "password \"hunter\"\nb = \"shown\"",
            "password =\n\"hunter\"",
            "password = a=hunter",
            "a = \"shown\" password = \"hunter\"",
            "credentials {\nshown = \"hunter\"\n}\nb {\nc = \"shown\"\n}",
            "a = { \"API_TOKEN\" : \"hunter\", b = \"shown\" }",
            "a = [{ value = \"hunter\", name = \"DB_PASSWORD\" }, { name = \"PORT\", value = \"shown\" }]",
            "resource \"kubernetes_secret\" \"shown\" { data = { a = \"hunter\" } }",
            "source = \"git::https://hunter@shown/r?ref=shown&sshkey=hunter\"",
            "/* \" */ token = \"hunter\"",
        ];
        let json = [
            r#"{"locals": {"b": "shown ${sensitive(\"hunter\")}", "c": "${issensitive(\"shown\")}"}}"#,
            r#"{"variable": {"x": {"sensitive": true, "default": "hunter",}, "y": {"default": "shown"}}}"#,
            r#"{"variable": {"elsewhere": [{"default": {"hunter": 1}}]}}"#,
            r#"{"provider": {"a": {"token": "hunter", "b": "shown", "password": "${var.shown}"}}}"#,
            r#"{"ephemeral": {}, "data": {"shown": {}}, "token": "${f(\"hunter\")}"}"#,
        ];
        for (name, text) in native.map(|it| ("a.tf", it)).into_iter().chain(json.map(|it| ("a.json", it))) {
            let shown = shown(name, text);
            let counts = (shown.matches("hunter").count(), shown.matches("shown").count());
            assert_eq!(counts, (0, text.matches("shown").count()), "{shown}");
        }
    }

    #[test]
    fn any_text_keeps_its_length_and_its_lines() {
        let pieces =
            "token|=|\"|${|}|{|[|]|(|)|sensitive(|<<E|\nE\n|\n|é|\\|/*|#|:|,|1.| |name|value|default";
        let (pieces, mut random) = (Vec::from_iter(pieces.split('|')), fastrand::Rng::with_seed(1));
        for turn in 0..5000 {
            let text: String =
                (0..random.usize(..30)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let lengths = |text: &str| Vec::from_iter(text.split('\n').map(str::len));
            assert_eq!(lengths(&shown(["a.tf", "a.json"][turn % 2], &text)), lengths(&text), "{text}");
        }
    }
}
