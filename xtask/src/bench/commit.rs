//! Measuring another commit, and the record of which one is the baseline.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::Results;
use crate::datasets::in_repository;
use crate::process::{command, output, run};

const BASELINE: &str = "benches/baseline";

fn git(arguments: &[&str]) -> Result<String> {
    output(&mut command("git", arguments))
}

fn resolve(name: &str) -> Result<String> {
    git(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])
}

/// The commit that is checked out, marked if files have changed since.
pub(super) fn current() -> String {
    git(&["describe", "--always", "--dirty", "--exclude=*"]).unwrap_or("unknown".to_owned())
}

pub(super) fn move_baseline() -> Result<()> {
    let head = resolve("HEAD")?;
    fs::write(in_repository(BASELINE), format!("{head}\n"))?;
    println!("the baseline is now {head}; commit {BASELINE}");
    Ok(())
}

/// Runs the `bench` of the commit `name` in a checkout of its own.
pub(super) fn measure(name: &str, only: &[String]) -> Result<Results> {
    let commit = match name {
        "baseline" => baseline()?,
        _ => {
            resolve(name).ok().with_context(|| format!("{name} is neither a file nor a commit"))?
        }
    };
    eprintln!("measuring {commit}");
    let checkout = in_repository("target/bench/checkout");
    if !checkout.join(".git").exists() {
        run(command("git", &["clone", "--quiet", "--shared", "--no-checkout", "."]).arg(&checkout))?;
    }
    run(command("git", &["checkout", "--quiet", "--force", "--detach", &commit])
        .current_dir(&checkout))?;

    // Its own target folder, or cargo would take one commit's crates for the other's.
    let mut bench = command("cargo", &["xtask", "bench", "--out", "results.json"]);
    bench.current_dir(&checkout).env("CARGO_TARGET_DIR", checkout.join("target"));
    output(bench.args(only.iter().flat_map(|start| ["--only", start])))?;
    Results::read(&checkout.join("results.json"))
}

fn baseline() -> Result<String> {
    let recorded = fs::read_to_string(in_repository(BASELINE)).context(BASELINE)?;
    resolve(recorded.trim()).or_else(|_| {
        let is_shallow = git(&["rev-parse", "--is-shallow-repository"])? == "true";
        ensure!(!is_shallow, "this clone lacks the baseline; run `git fetch --unshallow`");
        // A squash or a rebase gives the same code another name.
        eprintln!("the baseline is no longer in the history; taking the commit that recorded it");
        git(&["log", "-1", "--format=%H", "--", BASELINE])
    })
}
