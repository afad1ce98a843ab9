use std::path::PathBuf;

use anyhow::Result;
use vote_jobs::clouds::{self, Cloud, Field, VotingParams};
use vote_jobs::{Rows, Watch};

use crate::canvas::{self, Canvas};
use crate::console::{Console, counted};
use crate::outputs::{cloud_format, refuse_overwrite, with_drawings, write_whole};
use crate::scatter::{PANEL, View, heat};
use crate::tables::Reading;

/// Give each point of a cloud a normal, a dimension and a saliency, and find strays, by tensor voting
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  vote tensor scan.laz -o normals.ply --draw drawn\n  vote tensor scan.ply -o clean.ply --denoise\n  vote tensor tile.laz -o marked.laz --mark-noise\n  vote tensor room.pcd -o normals.pcd --viewpoint 0,0,1.5"
)]
pub(crate) struct Args {
    /// PLY, PCD, LAS, LAZ, OBJ, XYZ, PTS, a KITTI frame, or a table of any dimension; - for standard input
    cloud: PathBuf,
    /// The .csv, .ply, .pcd, .las or .laz file to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The coordinates [default: x, y and z, or else all columns of numbers]
    #[arg(long, value_name = "A,B,..", value_delimiter = ',')]
    columns: Vec<String>,
    /// The scale of voting, in the units of the points [default: chosen for each point from the spacing and noise around it]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    sigma: Option<f64>,
    /// The oriented passes that follow the first
    #[arg(long, value_name = "N", default_value_t = VotingParams::default().oriented_passes)]
    passes: usize,
    /// The sensor's place: normals face it, and strays are judged as it saw them [default: the file's own, if it has one]
    #[arg(long, value_name = "X,Y,Z", value_delimiter = ',', allow_hyphen_values = true)]
    viewpoint: Option<Vec<f64>>,
    /// Leave out the strays
    #[arg(long)]
    denoise: bool,
    /// Keep the strays, and give them the classification 7, which is noise in LAS
    #[arg(long)]
    mark_noise: bool,
    /// Read CLOUD as if it had this extension, as a pipe of XYZ, PTS or KITTI needs
    #[arg(long, value_name = "EXTENSION")]
    format: Option<String>,
    /// Draw saliency and dimension to DIR/NAME.tensor.jpg
    #[arg(long, value_name = "DIR")]
    draw: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, console: &Console, watch: Watch) -> Result<()> {
    refuse_overwrite(&args.output, [&args.cloud])?;
    let format = cloud_format(&args.output)?;
    let drawing =
        with_drawings(std::slice::from_ref(&args.cloud), args.draw.as_deref(), "tensor.jpg")?
            .remove(0)
            .1;
    let read = || {
        Cloud::read_as(&args.cloud, args.format.as_deref(), &args.columns, &args.reading.options())
    };
    let mut cloud = console.spinning("reading", read)?;
    cloud.check(format)?;
    let params = VotingParams { sigma: args.sigma, oriented_passes: args.passes };
    let field = clouds::vote(&cloud, &params, args.viewpoint.as_deref(), watch.progress)?;
    clouds::add_columns(&mut cloud, &field);
    if args.mark_noise {
        cloud.mark_noise(|point| !field.salient()[point])?;
    }
    let rows =
        clouds::rows_to_write(&cloud, format, (args.denoise && !args.mark_noise).then_some(&field));
    let report = report(&cloud, &field, rows.len());
    let drawing = drawing.map(|path| (draw(&cloud, &field), path));
    // Writing LAS takes about as much memory as the field.
    drop(field);

    console.spinning("writing", || {
        write_whole(&args.output, |out| Ok(cloud.write(format, &rows, out)?))
    })?;
    if let Some((canvas, path)) = drawing {
        canvas.save(&path)?;
        console.note(format_args!("drew {}", path.display()));
    }
    Ok(console.table(report)?)
}

fn report(cloud: &Cloud, field: &Field, written: usize) -> Vec<Vec<String>> {
    let unit = match (cloud.is_geographic(), cloud.height_scale()) {
        (true, None) => " (degrees, taken to metres)".to_owned(),
        (true, Some(scale)) => format!(" (degrees, taken to metres; z times {scale:.4})"),
        (false, Some(scale)) => format!(" (z times {scale:.4}, to the unit of x and y)"),
        (false, None) => String::new(),
    };
    let rounded = |sigma: f64| format!("{sigma:.2e}").parse().unwrap_or(sigma);
    let mut rows = vec![
        vec!["coordinates".into(), cloud.axes().collect::<Vec<_>>().join(", ") + &unit],
        vec!["sigma".into(), rounded(field.sigmas()[0]).to_string()],
    ];
    let not_finite = field.tensors().iter().filter(|tensor| tensor.support().is_nan()).count();
    let mut counts = [0; 256];
    field
        .tensors()
        .dimensions()
        .into_iter()
        .for_each(|dimension| counts[usize::from(dimension)] += 1);
    let strays = field.salient().iter().filter(|&&is_salient| !is_salient).count() - not_finite;
    let kinds = [("isolated".to_owned(), counts[0] - not_finite)]
        .into_iter()
        .chain(
            (1..counts.len())
                .map(|dimension| (format!("dimension {dimension}"), counts[dimension])),
        )
        .chain([("not finite".to_owned(), not_finite), ("strays".to_owned(), strays)]);
    rows.extend(
        kinds
            .filter(|&(_, count)| count > 0)
            .map(|(name, count)| vec![name, counted(count, "point")]),
    );
    rows.push(vec![
        "written".into(),
        format!("{written} of {}", counted(cloud.points().len(), "point")),
    ]);
    rows
}

fn draw(cloud: &Cloud, field: &Field) -> Canvas {
    let mut canvas = Canvas::blank(2 * PANEL, PANEL);
    let lengths = cloud.lengths();
    let points = Rows::new(&lengths, cloud.points().width()).expect("whole rows were read");
    let view = View::of(points);
    let tensors = field.tensors();
    // By rank, since saliency spans orders of magnitude.
    let mut sorted: Vec<f32> = tensors
        .iter()
        .map(|tensor| tensor.saliency())
        .filter(|saliency| !saliency.is_nan())
        .collect();
    sorted.sort_unstable_by(f32::total_cmp);
    let rank = |point| {
        sorted.partition_point(|&other| other < tensors.get(point).saliency()) as f64
            / sorted.len() as f64
    };
    view.draw(&mut canvas, 0, points, |point| heat(rank(point)));
    canvas.tag(
        [f64::from(PANEL) / 2.0, 0.0],
        "saliency, by rank: dark is low, bright is high",
        [255; 3],
    );

    let salient = field.salient();
    let dimension =
        |point: usize| tensors.get(point).intrinsic_dimension().filter(|_| salient[point]);
    let color = |dimension: Option<usize>| dimension.map_or([120; 3], canvas::color);
    view.draw(&mut canvas, 1, points, |point| color(dimension(point)));
    let present: std::collections::BTreeSet<_> = (0..tensors.len()).map(dimension).collect();
    for (place, dimension) in (0..7).zip(present) {
        let name =
            dimension.map_or("stray".to_owned(), |dimension| format!("dimension {dimension}"));
        canvas.tag([f64::from(PANEL + 70 + 125 * place), 0.0], &name, color(dimension));
    }
    canvas
}
