//! Variable files, read so that no diagnostic can show a sensitive value.

use std::sync::Arc;

use nigari_hcl_parser::{Attribute, ErrorKind, Parsed, SyntaxError};
use nigari_model::{Code, FileId, Limits, Problem, SourceFile};
use nigari_values::ArcStr;

use crate::directory::Directory;
use crate::report::Report;

pub(crate) struct VariableFile {
    pub id: FileId,
    pub attributes: Vec<Attribute>,
    /// Text that an error made us skip. A name that stands in it may well be set there.
    pub skipped: Vec<String>,
}

/// Whether a value for this name may be sensitive. A name that is not declared may be a misspelt secret.
pub(crate) fn is_secret(root: &Directory, name: &str) -> bool {
    let declared = root.variable(name).map(|index| &root.outline().variables[index]);
    !root.is_whole() || declared.is_none_or(|variable| variable.sensitive)
}

impl VariableFile {
    pub fn parse(
        name: ArcStr,
        file: SourceFile,
        root: &Directory,
        limits: &Limits,
        report: &mut Report,
    ) -> VariableFile {
        let file = Arc::new(file);
        let Parsed { body, errors, skipped } = match name.ends_with(".json") {
            true => parse_json(&file, limits),
            false => file.parse(false, limits.nesting_depth()),
        };
        let secrets = body.attributes.iter().filter(|attribute| is_secret(root, &attribute.name.text));
        let masks = report.sources.add(name, file.clone());
        match errors.is_empty() && body.blocks.is_empty() {
            true => secrets.for_each(|attribute| masks.hide_text(file.id.span(attribute.value.span))),
            false => masks.hide_text(file.whole()),
        }
        report.extend(errors.into_iter().map(|error| Problem::syntax(without_found_text(error), file.id)));
        let mut skipped: Vec<String> =
            skipped.iter().filter_map(|span| Some(file.text.get(span.range())?.into())).collect();
        for block in &body.blocks {
            let detail = match block.kind.text.as_str() {
                "variable" => {
                    "Variables are declared in .tf files. Here, only give the value: `NAME = VALUE`."
                }
                _ => "A variable file holds only lines of the form `NAME = VALUE`. Is the `=` missing?",
            };
            report.add(Problem::error(Code::BlockInVariableFile, detail).at(file.id.span(block.header)));
            skipped.extend(block.labels.iter().chain([&block.kind]).map(|name| name.text.to_string()));
        }
        VariableFile { id: file.id, attributes: body.attributes, skipped }
    }
}

fn parse_json(file: &SourceFile, limits: &Limits) -> Parsed {
    let Parsed { body, mut errors, mut skipped } = file.parse(true, limits.nesting_depth());
    let (mut body, repeats) = body.with_blocks(|_| None);
    if errors.is_empty() && file.text.as_bytes().get(body.span.start as usize) == Some(&b'[') {
        let (summary, detail) =
            ("Expected a JSON object".into(), "A variable file is one object, not an array.".into());
        errors.push(SyntaxError {
            summary,
            detail,
            span: body.span,
            expected: None,
            kind: ErrorKind::Malformed,
        });
        skipped.push(body.span);
        body.attributes.clear();
    }
    errors.extend(repeats);
    Parsed { body, errors, skipped }
}

/// The parser quotes the word at which it stopped, which here may be part of a secret.
fn without_found_text(error: SyntaxError) -> SyntaxError {
    match error.expected {
        Some(expected) => SyntaxError { detail: format!("Expected {expected} here."), ..error },
        None => error,
    }
}
