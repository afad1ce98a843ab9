mod answer;
mod drawing;
mod pictures;
mod report;
mod spreadsheet;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use vote_jobs::batch::{self, Failure};
use vote_jobs::picture::{Frame, Frames, Picture, expand_folders};
use vote_jobs::recognize::recipe::LADDER;
use vote_jobs::recognize::{FindParams, Gallery, Known, LiveIndex, memory};
use vote_jobs::{Error, Notice, Progress, Watch};

use crate::console::Console;
use crate::outputs::distinct_stems;
use crate::searching::{Searching, is_gallery};
use answer::Answer;
use pictures::Pictures;
use spreadsheet::Spreadsheet;

/// Say which known objects are in photos, and where
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  vote find covers/ desk.jpg --draw drawn\n  vote find covers.vote photos/ --json\n  vote find covers.vote - --csv\n  vote find covers.vote desk.jpg --top 5\n  vote find buttons/ screen.png --within 0,0,800,120 --scale 1,1 --angle 0,0"
)]
pub(crate) struct Args {
    /// An index, or a picture or a folder of pictures to index on the spot
    #[arg(value_name = "INDEX_OR_GALLERY")]
    known: PathBuf,
    /// Photos, or folders of them; - for a picture, or a stream of JPEG or PNG pictures, on standard input
    #[arg(required = true, value_name = "PHOTO")]
    photos: Vec<PathBuf>,
    /// Print one JSON object for each photo
    #[arg(long)]
    json: bool,
    /// Print a row for each detection, and one with no id for an unknown photo
    #[arg(long, conflicts_with_all = ["json", "explain"])]
    csv: bool,
    /// Write each object, upright and face on, to DIR/NAME.NUMBER.ID.jpg
    #[arg(long, value_name = "DIR")]
    crop: Option<PathBuf>,
    /// Write each photo, with outlines and names, to DIR/NAME.found.jpg
    #[arg(long, value_name = "DIR")]
    draw: Option<PathBuf>,
    /// Also list the K likeliest different objects, named or not; in CSV, as rows with a `candidate` rank
    #[arg(long, value_name = "K")]
    top: Option<usize>,
    /// Say which parts agreed and which were contradicted, and why the runners-up lost
    #[arg(long)]
    explain: bool,
    /// Use one of the textbook's simpler recipes, on a gallery folder, to see what it can do
    #[arg(long, value_name = "NAME", conflicts_with_all = NOT_FOR_RECIPES, value_parser = LADDER.map(|(name, _)| name))]
    recipe: Option<String>,
    #[command(flatten)]
    searching: Searching,
}

const NOT_FOR_RECIPES: [&str; 7] =
    ["explain", "top", "mirrored", "thorough", "within", "scale", "angle"];

struct Finder {
    known: Known,
    params: FindParams,
    explains: bool,
    top: Option<usize>,
    pictures: Pictures,
}

impl Finder {
    /// The inner error is that of a frame that cannot be read or searched. `stem` names the outputs
    /// of the input at `path`.
    fn answer(
        &self,
        Frame { number, picture, .. }: Frame,
        path: &Path,
        stem: &str,
        progress: Progress,
    ) -> Result<Result<Answer, Error>> {
        let photo = match (picture, number) {
            (Ok(photo), _) => photo,
            (Err(error), None) => return Ok(Err(error.into())),
            (Err(error), Some(number)) => {
                return Ok(Err(Error::from(error).about(format_args!("frame {number}"))));
            }
        };
        let mut answer = match self.search(&photo, progress) {
            Ok(answer) => Answer { frame: number, ..answer },
            // The settings have been checked, so it is this photo that does not suit them.
            Err(misfit @ Error::Param(_)) => return Ok(Err(misfit.at(path))),
            Err(error) => return Err(error.into()),
        };
        answer.drawing = self.pictures.write(&photo, &answer, stem)?;
        Ok(Ok(answer))
    }

    fn search(&self, photo: &Picture, progress: Progress) -> Result<Answer, Error> {
        let wants_more = self.explains || self.top.is_some();
        let Some(index) = wants_more.then(|| self.known.index()).flatten() else {
            let detections = self.known.find(photo, &self.params, progress)?;
            return Ok(Answer { detections, ..Answer::default() });
        };
        let results = index.search(photo, &self.params, self.top.unwrap_or(0), progress)?;
        Ok(Answer {
            detections: results.detections,
            candidates: self.top.map(|_| results.candidates),
            findings: self.explains.then_some(results.findings),
            ..Answer::default()
        })
    }
}

pub(super) fn run(args: &Args, console: &Console, watch: Watch, seed: u64) -> Result<()> {
    let params = args.searching.params()?;
    let (known, read) = load(args, watch, seed)?;
    let photos = expand_folders(&args.photos, watch)?;
    let pictures =
        Pictures::new(args.draw.as_deref(), args.crop.as_deref(), &[&photos[..], &read].concat())?;
    let spreadsheet =
        args.csv.then(|| Spreadsheet::begin(&known, args.top.is_some(), console)).transpose()?;
    let finder = Finder { known, params, explains: args.explain, top: args.top, pictures };

    let print = |path: &Path, answer: Result<Answer, Error>| -> Result<()> {
        let answer = match answer {
            Ok(answer) => answer,
            Err(error) => return Ok(watch.tell(Notice::Unreadable(error))?),
        };
        match &spreadsheet {
            Some(spreadsheet) => spreadsheet.print(console, path, &answer)?,
            None if args.json => console.json(&report::to_json(path, &answer))?,
            None => report::print(console, path, &answer)?,
        }
        answer
            .drawing
            .iter()
            .for_each(|drawing| console.note(format_args!("drew {}", drawing.display())));
        Ok(())
    };
    // An input's first error is held back, to fail the input if nothing of it can be read.
    let search = |(path, stem): &(&PathBuf, String),
                  progress: Progress,
                  deliver: &mut dyn FnMut(Result<Answer, Error>) -> Result<()>| {
        let mut answers = Frames::open(path)
            .map_err(Failure::input)?
            .map(|frame| finder.answer(frame, path, stem, progress))
            .peekable();
        let first = answers.next().expect("an input has a frame")?;
        match first {
            Err(error) if answers.peek().is_none() => return Err(Failure::Input(error)),
            first => deliver(first)?,
        }
        Ok(answers.try_for_each(|answer| deliver(answer?))?)
    };
    let inputs: Vec<_> = photos.iter().zip(distinct_stems(&photos)).collect();
    // A lone input may be a stream, so each of its answers is printed as soon as it is known.
    let work = |input: &(&PathBuf, String), progress: Progress| {
        let mut held = Vec::new();
        search(input, progress, &mut |answer| match inputs.len() {
            1 => print(input.0, answer),
            _ => {
                held.push(answer);
                Ok(())
            }
        })?;
        Ok(held)
    };
    batch::run("finding", &inputs, watch, work, |(path, _), held| {
        held.into_iter().try_for_each(|answer| print(path, answer))
    })
}

/// The objects that can be found, and the files that were read.
fn load(args: &Args, watch: Watch, seed: u64) -> Result<(Known, Vec<PathBuf>)> {
    let recipe = LADDER.into_iter().find(|(name, _)| args.recipe.as_deref() == Some(name));
    let bytes = args.searching.memory.bytes();
    if !is_gallery(&args.known) {
        ensure!(
            recipe.is_none(),
            "{}: a recipe needs a gallery folder, not an index",
            args.known.display()
        );
        let index = LiveIndex::open_within(&args.known, memory(bytes, None)?)?;
        return Ok((Known::Live(index), vec![args.known.clone()]));
    }
    let gallery = Gallery::list(&[&args.known], None, watch)?.within(bytes);
    let known = match recipe {
        Some((_, recipe)) => Known::Recipe(gallery.by_recipe(recipe, seed, watch)?.into()),
        None => Known::Index(Arc::new(gallery.index(seed, watch)?)),
    };
    Ok((known, gallery.paths().cloned().collect()))
}
