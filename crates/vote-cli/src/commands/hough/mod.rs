mod drawing;
mod kinds;
mod labelled;
mod report;

use std::path::PathBuf;

use anyhow::{Result, bail};
use vote_jobs::batch::{self, Failure};
use vote_jobs::picture::expand_folders;
use vote_jobs::shapes::{
    self, Angles, Circle, Cloud, Cylinder, Ellipse, HoughParams, Input, Line, Plane, Radii,
    Segment, Sphere,
};
use vote_jobs::{Progress, Watch};

use crate::console::Console;
use crate::outputs::with_drawings;
use crate::tables::Reading;
use kinds::Shown;
use labelled::Output;
use report::Format;

/// Find lines, circles, planes and other shapes in pictures, tables of points and clouds
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  vote hough circles coins.png --draw drawn\n  vote hough planes room.pcd --max 6 --json\n  vote hough cylinders plant.laz --csv -o labelled.ply"
)]
pub(crate) struct Args {
    shapes: Shapes,
    /// Pictures, or points; - for standard input. The columns nx, ny, nz and weight are used if they are there
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Print one JSON object for each input
    #[arg(long)]
    json: bool,
    /// Print CSV, with a row for each shape
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// The most shapes to report [default: all]
    #[arg(long, value_name = "N")]
    max: Option<usize>,
    /// Write the points to this .csv, .ply, .pcd, .las or .laz file, with a column `shape`: 1 for the first, 0 for none
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Write the shapes to DIR/NAME.SHAPES.jpg, and the accumulator to DIR/NAME.SHAPES-votes.jpg
    #[arg(long, value_name = "DIR")]
    draw: Option<PathBuf>,
    /// Only round shapes with a radius in this range; of an ellipse, the major one
    #[arg(long, value_name = "MIN,MAX", value_parser = crate::lists::numbers::<2>, allow_hyphen_values = true)]
    radius: Option<[f64; 2]>,
    /// Only lines or segments whose direction is in this range, in degrees from the x axis towards the y axis
    #[arg(long, value_name = "FROM,TO", value_parser = crate::lists::numbers::<2>, allow_hyphen_values = true)]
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
    Segments,
    Circles,
    Ellipses,
    Planes,
    Spheres,
    Cylinders,
}

pub(super) fn run(args: &Args, console: &Console, watch: Watch, seed: u64) -> Result<()> {
    let is_straight = matches!(args.shapes, Shapes::Lines | Shapes::Segments);
    if args.angle.is_some() && !is_straight {
        bail!("--angle is for lines and segments");
    }
    if args.radius.is_some() && (is_straight || args.shapes == Shapes::Planes) {
        bail!("--radius is for circles, ellipses, spheres and cylinders");
    }
    let radii = args.radius.map_or_else(Radii::default, |[min, max]| Radii { min, max });
    let angles = args.angle.map_or_else(Angles::default, |[from, to]| Angles {
        from: from.to_radians(),
        to: to.to_radians(),
    });
    match args.shapes {
        Shapes::Lines => find::<Line, 2>(args, angles, console, watch, seed),
        Shapes::Circles => find::<Circle, 2>(args, radii, console, watch, seed),
        Shapes::Segments => find::<Segment, 2>(args, angles, console, watch, seed),
        Shapes::Ellipses => find::<Ellipse, 2>(args, radii, console, watch, seed),
        Shapes::Cylinders => find::<Cylinder, 3>(args, radii, console, watch, seed),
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
        max: args.max.unwrap_or(usize::MAX),
        tolerance: args.tolerance,
        limits,
        seed,
        ..HoughParams::default()
    };
    shapes::check::<S, N>(&params)?;
    let inputs = expand_folders(&args.inputs, watch)?;
    let output = args.output.as_deref().map(|path| Output::new(path, &inputs)).transpose()?;
    let drawings = |suffix: &str| {
        with_drawings(&inputs, args.draw.as_deref(), &format!("{}{suffix}", S::NAME))
    };
    let jobs: Vec<_> = drawings(".jpg")?
        .into_iter()
        .zip(drawings("-votes.jpg")?)
        .map(|((input, shapes), (_, votes))| (input, shapes.zip(votes)))
        .collect();

    let work = |(path, drawings): &(PathBuf, Option<(PathBuf, PathBuf)>), progress: Progress| {
        let options = args.reading.options();
        let (input, cloud) = match &output {
            Some(output) => {
                let cloud = Cloud::read(path, &args.columns, &options).map_err(Failure::input)?;
                output.check(&cloud)?;
                (Input::<S, N>::of_cloud(&cloud), Some(cloud))
            }
            None => (Input::read(path, &args.columns, &options, Watch { progress, ..watch }), None),
        };
        let input = input.map_err(Failure::Input)?;
        let answer = match drawings {
            Some(_) => input
                .find_showing_votes(&params, progress)
                .map(|(found, votes)| (found, Some(votes))),
            None => input.find(&params, progress).map(|found| (found, None)),
        };
        let (found, votes) = answer.map_err(|error| Failure::Input(error.at(path)))?;
        if let Some((output, mut cloud)) = output.as_ref().zip(cloud) {
            shapes::annotate(&mut cloud, &found);
            output.write(&cloud)?;
        }
        if let Some(((shapes_path, votes_path), votes)) = drawings.as_ref().zip(votes) {
            drawing::shapes(&input, &found)?.save(shapes_path)?;
            let y_up = S::VOTES_FOR_PLACES && input.picture().is_none();
            drawing::accumulator(&votes, y_up).save(votes_path)?;
        }
        let described = found.iter().map(|found| shapes::describe(found, input.tokens()));
        Ok((described.collect::<Vec<_>>(), input.height_scale()))
    };
    let format = match (args.json, args.csv) {
        (true, _) => Format::Json,
        (_, true) => Format::Csv,
        _ => Format::Table,
    };
    format.begin::<S, N>(console)?;
    batch::run("voting", &jobs, watch, work, |(path, drawings), (found, height_scale)| {
        format.print::<S, N>(console, path, &found)?;
        if let Some(scale) = height_scale {
            let path = path.display();
            console.note(format_args!(
                "{path}: shapes are in the unit of x and y, so their z is the file's times {scale:.4}"
            ));
        }
        if found.len() == params.max {
            let (path, max) = (path.display(), params.max);
            console.note(format_args!("{path}: stopped at --max {max}; there may be more"));
        }
        drawings.iter().for_each(|(shapes, votes)| {
            console.note(format_args!("drew {} and {}", shapes.display(), votes.display()))
        });
        Ok(())
    })
}
