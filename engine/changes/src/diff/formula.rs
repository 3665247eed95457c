//! Values as one short line for people, with each unknown written as it is made. No secret shows.

use std::collections::VecDeque;
use std::fmt::Write;

use nigari_model::{names_secret, without_json_secrets};
use nigari_values::{
    Entries, Flags, Making, Operation, Term, Type, VALUE_SIZE, Value, View, is_plain_name, quote,
};
use rustc_hash::FxHashSet;

use super::When;
use super::interner::{Id, Interner, Reading, subject_of};

/// In bytes.
const LONGEST: usize = 300;
/// What both sides share is left out only if it is longer than this.
const WORTH_LEAVING_OUT: usize = 32;
const DEEPEST: usize = 48;
/// How many parts of the other side are looked at.
const MOST_PARTS: usize = 2_000;
const GAP: &str = "…";

/// How an unknown is made, if it has a term.
pub fn formula(value: &Value) -> Option<String> {
    value.term().filter(|_| !value.is_known()).map(|_| text(value))
}

pub(super) fn text(value: &Value) -> String {
    Line::new(false, None).finished(value, None)
}

/// Two values that differ, in a way that shows how, as far as secrets allow.
pub(super) fn texts(values: [&Value; 2], interner: &mut Interner<'_>) -> [String; 2] {
    let mut both = |shows_types: bool, is_focused: bool| {
        [(When::Before, values[1]), (When::After, values[0])].map(|(when, other)| {
            let focus = is_focused.then_some((&mut *interner, when));
            Line::new(shows_types, focus).finished(values[when as usize], Some(other))
        })
    };
    let mut shown = |shows_types| match both(shows_types, false) {
        long if long.iter().any(|it| it.len() > LONGEST) => both(shows_types, true),
        short => short,
    };
    match shown(false) {
        [before, after] if before == after => shown(true),
        plain => plain,
    }
}

struct Line<'l, 'a> {
    text: String,
    limit: usize,
    depth: usize,
    shows_types: bool,
    /// With this, what the other side has too is left out.
    focus: Option<(&'l mut Interner<'a>, When)>,
    /// With a focus, the parts of the other side, wherever they stand in it.
    elsewhere: FxHashSet<Option<Id>>,
    /// The levels of the splats around it, whose variable is not written.
    splats: Vec<u32>,
}

impl<'l, 'a> Line<'l, 'a> {
    fn new(shows_types: bool, focus: Option<(&'l mut Interner<'a>, When)>) -> Self {
        Line {
            text: String::new(),
            limit: LONGEST,
            depth: 0,
            shows_types,
            focus,
            elsewhere: FxHashSet::default(),
            splats: Vec::new(),
        }
    }

    fn finished(mut self, value: &Value, other: Option<&Value>) -> String {
        let mut unvisited = VecDeque::from_iter(other.filter(|_| self.focus.is_some()));
        for _ in 0..MOST_PARTS {
            let Some(next) = unvisited.pop_front() else { break };
            if !next.has(Flags::LANGUAGE) {
                let id = self.id(next, false);
                self.elsewhere.insert(id);
                let parts = operation_of(next).map(|it| it.1).or(next.elements()).unwrap_or_default();
                unvisited.extend(parts.iter().take(MOST_PARTS.saturating_sub(unvisited.len())));
            }
        }
        self.value(value, other);
        if self.is_full() {
            self.text.truncate(self.text.floor_char_boundary(self.limit));
            self.text.push_str(GAP);
        }
        self.text
    }

    fn is_full(&self) -> bool {
        self.text.len() > self.limit
    }

    fn put(&mut self, text: impl std::fmt::Display) {
        if !self.is_full() {
            _ = write!(self.text, "{text}");
        }
    }

    fn id(&mut self, value: &Value, is_own: bool) -> Option<Id> {
        let (interner, when) = self.focus.as_mut()?;
        let when = if is_own == (*when == When::Before) { When::Before } else { When::After };
        Some(interner.value(value, when, if self.shows_types { Reading::Exact } else { Reading::Converting }))
    }

    fn is_shared(&mut self, value: &Value, other: Option<&Value>) -> bool {
        let own = self.id(value, true);
        own.is_some()
            && match other {
                Some(other) => own == self.id(other, false),
                None => value.size() > VALUE_SIZE + WORTH_LEAVING_OUT as u64 && self.elsewhere.contains(&own),
            }
    }

    fn value(&mut self, value: &Value, other: Option<&Value>) {
        if self.is_full() {
            return;
        }
        // Not even what two values share may be told, if the other is a secret.
        let other = other.filter(|other| self.focus.is_some() && !other.has(Flags::LANGUAGE));
        if self.depth > 0 && self.is_shared(value, other) {
            let mut brief =
                Line { limit: WORTH_LEAVING_OUT, splats: self.splats.clone(), ..Line::new(false, None) };
            brief.value(value, None);
            return self.put(if brief.is_full() { GAP } else { &brief.text });
        }
        self.depth += 1;
        match value.view() {
            _ if value.has(Flags::SENSITIVE) => self.put("(sensitive)"),
            _ if value.has(Flags::EPHEMERAL) => self.put("(ephemeral)"),
            _ if value.has(Flags::HIDDEN) => self.put("(hidden)"),
            _ if self.depth > DEEPEST => self.put(GAP),
            _ if let Some(term) =
                value.term().filter(|_| !value.is_known() || self.shows_types || value.is_opaque()) =>
            {
                self.term(term, other.and_then(Value::term));
            }
            View::Unknown if value.has(Flags::ERROR) => self.put("(error)"),
            View::Unknown => self.put("(unknown)"),
            View::Null if self.shows_types && !value.ty().is_dynamic() => {
                self.put(format_args!("convert(null, {})", value.ty()));
            }
            View::Null => self.put("null"),
            View::Bool(truth) => self.put(truth),
            View::Number(number) => self.put(format_args!("{number:?}")),
            View::String(text) => {
                self.put('"');
                self.literal(text, other.and_then(Value::as_str));
                self.put('"');
            }
            _ => self.collection(value, other),
        }
        self.depth -= 1;
    }

    /// The inside of a quoted string.
    fn literal(&mut self, text: &str, other: Option<&str>) {
        let shared = |pairs: &mut dyn Iterator<Item = (u8, u8)>| pairs.take_while(|(x, y)| x == y).count();
        let [text, other] = [text, other.unwrap_or_default()].map(without_json_secrets);
        let front = shared(&mut text.bytes().zip(other.bytes()));
        let back = shared(&mut text.bytes().skip(front).rev().zip(other.bytes().skip(front).rev()));
        let start = text.floor_char_boundary(front.saturating_sub(WORTH_LEAVING_OUT));
        let end = text.ceil_char_boundary((text.len() - back + WORTH_LEAVING_OUT).min(start + LONGEST + 1));
        let quoted = quote(&text[start..end]);
        let gap = |is_cut| if is_cut { GAP } else { "" };
        self.put(format_args!("{}{}{}", gap(start > 0), &quoted[1..quoted.len() - 1], gap(end < text.len())));
    }

    fn collection(&mut self, value: &Value, other: Option<&Value>) {
        let conversion = match value.view() {
            View::Set(_) if self.shows_types || !value.is_wholly_known() => "toset",
            View::List(_) if self.shows_types => "tolist",
            View::Map(_) if self.shows_types => "tomap",
            _ => "",
        };
        self.put(format_args!("{conversion}{}", if conversion.is_empty() { "" } else { "(" }));
        match value.as_entries() {
            Some(entries) => self.entries(entries, other.and_then(Value::as_entries)),
            None => {
                self.put('[');
                self.list(value.elements().unwrap_or_default(), other.and_then(Value::as_sequence));
                self.put(']');
            }
        }
        self.put(if conversion.is_empty() { "" } else { ")" });
    }

    /// Each element with its counterpart; `None` for a run of those that the other side has too.
    fn aligned<'v>(
        &mut self,
        own: &'v [Value],
        others: Option<&'v [Value]>,
    ) -> Vec<Option<(&'v Value, Option<&'v Value>)>> {
        let Some(others) = others else {
            let is_long = own.len() > 4 && self.focus.is_some();
            let pair = |it| {
                (!is_long || !self.id(it, true).is_some_and(|id| self.elsewhere.contains(&Some(id))))
                    .then_some((it, None))
            };
            return without_repeated_gaps(
                own.iter().take(if is_long { MOST_PARTS } else { LONGEST }).map(pair),
            );
        };
        let mut ids =
            |values: &[Value], is_own| values.iter().map(|it| self.id(it, is_own)).collect::<Vec<_>>();
        let (own_ids, other_ids) = (ids(own, true), ids(others, false));
        let [own_set, other_set] = [&own_ids, &other_ids].map(|ids| ids.iter().collect::<FxHashSet<_>>());
        if own_set == other_set {
            let pair = |(at, it)| (own_ids.get(at) != other_ids.get(at)).then(|| (it, others.get(at)));
            return without_repeated_gaps(own.iter().enumerate().map(pair));
        }
        let mut unmatched = others.iter().zip(&other_ids).filter(|it| !own_set.contains(it.1)).map(|it| it.0);
        let pair = |(it, id)| (!other_set.contains(id)).then(|| (it, unmatched.next()));
        without_repeated_gaps(own.iter().zip(&own_ids).map(pair))
    }

    fn list(&mut self, own: &[Value], others: Option<&[Value]>) {
        for (at, pair) in self.aligned(own, others).into_iter().enumerate() {
            self.put(if at > 0 { ", " } else { "" });
            match pair {
                Some((value, other)) => self.value(value, other),
                None => self.put(GAP),
            }
        }
    }

    fn entries(&mut self, own: Entries<'_>, others: Option<Entries<'_>>) {
        let name = own.get("name").or(own.get("key")).and_then(Value::as_str);
        let (mut is_in_gap, mut separator) = (false, "{ ");
        for (key, value) in own.iter() {
            if self.is_full() {
                return;
            }
            let other = others.and_then(|others| others.get(key));
            let is_shared = !matches!(key.as_str(), "name" | "key") && self.is_shared(value, other);
            if std::mem::replace(&mut is_in_gap, is_shared) && is_shared {
                continue;
            }
            self.put(std::mem::replace(&mut separator, ", "));
            if is_shared {
                self.put(GAP);
                continue;
            }
            self.key(key);
            let is_payload = name.is_some_and(names_secret) && !matches!(key.as_str(), "name" | "key");
            self.named(value, other, names_secret(key) || is_payload);
        }
        self.put(if own.is_empty() { "{}" } else { " }" });
    }

    fn key(&mut self, key: &str) {
        let key = &key[..key.floor_char_boundary(LONGEST + 1)];
        self.put(format_args!("{} = ", if is_plain_name(key) { key.into() } else { quote(key) }));
    }

    fn named(&mut self, value: &Value, other: Option<&Value>, is_secret: bool) {
        if is_secret {
            self.value(&nigari_model::hidden(value.clone()), None)
        } else {
            self.value(value, other)
        }
    }

    fn term(&mut self, term: &Term, other: Option<&Term>) {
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

fn without_repeated_gaps<T>(items: impl Iterator<Item = Option<T>>) -> Vec<Option<T>> {
    let mut items: Vec<_> = items.collect();
    items.dedup_by(|later, earlier| later.is_none() && earlier.is_none());
    items
}

fn operation_of(value: &Value) -> Option<(&Operation, &[Value])> {
    match value.term().filter(|_| !value.is_known())?.making() {
        Making::Apply(operation, operands) => Some((operation, operands)),
        Making::Origin(_) => None,
    }
}

fn variable(level: u32, is_key: bool) -> String {
    let name = if is_key { 'k' } else { 'v' };
    if level == 0 { name.into() } else { format!("{name}{}", level + 1) }
}
