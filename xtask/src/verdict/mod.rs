//! `cargo xtask fit-verdict`: gathering evidence from labelled sets, and fitting the verdict to it.

pub(crate) mod corpus;
mod fit;
mod folder;
pub(crate) mod gather;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;
use vote_recognize::verdict::Weighed;
use vote_recognize::{EdgeEvidence, Evidence};

use crate::datasets::in_repository;
use crate::eval::print_table;
use crate::photos::percent;
use crate::rendered;
use corpus::{Search, Verdicts};

const CORPUS: &str = "datasets/verdict";
const WEIGHTS: &str = "crates/vote-recognize/src/find/decide/weights.txt";
/// `eval` renders its photos with another.
const RENDERING_SEED: u64 = 1;

/// Fit the weights by which `find` names an object or none
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Gather evidence from these labelled sets, or folders of sets, and from the rendered ones. Other sets
    /// keep the evidence that the repository has
    #[arg(long, num_args = 0.., value_name = "DIR")]
    data: Option<Vec<PathBuf>>,
    /// The most photos of one set that are searched
    #[arg(long, default_value_t = 500, value_parser = clap::value_parser!(u32).range(1..))]
    photos: u32,
    /// Print the figures, and write nothing
    #[arg(long)]
    check: bool,
}

const HEADING: &str =
    "# Written by `cargo xtask fit-verdict`, from the evidence in datasets/verdict.
# Each term, its typical value, and its weight in each question. The first is presence.";

/// For the points and for the edges: each set's name, and its evidence as a table.
type Tables = [BTreeMap<String, String>; 2];
type Sets = BTreeMap<String, Vec<Search>>;

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut tables = committed_tables()?;
    if let Some(roots) = &args.data {
        let mut sets = folder::sets_in(roots, args.photos as usize)?;
        sets.extend(rendered::sets(RENDERING_SEED)?);
        for set in sets {
            eprintln!("searching {} photos of {}", set.photos.len(), set.name);
            let searches = gather::searches(&set)?;
            let own = [
                corpus::to_csv::<Evidence>(&searches)?,
                corpus::to_csv::<EdgeEvidence>(&searches)?,
            ];
            for (tables, own) in tables.iter_mut().zip(own) {
                tables.remove(&set.name);
                tables.extend(own.map(|table| (set.name.clone(), table)));
            }
        }
    }
    // From the tables as they are saved, so that the repository alone gives the same weights.
    let sets = parsed(&tables)?;
    let verdicts = fitted_on(&sets, &|_| true);
    figures(&sets, &verdicts).iter().for_each(|table| print_table(table));
    if !args.check {
        for (folder, tables) in folders().iter().zip(&tables) {
            for name in corpus::tables_in(folder)?.keys() {
                fs::remove_file(folder.join(format!("{name}.csv")))?;
            }
            for (name, table) in tables {
                fs::write(folder.join(format!("{name}.csv")), table)?;
            }
        }
        fs::write(in_repository(WEIGHTS), format!("{HEADING}\n\n{}\n{}", verdicts.0, verdicts.1))?;
        println!("wrote {WEIGHTS}");
    }
    Ok(())
}

fn folders() -> [PathBuf; 2] {
    [Evidence::NAME, EdgeEvidence::NAME].map(|name| in_repository(CORPUS).join(name))
}

fn committed_tables() -> Result<Tables> {
    let [points, edges] = folders();
    Ok([corpus::tables_in(&points)?, corpus::tables_in(&edges)?])
}

fn parsed([points, edges]: &Tables) -> Result<Sets> {
    let mut sets = Sets::new();
    for (name, table) in points {
        corpus::add_csv::<Evidence>(table, name, sets.entry(name.clone()).or_default())?;
    }
    for (name, table) in edges {
        corpus::add_csv::<EdgeEvidence>(table, name, sets.entry(name.clone()).or_default())?;
    }
    Ok(sets)
}

fn fitted_on(sets: &Sets, is_in: &dyn Fn(&str) -> bool) -> Verdicts {
    let sets =
        Vec::from_iter(sets.iter().filter(|(name, _)| is_in(name)).map(|(_, set)| set.as_slice()));
    let (by_points, by_edges) = rayon::join(|| fit::fit(&sets), || fit::fit(&sets));
    Verdicts(by_points, by_edges)
}

/// A table for the sets of textured objects, and one for the plain. Each set has its figures with the
/// present weights, with the new `verdicts`, and when it is left out of the fit.
fn figures(sets: &Sets, verdicts: &Verdicts) -> [Vec<Vec<String>>; 2] {
    let of_set = |(name, searches): (&String, &Vec<Search>)| {
        let all = [
            Verdicts::fitted(),
            verdicts.clone(),
            fitted_on(sets, &|other| !are_related(name, other)),
        ];
        let is_plain = is_plain(searches);
        let found =
            all.each_ref().map(|verdicts| percent(corpus::tally(searches, verdicts).share_found()));
        let wrong = all.each_ref().map(|verdicts| match is_plain {
            true => corpus::false_names(searches, verdicts),
            false => percent(corpus::tally(searches, verdicts).share_unknown_named()),
        });
        (is_plain, (name.clone(), [found, wrong].concat()))
    };
    let rows: Vec<(bool, (String, Vec<f64>))> = sets.par_iter().map(of_set).collect();
    [(false, "unknowns named now, %", 1), (true, "false names a photo now", 2)].map(
        |(is_plain, wrong, digits)| {
            let mut rows = Vec::from_iter(
                rows.iter().filter(|row| row.0 == is_plain).map(|row| row.1.clone()),
            );
            let mean = |column: usize| {
                let real = rows.iter().filter(|(name, _)| !name.starts_with(rendered::PREFIX));
                let values = Vec::from_iter(
                    real.map(|(_, row)| row[column]).filter(|value| !value.is_nan()),
                );
                values.iter().sum::<f64>() / values.len() as f64
            };
            let header =
                ["set", "found now, %", "refitted", "left out", wrong, "refitted", "left out"];
            rows.push(("mean of the real sets".into(), (0..header.len() - 1).map(mean).collect()));
            let text = |(name, values): (String, Vec<f64>)| {
                let cells = values.into_iter().zip([1, 1, 1, digits, digits, digits]);
                [name]
                    .into_iter()
                    .chain(cells.map(|(value, digits)| format!("{value:.digits$}")))
                    .collect()
            };
            [header.map(String::from).into()]
                .into_iter()
                .chain(rows.into_iter().map(text))
                .collect()
        },
    )
}

/// Whether it is a set of objects with places, where a wrong name is one at no such place.
pub(crate) fn is_plain(searches: &[Search]) -> bool {
    searches.iter().flat_map(|search| &search.by_edges).any(|suspect| suspect.id == gather::NOWHERE)
}

/// `covers-close-ups` shows the objects of `covers`, so they are left out together.
fn are_related(a: &str, b: &str) -> bool {
    let extends = |long: &str, short: &str| {
        long.strip_prefix(short).is_some_and(|rest| rest.starts_with('-'))
    };
    a == b || extends(a, b) || extends(b, a)
}

#[cfg(test)]
mod tests {
    use vote_recognize::verdict::Verdict;

    use super::*;

    fn numbers<E>(verdict: &Verdict<E>) -> impl Iterator<Item = f32> {
        let of_terms =
            verdict.terms.iter().flat_map(|term| term.slopes.into_iter().chain([term.typical]));
        of_terms.chain(verdict.biases)
    }

    #[test]
    fn the_committed_evidence_gives_the_committed_weights() {
        let refitted = fitted_on(&parsed(&committed_tables().unwrap()).unwrap(), &|_| true);
        let [new, old] = [&refitted, &Verdicts::fitted()]
            .map(|both| Vec::from_iter(numbers(&both.0).chain(numbers(&both.1))));
        for (new, old) in new.into_iter().zip(old) {
            assert!((new - old).abs() < 0.01, "{new} is not {old}; run `cargo xtask fit-verdict`");
        }
    }
}
