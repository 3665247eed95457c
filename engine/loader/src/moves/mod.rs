//! The checks of `moved` and `removed` blocks that reach past one block's text.

mod index;

use nigari_model::outline::Move;
use nigari_model::{Clash, Code, Problem, components};
use rustc_hash::FxHashMap;

use crate::paths::{Blocks, Step, steps};
use crate::report::Report;
use crate::tree::Tree;
use index::{End, Index, Statement};

struct Checker<'a> {
    tree: &'a Tree,
    blocks: Blocks<'a>,
    index: Index<'a>,
    clashes: Vec<Vec<Clash>>,
    report: &'a mut Report,
}

/// Gives, for each node, the mistakes that only its instances can confirm, and the rank of each of its moves.
pub(crate) fn check(tree: &Tree, report: &mut Report) -> Vec<(Vec<Clash>, Vec<u32>)> {
    let clashes = tree.nodes.iter().map(|_| Vec::new()).collect();
    let mut checker = Checker { tree, blocks: Blocks::new(tree), index: Index::new(), clashes, report };
    for (id, node) in tree.nodes.iter().enumerate() {
        for removal in &node.outline().removals {
            // The compiler has checked the module's own blocks.
            if checker.blocks.follow(id, &steps(&removal.from)).is_some_and(|stops| stops.len() > 1) {
                let detail = format!("{} is still declared. Delete its block, or this one.", removal.from);
                checker.report.add(Problem::error(Code::RemovedObjectStillExists, detail).at(removal.span));
            }
        }
        node.outline().moves.iter().for_each(|block| checker.add(Statement::new(tree, id, block)));
    }
    let order = components(&checker.predecessors());
    checker.check_loops(&order);
    let mut ranks = vec![Vec::new(); tree.nodes.len()];
    checker.index.statements.iter().zip(order).for_each(|(statement, rank)| ranks[statement.node].push(rank));
    checker.clashes.into_iter().zip(ranks).collect()
}

impl<'a> Checker<'a> {
    /// Statements come in the order of the tree, so a rival is of the same module or of one above it.
    fn add(&mut self, statement: Statement<'a>) {
        let Move { from, to, span } = statement.block;
        self.report_if_exists(statement.node, &statement.end(End::From)[statement.depth..], || {
            let detail = format!("{from} is still declared. Rename it to {to}, or remove this block.");
            Problem::error(Code::MovedObjectStillExists, detail).at(*span)
        });
        for (end, other_end) in [(End::From, End::To), (End::To, End::From)] {
            for found in
                self.index.covering(statement.end(end)).iter().filter(|it| it.is_same && it.end == end)
            {
                let rival = &self.index.statements[found.statement];
                // The instance of this statement's module that the rival reaches into.
                let module = &rival.end(end)[..statement.depth];
                let own = module.iter().chain(&statement.end(other_end)[statement.depth..]);
                let (agrees, is_beside) = (own.eq(rival.end(other_end)), rival.node == statement.node);
                if is_beside {
                    return self.report.extend((!agrees).then(|| ambiguous(self.tree, &statement, rival)));
                } else if !agrees {
                    let (node, module) = (rival.node, module[rival.depth..].to_vec());
                    let problem = ambiguous(self.tree, &statement, rival);
                    self.report_if_exists(node, &module, || problem);
                }
            }
        }
        self.index.insert(statement);
    }

    /// Has a problem reported if the instance that `path` names from `node` is in the configuration.
    fn report_if_exists(&mut self, node: usize, path: &[Step<'a>], problem: impl FnOnce() -> Problem) {
        let Some(stops) = self.blocks.follow(node, path) else { return };
        let path = stops.iter().zip(path).map(|((_, block), (_, key))| (*block, key.clone())).collect();
        self.clashes[node].push(Clash { path, problem: problem() });
    }

    /// For each statement, those that must be carried out before it.
    fn predecessors(&self) -> Vec<Vec<u32>> {
        let statements = &self.index.statements;
        let mut before = vec![Vec::new(); statements.len()];
        for (at, statement) in statements.iter().enumerate() {
            for end in [End::From, End::To] {
                for found in self.index.covering(statement.end(end)) {
                    let other = &statements[found.statement];
                    match found.end {
                        // An object, or what holds it, has to arrive before it can move on.
                        End::To if !found.is_same || end == End::From => {
                            before[at].push(found.statement as u32)
                        }
                        // A module's own moves hold under its old key and its new one, so they can wait.
                        End::From if other.depth < statement.depth && other.only_changes_keys() => {}
                        // A part moves before the whole leaves.
                        End::From if !found.is_same => before[found.statement].push(at as u32),
                        _ => {}
                    }
                }
            }
        }
        before
    }

    fn check_loops(&mut self, components: &[u32]) {
        let mut firsts = FxHashMap::default();
        for (statement, component) in self.index.statements.iter().zip(components) {
            let (first, members) = firsts.entry(component).or_insert((statement, 0));
            *members += 1;
            if *members == 2 {
                let detail = format!(
                    "This move and that of {} must each come before the other, so no address is the last. \
                     Remove the oldest of them.",
                    shown(self.tree, statement)
                );
                self.report.add(Problem::error(Code::MoveLoop, detail).at(first.block.span));
            }
        }
    }
}

fn ambiguous(tree: &Tree, statement: &Statement<'_>, rival: &Statement<'_>) -> Problem {
    let detail = format!(
        "Another block already moves {}. An object has one origin and one destination, so change or remove one \
         of the two.",
        shown(tree, rival)
    );
    Problem::error(Code::AmbiguousMove, detail).at(statement.block.span)
}

fn shown(tree: &Tree, Statement { node, block, .. }: &Statement<'_>) -> String {
    let prefix = tree.prefix(*node);
    format!("{prefix}{} to {prefix}{}", block.from, block.to)
}
