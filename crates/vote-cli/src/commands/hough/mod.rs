mod drawing;
mod kinds;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::{Value, json};
use vote_jobs::batch::{self, Failure};
use vote_jobs::picture::expand_folders;
use vote_jobs::shapes::{
    self, Angles, Circle, Found, HoughParams, Input, Line, Plane, Radii, Sphere,
};
use vote_jobs::{Progress, Watch};

use crate::console::{Console, counted};
use crate::outputs::with_drawings;
use crate::tables::Reading;
use kinds::Shown;

/// Find lines, circles, planes or spheres in pictures, tables of points and clouds
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  vote hough circles coins.png --draw drawn\n  vote hough planes room.pcd --max 6 --json"
)]
pub(crate) struct Args {
    shapes: Shapes,
    /// Pictures, or points. The columns nx, ny, nz and weight are used if they are there
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Print one JSON object for each input
    #[arg(long)]
    json: bool,
    /// The most shapes to report
    #[arg(long, value_name = "N", default_value_t = HoughParams::<()>::default().max)]
    max: usize,
    /// Write the shapes to DIR/NAME.SHAPES.jpg, and the accumulator to DIR/NAME.SHAPES-votes.jpg
    #[arg(long, value_name = "DIR")]
    draw: Option<PathBuf>,
    /// Only circles or spheres with a radius in this range
    #[arg(long, value_name = "MIN,MAX", value_parser = range, allow_hyphen_values = true)]
    radius: Option<[f64; 2]>,
    /// Only lines whose direction is in this range, in degrees from the x axis towards the y axis
    #[arg(long, value_name = "FROM,TO", value_parser = range, allow_hyphen_values = true)]
    angle: Option<[f64; 2]>,
    /// How far a token may be from its shape [default: chosen for each shape]
    #[arg(long, value_name = "DISTANCE", allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// The coordinates [default: x, y and z, or else all columns of numbers]
    #[arg(long, value_name = "A,B,..", value_delimiter = ',')]
    columns: Vec<String>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Shapes {
    Lines,
    Circles,
    Planes,
    Spheres,
}

fn range(text: &str) -> Result<[f64; 2], &'static str> {
    let parse =
        |(low, high): (&str, &str)| Some([low.trim().parse().ok()?, high.trim().parse().ok()?]);
    text.split_once(',').and_then(parse).ok_or("give two numbers with a comma between")
}

pub(super) fn run(args: &Args, console: &Console, watch: Watch, seed: u64) -> Result<()> {
    if args.angle.is_some() && args.shapes != Shapes::Lines {
        bail!("--angle is for lines");
    }
    if args.radius.is_some() && matches!(args.shapes, Shapes::Lines | Shapes::Planes) {
        bail!("--radius is for circles and spheres");
    }
    let radii = args.radius.map_or_else(Radii::default, |[min, max]| Radii { min, max });
    let angles = args.angle.map_or_else(Angles::default, |[from, to]| Angles {
        from: from.to_radians(),
        to: to.to_radians(),
    });
    match args.shapes {
        Shapes::Lines => find::<Line, 2>(args, angles, console, watch, seed),
        Shapes::Circles => find::<Circle, 2>(args, radii, console, watch, seed),
        Shapes::Planes => find::<Plane, 3>(args, (), console, watch, seed),
        Shapes::Spheres => find::<Sphere, 3>(args, radii, console, watch, seed),
    }
}

fn find<S: Shown<N, Limits: Sync>, const N: usize>(
    args: &Args,
    limits: S::Limits,
    console: &Console,
    watch: Watch,
    seed: u64,
) -> Result<()> {
    let params = HoughParams {
        max: args.max,
        tolerance: args.tolerance,
        limits,
        seed,
        ..HoughParams::default()
    };
    shapes::check::<S, N>(&params)?;
    let inputs = expand_folders(&args.inputs, watch)?;
    let drawings = |suffix: &str| {
        with_drawings(&inputs, args.draw.as_deref(), &format!("{}{suffix}", S::NAME))
    };
    let jobs: Vec<_> = drawings(".jpg")?
        .into_iter()
        .zip(drawings("-votes.jpg")?)
        .map(|((input, shapes), (_, votes))| (input, shapes.zip(votes)))
        .collect();

    let work = |(path, drawings): &(PathBuf, Option<(PathBuf, PathBuf)>), progress: Progress| {
        let input = Input::<S, N>::read(path, &args.columns, &args.reading.options(), progress)
            .map_err(Failure::Input)?;
        let found =
            input.find(&params, progress).map_err(|error| Failure::Input(error.at(path)))?;
        if let Some((shapes, votes)) = drawings {
            drawing::shapes(&input, &found)?.save(shapes)?;
            drawing::accumulator(
                &S::accumulator(input.tokens(), seed).map_err(anyhow::Error::from)?,
                S::VOTES_FOR_PLACES && input.picture().is_none(),
            )
            .save(votes)?;
        }
        let describe = |found: &Found<S>| {
            let mut fields = found
                .shape
                .fields(found.inliers.iter().map(|&token| input.tokens().list[token].at));
            fields["votes"] = if found.votes.fract() == 0.0 && found.votes < 1e15 {
                json!(found.votes as u64)
            } else {
                json!(found.votes)
            };
            (fields["tolerance"], fields["significance"]) =
                (json!(found.tolerance), json!(found.significance));
            fields
        };
        Ok(found.iter().map(describe).collect::<Vec<Value>>())
    };
    batch::run("voting", &jobs, watch, work, |(path, drawings), found| {
        match args.json {
            true => console.json(&json!({"input": path.to_string_lossy(), S::NAME: found}))?,
            false => print(console, path, S::NAME, &found)?,
        }
        drawings.iter().for_each(|(shapes, votes)| {
            console.note(format_args!("drew {} and {}", shapes.display(), votes.display()))
        });
        Ok(())
    })
}

fn print(console: &Console, path: &Path, name: &str, found: &[Value]) -> std::io::Result<()> {
    fn short(value: &Value) -> String {
        match value {
            Value::Array(items) => {
                format!("({})", items.iter().map(short).collect::<Vec<_>>().join(", "))
            }
            Value::Number(number) if number.is_f64() => {
                let number = number.as_f64().unwrap_or_default();
                format!("{number:.0$}", if number.abs() < 10.0 { 4 } else { 2 })
            }
            other => other.to_string(),
        }
    }
    console.line(format_args!(
        "{}: {}",
        path.display(),
        counted(found.len(), name.trim_end_matches('s'))
    ))?;
    let indented = |cells: &mut dyn Iterator<Item = String>| {
        [String::new()].into_iter().chain(cells).collect()
    };
    let objects = || found.iter().filter_map(Value::as_object);
    let header = objects().take(1).map(|fields| indented(&mut fields.keys().cloned()));
    console.table(header.chain(objects().map(|fields| indented(&mut fields.values().map(short)))))
}
