//! What runs reach.

use crate::support::{run, tests, text};

const MAIN: &str = r#"variable "n" {
  validation {
    condition     = var.n >= 0
    error_message = "Low."
  }
  validation {
    condition     = var.n < 9
    error_message = "High."
  }
}
resource "terraform_data" "some" { count = var.n > 0 ? 1 : 0 }
module "never" {
  source = "./m"
  count  = var.n > 5 ? 1 : 0
}"#;

#[test]
fn blocks_arms_and_validations_that_no_run_reached() {
    let with =
        |n: i8, more| run(&format!("r{n}"), &format!("command = plan;variables {{ n = {n} }};{more}"), &[]);
    let file = with(0, "") + &with(1, "") + &with(-1, "expect_failures = [var.n]");
    let child = "resource \"terraform_data\" \"d\" { input = true ? 1 : 0 }";
    let report =
        tests(&[("main.tf", MAIN), ("m/main.tf", child), ("a.tftest.hcl", &file)]).coverage(true).run();
    let coverage = report.coverage().unwrap();
    let missed = coverage.points().iter().filter(|it| it.runs() == 0);
    let missed = Vec::from_iter(
        missed.map(|it| format!("{}:{} {:?}", it.location().file(), it.location().line(), it.kind())),
    );
    let in_child = ["m/main.tf:1 Block", "m/main.tf:1 TrueArm", "m/main.tf:1 FalseArm"];
    assert_eq!(
        missed,
        [in_child, ["main.tf:7 Validation", "main.tf:12 Block", "main.tf:14 TrueArm"]].concat()
    );
    assert!(text(&report).contains("3 of 6 arms of conditionals were taken"));

    let mut lcov = Vec::new();
    coverage.write_lcov(&mut lcov).unwrap();
    let main = "SF:main.tf BRDA:3,0,0,1 BRDA:7,1,0,0 BRDA:11,3,0,1 BRDA:11,3,1,1 BRDA:14,5,0,0 BRDA:14,5,1,2 BRF:6 BRH:4 \
                DA:3,1 DA:7,0 DA:11,1 DA:12,0 DA:14,2 LF:5 LH:3 end_of_record ";
    let lcov = String::from_utf8(lcov).unwrap().replace('\n', " ");
    assert!(lcov.ends_with(main), "{lcov}");
}
