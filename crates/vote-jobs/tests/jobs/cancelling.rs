use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use vote_jobs::classify::{Method, Model, Training, cross_validated_scores};
use vote_jobs::clouds::Field;
use vote_jobs::recognize::{self, Gallery, Index, index_folder};
use vote_jobs::shapes::{Circle, Input, Plane};
use vote_jobs::{Error, Progress, Report, Rows, picture};

use crate::{dataset, gallery_of, halves, slope};

/// Runs `job` to its end, to check that it reports `stages`. Then cancels it early, midway and late.
#[track_caller]
fn check<T>(stages: &[&str], mut job: impl FnMut(Progress) -> Result<T, Error>) {
    let heard = Mutex::new(Vec::new());
    let listen = |report: Report| {
        heard.lock().unwrap().push(report);
        ControlFlow::Continue(())
    };
    job(Progress::new(&listen)).unwrap();
    let heard = heard.into_inner().unwrap();
    for &stage in stages {
        assert!(heard.iter().any(|report| report.stage == stage && report.done > 0), "no {stage}");
    }
    for last in [0, heard.len() / 2, heard.len() - 1] {
        let outcome = cancelled_at(last, &mut job);
        assert!(matches!(outcome, Err(Error::Cancelled(_))), "at report {last} of {}", heard.len());
    }
}

/// Only the report number `last` asks to stop.
fn cancelled_at<T>(last: usize, job: impl FnOnce(Progress) -> T) -> T {
    let reports = AtomicUsize::new(0);
    job(Progress::new(&|_| match reports.fetch_add(1, Ordering::Relaxed) == last {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    }))
}

#[test]
fn training_predicting_and_cross_validation() {
    let (rows, labels) = halves();
    let training = Training::new((&rows).into(), &labels).unwrap();
    for method in Method::ALL {
        let stage = if method.fills_missing() { "tuning" } else { "growing trees" };
        check(&[stage], |progress| {
            Model::fit_with(&training.with_progress(progress), &method.into())
        });
    }
    check(&["knn"], |progress| cross_validated_scores(&training, &Method::Knn.into(), 3, progress));
    let model = Model::fit_with(&training, &Default::default()).unwrap();
    check(&["predicting"], |progress| model.predict_all((&rows).into(), progress));
}

#[test]
fn tensor_voting_and_hough_transforms() {
    let points = slope();
    let in_four: Vec<[f64; 4]> = points[..300].iter().map(|&[x, y, z]| [x, y, z, 0.0]).collect();
    for points in [Rows::from(&points), Rows::from(&in_four)] {
        check(&["voting"], |progress| Ok(Field::vote_with(points, &Default::default(), progress)?));
    }
    check(&["voting"], |progress| {
        Input::<Plane, 3>::of_points((&points).into(), progress)?
            .find(&Default::default(), progress)
    });
    let coins =
        Input::<Circle, 2>::of_picture(&picture::read(dataset("coins.png")).unwrap().gray).unwrap();
    check(&["voting"], |progress| coins.find(&Default::default(), progress));
}

#[test]
fn indexing_and_finding() {
    let folder = gallery_of(&["crab", "petra"]);
    let gallery = Gallery::list(&[&folder], None, Default::default()).unwrap();
    check(&["describing", "building the tree"], |progress| gallery.index(0, progress.into()));
    let index = index_folder(&folder).unwrap();
    let photo = picture::read(dataset("scenes/table.jpg")).unwrap();
    check(&["finding"], |progress| Ok(index.find_with(&photo, &Default::default(), progress)?));
}

#[test]
fn a_change_that_is_cancelled_at_any_point_leaves_the_index_as_it_was() {
    let folder = gallery_of(&["crab", "petra"]);
    let before = index_folder(&folder).unwrap().to_bytes().unwrap();
    let mut index = Index::from_bytes(&before).unwrap();
    let crab = index.describe(&picture::read(dataset("gallery/colosseum.jpg")).unwrap()).unwrap();
    for last in 0.. {
        let pictures = vec![(recognize::Label::new("crab"), crab.clone())];
        if cancelled_at(last, |progress| index.replace_with(pictures, progress)).is_ok() {
            assert!(last > 10 && index.len() == 2 && index.to_bytes().unwrap() != before);
            break;
        }
        assert!(index.to_bytes().unwrap() == before, "at report {last}");
    }
}
