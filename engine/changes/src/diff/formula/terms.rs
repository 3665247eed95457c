//! An unknown in the syntax of the expression that would make it.

use nigari_model::names_secret;
use nigari_values::{Flags, Making, Operation, Term, Type, Value, is_plain_name};

use super::{DEEPEST, GAP, LONGEST, Line, operation_of};
use crate::diff::interner::subject_of;

impl Line<'_, '_> {
    pub(super) fn term(&mut self, term: &Term, other: Option<&Term>) {
        let (operation, operands) = match term.making() {
            Making::Origin(origin) => return subject_of(origin).into_iter().for_each(|it| self.put(it)),
            Making::Apply(operation, operands) => (operation, &operands[..]),
        };
        let others = match other.map(Term::making) {
            Some(Making::Apply(same, others)) if same == operation => Some(&others[..]),
            _ => None,
        };
        let beside =
            |at: usize| others.filter(|others| others.len() == operands.len()).map(|others| &others[at]);
        match (operation, operands) {
            (Operation::Input(name), _) => self.put(name),
            (Operation::Each { name, .. }, _) => self.put(name),
            (Operation::Bound { level, .. }, _) if self.splats.last() == Some(level) => {}
            (Operation::Bound { level, is_key }, _) => self.put(variable(*level, *is_key)),
            (Operation::Same | Operation::Convert(Type::Dynamic), [only]) => self.value(only, beside(0)),
            (Operation::Convert(ty @ (Type::Set(_) | Type::Number | Type::Bool)), [only])
                if !self.shows_types && !matches!(operation_of(only), Some((Operation::Input(_), _))) =>
            {
                self.call(&format!("to{}", ty.kind()), operands, others, false);
            }
            (Operation::Convert(_), [only]) if !self.shows_types => self.value(only, beside(0)),
            (Operation::Convert(ty), [only]) => {
                self.put("convert(");
                self.value(only, beside(0));
                self.put(format_args!(", {ty})"));
            }
            (Operation::Index, [whole, key]) => {
                self.operand(whole, beside(0));
                let is_open = !(key.has(Flags::LANGUAGE) || whole.has(Flags::LANGUAGE));
                match key.as_str().filter(|name| is_open && is_plain_name(name) && name.len() < LONGEST) {
                    Some(name) => self.put(format_args!(".{name}")),
                    None => self.between(&["[", "]"], &operands[1..], |_| beside(1)),
                }
            }
            (Operation::Splat(level), [whole, each]) => {
                self.operand(whole, beside(0));
                self.put("[*]");
                self.splats.push(*level);
                self.value(each, beside(1));
                self.splats.pop();
            }
            (Operation::Template, _) => {
                self.put('"');
                self.pieces(operands, others);
                self.put('"');
            }
            (Operation::Operator(sign @ ("&&" | "||")), [first, second])
                if first.as_bool() == Some(*sign == "&&") && !self.shows_types =>
            {
                self.value(second, beside(1));
            }
            (Operation::Operator(sign), [_]) => self.between(&[sign, ""], operands, beside),
            (Operation::Operator(sign), _) => self.between(&["", &format!(" {sign} "), ""], operands, beside),
            (Operation::Conditional, _) => self.between(&["", " ? ", " : ", ""], operands, beside),
            (Operation::Object, _) => {
                for (at, pair) in operands.chunks_exact(2).enumerate().take(LONGEST) {
                    self.between(&[if at == 0 { "{ (" } else { ", (" }, ") = "], &pair[..1], |_| {
                        beside(2 * at)
                    });
                    self.named(&pair[1], beside(2 * at + 1), pair[0].as_str().is_some_and(names_secret));
                }
                self.put(" }");
            }
            (Operation::For { level, has_condition, has_key, groups }, [collection, .., value]) => {
                let (last, [open, close]) =
                    (operands.len() - 1, if *has_key { ['{', '}'] } else { ['[', ']'] });
                self.put(format_args!(
                    "{open}for {}, {} in ",
                    variable(*level, true),
                    variable(*level, false)
                ));
                self.value(collection, beside(0));
                self.put(" : ");
                if *has_key {
                    self.between(&["", " => "], &operands[last - 1..last], |_| beside(last - 1));
                }
                self.value(value, beside(last));
                self.put(if *groups { "..." } else { "" });
                if *has_condition {
                    self.put(" if ");
                    self.value(&operands[1], beside(1));
                }
                self.put(close);
            }
            (Operation::Call(called), _) => self.call(&called.name, operands, others, called.expands_last),
            (Operation::Failure, _) => self.put("(error)"),
            (Operation::Other("with_defaults" | "or_default"), [given, _]) if !self.shows_types => {
                self.value(given, beside(0));
            }
            (Operation::Other("tuple_of"), _) => self.turns(["[", "", "]"], operands, others),
            (Operation::Other("object_of"), _) => self.turns(["{ ", "", " }"], operands, others),
            (Operation::Other("groups_of"), _) => self.turns(["{ ", "...", " }"], operands, others),
            (Operation::Other("blocks"), [only]) => self.value(only, beside(0)),
            (Operation::Other("blocks"), _) => self.call("concat", operands, others, false),
            (Operation::Other("dynamic"), [collection, iterator, block]) => {
                self.put("[for ");
                self.list(iterator.elements().unwrap_or_default(), None);
                self.put(" in ");
                self.value(collection, beside(0));
                self.put(" : ");
                self.list(block.elements().unwrap_or_default(), beside(2).and_then(Value::elements));
                self.put(']');
            }
            (Operation::Other(name), _) => self.call(name, operands, others, false),
            _ => self.put("(unknown)"),
        }
    }

    /// What a loop over known elements gathers. Each turn is an object of its condition, key and value.
    fn turns(&mut self, [open, after_value, close]: [&str; 3], own: &[Value], others: Option<&[Value]>) {
        self.put(open);
        for (at, pair) in self.aligned(own, others).into_iter().enumerate() {
            self.put(if at > 0 { ", " } else { "" });
            let Some((turn, other)) = pair.filter(|(turn, _)| !turn.has(Flags::LANGUAGE)) else {
                self.put(if pair.is_some() { "(hidden)" } else { GAP });
                continue;
            };
            let other = other.filter(|other| !other.has(Flags::LANGUAGE));
            let [key, value, condition] =
                ["key", "value", "if"].map(|name| [Some(turn), other].map(|it| it?.as_entries()?.get(name)));
            if let [Some(key), other] = key {
                self.value(key, other);
                self.put(" => ");
            }
            if let [Some(value), other] = value {
                self.named(value, other, key[0].and_then(Value::as_str).is_some_and(names_secret));
                self.put(after_value);
            }
            if let [Some(condition), other] = condition {
                self.put(" if ");
                self.value(condition, other);
            }
        }
        self.put(close);
    }

    fn call(&mut self, name: &str, operands: &[Value], others: Option<&[Value]>, expands_last: bool) {
        self.put(format_args!("{name}("));
        match others.filter(|others| others.len() == operands.len() && others.len() <= 4) {
            Some(others) => {
                for (at, (operand, other)) in operands.iter().zip(others).enumerate() {
                    self.put(if at > 0 { ", " } else { "" });
                    self.value(operand, Some(other));
                }
            }
            None => self.list(operands, others),
        }
        self.put(if expands_last { "...)" } else { ")" });
    }

    /// Each operand after its text, and then the last text.
    fn between<'v>(
        &mut self,
        texts: &[&str],
        operands: &[Value],
        beside: impl Fn(usize) -> Option<&'v Value>,
    ) {
        for (at, text) in texts.iter().enumerate() {
            self.put(text);
            operands.get(at).into_iter().for_each(|operand| self.operand(operand, beside(at)));
        }
    }

    /// A value, in brackets if it could be taken for more than one.
    fn operand(&mut self, value: &Value, other: Option<&Value>) {
        let is_loose = matches!(
            operation_of(value),
            Some((Operation::Operator(_) | Operation::Conditional, [_, _, ..]))
        );
        self.put(if is_loose { "(" } else { "" });
        self.value(value, other);
        self.put(if is_loose { ")" } else { "" });
    }

    fn pieces(&mut self, own: &[Value], others: Option<&[Value]>) {
        let pairs = match others.filter(|others| others.len() == own.len() && own.len() <= 8) {
            Some(others) => own.iter().zip(others).map(|(it, other)| Some((it, Some(other)))).collect(),
            None => self.aligned(own, others),
        };
        for pair in pairs {
            let Some((piece, other)) = pair else {
                self.put(GAP);
                continue;
            };
            let (is_open, other) = (!piece.has(Flags::LANGUAGE), other.filter(|it| !it.has(Flags::LANGUAGE)));
            match (piece.as_str(), operation_of(piece)) {
                _ if self.is_full() => return,
                (Some(text), _) if is_open => self.literal(text, other.and_then(Value::as_str)),
                (_, Some((Operation::Template, inner))) if is_open && self.depth < DEEPEST => {
                    let others = other.and_then(operation_of).filter(|it| *it.0 == Operation::Template);
                    self.depth += 1;
                    self.pieces(inner, others.map(|it| it.1));
                    self.depth -= 1;
                }
                _ => {
                    self.put("${");
                    self.value(piece, other);
                    self.put('}');
                }
            }
        }
    }
}

fn variable(level: u32, is_key: bool) -> String {
    let name = if is_key { 'k' } else { 'v' };
    if level == 0 { name.into() } else { format!("{name}{}", level + 1) }
}
