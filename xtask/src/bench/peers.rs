//! Building and installing what `benches/peers/main.py` compares, and running it.

use std::path::Path;

use anyhow::Result;

use crate::datasets::in_repository;
use crate::process::{self, build, build_bench, command};

pub(super) fn run(data: Option<&Path>, only: &[String], out: &Path) -> Result<()> {
    let (system, own) =
        if cfg!(windows) { ("python", "Scripts/python.exe") } else { ("python3", "bin/python") };
    let python = in_repository("target/peers").join(own);
    if !python.exists() {
        process::run(&mut command(system, &["-m", "venv", "target/peers"]))?;
    }
    let install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"];
    process::run(command(&python, &install).args(["-r", "benches/peers/requirements.txt"]))?;

    let mut compare = command(&python, &["benches/peers/main.py"]);
    compare.args(["--vote", &build("crates/vote-cli", "vote", &[])?]);
    compare.args(["--timed", &build_bench("timed")?]);
    compare.args(["--tally", &build_bench("tally")?]);
    compare.args(["--rust-peers", &build("benches/peers/rust", "rust-peers", &[])?]);
    if let Some(data) = data {
        compare.arg("--data").arg(std::path::absolute(data)?);
    }
    process::run(compare.arg("--out").arg(out).args(only))
}
