//! The commands, and the flags that stand before or after any of them.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{ArgAction, ColorChoice, Parser, Subcommand, ValueHint};

use super::settings::Settings;
use super::state::StateFlags;
use super::{diff, eval, graph, plan, stacks, test, validate, why};

const EXAMPLES: &str = "\
Examples:
  nigari diff --base main --recursive
  nigari plan infra --var-file prod.tfvars
  nigari -C infra why output.url
  nigari -C infra eval --in 'module.network[\"eu\"]' local.subnets
  nigari graph infra --format html > graph.html

The exit status is 0, or 1 if there is an error, or 2 for wrong usage.";

const PLAN_EXAMPLES: &str = "\
Examples:
  nigari plan infra --var region=eu-west-1 --var-file prod.tfvars
  nigari plan --json infra | jq '.resource_changes[].address'
  nigari plan --json --summary --partial --recursive
  nigari plan --watch
  nigari plan --providers infra
  tofu state pull | nigari plan --providers --state -";

const DIFF_EXAMPLES: &str = "\
Examples:
  nigari diff old new
  nigari diff --base HEAD infra
  nigari diff --base origin/main --merge-base --recursive --format markdown
  nigari diff --base v1 --head v2 --recursive --name-only

--partial is always on: what is not set or installed is compared by how it is used.";

const DIFF_USAGE: &str =
    "nigari diff [OPTIONS] <BEFORE> <AFTER>\n       nigari diff [OPTIONS] --base <REV> [DIR]";

const VALIDATE_EXAMPLES: &str = "\
Examples:
  nigari validate modules/network
  nigari validate --recursive --partial
  nigari validate --json --strict --schemas schemas.json";

const STACKS_EXAMPLES: &str = "\
Examples:
  nigari stacks terraform
  nigari stacks --json | jq '.stacks[].directory'";

const GRAPH_EXAMPLES: &str = "\
Examples:
  nigari graph infra | dot -Tsvg > graph.svg
  nigari graph infra --format html > graph.html
  nigari graph infra --focus module.database --format mermaid";

const WHY_EXAMPLES: &str = "\
Examples:
  nigari why output.url
  nigari why 'module.network[\"eu\"].aws_subnet.private[0].vpc_id'
  nigari why 'aws_route53_record.proof[*]'
  nigari why --providers --state terraform.tfstate aws_instance.web";

const EVAL_EXAMPLES: &str = "\
Examples:
  nigari eval 'cidrsubnet(var.cidr, 8, 2)'
  nigari eval --in 'module.network[\"eu\"]' local.subnets
  nigari eval -- '-var.offset'";

const CONSOLE_EXAMPLES: &str = "\
Examples:
  nigari console --in module.network
  echo 'keys(var.services)' | nigari console";

const SERVE_EXAMPLES: &str = "\
Examples:
  nigari serve --threads 4
  nigari serve --schema > protocol.schema.json";

const LSP_EXAMPLES: &str = "\
An editor starts it, and speaks to it on standard input and output. It is always --partial.

Examples:
  nigari lsp
  nigari lsp --fetch --schemas schemas.json";

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  source <(nigari completions bash)
  nigari completions fish > ~/.config/fish/completions/nigari.fish";

/// Evaluates OpenTofu and Terraform configurations, with no providers or credentials unless you ask
#[derive(Parser)]
#[command(name = "nigari", bin_name = "nigari", version, args_override_self = true, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,

    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", value_hint = ValueHint::DirPath, global = true, help_heading = "General")]
    pub working_directory: Option<PathBuf>,

    /// The same, but leave path.cwd as it was
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, global = true, help_heading = "General")]
    pub chdir: Option<PathBuf>,

    /// Log each node to stderr; twice for more. RUST_LOG takes a finer filter
    #[arg(short, long, action = ArgAction::Count, global = true, help_heading = "General")]
    pub verbose: u8,

    /// Write a timeline of the evaluation, which Perfetto opens
    #[arg(long, value_name = "FILE", global = true, help_heading = "General")]
    pub trace: Option<PathBuf>,

    /// When to use colour; auto obeys NO_COLOR and pipes
    #[arg(long, value_name = "WHEN", default_value = "auto", global = true, help_heading = "General")]
    pub color: ColorChoice,

    // These three are for scripts that were written for OpenTofu. Nothing here prompts or locks.
    #[arg(long, global = true, hide = true)]
    pub no_color: bool,

    #[arg(long, global = true, hide = true, num_args = 0..=1, require_equals = true, value_parser = BoolishValueParser::new())]
    input: Option<bool>,

    #[arg(long, global = true, hide = true, num_args = 0..=1, require_equals = true, value_parser = BoolishValueParser::new())]
    lock: Option<bool>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Evaluate everything, and show the resource instances and outputs
    #[command(after_help = PLAN_EXAMPLES)]
    Plan {
        #[command(flatten)]
        flags: plan::PlanFlags,
        #[command(flatten)]
        settings: Settings,
    },
    /// Say what a change will do, with no state or credentials
    #[command(after_help = DIFF_EXAMPLES, override_usage = DIFF_USAGE)]
    Diff {
        #[command(flatten)]
        flags: diff::DiffFlags,
        #[command(flatten)]
        settings: Settings,
    },
    /// Check a configuration for any input: every root variable is unknown
    #[command(after_help = VALIDATE_EXAMPLES)]
    Validate {
        #[command(flatten)]
        flags: validate::ValidateFlags,
        #[command(flatten)]
        settings: Settings,
    },
    /// Run a module's test files, as `tofu test` does, but create nothing real
    #[command(after_help = test::EXAMPLES)]
    Test {
        #[command(flatten)]
        flags: test::TestFlags,
        #[command(flatten)]
        settings: Settings,
    },
    /// List the root modules of a repository, and the stacks that nigari.hcl names
    #[command(after_help = STACKS_EXAMPLES)]
    Stacks {
        #[command(flatten)]
        flags: stacks::StacksFlags,
    },
    /// Show which instance requires which
    #[command(after_help = GRAPH_EXAMPLES)]
    Graph {
        #[command(flatten)]
        flags: graph::GraphFlags,
        #[command(flatten)]
        settings: Settings,
    },
    /// Trace a value back to what makes it unknown, sensitive, or what it is
    #[command(after_help = WHY_EXAMPLES)]
    Why {
        #[command(flatten)]
        flags: why::WhyFlags,
        #[command(flatten)]
        settings: Settings,
    },
    /// Evaluate one expression, and only what it needs
    #[command(after_help = EVAL_EXAMPLES)]
    Eval {
        #[command(flatten)]
        flags: eval::EvalFlags,
        #[command(flatten)]
        settings: Settings,
    },
    /// Evaluate expressions as they are typed or piped in
    #[command(after_help = CONSOLE_EXAMPLES)]
    Console {
        #[command(flatten)]
        scope: eval::Scope,
        #[command(flatten)]
        settings: Settings,
    },
    /// Answer JSON-RPC on stdin and stdout, for programs in other languages
    #[command(after_help = SERVE_EXAMPLES)]
    Serve {
        #[command(flatten)]
        flags: super::serve::ServeFlags,
    },
    /// Serve an editor: diagnostics as you type, values on hover, and references across modules
    #[command(after_help = LSP_EXAMPLES)]
    Lsp {
        // Some editors add it unasked.
        #[arg(long, hide = true)]
        stdio: bool,
        #[command(flatten)]
        settings: Settings,
    },
    /// Print a completion script for a shell
    #[command(after_help = COMPLETIONS_EXAMPLES)]
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn is_watched(&self) -> bool {
        match self {
            Command::Plan { flags, .. } => flags.watch.watch,
            Command::Diff { flags, .. } => flags.watch.watch,
            Command::Validate { flags, .. } => flags.watch.watch,
            Command::Test { flags, .. } => flags.watch.watch,
            _ => false,
        }
    }

    pub fn state_flags(&self) -> Option<&StateFlags> {
        match self {
            Command::Plan { flags, .. } => Some(&flags.state),
            Command::Graph { flags, .. } => Some(&flags.state),
            Command::Why { flags, .. } => Some(&flags.state),
            Command::Eval { flags: eval::EvalFlags { scope, .. }, .. } | Command::Console { scope, .. } => {
                Some(&scope.state)
            }
            _ => None,
        }
    }

    /// The command of OpenTofu whose `TF_CLI_ARGS_` variable it obeys.
    pub fn counterpart(&self) -> &'static str {
        match self {
            Command::Validate { .. } => "validate",
            Command::Test { .. } => "test",
            Command::Console { .. } => "console",
            _ => "plan",
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_flags_are_consistent() {
        super::Arguments::command().debug_assert();
    }
}
