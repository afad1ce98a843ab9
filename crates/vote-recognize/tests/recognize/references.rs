//! Finding the object in its reference.

use vote_recognize::{Error, FindParams, GrayImage, Index, IndexParams, Label, Picture};

use crate::covers::*;

fn alone(reference: &Picture) -> Result<Index, Error> {
    let mut index = Index::new(IndexParams::default())?;
    index.add(vec![(Label::new("it"), index.describe(reference)?)])?;
    Ok(index)
}

#[test]
fn the_outline_leaves_out_a_blank_margin() {
    let cover = art(1);
    let shade = |at: usize| match (at % 350, at / 350) {
        (x @ 100..250, y @ 20..220) => cover[(y - 20) * WIDTH + x - 100],
        _ => [255; 3],
    };
    let reference =
        Picture::from_rgb(350, &(0..350 * 240).flat_map(shade).collect::<Vec<_>>()).unwrap();
    let found = alone(&reference).unwrap().find(&picture(&cover), &FindParams::default()).unwrap();
    let is_on_cover = |&[x, y]: &[f64; 2]| (-6.0..156.0).contains(&x) && (-6.0..206.0).contains(&y);
    assert!(
        found[0].outline.iter().all(is_on_cover) && found[0].corners[0][0] < -95.0,
        "{found:?}"
    );
}

#[test]
fn a_cut_out_is_found_on_light_and_on_dark() {
    let ink: Vec<u8> = art(1).iter().map(|pixel| if pixel[0] > 128 { 255 } else { 0 }).collect();
    let logo: Vec<u8> = ink.iter().flat_map(|&alpha| [250, 140, 60, alpha]).collect();
    let index = alone(&Picture::from_rgba(WIDTH, &logo).unwrap()).unwrap();
    for paper in [[250; 3], [20; 3]] {
        let printed =
            ink.iter().map(|&alpha| if alpha > 0 { [250, 140, 60] } else { paper }).collect();
        assert_eq!(ids_in(&index, &photo_of(&printed)), ["it"], "on {paper:?}");
    }
}

#[test]
fn a_bullseye_is_findable_and_a_straight_edge_is_not() {
    let ring = |x: usize, y: usize| {
        if (x as f32 - 200.0).hypot(y as f32 - 200.0) % 28.0 < 14.0 { 20 } else { 235 }
    };
    let index = numbered(0..0);
    assert!(index.describe(&GrayImage::from_fn(400, 400, ring).into()).unwrap().is_findable());
    let halves = GrayImage::from_fn(90, 90, |x, _| if x < 45 { 20 } else { 235 });
    assert!(!index.describe(&halves.into()).unwrap().is_findable());
    assert!(index.describe(&picture(&art(1))).unwrap().is_findable());
}

#[test]
fn a_crop_is_upright_and_face_on() {
    let photo = photo(&[(&art(1), pose([420.0, 60.0], 1.2, 80.0))]);
    let crop = numbered(1..2).find(&photo, &FindParams::default()).unwrap()[0].crop(&photo);
    let [found, truth] =
        [crop, picture(&art(1))].map(|picture| vote_features::resize(&picture.gray, 15, 20));
    let is_near = |(&found, &truth): (&u8, &u8)| {
        (f32::from(found) - (20.0 + 0.6 * f32::from(truth))).abs() < 8.0
    };
    assert!(found.pixels().iter().zip(truth.pixels()).all(is_near));
}
