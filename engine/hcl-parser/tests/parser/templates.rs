use crate::Input::{Body, Expression, Template};
use crate::check;

#[test]
fn escapes() {
    check(Expression(r#""\"\\\t\u00FC\U0001F980""#), "'\"\\\tü🦀'");
    check(Expression(r#""$${x} $$${y} %%{z} $$ 5% $""#), "'${x} $${y} %{z} $$ 5% $'");
    check(Expression(r#""$%{if a}%${b}%{endif}""#), "(template '$' (if a ['%' b] []))");
    check(Template(r"\n $${x}"), r"'\n ${x}'");
    for escape in [r"\q", r"\u12", r"\u+123", r"\udfff", r"\${"] {
        check(Expression(&format!("\"é{escape}\"")), "!1:3 Unknown escape");
    }
}

#[test]
fn only_a_lone_interpolation_keeps_its_type() {
    check(Expression(r#""${~ a ~}""#), "(lone a)");
    check(Expression(r#"" ${~ a}""#), "(template a)");
    check(Template("\u{feff}${a}"), "(lone a)");
    check(Template("${a}\n"), "(template a '\n')");
    check(Body("a = <<X\n${b~}\nX\n"), "a=(template b)");
}

#[test]
fn strip_markers_reach_one_line_outside_quotes() {
    check(Expression(r#""x \n\n ${~ a ~} \n\n y""#), "(template 'x' a 'y')");
    check(Template("x \n\n ${~ a ~} \n\n y"), "(template 'x \n\n' a '\n y')");
    check(Template("5% \n${~ a}"), "(template '5% ' a)");
    check(Template("x\n \r\n${~ a ~}\r\ny"), "(template 'x\n' a 'y')");
}

#[test]
fn directives() {
    check(
        Template("%{for k, v in m}%{if v}${k}%{ else }-%{endif}%{endfor}."),
        "(template (for k v in m [(if v [k] ['-'])]) '.')",
    );
    check(Template("%{if a}\n\n"), "!3:1 Unclosed directive");
    check(Template("%{for a in b}\n%{else}"), "!2:1 Misplaced directive");
    check(Template("%{if a}%{else}%{else}"), "!1:15 Misplaced directive");
    check(Template("%{endfor}"), "!1:1 Misplaced directive");
    check(Template("%{ iffy }"), "!1:4 Unknown directive");
    check(Template("${ }"), "!1:4 Expected an expression");
}

#[test]
fn heredocs_end_at_their_marker_alone() {
    check(Expression("<<X\nX1\n${a}X\n\\ \"\n\t X \n"), "(template 'X1\n' a 'X\n\\ \"\n')");
    check(Expression("<<X\r\none\r\nX\r\n"), "'one\r\n'");
    check(Expression("[<<X\nX\n, <<X\n${<<Y\nX\nY\n}\nX\n]"), "['' (template 'X\n' '\n')]");
    check(Expression("<<X\none\nX"), "!3:2 Unclosed heredoc");
    check(Expression("<<X \nX\n"), "!1:4 Malformed heredoc");
    check(Expression("<<X\na\rb\nX\n"), "!2:2 Stray carriage return");
}

#[test]
fn indented_heredocs() {
    check(Expression("<<-X\n    a\n \n\t\tb\nX\n"), "'  a\n \nb\n'");
    check(Expression("<<-X\n   a\n  ${b}  c\nX\n"), "(template ' a\n' b '  c\n')");
    check(Expression("<<-X\n  a\n${b}\nX\n"), "(template '  a\n' b '\n')");
    check(Expression("<<-X\n  ${~a}\n  b\nX\n"), "(template a '\n  b\n')");
    check(Expression("<<-X\n  ${a~}\n  b\n  c\nX\n"), "(template a '  b\nc\n')");
}
