use crate::testing::check;

#[test]
fn strings() {
    check(&[
        (r#"upper("ᾳǅßıÿ")"#, r#""ᾼǄßIŸ""#),
        (r#"lower("İΑΣ")"#, r#""iασ""#),
        (r#"title("a—b c-d e_f ǆ ა")"#, r#""A—b C-D E_f ǅ ა""#),
        (r#"strrev("क्षि")"#, r#""षिक्""#),
        (r#"strrev("🇩🇪🇫🇷x")"#, r#""x🇫🇷🇩🇪""#),
        (r#"substr("a\r\nb", 1, 1)"#, r#""\r\n""#),
        (r#"substr("abc", -5, 1)"#, r#""a""#),
        (r#"substr("abc", -2, 0)"#, r#""bc""#),
        (r#"substr("abc", 4, 1)"#, r#""""#),
        (r#"trim("?a?b!", "!?")"#, r#""a?b""#),
        (r#"chomp("a\n\r\n\n")"#, r#""a""#),
        (r#"indent(2, "a\nb")"#, r#""a\n  b""#),
        (r#"indent(-1, "a")"#, "error"),
        (r#"split("aa", "aaa")"#, r#"tolist(["", "a"])"#),
        (r#"split("", "né")"#, r#"tolist(["n", "é"])"#),
        (r#"join(",", [unknown.string, null])"#, "unknown.string"),
        (r#"replace("", "", "x")"#, r#""x""#),
        (r#"startswith(format("ab-%s", unknown.any), "ab-")"#, "true"),
        (r#"startswith(format("ab-%s", unknown.any), "b")"#, "false"),
        (r#"startswith(format("ab%s", unknown.any), "ab")"#, "unknown.bool"),
    ]);
}

#[test]
fn verbs() {
    check(&[
        (r#"format("%05.3d|%-08[1]d|%+#8[1]x|%#.4[1]o", 42)"#, r#""  042|42      |   +0x2a|00052""#),
        (r#"format("%5.0d|%[1]e|%[1]g", 0)"#, r#""|0.000000e+00|0""#),
        (r#"format("%d %[1]f %[1]v", -0)"#, r#""0 -0.000000 -0""#),
        (r#"format("%012.3e %.4[1]g %012[1]v", -1234.5678)"#, r#""-001.235e+03 -1235 00-1234.5678""#),
        (r#"format("%.3g %.3g %g %g", 100, 999.9, 0.0001, 0.00001234)"#, r#""100 1e+03 0.0001 1.234e-05""#),
        (r#"format("%.2e %.0e %.0f %.1f", 9.999, 25, 0.04, 0.96)"#, r#""1.00e+01 2e+01 0 1.0""#),
        (r#"format("%8s|%.1[1]s|%#[1]v", "é👍🏽")"#, r#""      é👍🏽|é|\"é👍🏽\"""#),
        (r#"format("%6v %t", null, "1")"#, r#""  null true""#),
        (r#"format("%[2]s", "a", "b")"#, r#""b""#),
        (r#"format("%[1]s", "a", "b")"#, "error"),
        (r#"format("%[0]d", 1)"#, "error"),
        (r#"format("%d", 1.5)"#, "error"),
        (r#"formatlist("%v%s", null, ["a", unknown.any])"#, r#"tolist(["nulla", unknown.string])"#),
        (r#"formatlist("%s", unknown.set)"#, "unknown.list"),
        (r#"formatlist("%s%s%s", unknown.list, ["a"], [])"#, "error"),
    ]);
}

#[test]
fn patterns_have_the_syntax_of_go() {
    check(&[
        (r#"regex("\\Qa.\\E.", "ab a.b")"#, r#""a.b""#),
        (r#"regex("[a&&b]+", "a&b")"#, r#""a&b""#),
        (r#"regex("[\\d-a]+", "1-a")"#, r#""1-a""#),
        (r#"regex("a{01}", "a{01}")"#, r#""a{01}""#),
        (r#"regex("(?i)[^k]+", "Kak")"#, r#""a""#),
        (r#"regex("(?i:b)c|d", "BC Bc")"#, r#""Bc""#),
        (r#"regex("\\p{latin}\\P{^Nd}\\12", "é1\n")"#, r#""é1\n""#),
        (r#"regex("(?P<n>a)|(?P<n>b)", "a")"#, "{ n = tostring(null) }"),
        (r#"regex("(a){0}(b)", "b")"#, r#"[tostring(null), "b"]"#),
        (r#"regex("(?P<n>a)(b)", unknown.string)"#, "error"),
        (r#"regexall("\\b", "aé")"#, r#"tolist(["", ""])"#),
        (r#"regexall("(a{100}){100}", "")"#, "error"),
        (r#"regexall("a{2}{3}", "")"#, "error"),
        (r#"regexall("\\p{Alphabetic}", "")"#, "error"),
        (r#"regexall("(?i-)", "")"#, "error"),
        (r#"regexall(replace(format("%9999s", ""), " ", "("), "")"#, "error"),
        (r#"replace("baac", "/a*/", "-")"#, r#""-b-c-""#),
        (r#"replace("ab", "/(?P<n>x)|(?P<n>b)/", "<$n>")"#, r#""a<b>""#),
        (r#"replace("a", "/(a)/", "$${1}x $01 $$1 $${ $9")"#, r#""ax  $1 $${ ""#),
    ]);
}
