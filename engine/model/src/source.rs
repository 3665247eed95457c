//! Source files, and places in them.

use std::sync::{Arc, OnceLock};

use nigari_hcl_parser::{Parsed, SUBSTITUTE, parse_body, parse_damaged, parse_json_body};
use nigari_values::ArcStr;
use rustc_hash::FxHashMap;

use crate::lines::Lines;
use crate::{FileId, Layout, Masks, Series, Span};

#[derive(Debug)]
pub struct SourceFile {
    pub id: FileId,
    pub text: String,
    /// It had bytes that are not UTF-8, and has a [`SUBSTITUTE`] for each.
    pub is_damaged: bool,
    lines: OnceLock<Lines>,
}

impl SourceFile {
    pub fn new(text: String) -> SourceFile {
        SourceFile { id: FileId::of_file(Series::fresh()), text, is_damaged: false, lines: OnceLock::new() }
    }

    pub fn from_bytes(mut bytes: Vec<u8>) -> SourceFile {
        bytes.shrink_to_fit();
        String::from_utf8(bytes).map(SourceFile::new).unwrap_or_else(|error| {
            let chunks = error.as_bytes().utf8_chunks();
            let text =
                chunks.flat_map(|it| it.valid().chars().chain(it.invalid().iter().map(|_| SUBSTITUTE)));
            SourceFile { is_damaged: true, ..SourceFile::new(text.collect()) }
        })
    }

    pub fn parse(&self, is_json: bool, max_depth: usize) -> Parsed {
        match (self.is_damaged, is_json) {
            (true, _) => parse_damaged(&self.text, is_json, max_depth),
            (false, true) => parse_json_body(&self.text, max_depth),
            (false, false) => parse_body(&self.text, max_depth),
        }
    }

    pub fn whole(&self) -> Span {
        Span { file: self.id, start: 0, end: self.text.len() as u32 }
    }

    /// The line of a byte, from 1.
    pub fn line(&self, byte: u32) -> usize {
        self.lines().line(byte)
    }

    /// The column of a byte in grapheme clusters, from 1.
    pub fn column(&self, byte: u32) -> usize {
        self.lines().column(&self.text, byte)
    }

    /// Where the line of a byte starts and ends, without its line break.
    pub fn line_bounds(&self, byte: u32) -> (u32, u32) {
        self.lines().bounds(&self.text, byte)
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::of(&self.text))
    }
}

/// The files of one evaluation, under their names relative to its root module.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: FxHashMap<FileId, (ArcStr, Arc<SourceFile>, Arc<Masks>)>,
    layouts: FxHashMap<Series, Arc<Layout>>,
}

/// Where a span stands now.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub name: &'a ArcStr,
    pub file: &'a Arc<SourceFile>,
    /// The only way by which the file's text is to reach people.
    pub masks: &'a Arc<Masks>,
    /// Counted from the start of the file.
    pub span: Span,
}

impl Sources {
    /// A file keeps the first name that it is given. The result takes what else is secret in it.
    pub fn add(&mut self, name: ArcStr, file: Arc<SourceFile>) -> &mut Masks {
        let (.., masks) = self.files.entry(file.id).or_insert_with(|| {
            let masks = Arc::new(Masks::new(&name, file.clone()));
            (name, file, masks)
        });
        Arc::make_mut(masks)
    }

    /// Another copy of one of these files, alone, under that one's name and with its masks.
    pub fn of_copy(&self, copy: &Arc<SourceFile>) -> Option<Sources> {
        let same = self.files.values().filter(|(_, file, _)| file.text == copy.text);
        let (name, _, masks) = same.min_by_key(|(name, ..)| name)?;
        let files = FxHashMap::from_iter([(copy.id, (name.clone(), copy.clone(), masks.clone()))]);
        Some(Sources { files, ..Sources::default() })
    }

    pub fn add_layout(&mut self, layout: Arc<Layout>) {
        self.layouts.insert(layout.series(), layout);
    }

    pub fn place(&self, span: Span) -> Option<Place<'_>> {
        let span = self.in_file(span);
        let (name, file, masks) = self.files.get(&span.file)?;
        Some(Place { name, file, masks, span })
    }

    /// Hides the literals that start in a range.
    pub fn hide_literals(&mut self, span: Span) {
        let span = self.in_file(span);
        if let Some((.., masks)) = self.files.get_mut(&span.file) {
            Arc::make_mut(masks).hide_literals(span);
        }
    }

    fn in_file(&self, span: Span) -> Span {
        self.layouts.get(&span.file.series).map_or(span, |layout| layout.in_file(span))
    }
}
