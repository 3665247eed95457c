//! Which expressions stand inside an expression, and with what around them.

use nigari_hcl_parser::{Expr, ExprKind, Name, Span, Step, StepKind, TemplatePart};
use nigari_model::Enclosure;

pub(super) type Around<'a> = Vec<Enclosure<&'a Expr>>;

/// Each expression that stands directly in `expr`. The root of a reference is none.
pub(super) fn children(expr: &Expr) -> Vec<(&Expr, Around<'_>)> {
    let bare = |expr| (expr, Around::new());
    match &expr.kind {
        ExprKind::Template(parts) => in_template(parts, &[]),
        ExprKind::Interpolation(inner) | ExprKind::Parentheses(inner) | ExprKind::Unary(_, inner) => {
            vec![bare(&**inner)]
        }
        ExprKind::Tuple(elements) => elements.iter().map(bare).collect(),
        ExprKind::Object(items) => items.iter().flat_map(|(key, value)| [key, value]).map(bare).collect(),
        ExprKind::Traversal(source, steps) => {
            let keys = flattened(steps).into_iter().filter_map(|step| match &step.kind {
                StepKind::Index(key) => Some(key),
                _ => None,
            });
            Some(&**source).filter(|_| root(expr).is_none()).into_iter().chain(keys).map(bare).collect()
        }
        ExprKind::Call(call) => call.arguments.iter().map(bare).collect(),
        ExprKind::Binary(_, operands) => operands.iter().map(bare).collect(),
        ExprKind::Conditional(parts) => {
            let [condition, then, otherwise] = &**parts;
            let guard = |holds| vec![Enclosure::Guard { condition, holds }];
            vec![bare(condition), (then, guard(true)), (otherwise, guard(false))]
        }
        ExprKind::For(it) => {
            let (key, value) = (it.key_name.clone(), it.value_name.clone());
            let mut around = vec![Enclosure::Loop { key, value, collection: &it.collection }];
            let mut found = vec![bare(&it.collection)];
            if let Some(condition) = &it.condition {
                found.push((condition, around.clone()));
                around.push(Enclosure::Guard { condition, holds: true });
            }
            found.extend(it.key.iter().chain([&it.value]).map(|part| (part, around.clone())));
            found
        }
        _ => Vec::new(),
    }
}

fn in_template<'a>(parts: &'a [TemplatePart], around: &[Enclosure<&'a Expr>]) -> Vec<(&'a Expr, Around<'a>)> {
    let (mut found, with) = (Vec::new(), |inner| [around, &[inner]].concat());
    for part in parts {
        match part {
            TemplatePart::Text(_) => {}
            TemplatePart::Value(expr) => found.push((expr, around.to_vec())),
            TemplatePart::If { condition, then, otherwise, .. } => {
                found.push((condition, around.to_vec()));
                found.extend(in_template(then, &with(Enclosure::Guard { condition, holds: true })));
                found.extend(in_template(otherwise, &with(Enclosure::Guard { condition, holds: false })));
            }
            TemplatePart::For { key_name, value_name, collection, body, .. } => {
                let (key, value) = (key_name.clone(), value_name.clone());
                found.push((collection, around.to_vec()));
                found.extend(in_template(body, &with(Enclosure::Loop { key, value, collection })));
            }
        }
    }
    found
}

/// The steps in the order written, each splat before those inside it.
pub(super) fn flattened(steps: &[Step]) -> Vec<&Step> {
    let mut all = Vec::new();
    for step in steps {
        all.push(step);
        if let StepKind::Splat(each) = &step.kind {
            all.extend(flattened(each));
        }
    }
    all
}

/// The name that a reference starts with, and its steps.
pub(super) fn root(expr: &Expr) -> Option<(Name, &[Step])> {
    let (source, steps) = match &expr.kind {
        ExprKind::Traversal(source, steps) => (&**source, &steps[..]),
        _ => (expr, &[][..]),
    };
    let ExprKind::Variable(text) = &source.kind else { return None };
    Some((Name { text: text.clone(), span: source.span }, steps))
}

/// How many steps it takes for a root that is no loop's variable to name something.
pub(super) fn naming_steps(root: &str) -> usize {
    match root {
        "self" => 0,
        "data" | "ephemeral" | "resource" => 2,
        _ => 1,
    }
}

/// The steps that start at or before a byte.
pub(super) fn steps_up_to(steps: &[Step], byte: u32) -> Vec<Step> {
    let cut = |step: &Step| match &step.kind {
        StepKind::Splat(each) => {
            let kept = steps_up_to(each, byte);
            let before_next = each.get(kept.len()).map(|next| next.span.start);
            let end = kept.last().map(|last| last.span.end).or(before_next).unwrap_or(step.span.end);
            Step { kind: StepKind::Splat(kept), span: Span { end, ..step.span } }
        }
        _ => step.clone(),
    };
    steps.iter().take_while(|step| step.span.start <= byte).map(cut).collect()
}

pub(super) fn traversal(source: &Expr, steps: Vec<Step>) -> Expr {
    match steps.last() {
        Some(last) => Expr {
            span: source.span.to(last.span),
            kind: ExprKind::Traversal(Box::new(source.clone()), steps),
        },
        None => source.clone(),
    }
}

/// Gives `visit` each reference with the name that binds its root, if a loop inside `expr` or among `bound` does.
pub(super) fn each_reference(
    expr: &Expr,
    bound: &mut Vec<Name>,
    visit: &mut impl FnMut(&Name, &[Step], Option<&Name>),
) {
    if let Some((name, steps)) = root(expr) {
        visit(&name, steps, bound.iter().rfind(|it| it.text == name.text));
    }
    for (child, around) in children(expr) {
        let outer = bound.len();
        bound.extend(around.iter().flat_map(Enclosure::names).cloned());
        each_reference(child, bound, visit);
        bound.truncate(outer);
    }
}
