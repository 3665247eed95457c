//! Reads a body as a provider would get it, whether or not a schema has decoded it.

use std::fmt::Display;

use nigari_host::internal::{coded_error, coded_warning};
use nigari_host::{Kind, Type, Value};
use nigari_model::Code;
use nigari_values::PathStep;

use super::{Reading, Stop};

/// A string, or `None` while it is unknown.
pub type Text = Option<String>;

/// A part of a configuration, with the way to it.
pub struct Argument {
    pub value: Value,
    path: Vec<PathStep>,
}

impl Argument {
    pub fn root(config: &Value) -> Argument {
        Argument { value: config.clone(), path: Vec::new() }
    }

    /// What is left out is null.
    pub fn get(&self, name: &str) -> Argument {
        self.part(name.into(), self.value.get(name).unwrap_or_else(Value::null))
    }

    fn part(&self, step: PathStep, value: Value) -> Argument {
        Argument { value, path: self.path.iter().cloned().chain([step]).collect() }
    }

    /// Any other argument may be a mistake, or one that a later provider has.
    pub fn has_only(&self, names: &[&str]) -> Reading<()> {
        let is_foreign = |(name, value): (&str, Value)| !value.is_null() && !names.contains(&name);
        if self.value.entries().any(is_foreign) { Err(Stop::Undecided) } else { Ok(()) }
    }

    /// No error rests on what a provider may still respell.
    pub fn refuse(&self, code: Code, detail: impl Into<String>) -> Stop {
        match self.value.is_open() {
            true => Stop::Undecided,
            false => Stop::Refused(coded_error(code, detail).at(self.path.iter().cloned())),
        }
    }

    /// Only a schema makes a type an error, as for any other block. With one, this is never reached.
    fn misfit(&self, kind: &str) -> Stop {
        let detail = format!("The provider takes a {kind} here, so this data source was not read.");
        match self.value.is_open() {
            true => Stop::Undecided,
            false => {
                Stop::Refused(coded_warning(Code::WrongArgumentType, detail).at(self.path.iter().cloned()))
            }
        }
    }

    /// For what the provider finds only as it reads, which OpenTofu places at the whole block.
    pub fn refuse_reading(&self, code: Code, detail: impl Display) -> Stop {
        let path: String = self.path.iter().map(ToString::to_string).collect();
        Argument::root(&self.value).refuse(code, format!("In {}: {detail}", path.trim_start_matches('.')))
    }

    pub fn text_or(&self, default: &str) -> Reading<Text> {
        if self.value.is_null() {
            return Ok(Some(default.into()));
        }
        let text = self.value.convert(&Type::STRING);
        let text = text.map_err(|_| self.misfit("string"))?;
        Ok(text.as_str().map(String::from))
    }

    /// For a string that decides something, and so is of use only if it is exact.
    pub fn exact_text_or(&self, default: &str) -> Reading<Text> {
        Ok(self.text_or(default)?.filter(|_| !self.value.is_open()))
    }

    pub fn one_of(&self, default: &str, other: &str) -> Reading<Text> {
        match self.exact_text_or(default)? {
            Some(text) if text != default && text != other => {
                Err(self.refuse(Code::InvalidDataArgument, format!("This must be {default:?} or {other:?}.")))
            }
            text => Ok(text),
        }
    }

    pub fn required(&self, name: &str) -> Reading<Argument> {
        let missing = || format!("This block must set the argument {name:?}.");
        Some(self.get(name))
            .filter(|argument| !argument.value.is_null())
            .ok_or_else(|| self.refuse(Code::MissingRequiredArgument, missing()))
    }

    /// The members of a list or set, of which null has none. `None` while it is not certain which they are.
    pub fn members(&self) -> Reading<Option<Vec<Argument>>> {
        match self.value.kind() {
            Kind::Null => return Ok(Some(Vec::new())),
            Kind::Unknown => return Ok(None),
            _ if self.value.is_open() => return Ok(None),
            Kind::List | Kind::Set | Kind::Tuple => {}
            _ => return Err(self.misfit("list")),
        }
        if self.value.elements().any(|member| member.is_null()) {
            return Err(self.refuse(Code::InvalidDataArgument, "This list may not hold a null."));
        }
        Ok(Some(self.value.elements().enumerate().map(|(at, it)| self.part(at.into(), it)).collect()))
    }

    pub fn texts(&self) -> Reading<Option<Vec<Text>>> {
        self.members()?.map(|members| members.iter().map(|it| it.text_or("")).collect()).transpose()
    }

    /// The nested blocks of one kind, which may set only `names`. In JSON syntax one block needs no array.
    pub fn blocks(&self, names: &[&str]) -> Reading<Option<Vec<Argument>>> {
        let blocks = match self.value.kind() {
            Kind::Object => Some(vec![Argument { value: self.value.clone(), path: self.path.clone() }]),
            _ => self.members().map_err(|_| Stop::Undecided)?,
        };
        for block in blocks.iter().flatten() {
            if block.value.kind() != Kind::Object || block.value.is_open() {
                return Ok(None);
            }
            block.has_only(names)?;
        }
        Ok(blocks)
    }
}
