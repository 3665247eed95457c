use crate::Input::Body;
use crate::check;

#[test]
fn arguments_and_blocks() {
    check(Body(""), "");
    check(
        Body("\u{feff}a = 1\r\nb x \"y\\u0020z\" { # note\r\n  c {}\r\n  d { e = [\n] }\r\n} // end"),
        "a=1 b x y z{c{} d{e=[]}}",
    );
    check(Body("/* a */ b /* c */ { /* d */\n/* e */ } /* f */"), "b{}");
}

#[test]
fn a_bad_value_leaves_its_block_standing() {
    check(
        Body("b {\n  x = 1 +\n  y = [1 2,\n  3]\n  z = \"\\q\"\n  w = 4\n}\n"),
        "b{x=#invalid y=#invalid z=#invalid w=4} !2:10 Expected an expression !3:10 Expected a comma \
         !5:8 Unknown escape skipped< 1 +> skipped< [1 2,\n  3]> skipped<\"\\q\">",
    );
    check(Body("b { x = * }\nc {}"), "b{x=#invalid} c{} !1:9 Expected an expression skipped< * }>");
}

#[test]
fn an_unbalanced_value_ends_where_the_indentation_says() {
    check(
        Body("b {\n  x = [1\n  y = 2\n}\nc {}"),
        "b{x=#invalid y=2} c{} !3:3 Expected a comma skipped< [1>",
    );
    check(
        Body("b {\n  x = f({\n    k = 1\n}\nc \"d\" {\n}"),
        "b{x=#invalid} c d{} !5:1 Expected a comma skipped< f({\n    k = 1>",
    );
    check(
        Body("b {\n  x = \"a\nb\"\n  y = 2\n}"),
        "b{x=#invalid y=2} !2:9 Unclosed string skipped< \"a\nb\">",
    );
    check(
        Body("b {\n  x = <<X\n  y = 2\n}\n"),
        "b{x=#invalid} !5:1 Unclosed heredoc skipped< <<X\n  y = 2\n}>",
    );
}

#[test]
fn a_misplaced_brace_is_one_error() {
    check(Body("b \"l\"\n{\n  x = 1\n}\nc {}"), "b l{x=1} c{} !1:6 Incomplete argument or block");
    check(Body("b {\n  x = 1 }\nc {}"), "b{x=#invalid} c{} !2:9 Expected a new line skipped< 1 }>");
    check(Body("b { x = 1\n}\nc {}"), "b{x=#invalid} c{} !1:10 Malformed one-line block skipped< 1>");
    check(
        Body("b {\n} c {\n  x = 1\n}\nd {}"),
        "b{} d{} !2:3 Expected a new line skipped<} c {\n  x = 1\n}>",
    );
    check(Body("b {}\n}\nc {}"), "b{} c{} !2:1 Unmatched brace skipped<}>");
    check(Body("b {\n  i {}\n\nc {\n}\n"), "b{i{}} c{} !1:3 Unclosed block");
    check(Body("b {\n  i {\n"), "b{i{}} !2:5 Unclosed block");
}

#[test]
fn a_block_with_a_bad_header_is_dropped() {
    check(
        Body("b x.y {\n  x = 1\n}\nc {}"),
        "c{} !1:4 Incomplete argument or block skipped<b x.y {\n  x = 1\n}>",
    );
    check(Body("b \"${x}\" {\n}\nc {}"), "c{} !1:4 Template in a label skipped<b \"${x}\" {\n}>");
    check(Body("b \"x {\n  y = 1\n}\nc {}"), "c{} !1:7 Unclosed string skipped<b \"x {\n  y = 1\n}>");
}

#[test]
fn lines_that_are_no_statement() {
    check(
        Body("a = 1\n\u{feff}b = 2\nc = 3"),
        "a=1 c=3 !2:1 Expected an argument or a block skipped<\u{feff}b = 2>",
    );
    check(Body("a = 1\n/* b\nc = 3"), "a=1 !2:1 Unclosed comment skipped</* b\nc = 3>");
}

#[test]
fn the_first_of_two_arguments_stands() {
    check(Body("a = 1\nb { a = 2 }\na = 3"), "a=1 b{a=2} !3:1 Argument set twice skipped<a = 3>");
    let many = |separator| (0..2000).map(|index| format!("a{index}=1")).collect::<Vec<_>>().join(separator);
    check(Body(&(many("\n") + "\na7=2")), &(many(" ") + " !2001:1 Argument set twice skipped<a7=2>"));
}

#[test]
fn a_value_split_over_lines_is_one_error() {
    check(Body("a = 1 *\n  2\nb = 3"), "a=#invalid b=3 !1:8 Expected an expression skipped< 1 *\n  2>");
    check(Body("a = c\n? 1\n: 2\nb = 3"), "a=c b=3 !2:1 Expected an argument or a block skipped<? 1\n: 2>");
}

#[test]
fn a_missing_opener_is_one_error() {
    check(
        Body("b\n  x = 1\n  y = 2\n}\nc {}"),
        "c{} !1:2 Incomplete argument or block skipped<b\n  x = 1\n  y = 2\n}>",
    );
    check(
        Body("a =\n  1,\n  2,\n]\nb = 3"),
        "a=#invalid b=3 !1:4 Expected an expression skipped<\n  1,\n  2,\n]>",
    );
}
