//! Pages of prose, forms that are filled in, and buttons that differ only in colour.

use vote_core::{Picture, Stream};

use super::camera::{PHOTO, in_turn, painted, photo_of, set_of};
use super::ink::Ink;
use crate::labelled::LabelledSet;

const PAGE: [usize; 2] = [700, 990];
const PAGE_PHOTO: [u32; 2] = [900, 1100];
const BUTTON: [usize; 2] = [200, 56];
const BUTTON_COLOURS: [[f32; 3]; 4] =
    [[40.0, 90.0, 210.0], [200.0, 50.0, 60.0], [40.0, 150.0, 80.0], [210.0, 130.0, 20.0]];
const SCREEN: [f32; 3] = [240.0, 241.0, 243.0];

fn on_paper(ink: &Ink) -> Picture {
    ink.printed([25.0; 3], |_, _| [246.0; 3])
}

/// They share their alphabet and their line spacing. Half are letters from one template, which share
/// their head and two lines in three.
pub(super) fn prose(seed: u64) -> LabelledSet {
    let page = |number: u64| {
        let (mut ink, is_letter) = (Ink::new(PAGE), number >= 6);
        if is_letter {
            ink.words([60.0, 60.0], 400.0, 22.0, &mut Stream::new(seed, 99));
        }
        for line in 0..34u8 {
            let is_own = !is_letter || (12..24).contains(&line);
            let mut stream = Stream::new(
                seed,
                1000 + 100 * u64::from(line) + if is_own { 1 + number } else { 0 },
            );
            let length = stream.uniform(530.0, 580.0) as f32;
            ink.words([60.0, 110.0 + 24.0 * f32::from(line)], length, 8.5, &mut stream);
        }
        on_paper(&ink)
    };
    let pages: Vec<_> = (0..12).map(page).collect();
    let set = set_of("prose", &pages, seed, in_turn(pages.len(), 2), |pages, number, stream| {
        photo_of(PAGE_PHOTO, &pages[number % pages.len()], stream)
    });
    LabelledSet { is_series: true, ..set }
}

/// Answer sheets of several layouts.
pub(super) fn forms(seed: u64) -> LabelledSet {
    const LAYOUTS: usize = 8;
    let blanks: Vec<_> = (0..LAYOUTS).map(|layout| answer_sheet(seed, layout, None)).collect();
    set_of("forms", &blanks, seed, in_turn(LAYOUTS, 2), move |_, number, stream| {
        let filled = answer_sheet(seed, number % LAYOUTS, Some(stream));
        photo_of(PAGE_PHOTO, &filled, stream)
    })
}

/// A title above numbered rows of bubbles. With `answers`, one bubble in each row is filled.
fn answer_sheet(seed: u64, layout: usize, mut answers: Option<&mut Stream>) -> Picture {
    let (mut ink, mut stream) = (Ink::new(PAGE), Stream::new(seed, 200 + layout as u64));
    let (blocks, choices, rows) = (2 + layout % 2, 4 + layout / 2 % 2, 18 + 2 * layout);
    ink.words([60.0, 70.0], stream.uniform(200.0, 450.0) as f32, 18.0, &mut stream);
    ink.line([60.0, 110.0], [640.0, 110.0], 0.7);
    for question in 0..blocks * rows {
        let x = 60.0 + 590.0 * (question / rows) as f32 / blocks as f32;
        let y = 160.0 + 780.0 * (question % rows) as f32 / rows as f32;
        ink.letter(question / 10, [x, y + 4.0], 8.0);
        ink.letter(question % 10, [x + 8.0, y + 4.0], 8.0);
        let picked = answers.as_mut().map(|answers| answers.below(choices));
        for choice in 0..choices {
            let middle = [x + 42.0 + 27.0 * choice as f32, y];
            ink.ring(middle, 8.5);
            ink.letter(2 * choice, [middle[0] - 2.0, y + 3.0], 6.0);
            if picked == Some(choice) {
                ink.line(middle, middle, 8.5);
            }
        }
    }
    on_paper(&ink)
}

/// Cards that differ in a few of their symbols, as a nine and a ten do.
pub(super) fn tiles(seed: u64) -> LabelledSet {
    const PLACES: usize = 20;
    let tile = |number: usize| {
        let mut ink = Ink::new([300, 400]);
        ink.words([20.0, 34.0], 260.0, 12.0, &mut Stream::new(seed, 400));
        let odd_ones = Stream::new(seed, 401 + number as u64).sample(PLACES, 2);
        for place in 0..PLACES {
            let at = [32.0 + 66.0 * (place % 4) as f32, 100.0 + 66.0 * (place / 4) as f32];
            match odd_ones.iter().position(|&odd| odd == place) {
                None => ink.letter(3 + place % 3, at, 34.0),
                Some(0) => ink.letter(16 + number % 3, at, 34.0),
                Some(_) => {}
            }
        }
        on_paper(&ink)
    };
    let tiles: Vec<_> = (0..12).map(tile).collect();
    let set = set_of("tiles", &tiles, seed, in_turn(tiles.len(), 3), |tiles, number, stream| {
        photo_of(PHOTO, &tiles[number % tiles.len()], stream)
    });
    LabelledSet { is_series: true, ..set }
}

/// Three labels in each of four colours, copied exactly to a screen.
pub(super) fn buttons(seed: u64) -> LabelledSet {
    let button = |number: usize| {
        let mut ink = Ink::new(BUTTON);
        ink.words([28.0, 34.0], 150.0, 12.0, &mut Stream::new(seed, 300 + number as u64 % 3));
        ink.printed([255.0; 3], |x, y| {
            let is_inside = (4..BUTTON[0] - 4).contains(&x) && (4..BUTTON[1] - 4).contains(&y);
            if is_inside { BUTTON_COLOURS[number / 3] } else { SCREEN }
        })
    };
    let buttons: Vec<_> = (0..3 * BUTTON_COLOURS.len()).map(button).collect();
    let set =
        set_of("buttons", &buttons, seed, in_turn(buttons.len(), 1), |buttons, number, stream| {
            let [left, top] = [stream.below(600), stream.below(500)];
            Ok(painted([800, 600], |x, y| {
                let is_on_it =
                    (left..left + BUTTON[0]).contains(&x) && (top..top + BUTTON[1]).contains(&y);
                if is_on_it {
                    buttons[number].rgb_at((x - left) as f32, (y - top) as f32)
                } else {
                    SCREEN
                }
            }))
        });
    LabelledSet { is_series: true, ..set }
}
