//! The function `convert`.

use nigari_model::{Code, Problem};
use nigari_values::{Defaults, Fingerprint, Flags, Type, Value};

use crate::conversion::check_extent;
use crate::expr::Call;
use crate::{Evaluator, Refusal, Serial, convert_once, convert_within};

impl Evaluator<'_> {
    /// As with any function, a secret anywhere in the argument makes the whole result one.
    pub(super) fn convert_call(
        &mut self,
        call: &Call,
        (ty, defaults, serial): &(Type, Defaults, Serial),
        arguments: &[Value],
    ) -> Value {
        let ([value], [written]) = (arguments, &call.arguments[..]) else { return Value::ERROR };
        let (marks, limits) = (value.deep_marks(), &self.limits);
        let name = || Fingerprint::new("type").code(*serial);
        let (outcome, cost) = convert_once(value, name, self.scope.environment(), |value| {
            let filled = defaults.apply(value);
            check_extent(&filled, limits).map_err(Refusal::Limit)?;
            convert_within(&filled, ty, limits)
        });
        self.meter.add(cost);
        match outcome {
            Ok(converted) => {
                self.may_hold_long_number = true;
                converted.flagged(marks.flags & Flags::LANGUAGE)
            }
            Err(Refusal::Limit(problem)) => self.halt(problem, written.span),
            Err(Refusal::Conversion(error)) => {
                let reason = if self.is_secret(&marks) { String::new() } else { format!(": {error}") };
                let detail = format!("This value does not fit the type that `convert` is given{reason}.");
                self.fail(written.span, &marks, || Problem::error(Code::InvalidFunctionArgument, detail))
            }
        }
    }
}
