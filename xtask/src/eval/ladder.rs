//! Every recipe of the chapter on the same photos, ending with the default.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;
use vote_core::quantile::median;
use vote_core::{Picture, Stream};
use vote_io::picture;
use vote_jobs::recognize::{Shown, Tally};
use vote_recognize::recipe::{LADDER, Recipe, Recognizer};
use vote_recognize::{Detection, FindParams, Index, IndexParams, Label};

use super::report::Report;
use crate::photos::{self, percent};
use crate::plot::*;
use crate::render::{self, Print};
use crate::{datasets, scenes};

/// The rungs whose detections the report shows.
const EXAMPLES: [&str; 4] = ["augmented", "points", "centers", "poses"];

struct Photo {
    picture: Picture,
    shown: Shown,
    corners: Option<[Point; 4]>,
}

/// The best detection in a photo, and the votes for its centre if it came from a recipe.
struct Verdict {
    detection: Detection,
    center_votes: Vec<Point>,
}

struct Trial {
    verdicts: Vec<Option<Verdict>>,
    build_seconds: f64,
    find_seconds: f64,
    bytes: usize,
}

#[derive(Serialize)]
struct Rung {
    recipe: &'static str,
    /// Of the known objects, those that got the most votes, however few.
    top_1: f64,
    /// With the threshold for unknown.
    #[serde(flatten)]
    named: Tally,
    /// The median of the mean corner error, in percent of the diagonal.
    outline_error: Option<f64>,
    build_seconds: f64,
    milliseconds_a_photo: f64,
    kilobytes_a_picture: f64,
}

/// Every other picture of the gallery is indexed, so about half of the photos are of unknown objects.
pub(super) fn run(data: Option<&Path>, report: &mut Report) -> Result<()> {
    let (gallery, mut photos) = match data {
        Some(root) => real(root)?,
        None => rendered()?,
    };
    let gallery: Vec<(String, Picture)> = gallery.into_iter().step_by(2).collect();
    let default = try_default(&gallery, &photos)?;
    for (photo, verdict) in photos.iter_mut().zip(&default.verdicts) {
        photo.corners = photo.corners.or(verdict.as_ref().map(|verdict| verdict.detection.corners));
    }
    let (mut rungs, mut examples) = (Vec::new(), Vec::new());
    let example = photos
        .iter()
        .position(|photo| gallery.iter().any(|(id, _)| photo.shown.ids.contains(id)))
        .unwrap_or(0);
    for (name, recipe) in LADDER {
        eprintln!("trying {name}");
        let trial = try_recipe(recipe, &gallery, &photos)?;
        rungs.push(score(name, &trial, &gallery, &photos));
        examples.extend(
            EXAMPLES
                .contains(&name)
                .then(|| draw(&photos[example], trial.verdicts[example].as_ref(), name))
                .transpose()?,
        );
    }
    let last = score("default", &default, &gallery, &photos);
    // On real photos its outlines are what the others are measured against.
    rungs.push(Rung { outline_error: last.outline_error.filter(|_| data.is_none()), ..last });

    let header = [
        "recipe",
        "top-1, %",
        "named right, %",
        "unknowns named",
        "outline error, %",
        "build, s",
        "ms a photo",
        "kB a picture",
    ];
    let row = |rung: &Rung| {
        let mut row = vec![
            rung.recipe.to_owned(),
            format!("{:.1}", rung.top_1),
            format!("{:.1}", percent(rung.named.share_found())),
        ];
        row.push(format!("{} of {}", rung.named.unknown_named, rung.named.unknown));
        row.push(rung.outline_error.map_or("-".to_owned(), |error| format!("{error:.1}")));
        row.extend(
            [rung.build_seconds, rung.milliseconds_a_photo, rung.kilobytes_a_picture]
                .map(|value| format!("{value:.1}")),
        );
        row
    };
    let (source, truth) = if data.is_some() {
        ("real", "the default's outline")
    } else {
        ("rendered", "the true outline")
    };
    let text = format!(
        "{} {source} photos, and {} pictures indexed. Top-1 takes the object with the most votes, however few; the next two \
         columns apply the threshold for unknown. Outline error is the median distance from {truth}, as a share of its diagonal.",
        photos.len(),
        gallery.len()
    );
    report.table(
        "The ladder of recipes",
        &text,
        &[header.map(String::from).to_vec()]
            .into_iter()
            .chain(rungs.iter().map(row))
            .collect::<Vec<_>>(),
    );
    report.section("Example detections", "The box from the surviving voters, in green, and where each of them puts the centre, in red.");
    report.figures(examples);
    for Rung { recipe, top_1, named, .. } in &rungs {
        let unnamed = 100.0 - percent(named.share_unknown_named());
        let figures =
            [("top-1", *top_1), ("named", percent(named.share_found())), ("unknown", unnamed)];
        report
            .accuracies
            .extend(figures.map(|(name, percent)| (format!("ladder/{recipe}/{name}"), percent)));
    }
    Ok(report.record("ladder", rungs)?)
}

type Inputs = (Vec<(String, Picture)>, Vec<Photo>);

fn real(root: &Path) -> Result<Inputs> {
    let gallery = photos::list(&root.join("gallery"))?
        .into_par_iter()
        .map(|file| Ok((file.id, picture::read(file.path)?)));
    let photos = photos::of_flat_objects(root)?.into_par_iter().map(|photo| {
        Ok(Photo { picture: picture::read(photo.path)?, shown: photo.shown, corners: None })
    });
    Ok((gallery.collect::<Result<_>>()?, photos.collect::<Result<_>>()?))
}

/// Three photos of each picture of the demo gallery, roughly upright or on its side.
fn rendered() -> Result<Inputs> {
    let gallery = datasets::gallery()?;
    let clutter: Vec<&Picture> = gallery
        .iter()
        .filter(|(id, _)| scenes::CLUTTER.contains(&id.as_str()))
        .map(|(_, picture)| picture)
        .collect();
    let photo = |number: usize| {
        let ((id, picture), stream) = (&gallery[number / 3], &mut Stream::new(1, number as u64));
        let center = [stream.uniform(280.0, 360.0), stream.uniform(210.0, 270.0)];
        let degrees = 8.0 * stream.normal() + if number % 3 == 2 { 90.0 } else { 0.0 };
        let print = Print::placed(picture, center, stream.uniform(300.0, 480.0), degrees, stream);
        let corners = Some(print.corners());
        let scene = render::scene([640, 480], &[print], &clutter, stream);
        Ok(Photo {
            picture: Picture::from_rgb(640, &scene)?,
            shown: Shown { ids: vec![id.clone()], ..Shown::default() },
            corners,
        })
    };
    let photos = (0..3 * gallery.len()).into_par_iter().map(photo).collect::<Result<_>>()?;
    Ok((gallery, photos))
}

fn try_recipe(recipe: Recipe, gallery: &[(String, Picture)], photos: &[Photo]) -> Result<Trial> {
    let start = Instant::now();
    let described = gallery
        .par_iter()
        .map(|(id, picture)| Ok((Label::new(id), recipe.describe(&picture.gray)?)));
    let recognizer = Recognizer::build(recipe, described.collect::<Result<_>>()?, 0)?;
    ask(photos, start, recognizer.size(), |photo| {
        let best = recognizer.find(&photo.gray)?;
        Ok(best.map(|best| Verdict { detection: best.detection, center_votes: best.center_votes }))
    })
}

fn try_default(gallery: &[(String, Picture)], photos: &[Photo]) -> Result<Trial> {
    let (start, mut index) = (Instant::now(), Index::new(IndexParams::default())?);
    index.add(
        gallery
            .par_iter()
            .filter_map(|(id, picture)| Some((Label::new(id), index.describe(picture).ok()?)))
            .collect::<Vec<_>>(),
    )?;
    ask(photos, start, index.to_bytes()?.len(), |photo| {
        let best = index.find(photo, &FindParams::default())?.into_iter().next();
        Ok(best.map(|detection| Verdict { detection, center_votes: Vec::new() }))
    })
}

fn ask(
    photos: &[Photo],
    build_start: Instant,
    bytes: usize,
    find: impl Fn(&Picture) -> Result<Option<Verdict>> + Sync,
) -> Result<Trial> {
    let (build_seconds, start) = (build_start.elapsed().as_secs_f64(), Instant::now());
    let verdicts = photos.par_iter().map(|photo| find(&photo.picture)).collect::<Result<_>>()?;
    Ok(Trial { verdicts, build_seconds, find_seconds: start.elapsed().as_secs_f64(), bytes })
}

fn score(
    recipe: &'static str,
    trial: &Trial,
    gallery: &[(String, Picture)],
    photos: &[Photo],
) -> Rung {
    let is_indexed = |id: &str| gallery.iter().any(|(known, _)| known == id);
    let (mut ranked, mut named, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for (photo, verdict) in photos.iter().zip(&trial.verdicts) {
        let best = verdict.as_ref().map(|verdict| &verdict.detection);
        let tally = |answer: Option<&Detection>| {
            Tally::of(
                &photo.shown,
                answer.map(|best| best.label.id.as_str()).as_slice(),
                &is_indexed,
            )
        };
        named.push(tally(best.filter(|best| best.score >= FindParams::default().min_score)));
        ranked.push(tally(best));
        if tally(best).found > 0
            && let (Some(best), Some(truth)) = (best, photo.corners)
        {
            let gap = |a: Point, b: Point| (a[0] - b[0]).hypot(a[1] - b[1]);
            errors.push(
                25.0 * (0..4).map(|i| gap(best.corners[i], truth[i])).sum::<f64>()
                    / gap(truth[0], truth[2]),
            );
        }
    }
    Rung {
        recipe,
        top_1: percent(ranked.into_iter().sum::<Tally>().share_found()),
        named: named.into_iter().sum(),
        outline_error: median(&mut errors),
        build_seconds: trial.build_seconds,
        milliseconds_a_photo: 1e3 * trial.find_seconds / photos.len() as f64,
        kilobytes_a_picture: trial.bytes as f64 / 1e3 / gallery.len() as f64,
    }
}

fn draw(photo: &Photo, verdict: Option<&Verdict>, name: &str) -> Result<(String, String)> {
    let [width, height] =
        [photo.picture.gray.width(), photo.picture.gray.height()].map(|side| side as f64);
    let mut plot =
        Plot::new([280.0, (280.0 * height / width).round()], [0.0, height], [width, 0.0]);
    plot.backdrop(&photo.picture.gray)?;
    let Some(Verdict { detection, center_votes }) = verdict else {
        return Ok(plot.captioned(format!("{name}: no vote survives.")));
    };
    let [a, b, c, d] = detection.corners;
    plot.dots(center_votes.iter().copied(), 1.2, RED);
    plot.line(&[a, b, c, d, a], 2.0, "#2ee66b");
    Ok(plot.captioned(format!(
        "{name}: {}, from {} voters.",
        detection.label.id,
        center_votes.len()
    )))
}
