//! What the runs reached of the module under test.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use nigari_api::language::{Block, Body};
use nigari_api::{Evaluation, Location};

use crate::FileReport;
use crate::search::clean;
use crate::suite::Suite;

const ENDINGS: [&str; 4] = [".tf", ".tofu", ".tf.json", ".tofu.json"];

/// A place, by its file and its bytes, with the way that things went there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reached(String, [usize; 2], bool);

impl Reached {
    pub fn new(location: &Location, outcome: bool) -> Reached {
        Reached(location.file().into(), [location.start().byte, location.end().byte], outcome)
    }
}

/// All that a run could reach in the module under test, and in the modules that it calls in its own folder.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    pub(crate) points: Vec<Point>,
}

/// One thing that a run could reach.
#[derive(Clone, Debug)]
pub struct Point {
    pub(crate) path: String,
    kind: PointKind,
    location: Location,
    runs: usize,
}

/// What it takes to reach a [`Point`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum PointKind {
    /// A resource, data source or module call has an instance.
    Block,
    /// A conditional's condition is true.
    TrueArm,
    /// A conditional's condition is false.
    FalseArm,
    /// A variable's validation fails.
    Validation,
}

impl Point {
    /// What it takes to reach it.
    pub fn kind(&self) -> PointKind {
        self.kind
    }

    /// The block's header, or the condition.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// How many runs reached it.
    pub fn runs(&self) -> usize {
        self.runs
    }
}

impl Coverage {
    /// `root` has loaded the module under test.
    pub(crate) fn of(suite: &Suite<'_>, root: &Evaluation, files: &[FileReport]) -> Coverage {
        let mut counts = BTreeMap::<_, usize>::new();
        for reached in files.iter().flat_map(|file| &file.runs).flat_map(|run| &run.reached) {
            *counts.entry(reached).or_default() += 1;
        }
        let (directory, mut points) = (&suite.tests.directory, Vec::new());
        let start = clean(&directory.to_string_lossy());
        for file in root.files_read() {
            let inside = if start == "." { Ok(file.as_path()) } else { file.strip_prefix(&start) };
            let Some(path) = inside.ok().map(|it| clean(&it.to_string_lossy())).filter(|it| is_own(it))
            else {
                continue;
            };
            let parse = if path.ends_with(".json") { Body::parse_json } else { Body::parse };
            let text = nigari_api::internal::read_text(&suite.files, &directory.join(&path));
            let Some(body) = text.ok().and_then(|text| parse(&path, &text).ok()) else { continue };
            for (kind, location) in points_in(&body) {
                let outcome = matches!(kind, PointKind::Block | PointKind::TrueArm);
                let runs = counts.get(&Reached::new(&location, outcome)).copied().unwrap_or(0);
                points.push(Point { path: path.clone(), kind, location, runs });
            }
        }
        points.sort_by(|a, b| (&a.location, a.kind).cmp(&(&b.location, b.kind)));
        Coverage { points }
    }

    /// Makes one of the points that several modules have in common.
    pub(crate) fn merge(&mut self) {
        let key = |it: &Point| (it.path.clone(), it.location.start().byte, it.location.end().byte, it.kind);
        self.points.sort_by_cached_key(key);
        self.points.dedup_by(|later, first| {
            let is_same = key(later) == key(first);
            first.runs += if is_same { later.runs } else { 0 };
            is_same
        });
    }

    /// Sorted by place.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// Writes it in LCOV's format: a block is a line, and an arm or a validation's failure is a branch.
    pub fn write_lcov(&self, mut out: impl Write) -> io::Result<()> {
        for file in self.points.chunk_by(|a, b| a.path == b.path) {
            writeln!(out, "TN:\nSF:{}", file[0].path.replace(['\n', '\r'], " "))?;
            let (mut lines, mut branches) = (BTreeMap::<_, usize>::new(), (0, 0));
            for (number, place) in file.chunk_by(|a, b| a.location == b.location).enumerate() {
                let line = place[0].location.line();
                for (branch, point) in place.iter().enumerate() {
                    if point.kind != PointKind::Block {
                        writeln!(out, "BRDA:{line},{number},{branch},{}", point.runs)?;
                        branches = (branches.0 + 1, branches.1 + usize::from(point.runs > 0));
                    }
                    let runs = lines.entry(line).or_default();
                    *runs = point.runs.max(*runs);
                }
            }
            writeln!(out, "BRF:{}\nBRH:{}", branches.0, branches.1)?;
            lines.iter().try_for_each(|(line, runs)| writeln!(out, "DA:{line},{runs}"))?;
            let hit = lines.values().filter(|runs| **runs > 0).count();
            writeln!(out, "LF:{}\nLH:{hit}\nend_of_record", lines.len())?;
        }
        Ok(())
    }
}

/// What is installed is in a hidden folder, or outside.
fn is_own(path: &str) -> bool {
    ENDINGS.iter().any(|end| path.ends_with(end))
        && Path::new(path).is_relative()
        && !path.split('/').any(|it| it.starts_with('.'))
}

fn points_in(file: &Body) -> Vec<(PointKind, Location)> {
    let blocks = |body: &Body, kind, labels| body.blocks(kind, labels).unwrap_or_default();
    let inside = |outer, kind, labels| {
        Vec::from_iter(blocks(file, outer, 1).iter().flat_map(|it| blocks(it.body(), kind, labels)))
    };
    let kinds = [("resource", 2), ("data", 2), ("ephemeral", 2), ("module", 1)];
    let headers = kinds
        .into_iter()
        .flat_map(|(kind, labels)| blocks(file, kind, labels))
        .chain(inside("check", "data", 2));
    let condition = |rule: Block| {
        rule.body().arguments().find(|(name, _)| *name == "condition").map(|(_, it)| it.location())
    };
    let validations = inside("variable", "validation", 0).into_iter().filter_map(condition);
    let arms = file
        .conditions()
        .into_iter()
        .flat_map(|it| [(PointKind::TrueArm, it.clone()), (PointKind::FalseArm, it)]);
    let headers = headers.map(|block| (PointKind::Block, block.location()));
    headers.chain(validations.map(|it| (PointKind::Validation, it))).chain(arms).collect()
}
