use serde_json::Value;
use vote_core::Stream;

use crate::sandbox::*;

/// The shapes in a 240 x 200 picture whose shade at each place is `shade`, with smooth edges.
fn shapes_in(command: &str, shade: impl Fn(f64, f64) -> f64) -> Vec<Value> {
    let pixel = |at: u32| {
        let part = |i: u32| {
            shade(
                f64::from(at % 240) + f64::from(i % 4) / 4.0 - 0.375,
                f64::from(at / 240) + f64::from(i / 4) / 4.0 - 0.375,
            )
        };
        ((0..16).map(part).sum::<f64>() / 16.0) as u8
    };
    let sandbox = Sandbox::new();
    sandbox.write(
        "in.pgm",
        b"P5 240 200 255 ".iter().copied().chain((0..240 * 200).map(pixel)).collect::<Vec<_>>(),
    );
    let kind = command.split(' ').next().unwrap();
    let line = sandbox.json(&format!("hough {command} in.pgm --draw drawn")).remove(0);
    assert!(sandbox.path(&format!("drawn/in.{kind}-votes.jpg")).is_file());
    items(&line[kind]).to_vec()
}

fn ink(is_inked: bool) -> f64 {
    if is_inked { 30.0 } else { 220.0 }
}

#[test]
fn a_filled_rectangle_has_four_lines_that_end_at_its_corners() {
    let rectangle = |x, y| ink((40.0..200.0).contains(&x) && (50.0..150.0).contains(&y));
    let lines = shapes_in("lines", rectangle);
    assert_eq!(lines.len(), 4);
    for end in lines.iter().flat_map(|line| items(&line["ends"])).map(numbers) {
        assert!(
            ((end[0] - 120.0).abs() - 80.0).hypot((end[1] - 100.0).abs() - 50.0) < 4.0,
            "{end:?}"
        );
    }
    assert_eq!(shapes_in("lines --angle -10,0", rectangle).len(), 2);
    assert_eq!(shapes_in("circles", rectangle).len(), 0);
}

#[test]
fn a_stroke_is_one_line_at_any_angle_and_width() {
    for (degrees, r, width) in [
        (0.0, 80.0, 1.0),
        (90.0, -70.0, 3.0),
        (179.8, -90.0, 2.0),
        (40.0, 0.0, 2.0),
        (143.1, -150.0, 6.0),
    ] {
        let (sin, cos) = f64::to_radians(degrees).sin_cos();
        let lines = shapes_in("lines", |x, y| ink((y * cos - x * sin - r).abs() < width / 2.0));
        assert!(
            lines.len() == 1 && (lines[0]["r"].as_f64().unwrap() - f64::abs(r)).abs() < 0.3,
            "{degrees}: {lines:?}"
        );
    }
}

#[test]
fn concentric_circles_on_a_half_pixel_are_found_alike_in_a_mirror() {
    let discs = |x: f64, y: f64| {
        [200.0, 90.0, 250.0, 20.0][(((x - 110.5).hypot(y - 99.5) / 28.0) as usize).min(3)]
    };
    for (circles, x) in [
        (shapes_in("circles", discs), 110.5),
        (shapes_in("circles", |x, y| discs(239.0 - x, y)), 128.5),
    ] {
        assert_eq!(circles.len(), 3);
        for (circle, radius) in circles.iter().zip([84.0, 56.0, 28.0]) {
            assert!(
                furthest(&circle["center"], &[x, 99.5].into()) < 0.05
                    && furthest(&circle["radius"], &radius.into()) < 0.1,
                "{circle}"
            );
        }
    }
    assert_eq!(shapes_in("circles --radius 28,56", discs).len(), 2);
    assert_eq!(shapes_in("lines", discs).len(), 0);
}

#[test]
fn the_coins_are_counted() {
    let sandbox = Sandbox::new();
    sandbox.copy("coins.png", "coins.png");
    assert_eq!(items(&sandbox.json("hough circles coins.png")[0]["circles"]).len(), 24);
}

#[test]
fn a_floor_and_a_ball_are_found_at_map_coordinates() {
    let mut stream = Stream::new(0, 0);
    let mut row = |i: usize| {
        let [x, y, z] = [(); 3].map(|()| stream.uniform(-3.0, 3.0));
        let point = [
            [x, y, -2.0],
            [x, y, z].map(|part| 1.2 * part / (x * x + y * y + z * z).sqrt()),
            [x, y, z],
        ][i % 3];
        let [x, y, z] = point.map(|part| part + 0.01 * stream.normal());
        format!("{} {} {z}\n", x + 5e5, y + 5e6)
    };
    let sandbox = Sandbox::new();
    sandbox.write("in.xyz", (0..15_000).map(&mut row).collect::<String>());
    let planes = &sandbox.json("hough planes in.xyz --draw .")[0]["planes"];
    let spheres = &sandbox.json("hough spheres in.xyz")[0]["spheres"];
    assert!(
        items(planes).len() == 1 && numbers(&planes[0]["normal"])[2].abs() > 0.9999,
        "{planes}"
    );
    assert!(
        items(spheres).len() == 1
            && furthest(&spheres[0]["center"], &[5e5, 5e6, 0.0].into()) < 0.01,
        "{spheres}"
    );
    sandbox.refused("hough lines in.xyz", &["need 2 coordinates", "--columns"]);
}

#[test]
fn a_setting_out_of_range_gives_the_range() {
    let sandbox = Sandbox::new();
    for (arguments, words) in [
        ("lines a.png --max 0", "from 1 to"),
        ("lines a.png --tolerance NaN", "tolerance is NaN, but must be from"),
        ("lines a.png --angle 0,999", "to 360"),
        ("circles a.png --radius 9,3", "from 9.0 to"),
        ("planes a.ply --radius 1,2", "for circles and spheres"),
    ] {
        sandbox.refused(&format!("hough {arguments}"), &[words]);
    }
}
