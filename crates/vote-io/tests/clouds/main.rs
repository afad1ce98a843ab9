//! Point clouds in each format.
#![cfg(all(feature = "las", feature = "pcd", feature = "ply"))]

mod formats;
mod surveys;

use vote_io::cloud::{Cloud, CloudFormat};
use vote_io::table::TableError;

const POINTS: [[f64; 3]; 2] = [[1.5, -2.0, 3.25], [4.0, 5.5, -6.0]];

fn read(name: &str, bytes: &[u8]) -> Result<Cloud, TableError> {
    Cloud::parse(bytes, name, &[], &Default::default())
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
