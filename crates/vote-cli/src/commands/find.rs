use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;
use vote_jobs::batch::{self, Failure};
use vote_jobs::picture::{self, Picture, expand_folders};
use vote_jobs::recognize::recipe::LADDER;
use vote_jobs::recognize::{Detection, FindParams, Gallery, Index, Known};
use vote_jobs::{Progress, Watch};

use super::index::describe_meta;
use crate::canvas::{self, Canvas};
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
    /// Always look closely, for small objects beside a large one (slower)
    #[arg(long)]
    thorough: bool,
    /// Use one of the textbook's simpler recipes, on a gallery folder, to see what it can do
    #[arg(long, value_name = "NAME", conflicts_with = "thorough", value_parser = LADDER.map(|(name, _)| name))]
    recipe: Option<String>,
}

pub(super) fn run(args: &Args, console: &Console, watch: Watch, seed: u64) -> Result<()> {
    let params = FindParams { min_score: args.min_score, thorough: args.thorough };
    params.check()?;
    let (known, read) = load(args, watch, seed)?;
    let photos = expand_folders(&args.photos, watch)?;
    let jobs = with_drawings(&photos, args.draw.as_deref(), "found.jpg", &read)?;

    let find = |(path, drawing): &(PathBuf, Option<PathBuf>), progress: Progress| {
        let photo = picture::read(path).map_err(Failure::input)?;
        let detections = known.find(&photo, &params, progress).map_err(anyhow::Error::from)?;
        if let Some(drawing) = drawing {
            draw(&photo, &detections)?.save(drawing)?;
        }
        Ok(detections)
    };
    batch::run("finding", &jobs, watch, find, |(path, drawing), detections| {
        match args.json {
            true => console.json(&to_json(path, &detections))?,
            false => print(console, path, &detections)?,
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

fn to_json(path: &Path, detections: &[Detection]) -> serde_json::Value {
    let one = |found: &Detection| {
        json!({
            "id": found.label.id, "score": found.score, "inliers": found.inliers,
            "corners": found.corners, "center": found.center, "scale": found.scale,
            "angle": found.angle, "meta": found.label.meta,
        })
    };
    json!({"image": path.to_string_lossy(), "detections": detections.iter().map(one).collect::<Vec<_>>()})
}

fn print(console: &Console, path: &Path, detections: &[Detection]) -> std::io::Result<()> {
    if detections.is_empty() {
        return console.line(format_args!("{}: unknown", path.display()));
    }
    console.line(format_args!("{}:", path.display()))?;
    let header =
        ["  id", "score", "inliers", "centre", "scale", "angle"].map(String::from).to_vec();
    let rows = detections.iter().map(|found| {
        vec![
            format!("  {}", found.label.id),
            format!("{:.2}", found.score),
            found.inliers.to_string(),
            format!("{:.0}, {:.0}", found.center[0], found.center[1]),
            format!("{:.2}", found.scale),
            (found.angle.round() as i32).to_string(),
            describe_meta(&found.label),
        ]
    });
    console.table([header].into_iter().chain(rows))
}

fn draw(photo: &Picture, detections: &[Detection]) -> Result<Canvas> {
    let mut canvas = Canvas::over(photo)?;
    for (number, &Detection { corners: [a, b, c, d], .. }) in detections.iter().enumerate() {
        canvas.line(&[a, b, c, d, a, b], 5.0, [0; 3]);
        canvas.line(&[a, b, c, d, a, b], 3.0, canvas::color(number));
    }
    // Names go on last, on each object's own top edge, so that no outline crosses them.
    for (number, Detection { corners: [a, b, ..], label, .. }) in detections.iter().enumerate() {
        let name = label.meta.get("title").unwrap_or(&label.id);
        canvas.tag([(a[0] + b[0]) / 2.0, (a[1] + b[1]) / 2.0], name, canvas::color(number));
    }
    if detections.is_empty() {
        canvas.tag([0.0; 2], "unknown", [255; 3]);
    }
    Ok(canvas)
}
