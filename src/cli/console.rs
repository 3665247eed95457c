//! `nigari console`.

use std::io::{self, BufRead, IsTerminal, Write};

use nigari::language::{Expression, function_names, is_incomplete};
use nigari::{Kind, Value};
use nigari_model::Code;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Behavior, CompletionType, Config, Context, Editor, Helper};

use super::eval::{Evaluator, Scope};
use super::failure::{Failure, because};
use super::output::Output;
use super::runner::Runner;
use super::settings::cache_directory;
use super::text::{Plain, is_secret};

const EXIT: &str = "exit";

pub fn run(scope: &Scope, runner: &Runner, output: &mut Output) -> Result<(), Failure> {
    if scope.state.reads_stdin() {
        let detail = "The console reads its expressions from standard input, so give the state as a file.";
        return Err(because(Code::CannotReadState)(detail));
    }
    let evaluator = Evaluator::start(scope, runner)?;
    output.report(&evaluator.loading_errors);
    match evaluator.names() {
        Ok(names) if io::stdin().is_terminal() => converse(&evaluator, Vocabulary::new(names), output),
        Ok(_) => answer_piped(&evaluator, output),
        Err(diagnostics) => {
            output.report(&diagnostics);
            Ok(())
        }
    }
}

fn answer(evaluator: &Evaluator<'_>, line: &str, output: &mut Output) -> io::Result<()> {
    let Some(argument) = argument_of_type(line) else { return evaluator.evaluate(line).show(output) };
    let mut answer = evaluator.evaluate(&argument);
    match answer.value.take() {
        Some(value) if has_secret_names(&value) => writeln!(output.results, "(sensitive)")?,
        Some(value) => writeln!(output.results, "{}", Plain(&value.ty().to_string()))?,
        None => {}
    }
    answer.show(output)
}

/// `type(x)` is the console's own, and only a whole line can be one, since no value holds a type.
fn argument_of_type(line: &str) -> Option<String> {
    let inside = line.trim().strip_prefix("type")?.trim_start().strip_prefix('(')?.strip_suffix(')')?;
    // In brackets, `type(a) + f(b)` does not parse.
    Expression::parse("", &format!("[{inside}]")).ok()?;
    Some(format!("({})", inside.trim_end_matches([' ', ','])))
}

/// A type names the attributes of an object, and those of a sensitive one may be made from its secret.
fn has_secret_names(value: &Value) -> bool {
    let mut parts = value.elements().chain(value.entries().map(|(_, part)| part));
    is_secret(value) && value.kind() == Kind::Object || parts.any(|part| has_secret_names(&part))
}

fn is_blank(line: &str) -> bool {
    let line = line.trim();
    line.is_empty() || (!line.contains('\n') && (line.starts_with('#') || line.starts_with("//")))
}

fn answer_piped(evaluator: &Evaluator<'_>, output: &mut Output) -> Result<(), Failure> {
    let mut expression = String::new();
    for line in io::stdin().lock().lines() {
        let line = line.map_err(because(Code::CannotReadInput))?;
        if expression.is_empty() && line.trim() == EXIT {
            break;
        } else if expression.is_empty() && is_blank(&line) {
            continue;
        }
        expression.extend([&line, "\n"]);
        if !is_incomplete(&expression) {
            answer(evaluator, &std::mem::take(&mut expression), output)?;
        }
    }
    if !expression.is_empty() {
        answer(evaluator, &expression, output)?;
    }
    Ok(())
}

fn converse(evaluator: &Evaluator<'_>, vocabulary: Vocabulary, output: &mut Output) -> Result<(), Failure> {
    // The prompt goes to the terminal, also when the results are redirected.
    let config = Config::builder().behavior(Behavior::PreferTerm).completion_type(CompletionType::List);
    let editor = Editor::<Vocabulary, FileHistory>::with_config(config.auto_add_history(true).build());
    let mut editor = editor.map_err(because(Code::CannotReadInput))?;
    editor.set_helper(Some(vocabulary));
    // The console works as well without a history that lasts.
    let cache = cache_directory().filter(|cache| std::fs::create_dir_all(cache).is_ok());
    let history = cache.map(|cache| cache.join("console-history"));
    _ = history.as_ref().map(|path| editor.load_history(path));
    loop {
        match editor.readline("> ") {
            Ok(line) if line.trim() == EXIT => break,
            Ok(line) if is_blank(&line) => {}
            Ok(line) => {
                _ = history.as_ref().map(|path| editor.append_history(path));
                answer(evaluator, &line, output)?;
            }
            Err(ReadlineError::Interrupted) => {}
            Err(ReadlineError::Eof) => break,
            Err(error) => return Err(because(Code::CannotReadInput)(error)),
        }
    }
    // A slip at the prompt has been seen, and is no failure of the command.
    output.has_errors = !evaluator.loading_errors.is_empty();
    Ok(())
}

/// The words that can be completed, sorted.
struct Vocabulary(Vec<String>);

impl Vocabulary {
    fn new(mut words: Vec<String>) -> Vocabulary {
        words.extend(function_names().chain(["type"]).map(|name| format!("{name}(")));
        words.sort();
        Vocabulary(words)
    }

    /// Where the last word of `typed` starts, and what it may become.
    fn completions(&self, typed: &str) -> (usize, Vec<String>) {
        let start = typed.trim_end_matches(|it: char| it.is_alphanumeric() || "_-.:".contains(it)).len();
        let word = typed[start..].trim_start_matches(['-', ':']);
        (typed.len() - word.len(), self.0.iter().filter(|known| known.starts_with(word)).cloned().collect())
    }
}

impl Completer for Vocabulary {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.completions(line.get(..cursor).unwrap_or(line)))
    }
}

impl Validator for Vocabulary {
    fn validate(&self, context: &mut ValidationContext<'_>) -> rustyline::Result<ValidationResult> {
        let goes_on = !is_blank(context.input()) && is_incomplete(context.input());
        Ok(if goes_on { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl Hinter for Vocabulary {
    type Hint = String;
}

impl Highlighter for Vocabulary {}

impl Helper for Vocabulary {}

#[cfg(test)]
mod tests {
    use super::Vocabulary;

    #[test]
    fn the_last_word_is_completed_from_names_and_functions() {
        let vocabulary = Vocabulary::new(vec!["var.zone".into(), "local.é".into(), "var.region".into()]);
        assert_eq!(vocabulary.completions("upper(-var."), (7, vec!["var.region".into(), "var.zone".into()]));
        assert_eq!(vocabulary.completions("\"é${local.é").1, ["local.é"]);
        assert_eq!(vocabulary.completions("[uppe"), (1, vec!["upper(".into()]));
    }
}
