//! The generalised Hough transform, on tokens.
#![cfg(feature = "hough")]

use vote_core::Stream;
use vote_core::hough::Token;
use vote_core::hough::generalised::{Electorate, Template};

/// The edges of a lopsided blob, about a pixel apart.
fn blob(center: [f64; 2], angle: f64) -> Vec<Token<2>> {
    let at = |step: f64| {
        let around = std::f64::consts::TAU * step / 90.0;
        let radius = 9.0 + 2.5 * (2.0 * around).sin() + 2.0 * (3.0 * around + 1.0).cos();
        [center[0] + radius * (around + angle).cos(), center[1] + radius * (around + angle).sin()]
    };
    let token = |step: f64| {
        let (before, after) = (at(step - 0.1), at(step + 0.1));
        Token {
            at: at(step),
            normal: Some([after[1] - before[1], before[0] - after[0]]),
            weight: 1.0,
        }
    };
    (0..90).map(|step| token(step.into())).collect()
}

#[test]
fn a_shape_is_placed_anywhere_among_clutter_and_on_any_level() {
    let (template, mut stream) =
        (Template::new(&[&blob([0.0; 2], 0.0)]).unwrap(), Stream::new(0, 0));
    // Some are on the borders of tiles.
    for center in [[20.0, 20.0], [127.5, 31.5], [128.0, 96.0], [300.7, 170.2], [383.0, 64.4]] {
        let angle = stream.uniform(0.2, 6.0);
        let mut clutter = || {
            let mut stray = |_| {
                let at = [stream.uniform(0.0, 400.0), stream.uniform(0.0, 200.0)];
                Token {
                    at,
                    normal: Some([stream.uniform(-1.0, 1.0), stream.uniform(-1.0, 1.0)]),
                    weight: 1.0,
                }
            };
            Vec::from_iter((0..3000).map(&mut stray))
        };
        let levels = [clutter(), [clutter(), blob(center, angle)].concat()];
        let best = Electorate::new(levels).unwrap().vote(&[&template])[0];
        let miss = (best.center[0] - center[0]).hypot(best.center[1] - center[1]);
        assert!(best.level == 1 && miss < 2.0 && (best.angle - angle).abs() < 0.2, "{best:?}");
    }
}

#[test]
fn what_cannot_vote_is_refused_or_passed_over() {
    assert!(Template::new(&[]).is_err());
    assert!(Template::new(&[&blob([0.0; 2], 0.0)[..3]]).is_err());
    assert!(Template::new(&[&blob([40.0, 0.0], 0.0)]).is_err());
    assert!(Electorate::new([blob([-20.0, 50.0], 0.0)]).is_err());
    let template = Template::new(&[&blob([0.0; 2], 0.0)]).unwrap();
    let bare = Vec::from_iter(
        blob([50.0; 2], 0.0).into_iter().map(|token| Token { normal: None, ..token }),
    );
    assert_eq!(Electorate::new([bare, Vec::new()]).unwrap().vote(&[&template]), []);
}
