mod drawing;
mod report;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use vote_jobs::batch::{self, Failure};
use vote_jobs::picture::{self, Picture, expand_folders};
use vote_jobs::recognize::recipe::LADDER;
use vote_jobs::recognize::{Detection, FindParams, Finding, Outcome, Gallery, Index, Known};
use vote_jobs::{Progress, Watch};

use crate::console::Console;
use crate::outputs::with_drawings;

/// Say which known objects are in photos, and where
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  vote find covers/ desk.jpg --draw drawn\n  vote find covers.vote photos/ --json"
)]
pub(crate) struct Args {
    /// An index, or a folder of pictures to index on the spot
    #[arg(value_name = "INDEX_OR_GALLERY")]
    known: PathBuf,
    /// Photos, or folders of them
    #[arg(required = true, value_name = "PHOTO")]
    photos: Vec<PathBuf>,
    /// Print one JSON object for each photo
    #[arg(long)]
    json: bool,
    /// Write each photo, with outlines and names, to DIR/NAME.found.jpg
    #[arg(long, value_name = "DIR")]
    draw: Option<PathBuf>,
    /// The least score to report, from 0 to 1
    #[arg(long, value_name = "SCORE", default_value_t = FindParams::default().min_score)]
    min_score: f64,
    /// Say which parts agreed and which were contradicted, and why the runners-up lost
    #[arg(long, conflicts_with = "recipe")]
    explain: bool,
    /// Also find mirror images, as front cameras take them
    #[arg(long, conflicts_with = "recipe")]
    mirrored: bool,
    /// Look closely everywhere, and at a slant, whatever has been found (slower)
    #[arg(long)]
    thorough: bool,
    /// Use one of the textbook's simpler recipes, on a gallery folder, to see what it can do
    #[arg(long, value_name = "NAME", conflicts_with = "thorough", value_parser = LADDER.map(|(name, _)| name))]
    recipe: Option<String>,
}

/// What was made of one photo.
struct Answer {
    detections: Vec<Detection>,
    /// The reasons, if they were asked for.
    findings: Option<Vec<Finding>>,
}

impl Answer {
    fn of(known: &Known, photo: &Picture, params: &FindParams, explain: bool, progress: Progress) -> Result<Self> {
        let (Known::Index(index), true) = (known, explain) else {
            return Ok(Self { detections: known.find(photo, params, progress)?, findings: None });
        };
        let findings = index.explain(photo, params, progress)?;
        let named = findings.iter().filter(|finding| finding.outcome == Outcome::Named);
        Ok(Self { detections: named.map(|finding| finding.detection.clone()).collect(), findings: Some(findings) })
    }
}

pub(super) fn run(args: &Args, console: &Console, watch: Watch, seed: u64) -> Result<()> {
    let params = FindParams { min_score: args.min_score, thorough: args.thorough, mirrored: args.mirrored };
    params.check()?;
    let (known, read) = load(args, watch, seed)?;
    let photos = expand_folders(&args.photos, watch)?;
    let jobs = with_drawings(&photos, args.draw.as_deref(), "found.jpg", &read)?;

    let find = |(path, drawing): &(PathBuf, Option<PathBuf>), progress: Progress| {
        let photo = picture::read(path).map_err(Failure::input)?;
        let answer = Answer::of(&known, &photo, &params, args.explain, progress)?;
        if let Some(drawing) = drawing {
            drawing::draw(&photo, &answer)?.save(drawing)?;
        }
        Ok(answer)
    };
    batch::run("finding", &jobs, watch, find, |(path, drawing), answer| {
        match args.json {
            true => console.json(&report::to_json(path, &answer))?,
            false => report::print(console, path, &answer)?,
        }
        drawing.iter().for_each(|drawing| console.note(format_args!("drew {}", drawing.display())));
        Ok(())
    })
}

/// The objects that can be found, and the files that were read.
fn load(args: &Args, watch: Watch, seed: u64) -> Result<(Known, Vec<PathBuf>)> {
    let recipe = LADDER.into_iter().find(|(name, _)| args.recipe.as_deref() == Some(name));
    if !args.known.is_dir() {
        ensure!(
            recipe.is_none(),
            "{}: a recipe needs a gallery folder, not an index",
            args.known.display()
        );
        return Ok((Known::Index(Index::open(&args.known)?), vec![args.known.clone()]));
    }
    let gallery = Gallery::list(&[&args.known], None, watch)?;
    let known = match recipe {
        Some((_, recipe)) => Known::Recipe(gallery.by_recipe(recipe, seed, watch)?),
        None => Known::Index(gallery.index(seed, watch)?),
    };
    Ok((known, gallery.paths().cloned().collect()))
}

