use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use vote_jobs::Watch;
use vote_jobs::features::resize;
use vote_jobs::matching::{Correspondence, match_pictures};
use vote_jobs::picture::{GrayImage, Picture, read_first};

use crate::canvas::{self, Canvas};
use crate::console::Console;
use crate::outputs::{Folder, distinct_stems};

/// Find the points that two pictures have in common, and the homography between them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  vote match cover.jpg desk.jpg --draw drawn")]
pub(crate) struct Args {
    first: PathBuf,
    second: PathBuf,
    /// Print one JSON object, with every match
    #[arg(long)]
    json: bool,
    /// Write the two side by side, with the matches joined, to DIR/FIRST.SECOND.matches.jpg
    #[arg(long, value_name = "DIR")]
    draw: Option<PathBuf>,
}

pub(super) fn run(args: &Args, console: &Console, watch: Watch, seed: u64) -> Result<()> {
    let paths = [args.first.clone(), args.second.clone()];
    let pictures = [read_first(&paths[0], watch)?, read_first(&paths[1], watch)?];
    let found = match_pictures(&pictures[0].gray, &pictures[1].gray, seed)?;
    match found.homography {
        _ if args.json => {
            let images = paths.each_ref().map(|path| path.to_string_lossy());
            console.json(&json!({"images": images, "homography": found.homography, "matches": found.matches}))?;
        }
        None => console.line("no more points agree than would by chance")?,
        Some(homography) => {
            console.line(format_args!("{} points agree on the homography", found.matches.len()))?;
            console.table(
                homography.0.map(|row| row.map(|entry| format!("  {entry:13.6e}")).to_vec()),
            )?;
        }
    }
    if let Some(folder) = &args.draw {
        let drawing = Folder::new(folder, &paths)?
            .file(&format!("{}.matches.jpg", distinct_stems(&paths).join(".")))?;
        draw(&pictures, &found)?.save(&drawing)?;
        console.note(format_args!("drew {}", drawing.display()));
    }
    Ok(())
}

fn draw(pictures: &[Picture; 2], found: &Correspondence) -> Result<Canvas> {
    const SIDE: f64 = 1000.0;
    /// More lines would hide the pictures.
    const LINES: usize = 60;
    let sizes = pictures
        .each_ref()
        .map(|picture| [picture.gray.width() as f64, picture.gray.height() as f64]);
    let scales = sizes.map(|[width, height]| SIDE / width.max(height));
    let shown = [0, 1]
        .map(|which| sizes[which].map(|side| ((side * scales[which]).round() as usize).max(1)));
    let mut canvas = Canvas::over(&side_by_side(pictures, shown))?;
    let place = |which: usize, [x, y]: [f64; 2]| {
        [
            (x + 0.5) * scales[which] - 0.5 + (which * shown[0][0]) as f64,
            (y + 0.5) * scales[which] - 0.5,
        ]
    };
    for (number, &[x, y, x2, y2]) in found.matches.iter().enumerate() {
        let ends = [place(0, [x, y]), place(1, [x2, y2])];
        ends.into_iter().for_each(|end| canvas.dot(end, 3, canvas::color(number)));
        if number < LINES {
            canvas.line(&ends, 0.6, canvas::color(number));
        }
    }
    let [right, bottom] = sizes[0].map(|side| side - 0.5);
    let corners = [[-0.5, -0.5], [right, -0.5], [right, bottom], [-0.5, bottom], [-0.5, -0.5]];
    if let Some(homography) = found
        .homography
        .filter(|homography| corners.iter().all(|&corner| homography.depth(corner) > 0.0))
    {
        canvas.line(&corners.map(|corner| place(1, homography.apply(corner))), 2.0, [255; 3]);
    }
    canvas.tag([0.0; 2], &format!("{} matches", found.matches.len()), [255; 3]);
    Ok(canvas)
}

fn side_by_side(pictures: &[Picture; 2], sizes: [[usize; 2]; 2]) -> Picture {
    let join = |plane: &dyn Fn(&Picture) -> Option<&GrayImage>, blank: u8| {
        let halves = [0, 1].map(|which| {
            plane(&pictures[which]).map(|plane| resize(plane, sizes[which][0], sizes[which][1]))
        });
        GrayImage::from_fn(sizes[0][0] + sizes[1][0], sizes[0][1].max(sizes[1][1]), |x, y| {
            let which = usize::from(x >= sizes[0][0]);
            halves[which]
                .as_ref()
                .filter(|half| y < half.height())
                .map_or(blank, |half| half.row(y)[x - which * sizes[0][0]])
        })
    };
    let chroma = [0, 1]
        .map(|plane| join(&|picture| picture.chroma.as_ref().map(|planes| &planes[plane]), 128));
    Picture { gray: join(&|picture| Some(&picture.gray), 24), chroma: Some(chroma), alpha: None }
}
