//! What a configuration says stays text, wherever it is shown.

use crate::program::Folder;

const ACTIVE: &str = "\u{1b}[2J\u{7}\u{8}\u{7f}\u{9b}";

#[test]
fn no_control_character_reaches_a_terminal() {
    let main = format!(
        r#"
        locals {{ text = "\u001b[2J\u0007\r\u007f\u009b" }} # {ACTIVE}
        resource "terraform_data" "r" {{ # {ACTIVE}
          for_each = toset([local.text])
          input    = {{ (each.key) = each.key }}
        }}
        resource "terraform_data" "refused" {{
          for_each = terraform_data.r
          lifecycle {{
            precondition {{
              condition     = each.key == "" # {ACTIVE}
              error_message = "${{each.key}}."
            }}
          }}
        }}
        resource "a_\u001b[2J" "b\u009b" {{}}
        locals {{ loop = [local.loop] }} # {ACTIVE}
        output "o" {{ value = local.text }} # {ACTIVE}"#
    );
    let directory = format!("d{ACTIVE}");
    let folder = Folder::empty().with(&format!("{directory}/f{ACTIVE}.tf"), main);
    let commands: [&[&str]; 16] = [
        &["plan"],
        &["plan", "-v"],
        &["plan", "--json"],
        &["plan", ".", &directory],
        &["validate"],
        &["validate", "--json"],
        &["validate", ".", &directory],
        &["graph"],
        &["graph", "--format", "mermaid"],
        &["graph", "--format", "html"],
        &["graph", "--json"],
        &["why", "output.o"],
        &["why", "output.o", "--json"],
        &["why", ACTIVE],
        &["eval", "terraform_data.r"],
        &["eval", "--json", "local.text"],
    ];
    for arguments in commands {
        let shown = folder.run(&[&["-C", &directory], arguments].concat()).transcript();
        assert!(shown.contains("9b"), "{arguments:?} does not show the text at all: {shown}");
        assert_eq!(shown.chars().find(|it| it.is_control() && *it != '\n'), None, "{arguments:?}");
    }
}

#[test]
fn a_key_cannot_leave_its_label() {
    let folder = Folder::new(
        r#"resource "terraform_data" "r" { for_each = toset(["\\\"]; x <b>&lt;#`_a_ </script>"]) }"#,
    );
    let label =
        |format| folder.run(&["graph", "--format", format]).clean().lines().nth(3).unwrap().to_owned();
    assert_eq!(
        label("dot"),
        r#"  n0 [label = "terraform_data.r[\"\\\\\\\"]; x <b>&amp;lt;#`_a_ </script>\"]"];"#
    );
    let mermaid = "#92;#92;#92;#quot;]#59;#32;x#32;#60;b#62;#38;lt#59;#35;#96;#95;a#95;#32;#60;/script#62;";
    assert_eq!(label("mermaid"), format!("  n0[\"terraform_data.r[#quot;{mermaid}#quot;]\"]"));
    assert_eq!(folder.run(&["graph", "--format", "html"]).clean().matches("</script>").count(), 2);
}
