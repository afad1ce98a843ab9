use std::sync::Mutex;

use vote_jobs::classify::{Method, Model};
use vote_jobs::recognize::{Detection, Gallery, Index, index_folder};
use vote_jobs::{Error, Notice, Progress, Watch, clouds, picture, shapes};

use crate::{dataset, gallery_of, halves, slope};

#[test]
fn a_folder_is_indexed_and_answers_the_same_from_bytes() {
    let folder = gallery_of(&["crab", "petra"]);
    let index = index_folder(&folder).unwrap();
    let photo = picture::read(dataset("scenes/table.jpg")).unwrap();
    let found = index.find(&photo, &Default::default()).unwrap();
    assert!(found.iter().any(|found| found.label.id == "crab"));

    index.save(folder.path().join("a.vote")).unwrap();
    let bytes = index.to_bytes().unwrap();
    assert!(bytes == std::fs::read(folder.path().join("a.vote")).unwrap());
    assert_eq!(
        Index::from_bytes(&bytes).unwrap().find(&photo, &Default::default()).unwrap(),
        found
    );
    let json = serde_json::to_string(&found).unwrap();
    assert_eq!(serde_json::from_str::<Vec<Detection>>(&json).unwrap(), found);
}

#[test]
fn an_unreadable_picture_is_an_error_unless_someone_listens() {
    let folder = gallery_of(&["crab"]);
    std::fs::write(folder.path().join("cut.jpg"), b"\xff\xd8\xff").unwrap();
    assert!(
        matches!(index_folder(&folder), Err(Error::Picture(error)) if error.path.ends_with("cut.jpg"))
    );

    let heard = Mutex::new(Vec::new());
    let listener = |notice| heard.lock().unwrap().push(notice);
    let watch = Watch { listener: Some(&listener), ..Watch::default() };
    let index = Gallery::list(&[&folder], None, watch).unwrap().index(0, watch).unwrap();
    assert!(index.len() == 1 && matches!(heard.lock().unwrap()[..], [Notice::Unreadable(_)]));
}

#[test]
fn a_model_of_any_method_comes_back_from_bytes() {
    let (rows, labels) = halves();
    for method in Method::ALL {
        let model = Model::fit((&rows).into(), &labels, &method.into()).unwrap();
        let again = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
        let answers =
            |model: &Model| model.probabilities((&rows).into(), Progress::default()).unwrap();
        assert!(again.method() == method && answers(&again) == answers(&model), "{method:?}");
        assert_eq!(again.predict(&[40.0, 5.0, 20.0]).unwrap(), 1, "{method:?}");
    }
}

#[test]
fn single_precision_points_get_normals_and_a_stray_gets_none() {
    let mut points: Vec<[f32; 3]> =
        slope().iter().map(|point| point.map(|part| part as f32)).collect();
    points.push([0.0, 0.0, 1e4]);
    let normals = clouds::normals(&points).unwrap();
    let is_right = |&[x, _, z]: &[f32; 3]| (2.0 * z - x).abs() > 0.999 * 5f32.sqrt();
    assert!(normals[..2500].iter().all(is_right) && normals[2500][0].is_nan());
}

#[test]
fn shapes_are_found_in_one_call() {
    let coins = picture::read(dataset("coins.png")).unwrap();
    assert_eq!(shapes::circles(&coins.gray).unwrap().len(), 24);
    let stroke =
        picture::GrayImage::from_fn(300, 200, |_, y| if (97..104).contains(&y) { 0 } else { 255 });
    let lines = shapes::lines(&stroke).unwrap();
    assert!(lines.len() == 1 && (lines[0].shape.r() - 100.0).abs() < 0.1, "{lines:?}");
    let planes = shapes::planes(&slope()).unwrap();
    assert!(planes.len() == 1 && planes[0].inliers.len() == 2500);
}
