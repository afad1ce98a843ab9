//! `cargo xtask bench`: figures that do not depend on the machine's load, and comparing them.

mod commit;
mod instructions;
mod peers;
mod results;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::datasets::in_repository;
use crate::eval::{self, print_table};
pub(crate) use results::Results;

/// Count the instructions of the hot paths and measure eval's accuracies; or time the peers
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Fail if anything is worse than here: a results file, a commit, or `baseline` for the recorded one
    #[arg(long, value_name = "FILE_OR_COMMIT")]
    against: Option<String>,
    /// Measure only what begins with one of these, such as `forest` or `eval`
    #[arg(long, value_delimiter = ',', value_name = "NAME,..")]
    only: Vec<String>,
    /// Where the results go [default: target/bench/results.json, or peers.json]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Record the current commit as the baseline, and measure nothing
    #[arg(long, exclusive = true)]
    move_baseline: bool,
    /// Time vote beside other libraries instead, with quality beside speed
    #[arg(long, conflicts_with = "against")]
    peers: bool,
    /// Real data for the peers, in place of generated stand-ins
    #[arg(long, value_name = "DIR", requires = "peers")]
    data: Option<PathBuf>,
}

pub(crate) fn default_results() -> PathBuf {
    in_repository("target/bench/results.json")
}

pub(crate) fn run(args: &Args) -> Result<()> {
    if args.move_baseline {
        return commit::move_baseline();
    }
    let default =
        if args.peers { default_results().with_file_name("peers.json") } else { default_results() };
    let out = std::path::absolute(args.out.as_ref().unwrap_or(&default))?;
    fs::create_dir_all(out.parent().unwrap_or(&out))?;
    if args.peers {
        return peers::run(args.data.as_deref(), &args.only, &out);
    }

    let before = args.against.as_deref().map(|against| match Path::new(against).is_file() {
        true => Results::read(against.as_ref()),
        false => commit::measure(against, &args.only),
    });
    let (before, now) = (before.transpose()?, measure(&args.only)?);
    fs::write(&out, serde_json::to_string_pretty(&now)?)?;
    print_table(&now.rows(before.as_ref()));
    println!("wrote {}", out.display());

    let Some(before) = before else { return Ok(()) };
    let worse = now.regressions(&before, |name| is_chosen(&args.only, name));
    ensure!(
        worse.is_empty(),
        "worse than at {}:\n  {}\nIf that is meant, commit it and run `cargo xtask bench --move-baseline`.",
        before.commit,
        worse.join("\n  ")
    );
    println!("nothing is worse than at {}", before.commit);
    Ok(())
}

fn measure(only: &[String]) -> Result<Results> {
    let instructions = instructions::count(|name| is_chosen(only, name))?;
    let wants_eval = only.is_empty() || only.iter().any(|start| start.starts_with("eval"));
    let accuracies = if wants_eval { eval::accuracies()? } else { Default::default() };
    let accuracies =
        accuracies.into_iter().map(|(name, percent)| (format!("eval/{name}"), percent));
    let accuracies = accuracies.filter(|(name, _)| is_chosen(only, name)).collect();
    let results = Results { commit: commit::current(), instructions, accuracies };
    ensure!(results.instructions.len() + results.accuracies.len() > 0, "--only matches nothing");
    Ok(results)
}

fn is_chosen(only: &[String], name: &str) -> bool {
    only.is_empty() || only.iter().any(|start| name.starts_with(start))
}
