//! Running other programs.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::datasets::in_repository;

/// `program` with `arguments`, in the root of the repository.
pub(crate) fn command(program: impl AsRef<std::ffi::OsStr>, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(in_repository(""));
    command
}

/// Runs `command`, with its output shown.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    output(command.stdout(Stdio::inherit())).map(drop)
}

/// What `command` prints. Its errors are shown as they come.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {program}; is it installed?"))?;
    ensure!(output.status.success(), "{command:?} failed ({})", output.status);
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

/// Builds the program `name` for release with cargo's `options`, in `folder`, and returns its path.
pub(crate) fn build(folder: &str, name: &str, options: &[&str]) -> Result<String> {
    let mut cargo = command("cargo", &["build", "--release", "--locked", "--bin", name]);
    cargo
        .args(options)
        .arg("--message-format=json-render-diagnostics")
        .current_dir(in_repository(folder));
    let executable =
        |line| Some(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?.to_owned());
    output(&mut cargo)?.lines().rev().find_map(executable).context("cargo built no program")
}

/// Builds a program of `benches`. With xtask chosen too, the libraries get the features that they were
/// built with already.
pub(crate) fn build_bench(name: &str) -> Result<String> {
    build("benches", name, &["--package", "vote-benches", "--package", "xtask"])
}
