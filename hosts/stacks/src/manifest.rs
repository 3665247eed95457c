//! `nigari.hcl`, which names the stacks of a folder that is deployed in several ways.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nigari_api::language::{Block, Body, Expression, Scope};
use nigari_api::{Diagnostic, FileKind, Files, Kind, Location, Type, Value};
use nigari_host::internal::coded_error;
use nigari_model::Code;

use super::Stack;
use super::search::tidy;

pub const NAME: &str = "nigari.hcl";
const VERSION: i64 = 1;

/// Its paths start at the working directory, and were all found within reach of the files.
#[derive(Default)]
pub struct Manifest {
    pub stacks: Vec<Stack>,
    pub exclude: Vec<PathBuf>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A mistake that is already among the diagnostics.
struct Reported;

struct Reader<'a, F> {
    files: &'a F,
    folder: &'a Path,
    scope: Scope,
    found: Manifest,
}

pub fn read(files: &(impl Files + Clone), folder: &Path) -> Manifest {
    let scope = Scope::new().files(files.clone(), folder);
    let mut reader = Reader { files, folder, scope, found: Manifest::default() };
    _ = reader.file();
    reader.found
}

impl<F: Files> Reader<'_, F> {
    fn file(&mut self) -> Result<(), Reported> {
        let path = tidy(self.files, &self.folder.join(NAME));
        let name = path.to_string_lossy();
        let text = nigari_model::read_text(self.files, &path)
            .map_err(|error| self.report(coded_error(Code::UnreadableFile, format!("{name}: {error}."))))?;
        let body = Body::parse(&name, &text).map_err(|error| self.report(error))?;
        let version = argument(&body, "version");
        if version.as_ref().and_then(|it| Scope::new().evaluate(it).value.as_i64()) != Some(VERSION) {
            let detail =
                format!("{name} must say `version = {VERSION}`, the only one that this release reads.");
            let error = coded_error(Code::UnsupportedManifestVersion, detail);
            return Err(
                self.report(version.iter().map(Expression::location).fold(error, Diagnostic::located))
            );
        }
        self.check_names(&body, &["version", "exclude"], &["locals", "stack"])?;
        let mut locals = BTreeMap::new();
        for block in body.blocks("locals", 0).map_err(|error| self.report(error))? {
            self.check_names(block.body(), &Vec::from_iter(block.body().arguments().map(|it| it.0)), &[])?;
            for (name, expression) in block.body().arguments() {
                if locals.insert(name.to_owned(), self.value(&expression, &Type::ANY)?).is_some() {
                    return Err(self.invalid(expression.location(), "Another local has this name."));
                }
                self.scope = self.scope.clone().value("local", Value::object(locals.clone()));
            }
        }
        if let Some(exclude) = argument(&body, "exclude") {
            self.found.exclude = self.texts(&exclude)?.iter().map(|path| self.folder.join(path)).collect();
        }
        let scope = self.scope.clone();
        for block in body.blocks("stack", 1).map_err(|error| self.report(error))? {
            _ = self.block(&block);
            self.scope = scope.clone();
        }
        Ok(())
    }

    fn block(&mut self, block: &Block) -> Result<(), Reported> {
        self.check_names(
            block.body(),
            &["for_each", "directory", "var_files", "variables", "workspace"],
            &[],
        )?;
        let label = block.labels().concat();
        let Some(for_each) = argument(block.body(), "for_each") else { return self.stack(block, label) };
        let all = self.value(&for_each, &Type::ANY)?;
        let instances: Vec<(String, Value)> = match all.kind() {
            Kind::Map | Kind::Object if !all.is_sensitive() => {
                all.entries().map(|(key, value)| (key.into(), value)).collect()
            }
            Kind::Set => self.texts(&for_each)?.into_iter().map(|key| (key.clone(), key.into())).collect(),
            _ => {
                let detail = "`for_each` takes a map or a set of strings, which is not sensitive. For a list, use `toset`.";
                return Err(self.invalid(for_each.location(), detail));
            }
        };
        for (key, value) in instances {
            let key = Value::from(key);
            let name = format!("{label}[{key}]");
            self.scope = self.scope.clone().value("each", Value::object([("key", key), ("value", value)]));
            self.stack(block, name)?;
        }
        Ok(())
    }

    fn stack(&mut self, block: &Block, name: String) -> Result<(), Reported> {
        let argument = |name| argument(block.body(), name);
        let missing = "A stack needs a `directory`.";
        let written = argument("directory").ok_or_else(|| self.invalid(block.location(), missing))?;
        let text = self.text(&written)?.ok_or_else(|| self.invalid(written.location(), missing))?;
        let mut stack =
            Stack { name, directory: self.path(&written, &text, FileKind::Directory)?, ..Stack::default() };
        if let Some(written) = argument("var_files") {
            for text in self.texts(&written)? {
                stack.var_files.push(self.path(&written, &text, FileKind::File)?);
            }
        }
        if let Some(written) = argument("variables") {
            let variables = self.value(&written, &Type::ANY)?;
            if !matches!(variables.kind(), Kind::Map | Kind::Object | Kind::Null) {
                return Err(
                    self.invalid(written.location(), "`variables` takes a value for each name, in braces.")
                );
            }
            stack.variables = variables.entries().map(|(name, value)| (name.into(), value)).collect();
        }
        stack.workspace = argument("workspace").map(|written| self.text(&written)).transpose()?.flatten();
        self.found.stacks.push(stack);
        Ok(())
    }

    fn path(&mut self, written: &Expression, text: &str, wanted: FileKind) -> Result<PathBuf, Reported> {
        let path = tidy(self.files, &self.folder.join(text));
        let reason = match self.files.kind(&path) {
            Ok(kind) if kind == wanted => return Ok(path),
            Ok(_) if wanted == FileKind::File => "it is not a file".into(),
            Ok(_) => "it is not a folder".into(),
            Err(error) => error.to_string(),
        };
        let detail =
            format!("{} cannot be used: {reason}. Paths start at the folder of {NAME}.", path.display());
        Err(self.invalid(written.location(), &detail))
    }

    /// `None` for null.
    fn text(&mut self, written: &Expression) -> Result<Option<String>, Reported> {
        let value = self.value(written, &Type::STRING)?;
        (!value.is_null()).then(|| self.plain(written, &value)).transpose()
    }

    fn texts(&mut self, written: &Expression) -> Result<Vec<String>, Reported> {
        self.value(written, &Type::list(Type::STRING))?
            .elements()
            .map(|it| self.plain(written, &it))
            .collect()
    }

    fn plain(&mut self, written: &Expression, value: &Value) -> Result<String, Reported> {
        let text = value.as_str().filter(|text| !text.is_empty() && !value.is_sensitive()).map(String::from);
        text.ok_or_else(|| {
            self.invalid(written.location(), "A name here cannot be null, empty or sensitive.")
        })
    }

    fn value(&mut self, written: &Expression, ty: &Type) -> Result<Value, Reported> {
        let evaluated = self.scope.evaluate(written);
        let has_errors = evaluated.diagnostics.iter().any(Diagnostic::is_error);
        self.found.diagnostics.extend(evaluated.diagnostics);
        if has_errors {
            return Err(Reported);
        }
        if !evaluated.value.is_wholly_known() {
            return Err(self.invalid(written.location(), "This must be known before any stack is evaluated."));
        }
        let unfit = |error| format!("This has the wrong type: {error}.");
        evaluated.value.convert(ty).map_err(|error| self.invalid(written.location(), &unfit(error)))
    }

    fn check_names(&mut self, body: &Body, arguments: &[&str], blocks: &[&str]) -> Result<(), Reported> {
        let written = body.arguments().map(|(name, value)| (name, value.location()));
        let stray = written.filter(|(name, _)| !arguments.contains(name));
        let Some((name, place)) = stray.chain(body.block_kinds().filter(|it| !blocks.contains(&it.0))).next()
        else {
            return Ok(());
        };
        let and_blocks =
            if blocks.is_empty() { String::new() } else { format!(", and the blocks {}", blocks.join(", ")) };
        Err(self.invalid(
            place,
            &format!(
                "`{name}` has no meaning here. There are the arguments {}{and_blocks}.",
                arguments.join(", ")
            ),
        ))
    }

    fn invalid(&mut self, place: Location, detail: &str) -> Reported {
        self.report(coded_error(Code::InvalidManifest, detail).located(place))
    }

    fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        self.found.diagnostics.push(diagnostic);
        Reported
    }
}

fn argument(body: &Body, wanted: &str) -> Option<Expression> {
    body.arguments().find(|(name, _)| *name == wanted).map(|(_, expression)| expression)
}

#[cfg(test)]
mod tests {
    use nigari_api::MemoryFiles;

    use super::*;

    fn read_text(text: &str) -> Manifest {
        let files =
            MemoryFiles::new().with("/r/a/main.tf", "").with("/r/x.tfvars", "").with("/r/y.tfvars", "");
        read(&files.with("/r/nigari.hcl", text), Path::new("/r"))
    }

    #[test]
    fn for_each_makes_a_stack_for_each_key() {
        let text = r#"version = 1
            locals {
              files = fileset(".", "*.tfvars")
              names = { for file in local.files : trimsuffix(file, ".tfvars") => file }
            }
            stack "a" {
              for_each  = local.names
              directory = "./a"
              var_files = [each.value]
              workspace = each.key == "x" ? null : each.key
            }
            stack "b" {
              for_each  = toset(["k\""])
              directory = "a"
              variables = { key = each.value }
            }"#;
        for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let Manifest { stacks, diagnostics, .. } = read_text(&text);
            assert_eq!(diagnostics, []);
            let shown =
                |it: &Stack| format!("{} {:?} {:?} {:?}", it.name, it.directory, it.var_files, it.workspace);
            let expected = [
                r#"a["x"] "/r/a" ["/r/x.tfvars"] None"#,
                r#"a["y"] "/r/a" ["/r/y.tfvars"] Some("y")"#,
                r#"b["k\""] "/r/a" [] None"#,
            ];
            assert_eq!(Vec::from_iter(stacks.iter().map(shown)), expected);
            assert_eq!(stacks[2].variables[0].1.as_str(), Some("k\""));
        }
    }

    #[test]
    fn a_file_that_is_not_utf8_is_refused() {
        let files = MemoryFiles::new().with("/r/nigari.hcl", b"version = 1\nlocals { a = \"\xe9\" }");
        assert_eq!(read(&files, Path::new("/r")).diagnostics[0].code(), "unreadable_file");
    }

    #[test]
    fn a_mistake_has_its_line_and_the_other_stacks_are_kept() {
        for mistake in [
            "var_file = \"x.tfvars\"",
            "var_files = \"x.tfvars\"",
            "var_files = [\"z.tfvars\"]",
            "var_files = [null]",
            "for_each = [\"x\"]",
            "for_each = sensitive({ a = 1 })",
            "workspace = each.key",
            "workspace = timestamp()",
            "workspace = sensitive(\"x\")",
            "variables = [1]",
            "variables {}",
        ] {
            let good = "stack \"good\" {\nfor_each = { a = 1 }\ndirectory = \"a\"\n}";
            let found = read_text(&format!(
                "version = 1\n{good}\nstack \"bad\" {{\ndirectory = \"a\"\n{mistake}\n}}"
            ));
            let lines = Vec::from_iter(found.diagnostics.iter().map(|it| it.location().map(Location::line)));
            assert_eq!((lines, found.stacks.len()), (vec![Some(8)], 1), "{mistake}");
        }
    }

    #[test]
    fn a_file_of_another_form_gives_no_stack() {
        for start in
            ["", "version = 2", "version = 1\nstacks \"a\" {}", "version = 1\nexclude = \"a\"", "version = ("]
        {
            let found = read_text(&format!("{start}\nstack \"a\" {{ directory = \"a\" }}"));
            assert_eq!((found.diagnostics.len(), found.stacks.len()), (1, 0), "{start}");
        }
    }
}
