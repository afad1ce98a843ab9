//! The right name or none, among cards that share a frame: alone, in fans, and folded round a box.

use anyhow::Result;
use rayon::prelude::*;
use vote_core::{Picture, Stream};
use vote_recognize::{FindParams, Homography, Index, IndexParams, Label};

use super::report::Report;
use crate::datasets;
use crate::render::{self, Print};

/// It has detail up to its edges. A window that opened on a blank sky would pass for something lying on the card.
const FRAME: &str = "petra";
const CARD: [usize; 2] = [240, 336];
const PHOTO: [u32; 2] = [640, 480];

pub(super) fn run(report: &mut Report) -> Result<()> {
    let gallery = datasets::gallery()?;
    let frame = &gallery.iter().find(|(id, _)| id == FRAME).expect("it is in the gallery").1;
    let cards = gallery.iter().filter(|(id, _)| id != FRAME).map(|(_, art)| card(frame, art));
    let cards: Vec<Picture> = cards.collect::<Result<_>>()?;
    let (known, unknown) = cards.split_at(cards.len() / 2);
    let (series, lone) = (index_of(known)?, index_of(&known[..1])?);

    // The percentage of the photos of `cards` for which `index` gives just the names that `shoot` expects.
    let rate = |index: &Index, cards: &[Picture], shoot: &Shoot| {
        let is_right = |number: usize| {
            let (photo, mut expected) =
                shoot(cards, number % cards.len(), &mut Stream::new(2, number as u64))?;
            let found = index.find(&photo, &FindParams::default())?;
            let mut found: Vec<usize> =
                found.iter().map(|found| found.label.id.parse()).collect::<Result<_, _>>()?;
            found.sort_unstable();
            expected.sort_unstable();
            Ok(usize::from(found == expected))
        };
        let right = (0..2 * cards.len()).into_par_iter().map(is_right).sum::<Result<usize>>()?;
        anyhow::Ok(50.0 * right as f64 / cards.len() as f64)
    };
    let stranger: &Shoot =
        &|cards, number, stream| Ok((alone(cards, number, stream)?.0, Vec::new()));
    let rates = [
        ("known", rate(&series, known, &alone)?),
        ("unknown", rate(&series, unknown, stranger)?),
        ("unknown, with one indexed", rate(&lone, unknown, stranger)?),
        ("fan", rate(&series, known, &fan)?),
        ("box", rate(&series, known, &folded)?),
    ];
    let rows = rates.iter().map(|(name, rate)| vec![name.to_string(), format!("{rate:.1}")]);
    let text = format!(
        "{} cards in one frame are indexed. A photo is right if it gets all its names and no other.",
        known.len()
    );
    report.table(
        "Look-alikes",
        &text,
        &[vec!["card".to_owned(), "photos right, %".to_owned()]]
            .into_iter()
            .chain(rows)
            .collect::<Vec<_>>(),
    );
    report.accuracies.extend(rates.map(|(name, rate)| (format!("look-alikes/{name}"), rate)));
    Ok(report.record("look_alikes", rates)?)
}

/// Makes a photo that shows one of some cards, and lists all that it shows.
type Shoot = dyn Fn(&[Picture], usize, &mut Stream) -> Result<(Picture, Vec<usize>)> + Sync;

fn alone(cards: &[Picture], number: usize, stream: &mut Stream) -> Result<(Picture, Vec<usize>)> {
    let (length, degrees) = (stream.uniform(300.0, 420.0), stream.uniform(-30.0, 30.0));
    let print = Print::placed(&cards[number], [320.0, 240.0], length, degrees, stream);
    Ok((photo(&[print], stream)?, vec![number]))
}

/// The lower two of three show about half.
fn fan(cards: &[Picture], number: usize, stream: &mut Stream) -> Result<(Picture, Vec<usize>)> {
    let hand = [0, 3, 7].map(|step| (number + step) % cards.len());
    let prints = [0u8, 1, 2].map(|at| {
        let place = f64::from(at) - 1.0;
        Print::placed(
            &cards[hand[usize::from(at)]],
            [320.0 + 130.0 * place, 240.0],
            380.0,
            4.0 * place,
            stream,
        )
    });
    Ok((photo(&prints, stream)?, hand.to_vec()))
}

/// Its right third is on a face that falls away.
fn folded(cards: &[Picture], number: usize, stream: &mut Stream) -> Result<(Picture, Vec<usize>)> {
    const FOLD: usize = 160;
    let faces = [0..FOLD, FOLD..CARD[0]].map(|columns| {
        let pixels = (0..CARD[1]).flat_map(|y| columns.clone().map(move |x| (x as f32, y as f32)));
        let rgb: Vec<u8> =
            pixels.flat_map(|(x, y)| cards[number].rgb_at(x, y).map(|shade| shade as u8)).collect();
        Picture::from_rgb(columns.len(), &rgb)
    });
    let [front, side] = faces;
    let (front, side) = (front?, side?);
    let pose =
        Print::placed(&cards[number], [320.0, 240.0], 380.0, stream.uniform(-15.0, 15.0), stream)
            .pose;
    let bend = Homography([
        [stream.uniform(0.5, 0.8), 0.0, FOLD as f64],
        [stream.uniform(-0.5, -0.2), 1.0, 0.0],
        [0.0, 0.0, 1.0],
    ]);
    let prints =
        [Print { picture: &front, pose }, Print { picture: &side, pose: bend.then(&pose) }];
    Ok((photo(&prints, stream)?, vec![number]))
}

fn photo(prints: &[Print], stream: &mut Stream) -> Result<Picture> {
    Ok(Picture::from_rgb(PHOTO[0] as usize, &render::scene(PHOTO, prints, &[], stream))?)
}

/// `art` in a window of `frame`, taking up two fifths of the card.
fn card(frame: &Picture, art: &Picture) -> Result<Picture> {
    let at = |picture: &Picture, x: f32, y: f32| {
        picture.rgb_at(x * picture.gray.width() as f32, y * picture.gray.height() as f32)
    };
    let pixel = |number: usize| {
        let (x, y) = (
            (number % CARD[0]) as f32 / CARD[0] as f32,
            (number / CARD[0]) as f32 / CARD[1] as f32,
        );
        let (u, v) = ((x - 0.1) / 0.8, (y - 0.12) / 0.5);
        let is_in_window = (0.0..1.0).contains(&u) && (0.0..1.0).contains(&v);
        if is_in_window { at(art, u, v) } else { at(frame, x, y) }.map(|shade| shade as u8)
    };
    Ok(Picture::from_rgb(CARD[0], &(0..CARD[0] * CARD[1]).flat_map(pixel).collect::<Vec<_>>())?)
}

fn index_of(cards: &[Picture]) -> Result<Index> {
    let mut index = Index::new(IndexParams::default())?;
    let described = cards
        .par_iter()
        .enumerate()
        .map(|(number, card)| Ok((Label::new(number.to_string()), index.describe(card)?)));
    index.add(described.collect::<Result<Vec<_>>>()?)?;
    Ok(index)
}
