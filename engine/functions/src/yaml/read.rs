//! Reads the structure of one YAML document straight into a value.

use std::collections::HashMap;

use nigari_model::Limits;

use super::cursor::{Cursor, is_printable, is_space};
use super::resolve::{as_string, resolve};
use super::scalars::{Scalar, Style};
use crate::call::{check_depth, check_size};
use crate::prelude::*;

const STANDARD_TAGS: &str = "tag:yaml.org,2002:";
/// The most characters from the start of a key to its colon, unless a `?` announces it.
const LONGEST_KEY: usize = 1024;

pub(super) fn decode(text: &str, limits: &Limits) -> Outcome {
    let text =
        text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n").replace(['\r', '\u{85}'], "\n");
    let mut at = Cursor::new(&text);
    if let Some(offset) = text.find(|character| character != '\t' && !is_printable(character)) {
        at.take(offset);
        return Err(at.invalid("a control character is not escaped"));
    }
    let tag_prefixes = HashMap::from([("!!", STANDARD_TAGS)]);
    Reader { at, limits, anchors: HashMap::new(), tag_prefixes, depth: 0, size: 0 }.document()
}

struct Reader<'a> {
    at: Cursor<'a>,
    limits: &'a Limits,
    anchors: HashMap<&'a str, Value>,
    tag_prefixes: HashMap<&'a str, &'a str>,
    depth: usize,
    /// Counts an alias as a copy of its value.
    size: u64,
}

#[derive(Default)]
struct Properties<'a> {
    anchor: Option<&'a str>,
    /// Without the prefix of the standard tags, which are the only ones.
    tag: Option<String>,
}

impl Properties<'_> {
    fn is_empty(&self) -> bool {
        self.anchor.is_none() && self.tag.is_none()
    }
}

type Members = Vec<(ArcStr, Value)>;

impl<'a> Reader<'a> {
    fn document(&mut self) -> Outcome {
        let has_directives = self.directives()?;
        if self.at.is_at_marker("---") {
            self.at.take(3);
            self.at.is_fresh = false;
        } else if has_directives || self.at.is_at_document_end() {
            return Err(self.at.invalid("a document was expected"));
        }
        let value = self.block_node(-1, false)?;
        self.at.skip_space();
        while self.at.is_at_marker("...") {
            self.at.take(3);
            self.at.skip_space();
        }
        match self.at.rest {
            "" => Ok(value),
            _ if self.at.is_at_marker("---") => Err(self.at.invalid("a second document starts")),
            _ => Err(self.at.invalid("more follows the end of the document")),
        }
    }

    fn directives(&mut self) -> Result<bool, CallError> {
        let mut has_any = false;
        self.at.skip_space();
        while self.at.column() == 0 && self.at.rest.starts_with('%') {
            let words = self.at.take_while(|next| next != '\n').split_ascii_whitespace();
            match words.take_while(|word| !word.starts_with('#')).take(4).collect::<Vec<_>>()[..] {
                ["%YAML", "1.1"] => {}
                ["%TAG", handle, prefix] => _ = self.tag_prefixes.insert(handle, prefix),
                _ => return Err(self.at.invalid("a directive is neither %YAML 1.1 nor %TAG")),
            }
            has_any = true;
            self.at.skip_space();
        }
        Ok(has_any)
    }

    /// A node inside the block collection at column `indent`. In a mapping, a sequence may share that column.
    fn block_node(&mut self, indent: isize, in_mapping: bool) -> Outcome {
        let mut properties = Properties::default();
        loop {
            self.at.skip_space();
            let (column, is_item) = (self.at.column(), self.at.is_fresh && self.at.is_at("-"));
            let is_block_scalar = self.at.rest.starts_with(['|', '>']);
            let is_inside =
                column > indent || (column == indent && (is_block_scalar || (is_item && in_mapping)));
            if self.at.is_at_document_end() || !is_inside {
                return self.scalar(properties, &Scalar::default());
            } else if is_item {
                return self.collection(properties, "seq", Reader::block_sequence);
            } else if is_block_scalar {
                let scalar = self.at.block_scalar(indent)?;
                return self.scalar(properties, &scalar);
            } else if self.at.is_fresh && (self.at.is_at("?") || self.is_at_key()) {
                return self.collection(properties, "map", Reader::block_mapping);
            } else if !self.property(&mut properties)? {
                return self.inline_node(properties, indent);
            }
        }
    }

    fn block_sequence(&mut self) -> Outcome {
        let (indent, mut items) = (self.at.column(), Vec::new());
        loop {
            self.at.take(1);
            items.push(self.block_node(indent, false)?);
            if !self.continues_at(indent)? || !self.at.is_at("-") {
                return Ok(Value::tuple(items));
            }
        }
    }

    fn block_mapping(&mut self) -> Outcome {
        let (indent, mut members) = (self.at.column(), Members::new());
        loop {
            let (key, has_value) = if self.at.is_at("?") {
                self.at.take(1);
                let key = self.block_node(indent, true)?;
                (key, self.continues_at(indent)? && self.at.is_at(":") && self.at.eat(":"))
            } else {
                let start = self.at;
                let (properties, scalar) =
                    self.key()?.ok_or_else(|| start.invalid("a key and a colon were expected"))?;
                (self.scalar(properties, &scalar)?, true)
            };
            let value = if has_value { self.block_node(indent, true)? } else { Value::NULL };
            self.add_member(&mut members, &key, value)?;
            if !self.continues_at(indent)? {
                return Ok(Value::object(members));
            }
        }
    }

    /// Whether the next token belongs to the block collection at column `indent`.
    fn continues_at(&mut self, indent: isize) -> Result<bool, CallError> {
        self.at.skip_space();
        if self.at.is_at_document_end() {
            return Ok(false);
        }
        if self.at.rest.starts_with('\t') {
            return Err(self.at.invalid("a tab is used to indent"));
        }
        if !self.at.is_fresh || self.at.column() > indent {
            return Err(self.at.invalid("more follows a complete value, or a line is indented wrongly"));
        }
        Ok(self.at.column() == indent)
    }

    fn is_at_key(&mut self) -> bool {
        let start = self.at;
        // An error here is found again when the text is read as a value.
        let is_key = matches!(self.key(), Ok(Some(_)));
        self.at = start;
        is_key
    }

    /// A scalar on one line, and the colon after it.
    fn key(&mut self) -> Result<Option<(Properties<'a>, Scalar<'a>)>, CallError> {
        let (start, mut properties) = (self.at, Properties::default());
        while self.property(&mut properties)? {
            self.at.take_blanks();
        }
        let scalar = self.at.inline_scalar(isize::MAX)?.unwrap_or_default();
        self.at.take_blanks();
        let is_key = self.is_near(start) && self.at.is_at(":") && self.at.eat(":");
        self.at.is_fresh = false;
        Ok(is_key.then_some((properties, scalar)))
    }

    /// Whether a key that starts at `start` may end here.
    fn is_near(&self, start: Cursor) -> bool {
        let key = &start.rest[..self.at.offset() - start.offset()];
        self.at.line_start == start.line_start && key.chars().nth(LONGEST_KEY).is_none()
    }

    /// Takes an anchor or a tag, if one is next.
    fn property(&mut self, properties: &mut Properties<'a>) -> Result<bool, CallError> {
        if properties.anchor.is_none() && self.at.eat("&") {
            properties.anchor = Some(self.name()?);
        } else if properties.tag.is_none() && self.at.rest.starts_with('!') {
            let written = self.at.take_while(|next| !is_space(next));
            let unsupported = || self.at.invalid(&format!("the tag {written:?} is not supported"));
            properties.tag = Some(self.standard_tag(written).ok_or_else(unsupported)?);
        } else {
            return Ok(false);
        }
        self.at.is_fresh = false;
        Ok(true)
    }

    fn standard_tag(&self, written: &str) -> Option<String> {
        let full = match written.strip_prefix("!<") {
            Some(verbatim) => verbatim.strip_suffix('>')?.to_owned(),
            None => {
                let (handle, suffix) = written.split_at(written.rfind('!')? + 1);
                [self.tag_prefixes.get(handle)?, suffix].concat()
            }
        };
        full.strip_prefix(STANDARD_TAGS).map(str::to_owned)
    }

    fn name(&mut self) -> Result<&'a str, CallError> {
        let name = self.at.take_while(|next| next.is_ascii_alphanumeric() || next == '_' || next == '-');
        let is_complete = self.at.peek().is_none_or(|next| is_space(next) || "?:,]}%@`".contains(next));
        if name.is_empty() || !is_complete {
            return Err(self.at.invalid("an anchor's name is not letters, digits, `_` and `-`"));
        }
        Ok(name)
    }

    /// An alias, a flow collection, or a plain or quoted scalar.
    fn inline_node(&mut self, properties: Properties<'a>, indent: isize) -> Outcome {
        let value = if properties.is_empty() && self.at.eat("*") {
            self.alias()?
        } else if self.at.eat("[") {
            self.collection(properties, "seq", Reader::flow_sequence)?
        } else if self.at.eat("{") {
            self.collection(properties, "map", Reader::flow_mapping)?
        } else {
            return match self.at.inline_scalar(indent)? {
                Some(scalar) => self.scalar(properties, &scalar),
                None if self.at.in_flow && !properties.is_empty() => {
                    self.scalar(properties, &Scalar::default())
                }
                None => Err(self.at.invalid("a value was expected")),
            };
        };
        self.at.is_fresh = false;
        Ok(value)
    }

    fn flow_node(&mut self) -> Outcome {
        let mut properties = Properties::default();
        self.at.skip_space();
        while self.property(&mut properties)? {
            self.at.skip_space();
        }
        self.inline_node(properties, -1)
    }

    fn flow_sequence(&mut self) -> Outcome {
        let mut items = Vec::new();
        self.flow_entries("]", |reader, first, second| {
            items.push(match second {
                None => first,
                Some(value) => {
                    let mut members = Members::new();
                    reader.add_member(&mut members, &first, value)?;
                    Value::object(members)
                }
            });
            Ok(())
        })?;
        Ok(Value::tuple(items))
    }

    fn flow_mapping(&mut self) -> Outcome {
        let mut members = Members::new();
        self.flow_entries("}", |reader, key, value| {
            reader.add_member(&mut members, &key, value.unwrap_or(Value::NULL))
        })?;
        Ok(Value::object(members))
    }

    /// Hands over each entry up to `end`: one node, or a key and its value.
    fn flow_entries(
        &mut self,
        end: &str,
        mut add: impl FnMut(&Self, Value, Option<Value>) -> Result<(), CallError>,
    ) -> Result<(), CallError> {
        let was_in_flow = std::mem::replace(&mut self.at.in_flow, true);
        self.at.skip_space();
        while !self.at.eat(end) {
            let (start, is_announced) = (self.at, self.at.eat("?"));
            let first = self.flow_node()?;
            self.at.skip_space();
            let mut second = is_announced.then_some(Value::NULL);
            if self.at.rest.starts_with(':') && (is_announced || self.is_near(start)) {
                self.at.take(1);
                self.at.skip_space();
                second = Some(if self.at.rest.starts_with([',', ']', '}']) {
                    Value::NULL
                } else {
                    self.flow_node()?
                });
                self.at.skip_space();
            }
            add(self, first, second)?;
            if !self.at.eat(",") && !self.at.rest.starts_with(end) {
                return Err(self.at.invalid(&format!("`,` or `{end}` was expected")));
            }
            self.at.skip_space();
        }
        self.at.in_flow = was_in_flow;
        Ok(())
    }

    /// The key `<<` adds all the members of its value, over those before it.
    fn add_member(&self, members: &mut Members, key: &Value, value: Value) -> Result<(), CallError> {
        let key = as_string(key, self.limits)?;
        let key = key
            .as_ref()
            .and_then(Value::as_string)
            .ok_or_else(|| self.at.invalid("a key is null or a collection"))?;
        if key == "<<" {
            let merged =
                value.as_entries().ok_or_else(|| self.at.invalid("`<<` is not given one mapping"))?;
            members.extend(merged.iter().map(|(key, value)| (key.clone(), value.clone())));
        } else {
            members.push((key.clone(), value));
        }
        Ok(())
    }

    fn alias(&mut self) -> Outcome {
        let name = self.name()?;
        let undefined = || self.at.invalid(&format!("no complete value before it has the anchor {name:?}"));
        let value = self.anchors.get(name).cloned().ok_or_else(undefined)?;
        check_depth(self.depth + value.depth() as usize, self.limits)?;
        self.count(value.size())?;
        Ok(value)
    }

    fn scalar(&mut self, properties: Properties<'a>, scalar: &Scalar) -> Outcome {
        let mut value =
            resolve(scalar, properties.tag.as_deref()).map_err(|reason| self.at.invalid(reason))?;
        // OpenTofu reads a block scalar like a plain one, and then makes a string of that.
        if scalar.style == Style::Block && properties.tag.is_none() {
            value = as_string(&value, self.limits)?.unwrap_or(value);
        }
        self.count(value.size())?;
        self.anchors.extend(properties.anchor.map(|name| (name, value.clone())));
        Ok(value)
    }

    fn collection(
        &mut self,
        properties: Properties<'a>,
        tag: &str,
        read: fn(&mut Self) -> Outcome,
    ) -> Outcome {
        if properties.tag.is_some_and(|written| written != tag) {
            return Err(self.at.invalid("a tag does not suit its collection"));
        }
        if let Some(name) = properties.anchor {
            self.anchors.remove(name);
        }
        self.count(VALUE_SIZE)?;
        self.depth += 1;
        check_depth(self.depth, self.limits)?;
        let value = read(self)?;
        self.depth -= 1;
        self.anchors.extend(properties.anchor.map(|name| (name, value.clone())));
        Ok(value)
    }

    fn count(&mut self, bytes: u64) -> Result<(), CallError> {
        self.size = self.size.saturating_add(bytes);
        check_size(self.size, self.limits)
    }
}
