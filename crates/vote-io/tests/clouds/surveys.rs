//! What surveys bring: LAS's attributes, degrees, and the units of heights.

use vote_io::cloud::{Cloud, CloudFormat};

use crate::{csv, las, las_with, numbers, read, through, written};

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
