//! Reading each format, and writing what viewers can open.

use vote_io::cloud::{Cloud, CloudFormat};

use crate::{POINTS, csv, las, numbers, read, through, written};

const TEXT: &str = "1.5 -2 3.25\n4 5.5 -6\n";

fn packed<const N: usize>(pack: impl Fn(f64) -> [u8; N]) -> Vec<u8> {
    POINTS.as_flattened().iter().flat_map(|&value| pack(value)).collect()
}

fn ply(format: &str, kind: &str, line_end: &str, body: &[u8]) -> Vec<u8> {
    let header = format!(
        "ply\nformat {format} 1.0\ncomment made by a test\nelement vertex 2\nproperty {kind} x\nproperty {kind} y\n\
         property {kind} z\nelement face 0\nproperty list uchar int vertex_indices\nend_header\n"
    );
    [header.replace('\n', line_end).as_bytes(), body].concat()
}

fn pcd(encoding: &str, body: &[u8]) -> Vec<u8> {
    let header = format!(
        "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 2\nHEIGHT 1\n\
         VIEWPOINT 0 0 0 1 0 0 0\nPOINTS 2\nDATA {encoding}\n"
    );
    [header.as_bytes(), body].concat()
}

fn binary_files() -> Vec<(&'static str, Vec<u8>)> {
    let floats = packed(|value| (value as f32).to_le_bytes());
    let by_column: Vec<u8> =
        [0, 3, 1, 4, 2, 5].into_iter().flat_map(|at| floats[4 * at..][..4].to_vec()).collect();
    // One literal run of LZF.
    let compressed = [&[25, 0, 0, 0, 24, 0, 0, 0, 23], &by_column[..]].concat();
    vec![
        ("little.ply", ply("binary_little_endian", "float", "\r\n", &floats)),
        ("big.PLY", ply("binary_big_endian", "double", "\n", &packed(f64::to_be_bytes))),
        ("binary.pcd", pcd("binary", &floats)),
        ("compressed.pcd", pcd("binary_compressed", &compressed)),
        ("a.las", las(false)),
        ("a.laz", las(true)),
    ]
}

#[test]
fn every_format_gives_the_same_points() {
    let mut files = binary_files();
    files.extend([
        ("text.ply", ply("ascii", "float", "\r\n", TEXT.replace('\n', "\r\n").as_bytes())),
        ("spaced.ply", ply("ascii", "float", " \n", TEXT.as_bytes())),
        ("text.pcd", pcd("ascii", TEXT.as_bytes())),
        ("coloured.xyz", TEXT.replace('\n', " 255 0 9\n").into()),
        ("mesh.obj", "# a\nv 1.5 -2 3.25\nvn 0 0 1\nv 4 5.5 -6 1\nf 1 2 1\n".into()),
        ("piped", "mtllib a.mtl\nv 1.5 -2 3.25\nv 4 5.5 -6\n".into()),
        ("counted.xyz", format!("2\r\n{TEXT}").into()),
        ("compare.asc", format!("//X Y Z\n2\n{TEXT}").into()),
        ("scans.pts", "1\n1.5 -2 3.25 -916 1 2 3\n1\n4 5.5 -6 -700 4 5 6\n".into()),
        (
            "frame.bin",
            [1.5f32, -2.0, 3.25, 0.5, 4.0, 5.5, -6.0, 0.0]
                .into_iter()
                .flat_map(f32::to_le_bytes)
                .collect(),
        ),
        ("table.csv", "name;Z;X;Y\na;3,25;1,5;-2\nb;-6;4;5,5\n".into()),
    ]);
    for (name, bytes) in files {
        assert_eq!(
            read(name, &bytes).expect(name).points().values(),
            POINTS.as_flattened(),
            "{name}"
        );
    }
}

#[test]
fn padding_is_passed_over_and_colours_are_unpacked() {
    let header = |encoding| {
        format!(
            "VERSION 0.7\nFIELDS x y _ rgb ring\nSIZE 4 8 1 4 2\nTYPE F F U U I\nCOUNT 1 1 2 1 1\nWIDTH 1\n\
             HEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 1\nDATA {encoding}\n"
        )
    };
    let values = [&1.5f32.to_le_bytes()[..], &2.5f64.to_le_bytes(), &[9, 9, 3, 2, 1, 0, 255, 255]];
    let binary = [header("binary").as_bytes(), &values.concat()].concat();
    for bytes in [binary, (header("ascii") + "1.5 2.5 9 9 66051 -1\n").into()] {
        let (cloud, mut csv) = (read("a.pcd", &bytes).unwrap(), Vec::new());
        cloud.write_csv(&[0], &mut csv).unwrap();
        assert_eq!(csv, b"x,y,red,green,blue,ring\n1.5,2.5,1,2,3,-1\n");
    }
}

#[test]
fn a_cut_file_is_an_error_or_still_whole() {
    for (name, bytes) in binary_files() {
        for length in 4..bytes.len() {
            let points = read(name, &bytes[..length]).map(|cloud| cloud.points().values().to_vec());
            assert!(
                points.is_err() || points.unwrap() == POINTS.as_flattened(),
                "{name} at {length}"
            );
        }
    }
}

#[test]
fn map_coordinates_and_other_columns_are_written_back_without_loss() {
    let mut cloud =
        read("a.csv", b"x,y,z,nx\n512762.4501234567,5403711.594812345,355.1,7\n,NaN,2,8\n")
            .unwrap();
    cloud.push("nx", |point| point as f64 / 3.0);
    let (mut csv, mut ply) = (Vec::new(), Vec::new());
    cloud.write_csv(&[0, 1], &mut csv).unwrap();
    cloud.write_ply(&[0, 1], &mut ply).unwrap();
    for again in [read("b.csv", &csv).unwrap(), read("b.ply", &ply).unwrap()] {
        assert_eq!(again.points().row(0), [512762.4501234567, 5403711.594812345, 355.1]);
        assert!(again.points().row(1)[0].is_nan());
        assert_eq!(again.table().names().collect::<Vec<_>>(), ["x", "y", "z", "input_nx", "nx"]);
        assert_eq!(
            [3, 4].map(|column| again.table().numbers(column).unwrap()),
            [[7.0, 8.0], [0.0, 1.0 / 3.0]]
        );
    }
}

#[test]
fn damaged_files_give_an_error_or_points_but_never_a_panic() {
    let mut files = binary_files();
    files.extend([
        ("text.ply", ply("ascii", "float", "\n", TEXT.as_bytes())),
        ("text.pcd", pcd("ascii", TEXT.as_bytes())),
    ]);
    let mut stream = vote_core::Stream::new(0, 0);
    for (name, whole) in files {
        let damaged = |_: &u32| {
            let mut bytes = whole.clone();
            bytes[stream.below(whole.len())] = [stream.bits() as u8, 0, 255, b'9'][stream.below(4)];
            read(name, &bytes).is_err()
        };
        assert!((0..1500).filter(damaged).count() > 50, "{name}");
    }
}

#[test]
fn ply_is_read_as_pcl_and_cloudcompare_write_it() {
    let bytes = b"ply\nformat ascii 1.0\ncomment Cr\xe9\xe9\nelement vertex 2\nproperty float x\nproperty float y\n\
        property list uchar int near\nproperty float z\nproperty float scalar_Roughness_(0.5)\nelement face 0\n\
        element camera 1\nproperty float view_px\nproperty float view_py\nproperty float view_pz\nend_header\n\
        1. .5 2 7 8 3 1\nnan nan 0 -nan(ind) 2\n4 5 6\n";
    let cloud = read("a.ply", bytes).unwrap();
    assert_eq!(csv(&cloud), "x,y,z,scalar_Roughness_(0.5)\n1,0.5,3,1\n,,,2\n");
    assert_eq!(cloud.viewpoint(), Some([4.0, 5.0, 6.0]));
}

#[test]
fn a_grid_of_heights_gives_a_point_for_each_cell() {
    let grid =
        "NCOLS 2\nNROWS 2\nXLLCORNER 10\nYLLCORNER 20\nCELLSIZE 2\nNODATA_VALUE -1\n5 6\n-1 8\n";
    assert_eq!(
        csv(&read("a.asc", grid.as_bytes()).unwrap()),
        "x,y,z\n11,23,5\n13,23,6\n11,21,\n13,21,8\n"
    );
}

#[test]
fn formats_that_are_not_read_are_named() {
    let files: [(&[u8], &str); 4] = [
        (b"ASTM-E57\0\0", "E57"),
        (b"2\n3\n0 0 0\n1 0 0\n", "PTX"),
        (b"II*\0\0\0", "TIFF"),
        (&[1; 32], "KITTI"),
    ];
    for (bytes, format) in files {
        assert!(read("a.bin", bytes).unwrap_err().to_string().contains(format), "{format}");
    }
}

#[test]
fn ids_and_stamps_come_back_as_they_were() {
    let text = "x,y,z,tag\n1,2,3,007\n4,5,6,\n7,8,9,9007199254740993\n";
    assert_eq!(csv(&read("a.csv", text.as_bytes()).unwrap()), text);

    let text = "x,y,z,t\n1,2,3,1700000000123456789\n4,5,6,18446744073709551615\n";
    let cloud = through(&read("a.csv", text.as_bytes()).unwrap(), CloudFormat::Pcd);
    assert_eq!(csv(&cloud), text);
    assert!(csv(&through(&cloud, CloudFormat::Laz)).contains(",1700000000123456789\n"));
    let halves = "x,y,z,t_high,t_low\n1,2,3,395812094,1032178965\n4,5,6,4294967295,4294967295\n";
    assert_eq!(csv(&through(&cloud, CloudFormat::Ply)), halves);
}

#[test]
fn colours_of_any_range_reach_viewers_as_bytes() {
    for colours in ["1,0.2,0", "255,51,0", "65535,13107,0"] {
        let cloud = read("a.csv", format!("x,y,z,R,G,B\n1,2,3,{colours}\n").as_bytes()).unwrap();
        for format in [CloudFormat::Ply, CloudFormat::Pcd] {
            assert_eq!(csv(&through(&cloud, format)), "x,y,z,red,green,blue\n1,2,3,255,51,0\n");
        }
        assert_eq!(numbers(&through(&cloud, CloudFormat::Las), "green"), [13107.0]);
    }
}

#[test]
fn a_first_row_of_nan_is_a_point() {
    assert_eq!(csv(&read("a.xyz", b"nan nan nan\n1 2 3\n").unwrap()), "x,y,z\n,,\n1,2,3\n");
}

fn header_line(cloud: &Cloud, start: &str) -> String {
    let bytes = written(cloud, CloudFormat::Pcd);
    String::from_utf8_lossy(&bytes).lines().find(|line| line.starts_with(start)).unwrap().into()
}

/// 20 x 20 level points, `step` apart, from `corner`.
fn lattice(header: &str, corner: [f64; 2], step: f64) -> Cloud {
    let row = |i: i32| {
        let [x, y] = [i / 20, i % 20].map(|steps| step * f64::from(steps));
        format!("{},{},0.1\n", corner[0] + x, corner[1] + y)
    };
    read("a.csv", format!("{header}\n{}", (0..400).map(row).collect::<String>()).as_bytes())
        .unwrap()
}

#[test]
fn the_standard_fields_of_pcd_are_floats() {
    let text = "x,y,z,nx,ny,nz,intensity,time\n0.1,2,3,0,0.6,0.8,7,0.1\n4,5,6,0,0,1,9,0.2\n";
    let cloud = read("a.csv", text.as_bytes()).unwrap();
    assert_eq!(
        header_line(&cloud, "FIELDS"),
        "FIELDS x y z normal_x normal_y normal_z intensity time"
    );
    assert_eq!(header_line(&cloud, "SIZE"), "SIZE 4 4 4 4 4 4 4 8");
    assert_eq!(header_line(&cloud, "TYPE"), "TYPE F F F F F F F F");
}

#[test]
fn pcd_is_refused_where_floats_would_blur_the_points() {
    for (header, corner, step, is_held) in [
        ("x,y,z", [10.1, 20.1], 0.001, true),
        ("x,y,z", [500_000.0, 5_000_000.0], 1.0, true),
        ("x,y,z", [500_000.1, 5_000_000.1], 100.0, true),
        ("x,y,z", [500_000.1, 5_000_000.1], 1.0, false),
        ("x,y,z", [1e40, 0.0], 1e39, false),
        ("lon,lat,alt", [-123.1, 45.1], 1e-5, false),
        ("lon,lat,alt", [-123.1, 45.1], 0.01, true),
    ] {
        let cloud = lattice(header, corner, step);
        match cloud.check(CloudFormat::Pcd) {
            Ok(()) => {
                assert!(is_held, "{corner:?} by {step}");
                assert_eq!(
                    through(&cloud, CloudFormat::Pcd).is_geographic(),
                    cloud.is_geographic()
                );
            }
            Err(error) => assert!(!is_held && error.to_string().contains("PLY, LAS"), "{error}"),
        }
    }
}

#[test]
fn viewers_find_x_y_and_z_whatever_the_coordinates_were_called() {
    for (text, axes, shown) in [
        ("0.5,2,3\n", "", "x,y,z\n0.5,2,3\n"),
        ("Easting,Northing,Elevation\n0.5,2,3\n", "", "x,y,z\n0.5,2,3\n"),
        ("Easting,Northing\n0.5,2\n", "", "x,y,z\n0.5,2,0\n"),
        ("r,g,b\n0.5,0.25,1\n", "", "x,y,z\n0.5,0.25,1\n"),
        ("a,b,c,d\n0.5,2,3,4\n", "", "x,y,z,d\n0.5,2,3,4\n"),
        ("x,a,b\n0.5,2,3\n", "a,b", "input_x,x,y,z\n0.5,2,3,0\n"),
        ("x,y,z,r,g,b\n1,2,3,0.5,0.25,1\n", "r,g,b", "x,y,z,r,g,b\n1,2,3,0.5,0.25,1\n"),
    ] {
        let axes: Vec<String> = axes.split_terminator(',').map(Into::into).collect();
        let cloud = Cloud::parse(text.as_bytes(), "a.csv", &axes, &Default::default()).unwrap();
        for format in [CloudFormat::Ply, CloudFormat::Pcd] {
            assert_eq!(csv(&through(&cloud, format)), shown, "{format:?}");
        }
    }
}
