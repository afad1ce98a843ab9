//! Cards that share a frame: alone, in fans, and folded round a box.

use vote_core::{Picture, Stream};
use vote_recognize::Homography;

use super::camera::{PHOTO, colour_at, in_turn, painted, photo, photo_of, set_of};
use crate::labelled::{LabelledSet, Lazy, lazy};
use crate::render::Print;

/// It has detail up to its edges. A window that opened on a blank sky would pass for something lying on the card.
const FRAME: &str = "petra";
const CARD: [usize; 2] = [240, 336];
/// The cards of a fan are this many after the first.
const HAND: [usize; 3] = [0, 3, 7];

/// Each picture in a window of one frame, taking up two fifths of the card.
pub(super) fn cards(gallery: &[(String, Picture)]) -> Vec<Picture> {
    let frame = &gallery.iter().find(|(id, _)| id == FRAME).expect("it is in the gallery").1;
    let card = |art: &Picture| {
        painted(CARD, |x, y| {
            let (x, y) = (x as f32 / CARD[0] as f32, y as f32 / CARD[1] as f32);
            let (u, v) = ((x - 0.1) / 0.8, (y - 0.12) / 0.5);
            let is_in_window = (0.0..1.0).contains(&u) && (0.0..1.0).contains(&v);
            if is_in_window { colour_at(art, u, v) } else { colour_at(frame, x, y) }
        })
    };
    gallery.iter().filter(|(id, _)| id != FRAME).map(|(_, art)| card(art)).collect()
}

/// Photo number `number` of a `scan`.
pub(crate) fn photographed(scan: Lazy, number: u64) -> Lazy {
    lazy(move || photo_of([960, 720], &scan()?, &mut Stream::new(0, number)))
}

pub(super) fn alone(cards: &[Picture], seed: u64) -> LabelledSet {
    let shoot = |cards: &[Picture], number: usize, stream: &mut Stream| {
        photo_of(PHOTO, &cards[number % cards.len()], stream)
    };
    LabelledSet { is_series: true, ..set_of("series", cards, seed, in_turn(cards.len(), 2), shoot) }
}

/// The lower two of three show about half.
pub(super) fn fans(cards: &[Picture], seed: u64) -> LabelledSet {
    let count = cards.len();
    let hand = move |first: usize| HAND.map(|step| (first + step) % count);
    set_of(
        "fans",
        cards,
        seed,
        (0..count).map(|first| hand(first).into()),
        move |cards, first, stream| {
            let lay = |(card, place): (usize, f64)| {
                Print::placed(
                    &cards[card],
                    [320.0 + 130.0 * place, 240.0],
                    380.0,
                    4.0 * place,
                    stream,
                )
            };
            let prints: Vec<_> = hand(first).into_iter().zip([-1.0, 0.0, 1.0]).map(lay).collect();
            photo(PHOTO, &prints, stream)
        },
    )
}

/// The right third of each is on a face that falls away.
pub(super) fn boxes(cards: &[Picture], seed: u64) -> LabelledSet {
    const FOLD: usize = 160;
    set_of("boxes", cards, seed, in_turn(cards.len(), 1), |cards, number, stream| {
        let card = &cards[number];
        let [front, side] = [0..FOLD, FOLD..CARD[0]].map(|columns| {
            painted([columns.len(), CARD[1]], |x, y| {
                card.rgb_at((columns.start + x) as f32, y as f32)
            })
        });
        let pose =
            Print::placed(card, [320.0, 240.0], 380.0, stream.uniform(-15.0, 15.0), stream).pose;
        let bend = Homography([
            [stream.uniform(0.5, 0.8), 0.0, FOLD as f64],
            [stream.uniform(-0.5, -0.2), 1.0, 0.0],
            [0.0, 0.0, 1.0],
        ]);
        let faces =
            [Print { picture: &front, pose }, Print { picture: &side, pose: bend.then(&pose) }];
        photo(PHOTO, &faces, stream)
    })
}
