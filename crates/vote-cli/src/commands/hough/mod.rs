mod drawing;
mod kinds;
mod labelled;
mod report;
mod search;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueEnum;
use vote_jobs::batch::{self, Failure};
use vote_jobs::picture::expand_folders;
use vote_jobs::shapes::{
    self, Angles, Circle, Circle3, Cloud, Cylinder, Ellipse, HoughParams, InputError, Line, Line3,
    Plane, Radii, Segment, Sphere, Subject,
};
use vote_jobs::{Error, Progress, Watch};

use crate::console::Console;
use crate::outputs::with_drawings;
use crate::tables::Reading;
use labelled::Output;
use report::{Format, Printer, Report};
use search::Search;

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
    /// Read the inputs as points with this extension, as a pipe of XYZ, PTS or KITTI needs
    #[arg(long, value_name = "EXTENSION")]
    format: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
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
    args.check(seed)?;
    let kind = args.shapes.to_possible_value().expect("no kind is hidden");
    let name = kind.get_name();
    let inputs = expand_folders(&args.inputs, watch)?;
    let output = args.output.as_deref().map(|path| Output::new(path, &inputs)).transpose()?;
    let drawings =
        |suffix: &str| with_drawings(&inputs, args.draw.as_deref(), &format!("{name}{suffix}"));
    let jobs: Vec<_> = drawings(".jpg")?
        .into_iter()
        .zip(drawings("-votes.jpg")?)
        .map(|((input, shapes), (_, votes))| (input, shapes.zip(votes)))
        .collect();

    let work = |(path, drawings): &(PathBuf, Option<(PathBuf, PathBuf)>), progress: Progress| {
        let subject = args.read(path, Watch { progress, ..watch }).map_err(Failure::Input)?;
        let (output, drawings) = (output.as_ref(), drawings.as_ref());
        args.find(Search { path, subject, output, drawings, progress }, seed)
    };
    let format = match (args.json, args.csv) {
        (true, _) => Format::Json,
        (_, true) => Format::Csv,
        _ => Format::Table,
    };
    let mut printer = Printer::new(console, format, name);
    batch::run("voting", &jobs, watch, work, |(path, drawings), report| {
        let (count, height_scale) = (report.shapes.len(), report.height_scale);
        printer.print(path, report)?;
        let path = path.display();
        if let Some(scale) = height_scale {
            console.note(format_args!(
                "{path}: shapes are in the unit of x and y, so their z is the file's times {scale:.4}"
            ));
        }
        if let Some(max) = args.max.filter(|&max| max == count) {
            console.note(format_args!("{path}: stopped at --max {max}; there may be more"));
        }
        drawings.iter().for_each(|(shapes, votes)| {
            console.note(format_args!("drew {} and {}", shapes.display(), votes.display()))
        });
        Ok(())
    })
}

impl Args {
    /// Refuses a bad setting before any input is read.
    fn check(&self, seed: u64) -> Result<()> {
        let is_straight = matches!(self.shapes, Shapes::Lines | Shapes::Segments);
        if self.angle.is_some() && !is_straight {
            bail!("--angle is for lines and segments");
        }
        if self.radius.is_some() && (is_straight || self.shapes == Shapes::Planes) {
            bail!("--radius is for circles, ellipses, spheres and cylinders");
        }
        shapes::check::<Line, 2>(&self.params(self.angles(), seed))?;
        Ok(shapes::check::<Circle, 2>(&self.params(self.radii(), seed))?)
    }

    fn read(&self, path: &Path, watch: Watch) -> Result<Subject, Error> {
        let (format, options) = (self.format.as_deref(), self.reading.options());
        if format.is_some() || self.output.is_some() {
            return Ok(Cloud::read_as(path, format, &self.columns, &options)?.into());
        }
        Subject::read(path, &self.columns, &options, watch)
    }

    fn find(&self, search: Search, seed: u64) -> Result<Report, Failure<anyhow::Error>> {
        let straight = self.params(self.angles(), seed);
        let (round, unlimited) = (self.params(self.radii(), seed), self.params((), seed));
        match (self.shapes, search.subject.is_in_space()) {
            (Shapes::Lines, true) if self.angle.is_some() => {
                Err(Failure::Input(Error::from(InputError::AngleInSpace).at(search.path)))
            }
            (Shapes::Lines, true) => search.find::<Line3, 3>(&unlimited),
            (Shapes::Lines, false) => search.find::<Line, 2>(&straight),
            (Shapes::Circles, true) => search.find::<Circle3, 3>(&round),
            (Shapes::Circles, false) => search.find::<Circle, 2>(&round),
            (Shapes::Segments, _) => search.find::<Segment, 2>(&straight),
            (Shapes::Ellipses, _) => search.find::<Ellipse, 2>(&round),
            (Shapes::Planes, _) => search.find::<Plane, 3>(&unlimited),
            (Shapes::Spheres, _) => search.find::<Sphere, 3>(&round),
            (Shapes::Cylinders, _) => search.find::<Cylinder, 3>(&round),
        }
    }

    fn params<Limits: Default>(&self, limits: Limits, seed: u64) -> HoughParams<Limits> {
        let (max, tolerance) = (self.max.unwrap_or(usize::MAX), self.tolerance);
        HoughParams { max, tolerance, limits, seed, ..HoughParams::default() }
    }

    fn radii(&self) -> Radii {
        self.radius.map_or_else(Radii::default, |[min, max]| Radii { min, max })
    }

    fn angles(&self) -> Angles {
        let radians = self.angle.map(|degrees| degrees.map(f64::to_radians));
        radians.map_or_else(Angles::default, |[from, to]| Angles { from, to })
    }
}
