//! What is at hand while declarations are gathered, and while one is compiled.

use std::sync::Arc;

use nigari_expressions::{Body, Compiler, Expr, Slots, constant, convert_within};
use nigari_model::{Code, Problem, Severity, Span, Topic, beyond_opentofu};
use nigari_values::{ArcStr, Flags, Type, Value};
use smallvec::SmallVec;

use crate::Options;
use crate::references::{Findings, Names, Place, Resolver};
use crate::syntax::{Argument, Block};

pub(crate) struct Context {
    pub options: Options,
    pub names: Arc<Names>,
    pub found: Findings,
    /// The text that errors hide, for the outline.
    pub skipped: Vec<ArcStr>,
    /// A text that is not parsed turns out to be repeated or overridden, so gathering must start again.
    pub needs_whole_files: bool,
}

impl Context {
    pub fn new(options: Options) -> Context {
        let mut names = Names::default();
        names.lacks_file = options.lacks_file;
        Context::over(Arc::new(names), options)
    }

    pub fn over(names: Arc<Names>, options: Options) -> Context {
        Context { options, names, found: Findings::default(), skipped: Vec::new(), needs_whole_files: false }
    }

    /// Only for gathering. Declarations are compiled side by side, and none may change what another sees.
    pub fn names_mut(&mut self) -> &mut Names {
        Arc::make_mut(&mut self.names)
    }

    /// Notes text that an error hides, so that other modules do not miss a name in it.
    pub fn skip(&mut self, text: ArcStr) {
        self.skipped.push(text);
    }

    pub fn report(&mut self, problem: Problem) {
        self.found.problems.push(problem);
    }

    pub fn error(&mut self, topic: impl Into<Topic>, detail: impl Into<String>, span: Span) {
        self.report(Problem::error(topic, detail).at(span));
    }

    /// For what a newer release may accept: an error, or in a lenient module a warning.
    pub fn unsupported(&mut self, code: Code, detail: impl Into<String>, span: Span) {
        let severity = if self.names.is_lenient { Severity::Warning } else { Severity::Error };
        self.report(Problem { severity, ..Problem::error(code, detail).at(span) });
    }

    /// For what nigari takes and OpenTofu does not: an error in a strict evaluation, and otherwise nothing.
    pub fn extension(&mut self, detail: &str, span: Span) {
        self.found.extensions.push(beyond_opentofu(detail).at(span));
    }

    /// The result of `step`, and whether it reported an error.
    pub fn watching<T>(&mut self, step: impl FnOnce(&mut Context) -> T) -> (T, bool) {
        let known = self.found.problems.len();
        let result = step(self);
        (result, self.found.problems[known..].iter().any(Problem::is_error))
    }

    pub fn resolver(&mut self, place: Place) -> Resolver<'_> {
        Resolver { names: &self.names, found: &mut self.found, place }
    }

    /// `slots` are used only if the place has instances to share them.
    fn compiling<T>(
        &mut self,
        place: Place,
        slots: Option<&mut Slots>,
        run: impl FnOnce(Compiler) -> T,
    ) -> T {
        let limits = self.options.limits;
        let mut resolver = self.resolver(place);
        let compiler = Compiler::new(&mut resolver, &limits);
        run(match slots {
            Some(slots) if place.keyed.is_repeated() => compiler.sharing(slots),
            _ => compiler,
        })
    }

    pub fn expression(&mut self, argument: &Argument, place: Place) -> Expr {
        self.compiling(place, None, |mut compiler| compiler.expression(&argument.expr, argument.name.file))
    }

    /// An expression that each instance of a block evaluates.
    pub fn instance_expression(&mut self, argument: &Argument, place: Place, slots: &mut Slots) -> Expr {
        self.compiling(place, Some(slots), |mut compiler| {
            compiler.expression(&argument.expr, argument.name.file)
        })
    }

    pub fn body<'a>(
        &mut self,
        layers: impl Iterator<Item = &'a Block>,
        place: Place,
        slots: &mut Slots,
    ) -> Body {
        let layers: SmallVec<[_; 2]> = layers.map(|block| (&block.body, block.header.file)).collect();
        self.compiling(place, Some(slots), |mut compiler| compiler.body(&layers))
    }

    /// The value of an expression that may read nothing. `None` once its error is reported.
    pub fn constant(&mut self, argument: &Argument) -> Option<Value> {
        let value =
            constant(&argument.expr, argument.name.file, &self.options.limits, &mut self.found.problems);
        (!value.deep_flags().has(Flags::ERROR)).then_some(value)
    }

    pub fn is_constant(&self, argument: &Argument) -> bool {
        constant(&argument.expr, argument.name.file, &self.options.limits, &mut Vec::new()).is_known()
    }

    pub fn constant_bool(&mut self, argument: &Argument) -> Option<bool> {
        self.constant_of(argument, &Type::Bool, "true or false")?.as_bool()
    }

    pub fn constant_string(&mut self, argument: &Argument) -> Option<ArcStr> {
        self.constant_of(argument, &Type::String, "a string")?.as_string().cloned()
    }

    fn constant_of(&mut self, argument: &Argument, ty: &Type, wanted: &str) -> Option<Value> {
        let value = self.constant(argument)?;
        let converted =
            convert_within(&value, ty, &self.options.limits).ok().filter(|value| !value.is_null());
        if converted.is_none() {
            let detail = format!("`{}` must be {wanted}.", argument.text);
            self.error(Code::WrongArgumentType, detail, argument.span());
        }
        converted
    }
}
