//! Diffs: of folders, git revisions or files in memory in one round trip, or of two evaluations that the host holds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::future::{OptionFuture, join};
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use nigari_api::Evaluation;
use nigari_api::diff::{Diff as Compared, Document};
use nigari_stacks::{Pair, Pairs, Revisions, Sides, Watched};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::plans::{Brief, name_for, place};
use super::{Answer, Server, on_a_thread};
use crate::options::{Content, Inputs, Options, about, in_memory};
use crate::rpc::{Fault, Kind};
use crate::wire::{Comparison, Diagnostic, all};

const STACKS_AT_ONCE: usize = 4;

/// `options` are for both sides, and their `directory` or `files` is the later one. `partial` is always set, and
/// there are no callbacks. Give one of `before`, `before_files` and `base`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DiffOnce {
    #[serde(default)]
    options: Options,
    /// The folder before the change.
    before: Option<PathBuf>,
    /// What `options.files` were before the change.
    before_files: Option<BTreeMap<PathBuf, Content>>,
    /// The git revision before the change.
    base: Option<String>,
    /// A revision to take in place of the work tree.
    head: Option<String>,
    /// Starts where the head left the base, as a pull request does.
    #[serde(default)]
    merge_base: bool,
    /// Takes every stack in the folder, and evaluates those that read a changed file.
    #[serde(default)]
    recursive: bool,
    /// Adds each stack's `document`.
    #[serde(default)]
    documents: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Diff {
    /// Nothing differs in any stack, and there is no error.
    unchanged: bool,
    has_errors: bool,
    stacks: Vec<StackDiff>,
    /// Those that belong to no one stack.
    diagnostics: Vec<Diagnostic>,
}

#[derive(Serialize, JsonSchema)]
struct StackDiff {
    name: String,
    directory: String,
    status: StackStatus,
    #[serde(flatten)]
    comparison: Comparison,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum StackStatus {
    Added,
    Removed,
    /// It reads no changed file.
    Skipped,
    Compared,
}

impl StackStatus {
    fn name(self) -> &'static str {
        match self {
            StackStatus::Added => "added",
            StackStatus::Removed => "removed",
            StackStatus::Skipped => "skipped",
            StackStatus::Compared => "compared",
        }
    }
}

struct Job {
    inputs: Inputs,
    sides: Sides,
    /// What the paths of stacks are shown from.
    start: PathBuf,
    may_skip: bool,
    has_documents: bool,
}

impl DiffOnce {
    /// It runs git and searches folders, so it blocks.
    fn prepare(self, server: &Server) -> Result<(Job, Pairs), Fault> {
        let misfit = |message| Kind::InvalidParams.because(message);
        if self.options.calls_back() {
            return Err(misfit("`diff` makes no callbacks. Use `evaluation/diff`."));
        }
        if self.options.is_beyond_a_diff() {
            return Err(misfit(
                "`diff` compares two plans from nothing. It takes no state, and no other phase.",
            ));
        }
        if self.base.is_none() && (self.head.is_some() || self.merge_base) {
            return Err(misfit("`head` and `merge_base` need `base`."));
        }
        let (inputs, around) = (Inputs::read(self.options, server, "")?, server.surroundings);
        let whole = |path: &Path| {
            std::path::absolute(Path::new(".").join(&inputs.base).join(path)).map_err(about(path))
        };
        let start = if inputs.files.is_some() { inputs.base.clone() } else { whole(Path::new("."))? };
        let sides = match (self.before, self.before_files, &self.base, inputs.files.clone()) {
            (Some(before), None, None, None) => {
                Sides::of_folders(&whole(&before)?, &whole(&inputs.directory)?, (around.cache_directory)())?
            }
            (None, Some(before), None, Some(after)) => {
                Sides::of_files(in_memory(before, &start), after, &start.join(&inputs.directory))
            }
            (None, None, Some(base), None) => {
                let revisions =
                    Revisions { base, head: self.head.as_deref(), from_merge_base: self.merge_base };
                Sides::of_revisions(&whole(&inputs.directory)?, revisions, (around.environment)())?
            }
            _ => return Err(misfit("Give `before` or `base`, or else `before_files` and `options.files`.")),
        };
        let pairs = if self.recursive { sides.search(inputs.confinement.as_ref())? } else { sides.one() };
        Ok((Job { inputs, sides, start, may_skip: self.recursive, has_documents: self.documents }, pairs))
    }
}

pub fn diff_once(server: &Arc<Server>, params: DiffOnce) -> Answer<Diff> {
    let (server, preparer) = (server.clone(), server.clone());
    let work = async move {
        let _place = place(&server, false).await;
        let (job, found) = on_a_thread(move || params.prepare(&preparer))?.await?;
        let Pairs { pairs, mut diagnostics, variable_files: mut unread } = found;
        let mut compared =
            stream::iter(pairs).map(|pair| job.compare(&server, pair)).buffered(STACKS_AT_ONCE);
        let mut stacks = Vec::new();
        while let Some((stack, files_read)) = compared.try_next().await? {
            unread.pass_over(&files_read, &job.sides.after.files);
            stacks.push(stack);
        }
        diagnostics.extend(unread.warnings());
        let has_errors =
            diagnostics.iter().any(|it| it.is_error()) || stacks.iter().any(|it| it.comparison.has_errors);
        let unchanged = !has_errors && stacks.iter().all(|it| it.comparison.unchanged);
        server.outbox.room().await;
        Ok(Diff { unchanged, has_errors, stacks, diagnostics: all(&diagnostics) })
    };
    Ok(work.boxed())
}

impl Job {
    /// With the files that either side read.
    async fn compare(&self, server: &Server, pair: Pair) -> Result<(StackDiff, Vec<PathBuf>), Fault> {
        let (earlier, later) = (&self.sides.before, &self.sides.after);
        let start = |stack, files, mounted| {
            Brief::start(server, name_for(None, false)?, self.inputs.prepare_side(stack, files, mounted)?)
        };
        let may_skip = self.may_skip && pair.has_same_settings();
        let watched = may_skip
            .then(|| Watched::new(later.files.clone(), earlier.files.clone(), &pair.stack().directory));
        let files = watched.clone().map_or_else(|| later.files.clone(), |watched| Arc::new(watched));
        let after = pair.after().map(|stack| start(stack, files, None)).transpose()?;
        let status = match (pair.before(), &after, watched) {
            (None, ..) => StackStatus::Added,
            (_, None, _) => StackStatus::Removed,
            (_, Some(after), Some(watched)) if !watched.differs(&after.held.evaluation).await => {
                StackStatus::Skipped
            }
            _ => StackStatus::Compared,
        };
        let is_needed = !matches!(status, StackStatus::Skipped);
        let before = pair.before().filter(|_| is_needed);
        let sides = [
            before.map(|stack| start(stack, earlier.files.clone(), earlier.mounted.as_ref())).transpose()?,
            after,
        ];
        let diff = between(
            sides.each_ref().map(|side| side.as_ref().filter(|_| is_needed).map(|it| &it.held.evaluation)),
        );
        let (diff, mut files_read) = (diff.await?, Vec::new());
        for side in sides.into_iter().flatten() {
            files_read.extend(side.held.evaluation.files_read());
            side.end().await;
        }
        let (name, directory) =
            (self.shown(Path::new(&pair.stack().name)), self.shown(&pair.stack().directory));
        let document = self
            .has_documents
            .then(|| Document::new(&diff).directory(&directory).stack(&name).stack_status(status.name()));
        let comparison = Comparison::new(&diff, document);
        Ok((StackDiff { name, directory, status, comparison }, files_read))
    }

    fn shown(&self, path: &Path) -> String {
        let shown = path.strip_prefix(&self.start).unwrap_or(path).to_string_lossy();
        if shown.is_empty() { ".".into() } else { shown.into() }
    }
}

fn between(sides: [Option<&Evaluation>; 2]) -> impl Future<Output = Result<Compared, Fault>> + use<> {
    let [before, after] = sides.map(|side| OptionFuture::from(side.map(Evaluation::plan)));
    join(before, after).map(|(before, after)| {
        Ok(Compared::between(before.transpose()?.as_ref(), after.transpose()?.as_ref())?)
    })
}

/// Each is an evaluation with the option `traced`, or null for a side on which the stack does not exist.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TwoEvaluations {
    before: Option<String>,
    after: Option<String>,
    /// Adds `document`.
    #[serde(default)]
    document: bool,
    call: Option<crate::rpc::CallId>,
}

pub fn diff(
    server: &Arc<Server>,
    TwoEvaluations { before, after, document, call }: TwoEvaluations,
) -> Answer<Comparison> {
    let [before, after] =
        [before, after].map(|name| name.map(|it| server.evaluations.asking(server, &it, call)).transpose());
    let diff = between([before?.as_ref(), after?.as_ref()]);
    Ok(diff
        .map(move |diff| diff.map(|it| Comparison::new(&it, document.then(|| Document::new(&it)))))
        .boxed())
}
