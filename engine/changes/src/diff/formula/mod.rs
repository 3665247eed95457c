//! Values as one short line for people, with each unknown written as it is made. No secret shows.

mod focus;
mod terms;

use std::fmt::Write;

use nigari_model::{names_secret, without_json_secrets};
use nigari_values::{Entries, Flags, Making, Operation, Value, View, is_plain_name, quote};
use rustc_hash::FxHashSet;

use super::When;
use super::interner::{Id, Interner};

/// In bytes.
const LONGEST: usize = 300;
/// What both sides share is left out only if it is longer than this.
const WORTH_LEAVING_OUT: usize = 32;
const DEEPEST: usize = 48;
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
        self.survey(other);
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
}

fn operation_of(value: &Value) -> Option<(&Operation, &[Value])> {
    match value.term().filter(|_| !value.is_known())?.making() {
        Making::Apply(operation, operands) => Some((operation, operands)),
        Making::Origin(_) => None,
    }
}
