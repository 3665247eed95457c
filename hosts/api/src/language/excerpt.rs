use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use nigari_hcl_parser::{Expr, ExprKind, Name, Span, StepKind};
use nigari_host::internal::{explain_sample, sample};
use nigari_model::{self as model, Enclosure, names_secret};

use super::nesting::{children, each_reference, flattened, naming_steps, root, steps_up_to, traversal};
use super::source::Source;
use crate::{Explanation, ModuleInstance, Pending, Samples};

/// Where the expression of an argument stands.
#[derive(Clone, Default)]
pub(super) struct Surroundings {
    /// The address of the block whose instances it is evaluated for.
    pub block: Option<String>,
    /// `count`, `each` and `self`, as far as they exist here, each at the argument or block that brings it.
    pub keywords: Vec<Name>,
    pub enclosures: Vec<Enclosure<Arc<Expr>>>,
    pub extent: Span,
}

impl Surroundings {
    pub fn variables(&self) -> Vec<Name> {
        self.enclosures.iter().flat_map(Enclosure::names).cloned().collect()
    }
}

/// An expression of a [`Document`](super::Document), or any part of one, with the block, loops and conditions around it.
///
/// It is evaluated as it is written here, with the names of whichever module instance is given.
#[derive(Clone)]
pub struct Excerpt {
    pub(super) source: Source,
    pub(super) syntax: Arc<Expr>,
    pub(super) surroundings: Arc<Surroundings>,
}

impl Excerpt {
    /// Where it is written.
    pub fn bytes(&self) -> Range<usize> {
        self.syntax.span.range()
    }

    /// The names that it can read and its module does not declare: loops' variables, `count`, `each` and `self`.
    pub fn own_names(&self) -> Vec<String> {
        let names = self.surroundings.keywords.iter().cloned().chain(self.surroundings.variables());
        names.map(|name| name.text.to_string()).collect()
    }

    /// Its value in each instance of its block and each turn of its loops, as far as it reads those: at most `limit`.
    pub fn samples(&self, module: &ModuleInstance, limit: usize) -> Pending<Samples> {
        sample(module, self.question(), limit)
    }

    /// Explains the sample at a position. The first reason is the excerpt itself, with its text as its address.
    pub fn why(&self, module: &ModuleInstance, sample: usize) -> Pending<Explanation> {
        explain_sample(module, self.question(), sample)
    }

    /// The innermost part that holds a byte. A traversal ends with the step that holds it.
    pub(super) fn part_at(&self, byte: usize) -> Excerpt {
        let (mut expr, mut surroundings) = (&*self.syntax, Surroundings::clone(&self.surroundings));
        while let Some((child, around)) =
            children(expr).into_iter().find(|it| it.0.span.range().contains(&byte))
        {
            // A key says nothing of itself, so it stands for its value, and a literal index for its step.
            let is_literal = matches!(child.kind, ExprKind::String(_) | ExprKind::Number(_));
            match &expr.kind {
                ExprKind::Object(items)
                    if is_literal
                        && let Some((_, value)) = items.iter().find(|it| std::ptr::eq(&it.0, child)) =>
                {
                    return self.with(value.clone(), surroundings);
                }
                ExprKind::Traversal(source, _) if is_literal && !std::ptr::eq(&**source, child) => break,
                _ => {}
            }
            surroundings
                .enclosures
                .extend(around.iter().map(|it| it.with_head(Arc::new(Expr::clone(it.head())))));
            expr = child;
        }
        let ExprKind::Traversal(source, steps) = &expr.kind else {
            return self.with(expr.clone(), surroundings);
        };
        let named = steps.get(..own_steps(expr, &surroundings)).unwrap_or(steps).last();
        let byte = named.map_or(0, |step| step.span.start).max(byte as u32);
        self.with(traversal(source, steps_up_to(steps, byte)), surroundings)
    }

    fn with(&self, syntax: Expr, surroundings: Surroundings) -> Excerpt {
        Excerpt {
            source: self.source.clone(),
            syntax: Arc::new(syntax),
            surroundings: Arc::new(surroundings),
        }
    }

    /// Without the loops and instances that it does not read, which would only repeat its value.
    fn question(&self) -> Arc<model::Excerpt> {
        let Surroundings { block, keywords, enclosures, extent } = &*self.surroundings;
        let variables = self.surroundings.variables();
        let outside_loops = enclosures.iter().take_while(|it| it.names().next().is_none()).count();
        let kept = if reads(&self.syntax, |root| variables.iter().any(|it| it.text == root)) {
            &enclosures[..]
        } else {
            &enclosures[..outside_loops]
        };
        let all = || kept.iter().map(|it| &**it.head()).chain([&*self.syntax]);
        let has_self =
            keywords.iter().any(|it| it.text == "self") && all().any(|it| reads(it, |root| root == "self"));
        // Text that is cut short may lack its `for_each`, so the module says which of these there are.
        let is_repeated = all().any(|it| reads(it, |root| matches!(root, "count" | "each")));
        let (file, sources) = self.source.files();
        Arc::new(model::Excerpt {
            file,
            sources,
            syntax: Expr::clone(&self.syntax),
            enclosures: kept.iter().map(|it| it.with_head(Expr::clone(it.head()))).collect(),
            block: block.clone().filter(|_| has_self || is_repeated),
            has_self,
            is_named_secret: self.reads_secret_attribute(),
            extent: *extent,
        })
    }

    fn reads_secret_attribute(&self) -> bool {
        let ExprKind::Traversal(_, steps) = &self.syntax.kind else { return false };
        let is_secret = |step: &nigari_hcl_parser::Step| match &step.kind {
            StepKind::Attribute(name) | StepKind::Index(Expr { kind: ExprKind::String(name), .. }) => {
                names_secret(name)
            }
            _ => false,
        };
        flattened(steps)
            .into_iter()
            .skip(own_steps(&self.syntax, &self.surroundings))
            .last()
            .is_some_and(is_secret)
    }
}

/// How many steps of a traversal belong to the name of what it reads.
fn own_steps(expr: &Expr, surroundings: &Surroundings) -> usize {
    let is_free = |name: &Name| surroundings.variables().iter().all(|it| it.text != name.text);
    root(expr).filter(|(name, _)| is_free(name)).map_or(0, |(name, _)| naming_steps(&name.text))
}

fn reads(expr: &Expr, is_wanted: impl Fn(&str) -> bool) -> bool {
    let mut is_read = false;
    each_reference(expr, &mut Vec::new(), &mut |root, _, binder| {
        is_read |= binder.is_none() && is_wanted(&root.text);
    });
    is_read
}

impl fmt::Debug for Excerpt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Excerpt").field(&self.source.locate(self.syntax.span)).finish()
    }
}
