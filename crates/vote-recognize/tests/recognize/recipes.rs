use vote_recognize::recipe::{Censor, LADDER, LeafVote, Recipe, Recognizer, TokenKind};
use vote_recognize::{GrayImage, Homography, Label};

use crate::covers::*;

fn recognizer(recipe: Recipe) -> Recognizer {
    let pictures = (0..4).map(|seed| {
        (Label::new(seed.to_string()), recipe.describe(&picture(&art(seed)).gray).unwrap())
    });
    Recognizer::build(recipe, pictures.collect(), 0).unwrap()
}

#[test]
fn the_rungs_name_a_plain_view() {
    // The cover fills half of the photo, as the patches assume.
    let view =
        photo(&[(&art(2), Homography([[1.7, 0.0, 110.0], [0.0, 1.7, 10.0], [0.0, 0.0, 1.0]]))]);
    // Large leaves and augmented patches are too weak to be sure of, even here.
    for (name, recipe) in
        LADDER.into_iter().filter(|(_, recipe)| recipe.leaf_size < 100 && !recipe.augmented)
    {
        let recognizer = recognizer(recipe);
        let named = recognizer.find(&view.gray).unwrap().unwrap().detection.label.id;
        // A margin discards so many votes that it may name the wrong cover.
        if !matches!(recipe.vote, LeafVote::Margin(_)) {
            assert_eq!(named, "2", "{name}");
        }
        assert_eq!(recognizer.find(&GrayImage::from_fn(1, 300, |_, _| 9)).unwrap(), None, "{name}");
    }
}

#[test]
fn agreeing_voters_give_the_box_of_a_turned_cover() {
    let truth = Homography([[0.0, -1.7, 410.0], [1.7, 0.0, 50.0], [0.0, 0.0, 1.0]]);
    let (view, (_, poses)) = (photo(&[(&art(1), truth)]), LADDER[LADDER.len() - 1]);
    for recipe in [
        poses,
        Recipe { censor: Censor::Center, ..poses },
        Recipe { tokens: TokenKind::Corners, ..poses },
        Recipe { tokens: TokenKind::Patches, augmented: true, ..poses },
    ] {
        let found = recognizer(recipe).find(&view.gray).unwrap().unwrap().detection;
        let [x, y] = truth.apply([74.5, 99.5]);
        assert!(
            found.label.id == "1" && (found.center[0] - x).hypot(found.center[1] - y) < 10.0,
            "{recipe:?} {found:?}"
        );
        assert!(
            (found.angle - 90.0).abs() < 6.0 && (found.scale - 1.7).abs() < 0.2,
            "{recipe:?} {found:?}"
        );
    }
}
