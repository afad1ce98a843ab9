use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use vote_jobs::batch::{self, Failure};
use vote_jobs::features::{DescriptorKind, Features, Sift, SiftParams};
use vote_jobs::picture::{self, Picture, expand_folders};
use vote_jobs::{Progress, Watch};

use crate::canvas::{self, Canvas};
use crate::console::{Console, counted};
use crate::outputs::with_drawings;

/// Find the interest points of pictures
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  vote features cover.jpg --draw drawn\n  vote features cover.jpg --json --descriptors root-sift"
)]
pub(crate) struct Args {
    /// Pictures, or folders of them
    #[arg(required = true, value_name = "PICTURE")]
    pictures: Vec<PathBuf>,
    /// Print one JSON object for each picture, with every feature
    #[arg(long)]
    json: bool,
    /// Write each picture, with its features, to DIR/NAME.features.jpg
    #[arg(long, value_name = "DIR")]
    draw: Option<PathBuf>,
    /// How many of the strongest features to keep
    #[arg(long, value_name = "N", default_value_t = SiftParams::default().max_features)]
    max: usize,
    /// Add each feature's descriptor to the JSON
    #[arg(long, value_name = "KIND", requires = "json")]
    descriptors: Option<Kind>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Sift,
    RootSift,
}

pub(super) fn run(args: &Args, console: &Console, watch: Watch) -> Result<()> {
    let descriptor = match args.descriptors {
        Some(Kind::Sift) => DescriptorKind::Sift,
        _ => DescriptorKind::RootSift,
    };
    let sift =
        Sift::new(SiftParams { max_features: args.max, descriptor, ..SiftParams::default() })?;
    let pictures = expand_folders(&args.pictures, watch)?;
    let jobs = with_drawings(&pictures, args.draw.as_deref(), "features.jpg")?;

    let extract = |(path, drawing): &(PathBuf, Option<PathBuf>), _: Progress| {
        let picture = picture::read_first(path, watch).map_err(Failure::input)?;
        let features = sift.extract(&picture.gray);
        if let Some(drawing) = drawing {
            draw(&picture, &features)?.save(drawing)?;
        }
        Ok(([picture.gray.width(), picture.gray.height()], features))
    };
    batch::run("extracting", &jobs, watch, extract, |(path, drawing), (size, features)| {
        let count = counted(features.frames.len(), "feature");
        match args.json {
            true => console.json(&to_json(path, size, &features, args.descriptors.is_some()))?,
            false => console.line(format_args!(
                "{}: {} x {}, {count}",
                path.display(),
                size[0],
                size[1]
            ))?,
        }
        drawing.iter().for_each(|drawing| console.note(format_args!("drew {}", drawing.display())));
        Ok(())
    })
}

fn to_json(
    path: &Path,
    size: [usize; 2],
    features: &Features,
    with_descriptors: bool,
) -> serde_json::Value {
    let one = |i: usize| {
        let frame = features.frames[i];
        let mut feature = json!({
            "x": frame.x, "y": frame.y, "scale": frame.scale, "angle": frame.degrees(), "strength": features.strengths[i],
        });
        if with_descriptors {
            feature["descriptor"] = features.descriptors[i].as_slice().into();
        }
        feature
    };
    let features: Vec<_> = (0..features.frames.len()).map(one).collect();
    json!({"image": path.to_string_lossy(), "width": size[0], "height": size[1], "features": features})
}

fn draw(picture: &Picture, features: &Features) -> Result<Canvas> {
    let mut canvas = Canvas::over(picture)?;
    for frame in &features.frames {
        let [x, y, radius, angle] =
            [frame.x, frame.y, 2.0 * frame.scale, frame.angle].map(f64::from);
        canvas.circle([x, y], radius, 1.0, canvas::color(0));
        canvas.line(
            &[[x, y], [x + radius * angle.cos(), y + radius * angle.sin()]],
            1.0,
            canvas::color(1),
        );
    }
    Ok(canvas)
}
