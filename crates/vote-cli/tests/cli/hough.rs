use serde_json::{Value, json};
use vote_core::Stream;

use crate::sandbox::*;

/// The samples of a 240 x 200 picture whose shade at each place is `shade`, with smooth edges.
fn drawn(shade: impl Fn(f64, f64) -> f64) -> impl Iterator<Item = f64> {
    (0..240 * 200).map(move |at: u32| {
        let part = |i: u32| {
            shade(
                f64::from(at % 240) + f64::from(i % 4) / 4.0 - 0.375,
                f64::from(at / 240) + f64::from(i / 4) / 4.0 - 0.375,
            )
        };
        (0..16).map(part).sum::<f64>() / 16.0
    })
}

fn with_picture(header: &str, samples: impl Iterator<Item = u8>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in.pgm", header.bytes().chain(samples).collect::<Vec<_>>());
    sandbox
}

fn with_drawn(shade: impl Fn(f64, f64) -> f64) -> Sandbox {
    with_picture("P5 240 200 255 ", drawn(shade).map(|shade| shade as u8))
}

fn circles_in(sandbox: &Sandbox) -> Vec<Value> {
    items(&sandbox.json("hough circles in.pgm")[0]["circles"]).to_vec()
}

/// The shapes in a [`drawn`] picture.
fn shapes_in(command: &str, shade: impl Fn(f64, f64) -> f64) -> Vec<Value> {
    let sandbox = with_drawn(shade);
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

/// Whether a place is within `radius` of the middle of its square, in a grid of this `pitch`.
fn is_on_dot(x: f64, y: f64, pitch: f64, radius: f64) -> bool {
    (x.rem_euclid(pitch) - pitch / 2.0).hypot(y.rem_euclid(pitch) - pitch / 2.0) < radius
}

#[test]
fn all_of_many_small_discs_are_counted_unless_a_limit_is_given() {
    let sandbox = with_drawn(|x, y| ink(is_on_dot(x, y, 19.9, 3.0)));
    let circles = circles_in(&sandbox);
    assert_eq!(circles.len(), 120);
    assert!(circles.iter().all(|circle| furthest(&circle["radius"], &3.0.into()) < 0.4));

    let all = sandbox.ok("hough circles in.pgm");
    assert!(all.out.ends_with("120 circles in all\n") && !all.err.contains("--max"));
    let some = sandbox.ok("hough circles in.pgm --max 7 --csv");
    assert!(some.err.contains("stopped at --max 7"), "{}", some.err);
    assert!(some.out.starts_with("input,shape,x,y,radius,votes,") && some.out.lines().count() == 8);
}

#[test]
fn small_discs_are_found_in_a_large_picture() {
    let shade = |at: u32| ink(is_on_dot(f64::from(at % 3000), f64::from(at / 3000), 500.0, 5.2));
    let sandbox = with_picture("P5 3000 2000 255 ", (0..6_000_000).map(|at| shade(at) as u8));
    assert_eq!(circles_in(&sandbox).len(), 24);
}

#[test]
fn small_discs_that_overlap_are_counted_and_small_squares_are_not() {
    let pairs = |x, y| ink(is_on_dot(x - 4.5, y, 40.0, 6.0) || is_on_dot(x + 4.5, y, 40.0, 6.0));
    assert_eq!(shapes_in("circles", pairs).len(), 60);
    let squares = |x: f64, y: f64| ink((x + 25.0) % 40.0 < 12.0 && (y + 25.0) % 40.0 < 12.0);
    assert_eq!(shapes_in("circles", squares).len(), 0);
    assert_eq!(shapes_in("ellipses", squares).len(), 0);
}

#[test]
fn blurred_cells_that_overlap_and_are_out_of_round_are_each_found_once() {
    let centers = [[55.0, 60.0], [115.0, 75.0], [175.0, 135.0]];
    let cover = |x: f64, y: f64, [left, top]: [f64; 2]| {
        let angle = (y - top).atan2(x - left);
        let radius = 38.0 + 3.0 * (2.0 * angle + left).cos() + 1.5 * (3.0 * angle).sin();
        ((radius - (x - left).hypot(y - top)) / 6.0 + 0.5).clamp(0.0, 1.0)
    };
    let cells =
        |x, y| 190.0 - 40.0 * centers.map(|at| cover(x, y, at)).into_iter().fold(0.0, f64::max);
    let found = shapes_in("circles --radius 28,50", cells);
    let is_found =
        |at: [f64; 2]| found.iter().any(|cell| furthest(&cell["center"], &at.into()) < 9.0);
    assert!(found.len() == 3 && centers.into_iter().all(is_found), "{found:?}");
}

#[test]
fn discs_are_found_by_colour_alone_and_in_deep_files() {
    let discs = || drawn(|x, y| f64::from(is_on_dot(x, y, 80.0, 15.0)));
    let red_on_green =
        |red: f64| [60.0 + 160.0 * red, 142.0 - 82.0 * red, 60.0].map(|part| part as u8);
    let sandbox = with_picture("P6 240 200 255 ", discs().flat_map(red_on_green));
    let whole = |circles: Vec<Value>| {
        circles.iter().filter(|one| numbers(&one["center"])[1] < 150.0).count()
    };
    assert_eq!(whole(circles_in(&sandbox)), 6);
    for top in [1023.0, 4095.0] {
        let deep = |ink: f64| ((top * (0.5 - 0.2 * ink)) as u16).to_be_bytes();
        let sandbox = with_picture("P5 240 200 65535 ", discs().flat_map(deep));
        assert_eq!(whole(circles_in(&sandbox)), 6, "up to {top}");
    }
}

#[test]
fn patterns_that_fill_the_picture_are_not_taken_for_noise() {
    let paper = |x: f64, y: f64| ink((x + 6.5) % 12.0 < 1.0 || (y + 6.5) % 12.0 < 1.0);
    assert_eq!(shapes_in("lines", paper).len(), 20 + 17);
    let sheet = (0..600 * 480).map(|at: u32| paper(f64::from(at % 600), f64::from(at / 600)) as u8);
    let sheet = with_picture("P5 600 480 255 ", sheet);
    assert_eq!(sheet.json("hough lines in.pgm")[0]["count"], 50 + 40);
    let rings = shapes_in("circles", |x, y| ink((x - 120.0).hypot(y - 100.0) % 12.0 > 10.0));
    let radii: Vec<f64> = rings.iter().flat_map(|ring| numbers(&ring["radius"])).collect();
    let is_found =
        |ring: u32| radii.iter().any(|radius| (radius - f64::from(12 * ring - 1)).abs() < 0.3);
    assert!((1..=8).all(is_found), "{radii:?}");
}

#[test]
fn noise_has_no_shapes() {
    let mut stream = Stream::new(0, 0);
    let sandbox = with_picture("P5 240 200 255 ", (0..240 * 200).map(|_| stream.below(256) as u8));
    for kind in ["lines", "segments", "circles", "ellipses"] {
        assert_eq!(sandbox.json(&format!("hough {kind} in.pgm"))[0]["count"], 0, "{kind}");
    }
    let csv = sandbox.ok("hough circles in.pgm --csv").out;
    assert_eq!(csv.lines().nth(1), Some("in.pgm,,,,,,,"));
}

#[test]
fn rings_that_merge_in_a_shrunk_picture_are_found_once() {
    let is_on = |x: f64, y: f64, radius: f64| ((x - 120.0).hypot(y - 100.0) - radius).abs() < 1.0;
    assert_eq!(shapes_in("circles", |x, y| ink(is_on(x, y, 60.0) || is_on(x, y, 70.0))).len(), 2);
}

#[test]
fn smooth_noise_is_not_taken_for_a_pattern() {
    let mut stream = Stream::new(0, 0);
    let mut wave = |_| [0.12 * stream.normal(), 0.12 * stream.normal(), stream.uniform(0.0, 6.3)];
    let waves: Vec<[f64; 3]> = (0..60).map(&mut wave).collect();
    let shade = |at: u32| {
        let (x, y) = (f64::from(at % 600), f64::from(at / 600));
        128.0 + 5.0 * waves.iter().map(|[u, v, phase]| (u * x + v * y + phase).sin()).sum::<f64>()
    };
    let sandbox = with_picture("P5 600 480 255 ", (0..600 * 480).map(|at| shade(at) as u8));
    assert_eq!(circles_in(&sandbox), [] as [Value; 0]);
}

#[test]
fn an_ellipse_is_measured_though_a_bar_hides_a_part() {
    let (sin, cos) = 30f64.to_radians().sin_cos();
    let slanted = |x: f64, y: f64| {
        let (x, y) = (x - 120.0, y - 100.0);
        let is_inside = ((x * cos + y * sin) / 80.0).hypot((y * cos - x * sin) / 35.0) < 1.0;
        if (10.0..35.0).contains(&x) { 120.0 } else { ink(is_inside) }
    };
    let [ellipse] = &shapes_in("ellipses", slanted)[..] else { panic!("not one ellipse") };
    let measured = json!([ellipse["center"], ellipse["radii"], ellipse["angle"]]);
    assert!(furthest(&measured, &json!([120, 100, 80, 35, 30])) < 0.3, "{ellipse}");
    assert_eq!(shapes_in("ellipses --radius 30,60", slanted).len(), 0);
}

#[test]
fn segments_stop_at_a_door_and_go_on_across_a_wall() {
    let plan = |x: f64, y: f64| {
        let is_level = (y - 60.0).abs() < 1.5
            && [20.0..110.0, 140.0..220.0].iter().any(|wall| wall.contains(&x));
        ink(is_level || (x - 60.0).abs() < 1.5 && (20.0..170.0).contains(&y))
    };
    let segments = shapes_in("segments", plan);
    assert_eq!(segments.len(), 3);
    for (segment, ends) in
        segments.iter().zip([[60, 20, 60, 170], [20, 60, 110, 60], [140, 60, 220, 60]])
    {
        assert!(furthest(&segment["ends"], &ends.into()) < 2.0, "{segment}");
    }
    let table = with_drawn(plan).ok("hough segments in.pgm --angle 80,100").out;
    assert!(table.starts_with("in.pgm: 1 segment\n") && table.contains("90.00°"), "{table}");
}

#[test]
fn the_dashes_of_a_lane_stay_apart() {
    let dashes =
        shapes_in("segments", |x, y| ink((y - 100.0).abs() < 2.0 && (x + 40.0) % 48.0 < 30.0));
    assert!(
        dashes.len() == 5 && dashes.iter().all(|dash| furthest(&dash["length"], &30.into()) < 4.0)
    );
}

#[test]
fn each_kind_has_a_csv_column_for_each_number() {
    let sandbox = with_drawn(|x, y| ink((x - 150.0).hypot(y - 100.0) < 40.0 || x < 50.0));
    for kind in ["lines", "segments", "circles", "ellipses"] {
        assert_has_whole_rows(&sandbox.ok(&format!("hough {kind} in.pgm --csv")).out);
    }
    sandbox.refused("hough circles in.pgm -o out.csv", &["-o is for points"]);
}

#[track_caller]
fn assert_has_whole_rows(csv: &str) {
    let [header, row] = csv.lines().collect::<Vec<_>>()[..] else { panic!("{csv}") };
    let numbers: Vec<f64> = row.split(',').skip(1).map(|cell| cell.parse().unwrap()).collect();
    assert_eq!(header.split(',').count(), 1 + numbers.len());
    // Only `votes`, the third from the end, is a large whole number.
    assert!(
        numbers[numbers.len() - 3] > 100.0 && numbers[numbers.len() - 3].fract() == 0.0,
        "{csv}"
    );
}

#[test]
fn points_come_back_with_their_shape() {
    let mut stream = Stream::new(0, 0);
    let mut row = |number: usize| {
        let (sin, cos) = stream.uniform(0.0, 3.0).sin_cos();
        let along = stream.uniform(0.0, 2.0);
        let point = if number < 800 { [0.2 * cos, 0.2 * sin, along] } else { [cos, -1.0, along] };
        let [x, y, z] = point.map(|part| part + 0.002 * stream.normal());
        format!("{x},{y},{z},p{number}\n")
    };
    let sandbox = Sandbox::new();
    sandbox
        .write("in.csv", "x,y,z,name\n".to_owned() + &(0..1600).map(&mut row).collect::<String>());
    assert_has_whole_rows(&sandbox.ok("hough planes in.csv --csv").out);
    assert_has_whole_rows(&sandbox.ok("hough cylinders in.csv --csv -o out.csv --draw .").out);
    let written = String::from_utf8(sandbox.read("out.csv")).unwrap();
    let rows: Vec<&str> = written.lines().collect();
    assert!(rows[0] == "x,y,z,name,shape" && rows[1600].ends_with(",p1599,0"));
    let on_pipe = |rows: &[&str]| rows.iter().filter(|row| row.ends_with(",1")).count();
    assert!(on_pipe(&rows[1..=800]) > 780 && on_pipe(&rows[801..]) == 0);
    sandbox.refused("hough cylinders in.csv -o in.csv", &["both an input and the output"]);
}

#[test]
fn the_drawn_votes_are_those_that_were_cast() {
    let sandbox = with_drawn(|x, y| ink((x - 120.0).hypot(y - 100.0) < 40.0));
    let brightest = |options: &str| {
        sandbox.ok(&format!("hough circles in.pgm --draw .{options}"));
        let votes = vote_jobs::picture::read(sandbox.path("in.circles-votes.jpg")).unwrap().gray;
        let (at, &shade) = votes.pixels().iter().enumerate().max_by_key(|pixel| pixel.1).unwrap();
        let (x, y) = (at % votes.width(), at / votes.width());
        (x.abs_diff(votes.width() / 2).max(y.abs_diff(votes.height() / 2)), shade)
    };
    let (from_middle, shade) = brightest("");
    assert!(from_middle < 40 && shade > 200, "{from_middle}, {shade}");
    assert!(brightest(" --radius 900,990").1 < 40);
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
    sandbox.refused("hough ellipses in.xyz", &["need 2 coordinates", "--columns"]);
}

/// A wire from the origin along x, and a level ring of radius 1 above it.
fn wire_and_ring() -> String {
    let mut stream = Stream::new(0, 0);
    let row = |number: usize| {
        let along = stream.uniform(0.0, 6.3);
        let point = [[along, 0.0, 0.0], [along.cos(), along.sin(), 3.0]][number % 2];
        let [x, y, z] = point.map(|part| part + 0.003 * stream.normal());
        format!("{x} {y} {z}\n")
    };
    (0..1000).map(row).collect()
}

#[test]
fn lines_and_circles_are_found_in_space() {
    let sandbox = with_drawn(|x, _| ink(x < 50.0));
    sandbox.write("in.xyz", wire_and_ring());
    let lines = &sandbox.json("hough lines in.xyz --draw .")[0]["lines"];
    assert!(items(lines).len() == 1 && furthest(&lines[0]["length"], &6.3.into()) < 0.1, "{lines}");
    let rings = &sandbox.json("hough circles in.xyz --draw .")[0]["circles"];
    let is_placed = furthest(&rings[0]["center"], &[0.0, 0.0, 3.0].into()) < 0.01;
    assert!(items(rings).len() == 1 && is_placed, "{rings}");
    for kind in ["lines", "circles"] {
        assert_has_whole_rows(&sandbox.ok(&format!("hough {kind} in.xyz --csv")).out);
    }
    sandbox.refused("hough lines in.xyz --angle 0,9", &["in the plane", "--columns"]);
    assert_eq!(sandbox.json("hough lines in.pgm in.xyz").len(), 2);
    assert!(sandbox.run("hough lines in.pgm in.xyz --csv").err.contains("different columns"));
}

#[test]
fn the_format_can_be_named() {
    let sandbox = Sandbox::new();
    let point = |at: u16| [f32::from(at % 40), f32::from(at / 40), -2.0, 0.5];
    sandbox
        .write("frame", (0..1200).flat_map(point).flat_map(f32::to_le_bytes).collect::<Vec<_>>());
    let floor = &sandbox.json("hough planes frame --format bin")[0]["planes"][0];
    assert!(furthest(&floor["area"], &(39 * 29).into()) < 1.0, "{floor}");
    assert_eq!(items(&floor["outline"]).len(), 4);
    assert!(!sandbox.ok("hough planes frame --format bin").out.contains("outline"));
}

#[test]
fn a_setting_out_of_range_gives_the_range() {
    let sandbox = Sandbox::new();
    for (arguments, words) in [
        ("lines a.png --max 0", "--max is 0, but must be at least 1"),
        ("lines a.png --tolerance NaN", "tolerance is NaN, but must be from"),
        ("lines a.png --angle 0,999", "to 360"),
        ("circles a.png --radius 9,3", "from 9.0 to"),
        ("planes a.ply --radius 1,2", "for circles, ellipses, spheres and cylinders"),
        ("circles a.png --angle 1,2", "for lines and segments"),
        ("planes a.ply -o b.txt", "must end in .csv"),
        ("planes a.ply b.ply -o c.csv", "one input"),
    ] {
        sandbox.refused(&format!("hough {arguments}"), &[words]);
    }
}

#[test]
fn an_axis_called_weight_is_no_weight() {
    let sandbox = Sandbox::new();
    let rows = (0..100).map(|at| format!("{},{}\n", 150 + at, 50 + at));
    sandbox.write("people.csv", "Height,Weight\n".to_owned() + &String::from_iter(rows));
    assert_eq!(sandbox.json("hough lines people.csv")[0]["lines"][0]["votes"], 100.0);
}

#[test]
fn only_straight_shapes_are_sought_among_degrees() {
    let sandbox = Sandbox::new();
    let row = |i: i32| format!("{},{}\n", 10.0 + f64::from(i) / 64.0, 60.0 + f64::from(i) / 128.0);
    sandbox.write("in.csv", "lon,lat\n".to_owned() + &(0..100).map(row).collect::<String>());
    for shapes in ["circles", "ellipses"] {
        let run = sandbox.run(&format!("hough {shapes} in.csv"));
        assert!(run.err.contains("degrees"), "{}", run.err);
    }
    assert_eq!(sandbox.json("hough lines in.csv")[0]["count"], 1);
}

#[test]
fn a_sphere_with_heights_in_feet_is_round() {
    let sandbox = Sandbox::new();
    let point = |i: i32| {
        let up = (f64::from(i) + 0.5) / 500.0 - 1.0;
        let (sin, cos) = (2.399_963 * f64::from(i)).sin_cos();
        let across = 5.0 * (1.0 - up * up).sqrt();
        format!("{} {} {}\n", across * cos, across * sin, (20.0 + 5.0 * up) / 0.3048)
    };
    let header = "ply\nformat ascii 1.0\ncomment vote units: xy 1 z 0.3048\nelement vertex 1000\n\
                  property double x\nproperty double y\nproperty double z\nend_header\n";
    sandbox.write("in.ply", header.to_owned() + &(0..1000).map(point).collect::<String>());
    sandbox.ok("tensor in.ply -o in.las");
    let run = sandbox.ok("hough spheres in.las --json");
    let sphere = &run.lines()[0]["spheres"][0];
    assert!((sphere["radius"].as_f64().unwrap() - 5.0).abs() < 0.01, "{sphere}");
    assert!(run.err.contains("times 0.3048"), "{}", run.err);
}
