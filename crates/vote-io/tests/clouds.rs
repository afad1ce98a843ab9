//! Point clouds in each format.
#![cfg(all(feature = "las", feature = "pcd", feature = "ply"))]

use vote_io::cloud::{Cloud, CloudFormat};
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
    las_with(compressed, Vec::new())
}

fn las_with(compressed: bool, records: Vec<las::Vlr>) -> Vec<u8> {
    let mut builder = las::Builder::from((1, 2));
    builder.vlrs = records;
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

fn written(cloud: &Cloud, format: CloudFormat) -> Vec<u8> {
    let (rows, mut bytes): (Vec<usize>, _) = ((0..cloud.points().len()).collect(), Vec::new());
    cloud.write(format, &rows, &mut bytes).unwrap();
    bytes
}

fn csv(cloud: &Cloud) -> String {
    String::from_utf8(written(cloud, CloudFormat::Csv)).unwrap()
}

fn through(cloud: &Cloud, format: CloudFormat) -> Cloud {
    read("again", &written(cloud, format)).unwrap()
}

fn numbers(cloud: &Cloud, name: &str) -> Vec<f64> {
    cloud.table().numbers(cloud.table().column(name).unwrap()).unwrap()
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

fn record(user: &str, record_id: u16, data: Vec<u8>) -> las::Vlr {
    las::Vlr { user_id: user.into(), record_id, description: String::new(), data }
}

/// Two points of class 12, with a near-infrared of 0 and 9, and a scaled extra dimension.
fn survey(format: u8, system: &str) -> Vec<u8> {
    let mut descriptor = vec![0; 192];
    descriptor[2..10].copy_from_slice(b"\x04\x08Height");
    descriptor[112..120].copy_from_slice(&0.25f64.to_le_bytes());
    let mut builder = las::Builder::from((1, 4));
    builder.point_format =
        las::point::Format { extra_bytes: 3, ..las::point::Format::new(format).unwrap() };
    builder.vlrs.push(record("LASF_Spec", 4, descriptor));
    builder.evlrs =
        vec![record("other", 1, vec![1]), record("LASF_Projection", 2112, system.into())];
    let header = builder.into_header().unwrap();
    let length = usize::from(header.point_format().len());
    let mut bytes = vec![0; 2 * length];
    for (point, record) in (0..).zip(bytes.chunks_mut(length)) {
        record[0] = 100 * point;
        record[length - 5] = 9 * point;
        record[length - 3] = 50;
        record[if format < 6 { 15 } else { 16 }] = 12;
    }
    let points = las::PointDataBuilder::new().for_header(&header).build_from_bytes(bytes).unwrap();
    let mut writer = las::Writer::new(std::io::Cursor::new(Vec::new()), header).unwrap();
    writer.write_points(&points).unwrap();
    writer.into_inner().unwrap().into_inner()
}

#[test]
fn las_comes_back_whole_with_added_columns_and_marked_noise() {
    const SYSTEM: &str = "PROJCS[\"a\",GEOGCS[\"b\"]]";
    for (point_format, format) in
        [(8, CloudFormat::Las), (8, CloudFormat::Laz), (3, CloudFormat::Laz)]
    {
        let mut cloud = read("a.las", &survey(point_format, SYSTEM)).unwrap();
        assert_eq!(numbers(&cloud, if point_format == 8 { "nir" } else { "blue" }), [0.0, 9.0]);
        assert_eq!(
            [numbers(&cloud, "classification"), numbers(&cloud, "Height")],
            [[12.0; 2], [12.5; 2]]
        );
        cloud.push_floats("Height", |point| point as f32);
        cloud.mark_noise(|point| point == 1).unwrap();
        let again = through(&cloud, format);
        assert_eq!(csv(&again), csv(&cloud));
        assert_eq!(
            [numbers(&again, "classification"), numbers(&again, "input_Height")],
            [[12.0, 7.0], [12.5; 2]]
        );
        assert!(written(&again, format).ends_with(SYSTEM.as_bytes()) && !again.is_geographic());
    }
}

#[test]
fn other_clouds_become_las_with_their_attributes_in_place() {
    let text = "x,y,z,intensity,return_number,classification\n512762.45,5403711.59,355.1,0.5,2,6\n512763,5403712,356,1,1,2\n";
    let cloud = read("a.csv", text.as_bytes()).unwrap();
    let again = through(&cloud, CloudFormat::Las);
    assert!(
        again
            .points()
            .values()
            .iter()
            .zip(cloud.points().values())
            .all(|(a, b)| (a - b).abs() < 1e-8)
    );
    let columns = ["input_intensity", "return_number", "number_of_returns", "classification"];
    assert_eq!(
        columns.map(|name| numbers(&again, name)),
        [[0.5, 1.0], [2.0, 1.0], [1.0, 1.0], [6.0, 2.0]]
    );
}

#[test]
fn degrees_become_metres_or_are_refused() {
    let cloud = read("a.las", &survey(6, "COMPD_CS[\"a\",GEOGCS[\"b\"]]")).unwrap();
    assert!((cloud.lengths()[3] - cloud.lengths()[0] - 11_131.9).abs() < 0.1);

    let row = |i: i32| {
        format!(
            "{},{},{}\n",
            60.0 + 1e-5 * f64::from(i / 20),
            10.0 + 1e-5 * f64::from(i % 20),
            i % 7
        )
    };
    let rows: String = (0..400).map(row).collect();
    let named = read("a.csv", format!("lat,lon,alt\n{rows}").as_bytes()).unwrap();
    let lengths = named.lengths();
    assert!(
        (lengths[3] - lengths[0] - 0.558).abs() < 1e-3
            && (lengths[61] - lengths[1] - 1.114).abs() < 1e-3
    );
    assert!(read("a.xyz", rows.as_bytes()).unwrap_err().to_string().contains("degrees"));
}

#[test]
fn a_sixth_return_is_written_back_to_old_las() {
    let mut bytes = las(false);
    let last = bytes.len() - 20;
    bytes[last + 14] = 6 << 3 | 6;
    let cloud = read("a.las", &bytes).unwrap();
    for format in [CloudFormat::Las, CloudFormat::Laz] {
        assert_eq!(numbers(&through(&cloud, format), "return_number"), [0.0, 6.0]);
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

#[test]
fn degrees_are_still_degrees_when_they_are_read_back() {
    let text = b"lat,lon,alt,nx,ny,nz\n45.5,-123.25,7,1,0,0\n";
    let axes = ["lat", "lon", "alt"].map(String::from);
    let cloud = Cloud::parse(text, "a.csv", &axes, &Default::default()).unwrap();
    for format in [CloudFormat::Ply, CloudFormat::Las, CloudFormat::Laz] {
        let again = through(&cloud, format);
        assert!(again.is_geographic(), "{format:?}");
        assert_eq!(again.points().values(), [-123.25, 45.5, 7.0]);
        assert_eq!([numbers(&again, "nx"), numbers(&again, "ny")], [[0.0], [1.0]]);
    }
}

/// Checks the heights of `POINTS` in a LAS file with `system`, and in what is written from it.
fn assert_height_scale(system: las::Vlr, scale: f64) {
    let name = String::from_utf8_lossy(&system.data).into_owned();
    let cloud = read("a.las", &las_with(false, vec![system])).unwrap();
    let by_ply = through(&cloud, CloudFormat::Ply);
    let copies = [through(&cloud, CloudFormat::Laz), through(&by_ply, CloudFormat::Las), by_ply];
    for cloud in copies.iter().chain([&cloud]) {
        assert!((cloud.points().row(0)[2] - 3.25).abs() < 1e-6, "{name:?}");
        assert!((cloud.lengths()[2] / 3.25 - scale).abs() < 1e-4, "{name:?}");
    }
}

#[test]
fn heights_take_the_unit_that_well_known_text_gives() {
    let plane =
        |unit: &str| format!(r#"PROJCS["a (b]",GEOGCS["c",UNIT["degree",0.017]],UNIT[{unit}]"#);
    let (metres, feet) = (plane(r#""metre",1"#), plane(r#""US survey foot",0.3048006"#));
    let axes = r#"AXIS["E",east,LENGTHUNIT["metre",1]],AXIS["h",up,LENGTHUNIT["foot",0.3048]]"#;
    for (text, scale) in [
        (format!(r#"COMPD_CS["d",{metres}],VERT_CS["e",UNIT["foot",0.3048]]]"#), 0.3048),
        (format!(r#"{feet}],VERTCS["e",UNIT["Meter",1.0]]"#), 3.28083),
        (format!(r#"{feet},VERTCS["e",UNIT["US survey foot",1.0]]]"#), 1.0),
        (format!("{feet}]"), 1.0),
        (format!(r#"{metres}],VERTCS["e",UNIT["none",0]]"#), 1.0),
        (format!(r#"PROJCRS["a",BASEGEOGCRS["b"],CS[Cartesian,3],{axes}]"#), 0.3048),
        (
            r#"COMPOUNDCRS["a",GEOGCRS["b"],VERTCRS["c",AXIS["H",up],LENGTHUNIT["ft",0.3048]]]"#
                .into(),
            0.3048,
        ),
        ("]],[[\"".into(), 1.0),
    ] {
        assert_height_scale(record("LASF_Projection", 2112, text.into()), scale);
    }
}

#[test]
fn heights_take_the_unit_that_geotiff_keys_give() {
    for (keys, scale) in [
        ([(3076, 9001), (4099, 9003)], 0.3048),
        ([(3076, 9002), (4099, 9001)], 3.28084),
        ([(3072, 26910), (4096, 6360)], 0.3048),
        ([(3072, 2227), (4096, 5703)], 3.28084),
        ([(3072, 2227), (4099, 9003)], 1.0),
        ([(3076, 9003), (4096, 5103)], 1.0),
        ([(3072, 32767), (4099, 9003)], 1.0),
        ([(1024, 2), (4099, 9002)], 0.3048),
    ] {
        let shorts = [1u16, 1, 0, 2]
            .into_iter()
            .chain(keys.into_iter().flat_map(|(id, value)| [id, 0, 1, value]));
        let data = shorts.flat_map(u16::to_le_bytes).collect();
        assert_height_scale(record("LASF_Projection", 34735, data), scale);
    }
}

#[test]
fn no_data_in_an_extra_dimension_is_missing() {
    const NO_DATA: u8 = 1;
    const SCALED: u8 = 8;
    for options in [NO_DATA, NO_DATA | SCALED] {
        let mut bytes = survey(6, "");
        let descriptor = bytes.windows(6).position(|name| name == b"Height").unwrap() - 4;
        bytes[descriptor + 3] = options;
        bytes[descriptor + 40] = 50;
        let cloud = read("a.las", &bytes).unwrap();
        for format in [CloudFormat::Csv, CloudFormat::Ply, CloudFormat::Pcd, CloudFormat::Laz] {
            assert!(numbers(&through(&cloud, format), "Height")[0].is_nan(), "{format:?}");
        }
        bytes[descriptor + 40] = 51;
        assert!(numbers(&read("a.las", &bytes).unwrap(), "Height")[0] >= 12.5);
    }
}

#[test]
fn wave_packets_are_compressed_in_the_version_that_laszip_knows() {
    for format in [4, 5] {
        let cloud = read("a.las", &survey(format, "")).unwrap();
        let item_of_29_bytes_in_version_1 = [9, 0, 29, 0, 1, 0];
        let bytes = written(&cloud, CloudFormat::Laz);
        assert!(bytes.windows(6).any(|item| item == item_of_29_bytes_in_version_1));
        assert_eq!(csv(&read("a.laz", &bytes).unwrap()), csv(&cloud));
    }
}

#[test]
fn las_1_5_is_refused_by_name() {
    let mut bytes = survey(6, "");
    bytes[25] = 5;
    assert!(read("a.las", &bytes).unwrap_err().to_string().contains("1.5 is not read"));
}
