use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use vote_jobs::Watch;
use vote_jobs::clouds::{self, Cloud, Field, VotingParams};

use crate::canvas::{self, Canvas};
use crate::console::{Console, counted};
use crate::outputs::{refuse_overwrite, with_drawings, write_whole};
use crate::scatter::{PANEL, View, heat};
use crate::tables::Reading;

/// Give each point of a cloud a normal, a dimension and a saliency, by tensor voting
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  vote tensor scan.laz -o normals.ply --draw drawn\n  vote tensor scan.ply -o clean.ply --denoise"
)]
pub(crate) struct Args {
    /// PLY, PCD, LAS, LAZ, OBJ, XYZ, or a table of any dimension
    cloud: PathBuf,
    /// The .csv or .ply file to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The coordinates [default: x, y and z, or else all columns of numbers]
    #[arg(long, value_name = "A,B,..", value_delimiter = ',')]
    columns: Vec<String>,
    /// The scale of voting, in the units of the points [default: chosen from their spacing and noise]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    sigma: Option<f64>,
    /// The oriented passes that follow the ball votes
    #[arg(long, value_name = "N", default_value_t = VotingParams::default().oriented_passes)]
    passes: usize,
    /// Write only the salient points
    #[arg(long)]
    denoise: bool,
    /// Draw saliency and dimension to DIR/NAME.tensor.jpg
    #[arg(long, value_name = "DIR")]
    draw: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, console: &Console, watch: Watch) -> Result<()> {
    refuse_overwrite(&args.output, [&args.cloud])?;
    let is_ply = match args.output.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("ply") => true,
        Some("csv") => false,
        _ => bail!("{}: the output must end in .csv or .ply", args.output.display()),
    };
    let drawing =
        with_drawings(std::slice::from_ref(&args.cloud), args.draw.as_deref(), "tensor.jpg")?
            .remove(0)
            .1;
    let read = || Cloud::read(&args.cloud, &args.columns, &args.reading.options());
    let mut cloud = console.spinning("reading", read)?;
    if is_ply {
        cloud.check_ply()?;
    }
    let params = VotingParams { sigma: args.sigma, oriented_passes: args.passes };
    let field = clouds::annotate(&mut cloud, &params, watch.progress)?;

    let salient = args.denoise.then(|| field.salient());
    let rows: Vec<usize> = (0..cloud.points().len())
        .filter(|&row| salient.as_ref().is_none_or(|salient| salient[row]))
        .collect();
    let write = |out: &mut dyn Write| {
        Ok(if is_ply { cloud.write_ply(&rows, out) } else { cloud.write_csv(&rows, out) }?)
    };
    console.spinning("writing", || write_whole(&args.output, write))?;
    if let Some(drawing) = drawing {
        draw(&cloud, &field).save(&drawing)?;
        console.note(format_args!("drew {}", drawing.display()));
    }
    report(&cloud, &field, rows.len(), console)
}

fn report(cloud: &Cloud, field: &Field, written: usize, console: &Console) -> Result<()> {
    let mut dimensions = BTreeMap::<_, usize>::new();
    field.tensors().iter().for_each(|tensor| {
        *dimensions.entry((tensor.support().is_nan(), tensor.intrinsic_dimension())).or_default() +=
            1
    });
    let mut rows = vec![
        vec!["coordinates".into(), cloud.axes().collect::<Vec<_>>().join(", ")],
        vec![
            "sigma".into(),
            field
                .sigmas()
                .iter()
                .map(|&sigma| (sigma as f32).to_string())
                .collect::<Vec<_>>()
                .join(", "),
        ],
    ];
    for (kind, count) in dimensions {
        let name = match kind {
            (true, _) => "not finite".to_owned(),
            (_, None) => "isolated".to_owned(),
            (_, Some(dimension)) => format!("dimension {dimension}"),
        };
        rows.push(vec![name, counted(count, "point")]);
    }
    rows.push(vec![
        "written".into(),
        format!("{written} of {}", counted(cloud.points().len(), "point")),
    ]);
    Ok(console.table(rows)?)
}

fn draw(cloud: &Cloud, field: &Field) -> Canvas {
    let mut canvas = Canvas::blank(2 * PANEL, PANEL);
    let view = View::of(cloud.points());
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
    view.draw(&mut canvas, 0, cloud.points(), |point| heat(rank(point)));
    canvas.tag(
        [f64::from(PANEL) / 2.0, 0.0],
        "saliency, by rank: dark is low, bright is high",
        [255; 3],
    );

    let salient = field.salient();
    let dimension =
        |point: usize| tensors.get(point).intrinsic_dimension().filter(|_| salient[point]);
    let color = |dimension: Option<usize>| dimension.map_or([120; 3], canvas::color);
    view.draw(&mut canvas, 1, cloud.points(), |point| color(dimension(point)));
    let present: std::collections::BTreeSet<_> = (0..tensors.len()).map(dimension).collect();
    for (place, dimension) in (0..7).zip(present) {
        let name = dimension
            .map_or("not salient".to_owned(), |dimension| format!("dimension {dimension}"));
        canvas.tag([f64::from(PANEL + 70 + 125 * place), 0.0], &name, color(dimension));
    }
    canvas
}
