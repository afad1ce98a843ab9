//! Scores any recogniser's answers as `vote test` scores its own, for the scripts in `peers/`.
//! It reads a line of JSON for each photo, and prints the shares and the counts.

use anyhow::Result;
use serde::Deserialize;
use vote_jobs::recognize::{Shown, Tally, json};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answered {
    ids: Vec<String>,
    also_visible: Vec<String>,
    /// Those of both that the recogniser was not taught.
    absent: Vec<String>,
    /// Its answers, best first.
    named: Vec<String>,
}

fn main() -> Result<()> {
    let lines = serde_json::Deserializer::from_reader(std::io::stdin().lock()).into_iter();
    let tally: Tally = lines.map(|line| line.map(tally)).sum::<Result<_, _>>()?;
    println!("{}", json::tally(&tally));
    Ok(())
}

fn tally(Answered { ids, also_visible, absent, named }: Answered) -> Tally {
    let named: Vec<&str> = named.iter().map(String::as_str).collect();
    Tally::of(&Shown { ids, also_visible }, &named, &|id| absent.iter().all(|own| own != id))
}
