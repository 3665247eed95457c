use nigari_hcl_parser::{ExprKind, is_identifier, is_incomplete, parse_body, parse_expression};

use crate::Input::{Body, Expression};
use crate::{MAX_DEPTH, check};

#[test]
fn operators_bind_by_precedence() {
    check(
        Expression("a || b && c == d < e + f * g"),
        "(Or a (And b (Equal c (Less d (Add e (Multiply f g))))))",
    );
    check(Expression("a / b % c - d - e"), "(Subtract (Subtract (Remainder (Divide a b) c) d) e)");
    check(Expression("a <= b != c >= d"), "(NotEqual (LessOrEqual a b) (GreaterOrEqual c d))");
    check(Expression("-a.b * - !c(1)"), "(Multiply (Negate a.b) (Negate (Not c(1))))");
    check(Expression("a > 1 ? b : c ? d : e || f"), "(? (Greater a 1) b (? c d (Or e f)))");
    check(Expression("a ? b ? c : d : e"), "(? a (? b c d) e)");
    check(Expression("n-1 -1"), "(Subtract n-1 1)");
}

#[test]
fn literals() {
    check(
        Expression("[null, true, false, nullable, 08, 2.5E-3, 3.e1,]"),
        "[#null #true #false nullable 08 2.5E-3 3.e1]",
    );
    check(Expression("10.0.0.1"), "!1:1 Malformed number");
    check(
        Expression("{ null = 1, x : 2, (x) = 3, x.y = 4, for = 5 }"),
        "{'null'=1 'x'=2 (x)=3 x.y=4 'for'=5}",
    );
    check(Expression("{ for-all = été }"), "{'for-all'=été}");
}

#[test]
fn calls() {
    check(Expression("provider :: p::f (1, 2,)"), "provider::p::f(1 2)");
    check(Expression("f(1...).x"), "f(1...).x");
    check(Expression("true()"), "true()");
    check(Expression("f(x...,)"), "!1:7 Malformed function call");
    check(Expression("p::f"), "!1:5 Malformed function call");
}

#[test]
fn splats_take_the_steps_after_them() {
    check(Expression("a.0.b[k]"), "a[0].b[k]");
    check(Expression("a[*].b[0][*].c"), "a<*.b[0]<*.c>>");
    check(Expression("a.*.b.1[2].c"), "a<*.b[1]>[2].c");
    check(Expression("a[*].b.*.c[0]"), "a<*.b<*.c>[0]>");
    check(Expression("a.*.b[*].c"), "a<*.b><*.c>");
    check(Expression("a.*.b.*"), "!1:6 Splat inside a legacy splat");
    check(Expression("a.2.3"), "!1:3 Ambiguous index");
}

#[test]
fn for_expressions() {
    check(Expression("[for in in in : in if(if)]"), "(for in in in: in if (if))");
    check(Expression("{\nfor k, v in m :\nv => k...\nif v\n}"), "(for k v in m: v => k... if v)");
    check(Expression("[for]"), "!1:5 Malformed for expression");
    check(Expression("{for v in m:\nv\n}"), "!2:1 Malformed for expression");
    check(Expression("[for v in m:\nv\n=> v]"), "!2:1 Malformed for expression");
    check(Expression("[for v in m: v\n...]"), "!2:1 Malformed for expression");
}

#[test]
fn line_breaks_matter_in_objects_but_not_in_other_brackets() {
    check(Expression("\na\n.b\n+\nf\n(\n1\n)\n"), "(Add a.b f(1))");
    check(
        Expression("({\na = 1 # one\nb = (2\n- 3), c = x[\n0\n]\n})"),
        "({'a'=1 'b'=((Subtract 2 3)) 'c'=x[0]})",
    );
    check(Expression("{a =\n1}"), "!1:5 Expected an expression");
    check(Expression("{a = 1\n, b = 2}"), "!2:1 Expected an expression");
    check(Body("a = x[\n*]"), "a=#invalid !2:1 Expected an expression skipped< x[\n*]>");
    check(Body("a = 4 /*\n*/ / 2 // half"), "a=(Divide 4 2)");
}

#[test]
fn what_the_text_leaves_open_is_blamed() {
    check(Expression("[1,\n2\n"), "!1:1 Unclosed tuple");
    check(Expression("[f(1,\n2\n"), "!1:3 Unclosed function call");
    check(Expression("{\na = 1,\nb = 2"), "!1:1 Unclosed object");
    check(Expression("\"a${b\n"), "!1:3 Unclosed template sequence");
    check(Expression("\"${b\n\""), "!1:2 Unclosed template sequence");
    check(Expression("1 /* more\n"), "!1:3 Unclosed comment");
    check(Expression("(1\n"), "!2:1 Unclosed parenthesis");
}

#[test]
fn spans_cover_an_expression_and_no_more() {
    let text = "\u{feff} a . b[ 0 ][*].c  # end";
    let whole = parse_expression(text, MAX_DEPTH).unwrap();
    let ExprKind::Traversal(_, steps) = &whole.kind else { panic!("not a traversal: {whole:?}") };
    assert_eq!(&text[whole.span.range()], "a . b[ 0 ][*].c");
    assert_eq!(
        steps.iter().map(|step| &text[step.span.range()]).collect::<Vec<_>>(),
        [". b", "[ 0 ]", "[*].c"]
    );
}

#[test]
fn slips_get_a_hint_that_repeats_no_string() {
    for (text, hint) in [
        ("a = 'hunter2'", "double quotes"),
        ("a = “hunter2”", "curly quote"),
        ("a = [1 \"hunter2\"]", "comma missing"),
        ("a = \"say \"hunter2\"\"", "line to end"),
        ("b \"hunter2\"\n{\n}", "same line"),
        ("a = \"%{if x}%{else if y}hunter2%{endif}\"", "no `else if`"),
        ("a = \"\\hunter2\"", "write two"),
        ("a = \"hunter2\n", "stays on one line"),
        ("a = <<X\nhunter2\n", "marker alone on a line"),
        ("a = ${b}", "inside strings"),
        ("a = b ?\n", "parentheses"),
    ] {
        let errors = parse_body(text, MAX_DEPTH).errors;
        assert_eq!(errors.len(), 1, "{text}: {errors:?}");
        let message = errors[0].to_string();
        assert!(message.contains(hint) && !message.contains("hunter2"), "{text}: {message}");
    }
}

#[test]
fn identifiers() {
    for (text, expected) in
        [("_a-1", true), ("naïve", true), ("", false), ("1a", false), ("-a", false), ("a.b", false)]
    {
        assert_eq!(is_identifier(text), expected, "{text}");
    }
}

#[test]
fn incomplete_input() {
    for text in ["[1,", "f({a = 1}\n", "<<X\nline\n", "1 /* a", "\"${a"] {
        assert!(is_incomplete(text), "{text}");
    }
    for text in ["", "1 +", "a ? b", "\"[\"", "1 # (", "<<X\n(\nX\n", "(]", "[\"a", "[\"a\n"] {
        assert!(!is_incomplete(text), "{text}");
    }
}
