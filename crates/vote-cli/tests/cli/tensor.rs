use crate::sandbox::*;

fn rows(sandbox: &Sandbox, name: &str) -> Vec<Vec<String>> {
    let text = String::from_utf8(sandbox.read(name)).unwrap();
    text.lines().map(|line| line.split(',').map(str::to_owned).collect()).collect()
}

/// An exact grid at map coordinates, half of it twice, with a row of NaN and a stray.
fn survey() -> Sandbox {
    let row = |i: usize| format!("=p{i},{},{}.25,7\n", 500_000 + i % 20, 5_000_000 + i % 400 / 20);
    let sandbox = Sandbox::new();
    let grid: String = (0..600).map(row).collect();
    sandbox
        .write("in.csv", format!("name,x,y,z\nlost,NaN,NaN,NaN\n{grid}bird,500005,5000005,90\n"));
    sandbox
}

#[test]
fn rows_stay_in_place_with_their_columns_and_get_right_normals() {
    let sandbox = survey();
    sandbox.ok("tensor in.csv -o out.csv --draw .");
    let rows = rows(&sandbox, "out.csv");
    assert_eq!(rows[0].join(","), "name,x,y,z,dimension,saliency,support,nx,ny,nz");
    assert_eq!(rows[1][4..].concat(), "");
    assert_eq!(rows[2][..4], ["'=p0", "500000", "5000000.25", "7"]);
    assert!(rows[2..602].iter().all(|row| row[9].trim_start_matches('-') == "1"));
    assert!(rows[2..602].iter().filter(|row| row[4] == "2").count() > 570);
    assert_eq!(rows[602][4..].join(","), "0,0,0,,,");
    assert!(sandbox.path("in.tensor.jpg").is_file());
}

#[test]
fn denoising_drops_the_stray_and_keeps_the_grid() {
    let sandbox = survey();
    sandbox.ok("tensor in.csv -o out.csv --denoise");
    let rows = rows(&sandbox, "out.csv");
    assert!(rows.len() > 590 && rows[1..].iter().all(|row| row[3] == "7"), "{}", rows.len());
}

#[test]
fn bad_requests_are_refused() {
    let sandbox = survey();
    sandbox.write("one.xyz", "1 2 3\n1 2 3\n");
    sandbox.refused("tensor in.csv -o in.csv", &["both an input and the output"]);
    sandbox.refused("tensor in.csv -o out.las", &[".csv or .ply"]);
    sandbox.refused("tensor in.csv -o out.ply", &["\"name\" holds text"]);
    sandbox.refused("tensor in.csv -o out.csv --sigma NaN", &["sigma is NaN, but must be from"]);
    sandbox.refused("tensor one.xyz -o out.csv", &["one.xyz", "two different points"]);
}
