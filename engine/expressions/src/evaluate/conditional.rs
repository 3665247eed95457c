//! `condition ? a : b`.

use std::cmp::Ordering;

use nigari_model::{Code, Cost, Decisions, Problem, Span};
use nigari_values::{Bound, Fingerprint, Flags, LooseType, Marks, Refinement, Type, Value, convert, unify};

use super::{Arm, WORTH_KEEPING, is_untyped, tracking, typed};
use crate::{Evaluator, Expr};

impl Evaluator<'_> {
    pub(super) fn conditional(&mut self, [condition, then, otherwise]: &[Expr; 3]) -> Value {
        let choice = self.whole(condition);
        if choice.has(Flags::PENDING) {
            self.unused(then, Arm::Pending);
            self.unused(otherwise, Arm::Pending);
            return Value::STAND_IN;
        }
        let choice = match choice.has(Flags::UNSETTLED) {
            true => convert(&choice, &Type::Bool).unwrap_or(choice),
            false => choice,
        };
        let truth = choice.as_bool().or_else(|| convert(&choice, &Type::Bool).ok()?.as_bool());
        self.record_decision(condition, truth);
        let (first, second) = match truth {
            Some(true) => (self.whole(then), self.unused(otherwise, Arm::Untaken)),
            Some(false) => (self.unused(then, Arm::Untaken), self.whole(otherwise)),
            None => {
                let is_broken = choice.is_known() || choice.has(Flags::ERROR);
                let arm = if is_broken { Arm::Untaken } else { Arm::Taken };
                (self.unused(then, arm), self.unused(otherwise, arm))
            }
        };
        let inside = first.deep_flags() | second.deep_flags();
        if inside.has(Flags::PENDING) {
            return Value::STAND_IN;
        }
        let mut marks = choice.marks().clone();
        marks.flags |= (first.marks().flags | second.marks().flags) & Flags::LANGUAGE;
        let with_arms = |mut marks: Marks| {
            marks.add(&tracking(&first));
            marks.add(&tracking(&second));
            marks
        };
        let (ty, loose) = self.shared_type_once([&first, &second]);
        let ty = match ty {
            Some(ty) => ty,
            None if loose.is_some() => {
                return Value::UNSEEN.marked(&with_arms(marks)).flagged(inside & Flags::LANGUAGE);
            }
            None => {
                return self.mismatch(
                    [&first, &second],
                    Span { end: otherwise.span.end, ..then.span },
                    marks,
                );
            }
        };
        match truth {
            Some(true) => self.chosen(first, &second, &ty, loose, then.span).marked(&marks),
            Some(false) => self.chosen(second, &first, &ty, loose, otherwise.span).marked(&marks),
            None if choice.is_known() => {
                let need = (Code::InvalidCondition, &"A condition must be true or false" as _);
                let (Ok(failure) | Err(failure)) = self.required(choice, &Type::Bool, condition.span, need);
                typed(&failure.marked(&with_arms(marks)), ty)
            }
            // What a provider may still convert says nothing certain about the type.
            None if loose.map_or(inside.has(Flags::OPEN), |loose| !loose.is_exact()) => {
                Value::UNSEEN.marked(&with_arms(marks))
            }
            None if choice.has(Flags::ERROR) => Value::unknown(ty).marked(&with_arms(marks)),
            None => either(&first, &second, ty).marked(&with_arms(marks)),
        }
    }

    /// Notes which way a condition went, if that is recorded and its code really runs.
    pub fn record_decision(&self, condition: &Expr, truth: Option<bool>) {
        if let (Some(decisions), Some(truth)) = (self.decisions(), truth) {
            decisions.record(condition.span, truth);
        }
    }

    pub(super) fn decisions(&self) -> Option<&Decisions> {
        let runs = |_: &&Decisions| self.arm == Arm::Taken && !self.is_unused && self.scope.is_sure_to_run();
        self.scope.environment().decisions.as_ref().filter(runs)
    }

    /// The taken arm as a value of the type that both arms share.
    fn chosen(
        &mut self,
        taken: Value,
        untaken: &Value,
        ty: &Type,
        loose: Option<LooseType>,
        span: Span,
    ) -> Value {
        let need = (Code::MismatchedResults, &"This result must fit the type of the other one" as _);
        let is_ready = ty.is_dynamic() || taken.has_open_collection() || taken.ty() == *ty;
        let result = match loose {
            None if is_ready => taken,
            None => {
                self.converted(taken, ty, span, need).unwrap_or_else(|failure| typed(&failure, ty.clone()))
            }
            Some(loose) if is_ready => self.loosened(taken, &loose, span),
            Some(loose) => match self.discarding(|it| it.converted(taken.clone(), ty, span, need)).0 {
                Ok(converted) => self.loosened(converted, &loose, span),
                Err(_) => Value::UNSEEN.marked(&taken.deep_marks()),
            },
        };
        result.marked(&untaken.deep_provenance().into())
    }

    fn loosened(&mut self, value: Value, loose: &LooseType, span: Span) -> Value {
        self.once(("loosen", |key: Fingerprint| key.ty(loose.ty())), &[value], span, |it, value| {
            let result = loose.loosen(value[0].clone());
            it.meter.cost.make(result.unshared_size());
            result
        })
    }

    /// Unifying takes as long as the types are large. Of a small arm whose type is certain, only that counts.
    fn shared_type_once(&mut self, arms: [&Value; 2]) -> (Option<Type>, Option<LooseType>) {
        let ([first, second], is_large) = (arms, |arm: &Value| arm.size() >= WORTH_KEEPING);
        let is_quick = || first.ty() == second.ty() && !arms.into_iter().any(Value::has_type_in_doubt);
        if !arms.into_iter().any(is_large) || arms.into_iter().any(is_plain_null) || is_quick() {
            return shared_type(first, second);
        }
        let cost = Cost::of(first.size().saturating_add(second.size()), 0);
        let key = arms.into_iter().try_fold(Fingerprint::new("?:"), |key, arm| {
            let is_told_by_type = !is_large(arm) && !arm.has_type_in_doubt() && !is_untyped(arm);
            if is_told_by_type { Some(key.ty(&arm.ty())) } else { key.bare_value(arm) }
        });
        let Some(key) = key else {
            self.meter.add(cost);
            return shared_type(first, second);
        };
        self.scope.environment().once(key, || (shared_type(first, second), cost))
    }

    fn mismatch(&mut self, arms: [&Value; 2], span: Span, mut cause: Marks) -> Value {
        // An error in the condition does not explain this one.
        cause.flags -= Flags::ERROR;
        arms.iter().for_each(|arm| cause.add(&arm.deep_marks()));
        let is_secret = self.is_secret(&cause);
        self.fail(span, &cause, || {
            let [first, second] = arms.map(Value::ty);
            let mut detail = "Both results of a conditional must convert to one type".to_owned();
            // A type's attribute names are the keys of its value.
            if is_secret || first.size() + second.size() > 24 {
                detail += &format!(", but this {} and this {} do not.", first.describe(), second.describe());
            } else {
                detail += &format!(", but the first is {first} and the second is {second}.");
            }
            Problem::error(Code::MismatchedResults, detail)
        })
    }
}

fn is_plain_null(value: &Value) -> bool {
    value.is_null() && is_untyped(value) && !value.has(Flags::DECLARED)
}

fn shared_type(first: &Value, second: &Value) -> (Option<Type>, Option<LooseType>) {
    let is_unified = !is_plain_null(first) && !is_plain_null(second);
    (result_type(first, second), if is_unified { LooseType::of([first, second]) } else { None })
}

fn result_type(first: &Value, second: &Value) -> Option<Type> {
    let (first_type, second_type) = (first.ty(), second.ty());
    if is_plain_null(first) {
        Some(second_type)
    } else if is_plain_null(second) || first_type == second_type {
        Some(first_type)
    } else if first_type.is_dynamic() || second_type.is_dynamic() {
        Some(Type::Dynamic)
    } else {
        unify(&[first_type, second_type])
    }
}

/// What is certain of a value that is one of two.
fn either(first: &Value, second: &Value, ty: Type) -> Value {
    if first.is_null() && second.is_null() {
        return Value::null(ty);
    }
    let (one, other) = (first.range(), second.range());
    let mut both = Refinement { not_null: one.not_null && other.not_null, ..Refinement::default() };
    if first.ty() == second.ty() {
        both.lower = looser(one.lower, other.lower, Ordering::Less);
        both.upper = looser(one.upper, other.upper, Ordering::Greater);
        both.min_length = one.min_length.min(other.min_length);
        both.max_length = one.max_length.zip(other.max_length).map(|(one, other)| one.max(other));
    }
    Value::unknown(ty).refined(both)
}

fn looser(one: Option<Bound>, other: Option<Bound>, outward: Ordering) -> Option<Bound> {
    let (one, other) = one.zip(other)?;
    Some(match one.number.cmp(&other.number) {
        Ordering::Equal => Bound { inclusive: one.inclusive || other.inclusive, ..one },
        order if order == outward => one,
        _ => other,
    })
}
