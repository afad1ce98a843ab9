//! Finds parabolas, a shape that the library does not know, among strays.

use vote_core::Stream;
use vote_core::hough::{HoughParams, Scene, Shape, Token, Tokens, detect};

/// y = a x^2 + c
#[derive(Debug, Clone)]
struct Parabola {
    a: f64,
    c: f64,
}

impl Shape<2> for Parabola {
    type Limits = ();
    const SAMPLE: usize = 2;

    fn fit(tokens: &[Token<2>]) -> Option<Self> {
        let total: f64 = tokens.iter().map(|token| token.weight).sum();
        let mean = |of: fn(f64, f64) -> f64| {
            tokens.iter().map(|t| t.weight * of(t.at[0].powi(2), t.at[1])).sum::<f64>() / total
        };
        let (square, y) = (mean(|square, _| square), mean(|_, y| y));
        let a = (mean(|square, y| square * y) - square * y)
            / (mean(|square, _| square * square) - square * square);
        a.is_finite().then_some(Self { a, c: y - a * square })
    }

    fn offset(&self, [x, y]: [f64; 2]) -> (f64, [f64; 2]) {
        let slope = 2.0 * self.a * x;
        let length = slope.hypot(1.0);
        ((y - self.a * x * x - self.c) / length, [-slope / length, 1.0 / length])
    }

    fn key(&self, scene: &Scene<2>) -> [f64; 4] {
        [self.a * scene.radius.powi(2) / 2.0, self.c, 0.0, 0.0]
    }
}

fn main() -> Result<(), vote_core::ParamError> {
    let mut stream = Stream::new(0, 0);
    let mut points: Vec<[f64; 2]> =
        (0..600).map(|_| [(); 2].map(|()| stream.uniform(-1.0, 1.0))).collect();
    points[..150].iter_mut().for_each(|[x, y]| *y = 1.5 * *x * *x - 0.6 + 0.005 * stream.normal());

    let found = detect::<Parabola, 2>(&Tokens::bare(&points), &HoughParams::default())?;
    println!("{:?} from {} tokens", found[0].shape, found[0].inliers.len());
    assert!(found.len() == 1 && (found[0].shape.a - 1.5).abs() < 0.02);
    Ok(())
}
