//! Evaluates a part of an expression in each turn of the loops around it.

use nigari_model::{Enclosure, Excerpt, Turn};
use nigari_values::{ArcStr, Flags, Marks, Value, literal};

use super::{element_key, tracking};
use crate::{Compiler, Evaluator, Expr};

/// A compiled [`Excerpt`].
pub struct Sampled {
    enclosures: Vec<Enclosure<Expr>>,
    expr: Expr,
}

impl Compiler<'_> {
    pub fn excerpt(&mut self, excerpt: &Excerpt) -> Sampled {
        let mut enclosures = Vec::new();
        for enclosure in &excerpt.enclosures {
            enclosures.push(enclosure.with_head(self.expression(enclosure.head(), excerpt.file.id)));
            self.variables.extend(enclosure.names().map(|name| name.text.clone()));
        }
        Sampled { enclosures, expr: self.expression(&excerpt.syntax, excerpt.file.id) }
    }
}

struct Walk<'a> {
    code: &'a Sampled,
    limit: usize,
    keys: Vec<(ArcStr, Value)>,
    reached: Vec<Turn>,
    unreached: Option<Turn>,
}

impl Evaluator<'_> {
    /// The first `limit` turns that reach the expression, or else one that does not. Nothing is reported.
    pub fn sample(&mut self, code: &Sampled, limit: usize) -> Vec<Turn> {
        let mut walk = Walk { code, limit, keys: Vec::new(), reached: Vec::new(), unreached: None };
        self.enter(0, true, &mut walk);
        self.pay();
        self.failures.take_all();
        if walk.reached.is_empty() { Vec::from_iter(walk.unreached) } else { walk.reached }
    }

    fn enter(&mut self, depth: usize, is_reached: bool, walk: &mut Walk<'_>) {
        if !is_reached && walk.unreached.is_some() {
            return;
        }
        match walk.code.enclosures.get(depth) {
            Some(Enclosure::Guard { condition, holds }) => {
                let (verdict, _) = self.discarding(|it| it.whole(condition));
                // Which way a secret goes would give it away.
                let is_ruled_out = verdict.as_bool() == Some(!holds) && !verdict.has(Flags::LANGUAGE);
                self.enter(depth + 1, is_reached && !is_ruled_out, walk);
            }
            Some(enclosure) => self
                .looping(enclosure.head(), |it, collection| it.go_over(collection, depth, is_reached, walk)),
            None => {
                let (expr, start) = (&walk.code.expr, self.failures.checkpoint());
                let value = self.result(expr.span, |it| it.whole(expr));
                let error = self.failures.withdraw(start, self.failures.checkpoint()).into_iter().next();
                let turn = Turn { keys: walk.keys.clone(), value, is_reached, error };
                if is_reached { walk.reached.push(turn) } else { walk.unreached = Some(turn) }
            }
        }
    }

    fn go_over(&mut self, collection: &Value, depth: usize, is_reached: bool, walk: &mut Walk<'_>) {
        let enclosure = &walk.code.enclosures[depth];
        let is_iterator = matches!(enclosure, Enclosure::Iterator { .. });
        let collection = if is_iterator { collection.certain_top() } else { collection.clone() };
        // A loop marks only its result, and a part of it is shown without that.
        let secrecy = collection.marks().flags & Flags::LANGUAGE;
        let marks = Marks {
            flags: secrecy | collection.marks().flags & Flags::TRACKING,
            ..collection.marks().clone()
        };
        let elements = collection.elements().filter(|_| !collection.has(Flags::PENDING));
        let count = elements.map_or(0, <[Value]>::len);
        let is_reached = is_reached && (elements.is_none() || count > 0 || !secrecy.is_empty());
        // One turn stands for those that are not known, and for those whose number is a secret.
        for at in 0..if secrecy.is_empty() { count.max(1) } else { 1 } {
            let (key, element) = match elements.and_then(|elements| elements.get(at)) {
                Some(element) => (element_key(&collection, at), collection.opened(element)),
                None => (Value::UNKNOWN, Value::UNKNOWN.marked(&tracking(&collection))),
            };
            let (key, element, outer) = (key.marked(&marks), element.marked(&marks), self.variables.len());
            walk.keys.extend(enclosure.names().last().map(|name| (name.text.clone(), key.clone())));
            match enclosure {
                Enclosure::Loop { key: Some(_), .. } => self.variables.extend([key, element]),
                Enclosure::Loop { .. } => self.variables.push(element),
                _ => {
                    self.variables.push(Value::object([(literal!("key"), key), (literal!("value"), element)]))
                }
            }
            self.enter(depth + 1, is_reached, walk);
            self.variables.truncate(outer);
            walk.keys.pop();
            if walk.reached.len() >= walk.limit || !self.admits_turns(1, enclosure.head().span) {
                return;
            }
        }
    }
}
