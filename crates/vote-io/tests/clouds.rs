//! Point clouds in each format.
#![cfg(all(feature = "las", feature = "pcd", feature = "ply"))]

use vote_io::cloud::Cloud;
use vote_io::table::TableError;

const POINTS: [[f64; 3]; 2] = [[1.5, -2.0, 3.25], [4.0, 5.5, -6.0]];
const TEXT: &str = "1.5 -2 3.25\n4 5.5 -6\n";

fn read(name: &str, bytes: &[u8]) -> Result<Cloud, TableError> {
    Cloud::parse(bytes, name, &[], &Default::default())
}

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

fn las(compressed: bool) -> Vec<u8> {
    let mut builder = las::Builder::from((1, 2));
    builder.point_format.is_compressed = compressed;
    let mut writer =
        las::Writer::new(std::io::Cursor::new(Vec::new()), builder.into_header().unwrap()).unwrap();
    POINTS.into_iter().for_each(|[x, y, z]| {
        writer.write_point(las::Point { x, y, z, ..Default::default() }).unwrap()
    });
    writer.into_inner().unwrap().into_inner()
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
        ("text.pcd", pcd("ascii", TEXT.as_bytes())),
        ("coloured.xyz", TEXT.replace('\n', " 255 0 9\n").into()),
        ("mesh.obj", "# a\nv 1.5 -2 3.25\nvn 0 0 1\nv 4 5.5 -6 1\nf 1 2 1\n".into()),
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
