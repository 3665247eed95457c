//! Reads a test file, and finds all its mistakes. Its mocks and overrides have the reader of `plan --mock`.

use std::collections::BTreeMap;
use std::path::Path;

use nigari_api::internal::{Code, coded_error};
use nigari_api::language::{Block, Body, Expression, Scope};
use nigari_api::{Diagnostic, Files, Location, Type, Value};
use nigari_mocks::TestMocks;

use super::{Assertion, Module, Passing, PlanOptions, Run, TestFile, Variables, Written};
use crate::search::clean;

/// What a body may hold: its arguments, and its kinds of block.
struct Shape(&'static [&'static str], &'static [&'static str]);

const FILE: Shape = Shape(
    &[],
    &[
        "run",
        "variables",
        "provider",
        "mock_provider",
        "override_data",
        "override_module",
        "override_resource",
        "test",
    ],
);
const RUN: Shape = Shape(
    &["command", "expect_failures", "providers", "state_key", "parallel"],
    &[
        "assert",
        "variables",
        "module",
        "plan_options",
        "override_data",
        "override_module",
        "override_resource",
    ],
);

/// `path` starts at `directory`, as do those of the files that it names.
pub fn read(path: &str, files: &dyn Files, directory: &Path) -> Result<TestFile, Vec<Diagnostic>> {
    let unreadable =
        |error| vec![coded_error(Code::UnreadableFile, format!("The file {path} cannot be read: {error}."))];
    let text = nigari_api::internal::read_text(files, &directory.join(path)).map_err(unreadable)?;
    let mut reader = Reader { path, is_json: path.ends_with(".json"), mistakes: Vec::new() };
    let parse = if reader.is_json { Body::parse_json } else { Body::parse };
    let body = parse(path, &text).map_err(|mistake| vec![mistake.hiding_literals(None)])?;
    reader.check(&body, &FILE);
    let settings = reader.single(&body, "test");
    let is_parallel = settings.is_some_and(|block| {
        reader.check(block.body(), &Shape(&["parallel"], &[]));
        reader.flag(block.body(), "parallel") == Some(true)
    });
    let (variables, providers) = (reader.variables(&body), reader.providers(&body));
    let runs = reader.blocks(&body, "run", 1).iter().map(|block| reader.run(block, is_parallel)).collect();
    match TestMocks::parse(path, &text, files, directory) {
        Ok(mocks) if reader.mistakes.is_empty() => {
            Ok(TestFile { path: path.into(), variables, providers, mocks, runs })
        }
        mocks => {
            reader.mistakes.extend(mocks.err().into_iter().flatten());
            reader.mistakes.sort_by(|a, b| a.location().cmp(&b.location()));
            Err(reader.mistakes)
        }
    }
}

struct Reader<'a> {
    path: &'a str,
    is_json: bool,
    mistakes: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn run(&mut self, block: &Block, is_parallel: bool) -> Run {
        let (name, body, location) = (block.labels()[0].clone(), block.body(), block.location());
        let is_inner = |it: char| it.is_alphanumeric() || matches!(it, '_' | '-');
        if !name.starts_with(|it: char| it.is_alphabetic() || it == '_') || !name.chars().all(is_inner) {
            let detail =
                "A run's name starts with a letter or `_`, and goes on with letters, digits, `_` and `-`.";
            self.refuse(Code::InvalidName, detail, location.clone());
        }
        self.check(body, &RUN);
        let module = self.single(body, "module").and_then(|block| self.module(&block, &name));
        let by_source = module.as_ref().map(|it| format!("{} {:?}", clean(&it.source), it.version));
        let failures = self.list(body, "expect_failures").into_iter();
        let expected_failures = failures.filter_map(|it| self.reference(&it, "var.name")).collect();
        Run {
            applies: self.keyword(body, "command", ["apply", "plan"]) == "apply",
            variables: self.variables(body),
            state_key: self.string(body, "state_key").or(by_source).unwrap_or_default(),
            is_parallel: self.flag(body, "parallel").unwrap_or(is_parallel),
            providers: self.passings(body),
            options: self.single(body, "plan_options").map(|it| self.plan_options(&it)).unwrap_or_default(),
            assertions: self.blocks(body, "assert", 0).iter().filter_map(|it| self.assertion(it)).collect(),
            expected_failures,
            module,
            name,
            location,
        }
    }

    fn module(&mut self, block: &Block, run: &str) -> Option<Module> {
        self.check(block.body(), &Shape(&["source", "version"], &[]));
        let location = self.required(block, "source")?.location();
        let stem = self.path.rsplitn(3, '.').last().unwrap_or(self.path);
        let key = format!("test.{}.{run}", stem.replace('/', "."));
        let version = self.string(block.body(), "version");
        Some(Module { source: self.string(block.body(), "source")?, version, key, location })
    }

    fn assertion(&mut self, block: &Block) -> Option<Assertion> {
        self.check(block.body(), &Shape(&["condition", "error_message"], &[]));
        let (condition, message) = (self.required(block, "condition"), self.required(block, "error_message"));
        let (condition, message) = (condition?, message?);
        if condition.references().is_empty() {
            // A JSON string that cannot be parsed has no references either.
            let own = Scope::new().evaluate(&condition).diagnostics;
            if let Some(mistake) = own.into_iter().find(|it| it.code() == "syntax_error") {
                self.mistakes.push(mistake.hiding_literals(None));
                return None;
            }
            let detail =
                "This condition refers to nothing, so it says nothing of the module. Make it test a value.";
            self.refuse(Code::ConditionChecksNothing, detail, condition.location());
        }
        Some(Assertion { condition, message })
    }

    fn plan_options(&mut self, block: &Block) -> PlanOptions {
        let body = block.body();
        self.check(body, &Shape(&["mode", "refresh", "target", "replace"], &[]));
        let is_refresh_only = self.keyword(body, "mode", ["normal", "refresh-only"]) != "normal";
        if self.flag(body, "refresh") == Some(false) && is_refresh_only {
            self.refuse(
                Code::ExclusiveArguments,
                "With `mode = refresh-only`, `refresh` cannot be false.",
                block.location(),
            );
        }
        PlanOptions {
            is_refresh_only,
            targets: self.addresses(body, "target"),
            replacements: self.addresses(body, "replace"),
        }
    }

    fn addresses<T: std::str::FromStr>(&mut self, body: &Body, name: &str) -> Vec<T> {
        let elements = self.list(body, name);
        let address = |element: &Expression| {
            let address =
                element.as_reference().and_then(|text| text.trim_start_matches("resource.").parse().ok());
            self.demand(address, "an address like aws_vpc.main", element)
        };
        elements.iter().filter_map(address).collect()
    }

    fn passings(&mut self, body: &Body) -> Vec<Passing> {
        let entries = argument(body, "providers")
            .and_then(|it| self.demand(it.entries(), "written as { aws = aws.eu }", &it));
        let passing = |(ours, theirs): &(Expression, Expression)| {
            Some(Passing {
                in_module: self.reference(ours, "aws")?.text,
                in_file: self.reference(theirs, "aws.eu")?,
            })
        };
        entries.iter().flatten().filter_map(passing).collect()
    }

    fn providers(&mut self, body: &Body) -> BTreeMap<String, Body> {
        let mut providers = BTreeMap::new();
        for block in self.blocks(body, "provider", 1) {
            let alias = self.string(block.body(), "alias").map(|alias| format!(".{alias}"));
            let name = block.labels()[0].clone() + &alias.unwrap_or_default();
            if providers.insert(name, block.body().without(&["alias", "for_each"])).is_some() {
                self.refuse(
                    Code::DuplicateDeclaration,
                    "An earlier block has this provider configuration.",
                    block.location(),
                );
            }
        }
        providers
    }

    fn variables(&mut self, body: &Body) -> Variables {
        let Some(block) = self.single(body, "variables") else { return Variables::new() };
        for (name, location) in block.body().block_kinds() {
            self.refuse(
                Code::UnsupportedBlock,
                format!("To set this variable, write `{name} = {{ … }}`."),
                location,
            );
        }
        block.body().arguments().map(|(name, value)| (name.into(), value)).collect()
    }

    fn check(&mut self, body: &Body, Shape(arguments, kinds): &Shape) {
        let known = || [*arguments, *kinds].concat().join(", ");
        for (name, value) in body.arguments() {
            if !(arguments.contains(&name) || self.is_json && kinds.contains(&name)) {
                let detail = format!("There is no argument named {name:?} here, only: {}.", known());
                self.mistakes.push(
                    coded_error(Code::UnsupportedArgument, detail)
                        .located(value.location())
                        .hiding_literals(None),
                );
            }
        }
        for (kind, location) in body.block_kinds().filter(|(kind, _)| !kinds.contains(kind)) {
            self.refuse(
                Code::UnsupportedBlock,
                format!("There is no kind of block named {kind:?} here, only: {}.", known()),
                location,
            );
        }
    }

    fn blocks(&mut self, body: &Body, kind: &str, labels: usize) -> Vec<Block> {
        body.blocks(kind, labels)
            .map_err(|mistake| self.mistakes.push(mistake.hiding_literals(None)))
            .unwrap_or_default()
    }

    fn single(&mut self, body: &Body, kind: &str) -> Option<Block> {
        let mut blocks = self.blocks(body, kind, 0).into_iter();
        let first = blocks.next();
        for other in blocks {
            self.refuse(
                Code::RepeatedBlock,
                format!("There can be only one `{kind}` block here."),
                other.location(),
            );
        }
        first
    }

    fn required(&mut self, block: &Block, name: &str) -> Option<Expression> {
        let found = argument(block.body(), name);
        if found.is_none() {
            self.refuse(
                Code::MissingRequiredArgument,
                format!("This block must set the argument {name:?}."),
                block.location(),
            );
        }
        found
    }

    fn list(&mut self, body: &Body, name: &str) -> Vec<Expression> {
        argument(body, name)
            .and_then(|it| self.demand(it.elements(), "a list in brackets", &it))
            .unwrap_or_default()
    }

    fn reference(&mut self, written: &Expression, example: &str) -> Option<Written> {
        let text = self.demand(written.as_reference(), &format!("a name like {example}"), written)?;
        Some(Written { text, location: written.location() })
    }

    /// The first is the default.
    fn keyword(&mut self, body: &Body, name: &str, words: [&'static str; 2]) -> &'static str {
        let chosen = argument(body, name).and_then(|written| {
            let text = written.as_reference();
            let word = words.into_iter().find(|word| text.as_deref() == Some(word));
            self.demand(word, &format!("`{}` or `{}`", words[0], words[1]), &written)
        });
        chosen.unwrap_or(words[0])
    }

    fn string(&mut self, body: &Body, name: &str) -> Option<String> {
        self.constant(body, name, &Type::STRING, "a constant string")?.as_str().map(String::from)
    }

    fn flag(&mut self, body: &Body, name: &str) -> Option<bool> {
        self.constant(body, name, &Type::BOOL, "true or false")?.as_bool()
    }

    fn constant(&mut self, body: &Body, name: &str, ty: &Type, wanted: &str) -> Option<Value> {
        let written = argument(body, name)?;
        let value = Scope::new().evaluate(&written).value.convert(ty).ok();
        self.demand(value.filter(|it| it.is_known() && !it.is_null()), wanted, &written)
    }

    fn demand<T>(&mut self, found: Option<T>, wanted: &str, written: &Expression) -> Option<T> {
        if found.is_none() {
            self.refuse(Code::WrongArgumentType, format!("This must be {wanted}."), written.location());
        }
        found
    }

    fn refuse(&mut self, code: Code, detail: impl Into<String>, location: Location) {
        let mistake = coded_error(code, detail).located(location.clone());
        self.mistakes.push(if self.is_json { mistake.hiding_literals(Some(&location)) } else { mistake });
    }
}

fn argument(body: &Body, name: &str) -> Option<Expression> {
    body.arguments().find(|(written, _)| *written == name).map(|(_, value)| value)
}
