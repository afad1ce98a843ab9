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
    assert_eq!(rows[0].join(","), "name,x,y,z,dimension,saliency,support,nx,ny,nz,stray,tx,ty,tz");
    assert_eq!(rows[1][4..].join(","), ",,,,,,1,,,");
    assert_eq!(rows[2][..4], ["'=p0", "500000", "5000000.25", "7"]);
    assert!(rows[2..602].iter().all(|row| row[9] == "1" && row[10] == "0"));
    assert!(rows[2..602].iter().filter(|row| row[4] == "2").count() > 570);
    assert_eq!(rows[602][4..].join(","), "0,0,0,,,,1,,,");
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
    sandbox.refused("tensor in.csv -o out.e57", &[".las or .laz"]);
    sandbox.refused("tensor in.csv -o out.csv --viewpoint 1,2", &["viewpoint", "must be 3"]);
    sandbox.refused("tensor in.csv -o out.ply", &["\"name\" holds text"]);
    sandbox.refused("tensor in.csv -o out.csv --sigma NaN", &["sigma is NaN, but must be from"]);
    sandbox.refused("tensor one.xyz -o out.csv", &["one.xyz", "two different points"]);
}

fn column(sandbox: &Sandbox, file: &str, name: &str) -> Vec<String> {
    let rows = rows(sandbox, file);
    let at = rows[0].iter().position(|own| own == name).expect(name);
    rows[1..].iter().map(|row| row[at].clone()).collect()
}

fn floor() -> String {
    (0..400).map(|i| format!("{} {} 7 {i}\n", i % 20, i / 20)).collect()
}

#[test]
fn normals_face_the_given_viewpoint_or_the_files_own() {
    let sandbox = Sandbox::new();
    let header = "VERSION 0.7\nFIELDS x y z i\nSIZE 4 4 4 4\nTYPE F F F U\nCOUNT 1 1 1 1\nWIDTH 400\nHEIGHT 1\n\
                  VIEWPOINT 1 1 0 1 0 0 0\nPOINTS 400\nDATA ascii\n";
    sandbox.write("in.pcd", header.to_owned() + &floor());
    for (option, nz) in [("", "-1"), (" --viewpoint -3,0,9", "1")] {
        sandbox.ok(&format!("tensor in.pcd -o out.csv{option}"));
        assert_eq!(column(&sandbox, "out.csv", "nz"), [nz; 400]);
    }
}

#[test]
fn a_viewpoint_shows_up_a_veil() {
    let sandbox = Sandbox::new();
    let pixel = |at: i32| {
        let (u, v) = (f64::from(at % 60 - 30), f64::from(at / 60 - 30));
        let depth = 1.0 + ((u + 0.3 * v) / 3.0).clamp(0.0, 1.0);
        format!("{} {} {depth}\n", u * depth / 200.0, v * depth / 200.0)
    };
    sandbox.write("in.xyz", (0..3600).map(pixel).collect::<String>());
    sandbox.ok("tensor in.xyz -o out.csv --viewpoint 0,0,0 --denoise");
    let depths = column(&sandbox, "out.csv", "z");
    let solid = depths.iter().filter(|depth| ["1", "2"].contains(&depth.as_str())).count();
    assert!(solid > 3400 && depths.len() - solid < 30, "{solid} of {}", depths.len());
}

#[test]
fn a_curve_gets_its_tangent() {
    let sandbox = Sandbox::new();
    sandbox.write("in.xyz", (0..50).map(|i| format!("1 {i} 2\n")).collect::<String>());
    sandbox.ok("tensor in.xyz -o out.csv");
    assert!(column(&sandbox, "out.csv", "ty").iter().all(|ty| ty.trim_start_matches('-') == "1"));
}

#[test]
fn strays_can_be_marked_in_las() {
    let sandbox = Sandbox::new();
    sandbox.write("in.xyz", floor() + "nan nan nan 0\n5 5 90 0\n");
    assert!(sandbox.ok("tensor in.xyz -o marked.laz --mark-noise").out.contains("401 of 402"));
    sandbox.ok("tensor marked.laz -o out.csv");
    assert_eq!(column(&sandbox, "out.csv", "classification").concat(), "1".repeat(400) + "7");
}

#[test]
fn a_pipe_reads_as_the_file_does() {
    let sandbox = Sandbox::new();
    sandbox.write("in.xyz", floor());
    sandbox.ok("tensor in.xyz -o file.csv");
    let mut command = sandbox.command("tensor - -o piped.csv --format xyz");
    let input = std::fs::File::open(sandbox.path("in.xyz")).unwrap();
    assert!(command.stdin(input).output().unwrap().status.success());
    assert_eq!(sandbox.read("piped.csv"), sandbox.read("file.csv"));
}

#[test]
fn columns_that_only_pass_through_stay_as_typed() {
    let sandbox = Sandbox::new();
    let passing = "\"1,2\",-12%,555 123 456,192.168.100.101,NA";
    let rows = (0..50).map(|at| format!("18.{:03},1{}.125,5.000,{passing}\n", 948 - at, at % 7));
    sandbox.write("in.csv", "x,y,z,a,b,c,d,e\n".to_owned() + &String::from_iter(rows));
    sandbox.ok("tensor in.csv -o out.csv");
    let written = String::from_utf8(sandbox.read("out.csv")).unwrap();
    assert!(written.contains(&format!("\n18.948,10.125,5.000,{passing},")), "{written}");
}
