//! What a caller can rely on from `Sift`.

use std::f32::consts::{FRAC_PI_2, TAU};

use vote_core::Stream;
use vote_features::{Features, GrayImage, Match, Sift, SiftParams, resize};

fn extract(image: &GrayImage) -> Features {
    Sift::new(SiftParams::default()).unwrap().extract(image)
}

fn texture(width: usize, height: usize) -> GrayImage {
    let mut stream = Stream::new(5, 0);
    resize(&GrayImage::from_fn(width / 6, height / 6, |_, _| stream.bits() as u8), width, height)
}

#[test]
fn a_blob_is_found_where_it_is_at_any_size() {
    for (center, sigma) in [
        (64.0, 2.0),
        (64.0, 3.0),
        (64.0, 4.0),
        (64.0, 6.0),
        (64.0, 8.0),
        (64.0, 10.0),
        (63.5, 5.0),
        (60.25, 3.5),
    ] {
        let blob = GrayImage::from_fn(128, 128, |x, y| {
            let distance = (x as f32 - center).hypot(y as f32 - center) / sigma;
            (255.0 * (-0.5 * distance * distance).exp()).round() as u8
        });
        let frame = extract(&blob).frames[0];
        assert!((frame.x - center).hypot(frame.y - center) < 0.05, "{sigma}: {frame:?}");
        assert!((frame.scale / sigma - 0.9).abs() < 0.1, "{sigma}: {frame:?}");
    }
}

#[test]
fn thin_tiny_and_blank_images_have_no_features() {
    let busy = |x: usize, y: usize| ((x * 97 + y * y * 31) % 256) as u8;
    for (width, height) in [(1, 1), (1, 5000), (5000, 1), (2, 40), (8, 8)] {
        assert_eq!(extract(&GrayImage::from_fn(width, height, busy)), Features::default());
    }
    for shade in [0, 77, 255] {
        assert_eq!(extract(&GrayImage::from_fn(200, 150, |_, _| shade)), Features::default());
    }
}

#[test]
fn frames_and_descriptors_follow_a_quarter_turn() {
    let image = texture(240, 180);
    let turned = GrayImage::from_fn(180, 240, |x, y| image.row(179 - x)[y]);
    let (before, after) = (extract(&image), extract(&turned));
    let followed = before.frames.iter().zip(&before.descriptors).filter(|(a, described)| {
        after.frames.iter().zip(&after.descriptors).any(|(b, again)| {
            (b.x - (179.0 - a.y)).hypot(b.y - a.x) < 0.3
                && (b.angle - a.angle - FRAC_PI_2 + 0.1).rem_euclid(TAU) < 0.2
                && described.iter().zip(again).map(|(p, q)| p * q).sum::<f32>() > 0.99
        })
    });
    let (followed, total) = (followed.count(), before.frames.len());
    assert!(total > 300 && followed * 10 > total * 8, "{followed} of {total}");
}

#[test]
fn mirrored_features_are_those_of_the_mirror_image() {
    let image = texture(240, 180);
    let mirror_image = extract(&GrayImage::from_fn(240, 180, |x, y| image.row(y)[239 - x]));
    let matches =
        extract(&image).mirrored(240).matches(&mirror_image, &Default::default()).unwrap();
    let is_same =
        |one: &&Match| one.distance < 0.15 && (one.points[0][0] - one.points[1][0]).abs() < 0.3;
    assert!(matches.iter().filter(is_same).count() * 10 > mirror_image.frames.len() * 8);
}

#[test]
fn threads_and_earlier_pictures_change_nothing() {
    let image = texture(301, 257);
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let alone = on(1).install(|| extract(&image));
    let reused = on(4).install(|| {
        extract(&texture(500, 400));
        extract(&image)
    });
    assert_eq!(alone, reused);
}

#[test]
fn the_strongest_are_kept_and_come_first() {
    let image = texture(240, 180);
    let few =
        Sift::new(SiftParams { max_features: 40, ..Default::default() }).unwrap().extract(&image);
    assert_eq!(few.frames, extract(&image).frames[..40]);
    assert!(few.strengths.is_sorted_by(|a, b| a >= b));
}

#[test]
fn settings_out_of_range_are_refused() {
    assert!(Sift::new(SiftParams { contrast: f32::NAN, ..Default::default() }).is_err());
    assert!(Sift::new(SiftParams { max_features: 0, ..Default::default() }).is_err());
}
