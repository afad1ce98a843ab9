//! Counting instructions under valgrind, which gives the same figure however busy the machine is.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::process::{build_bench, command, output};

/// The count of each hot path that `is_chosen`. Each runs on one thread, in a process of its own.
pub(super) fn count(is_chosen: impl Fn(&str) -> bool) -> Result<BTreeMap<String, u64>> {
    let program = build_bench("count")?;
    let names = output(&mut command(&program, &[]))?;
    let names: Vec<&str> = names.lines().filter(|name| is_chosen(name)).collect();
    let count_one = |name: &str| {
        eprintln!("counting {name}");
        let profile = tempfile::NamedTempFile::new()?;
        let out = format!("--callgrind-out-file={}", profile.path().display());
        let options = ["--tool=callgrind", "--quiet", "--toggle-collect=*counted_work*", &out];
        output(command("valgrind", &options).args([&program, name]))?;
        let profile = std::fs::read_to_string(profile)?;
        let total = profile.lines().find_map(|line| line.strip_prefix("totals: ")?.parse().ok());
        let total = total.filter(|&total| total > 0).context("valgrind counted nothing")?;
        Ok((name.to_owned(), total))
    };
    names.into_par_iter().with_max_len(1).map(count_one).collect()
}
