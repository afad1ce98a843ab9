//! The paper's Table 1, under its own protocol and under nested cross-validation.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;
use tensor_voting::classify::*;
use vote_core::classify::{Confusion, Fold, Folds, Majority};
use vote_core::{Progress, Rows};
use vote_io::model::{Examples, Roles};
use vote_io::table::Table;
use vote_jobs::classify::{Method, Model};

use super::report::Report;

const SCALINGS: [Scaling; 3] = [Scaling::Standard, Scaling::Range, Scaling::Uniform];

/// The paper's accuracies, in the order of [`tasks`]. Its tree is Weka's pruned C4.5.
const PAPER: [(&str, [f64; 6]); 4] = [
    ("tree", [99.33, 95.33, 80.68, 66.61, 90.0, 64.62]),
    ("knn", [100.0, 96.0, 80.13, 66.8, 91.5, 64.02]),
    ("tvbc1", [100.0, 96.67, 87.65, 68.6, 89.0, 76.4]),
    ("tvbc2", [100.0, 96.67, 88.0, 68.7, 89.5, 66.16]),
];

pub(super) struct Task {
    pub(super) name: &'static str,
    values: Vec<f64>,
    labels: Vec<u32>,
    /// Where the test set starts, for a task that comes with one.
    test_start: Option<usize>,
}

#[derive(Serialize)]
struct Cell {
    task: &'static str,
    method: &'static str,
    /// With every setting tuned inside the training rows.
    nested: f64,
    seconds: f64,
    /// With the settings that score best on the very folds that are reported.
    papers_protocol: Option<f64>,
}

pub(super) fn tasks(folder: &Path) -> Result<Vec<Task>> {
    let read = |name, file: &str, one_against_rest: Option<&str>| -> Result<Task> {
        let examples = Examples::new(
            &Table::read(folder.join(file), &Default::default())?,
            &Roles::default(),
        )?;
        let (training, classes) = (examples.training()?, &examples.schema().classes);
        let label = |&class: &u32| {
            one_against_rest.map_or(class, |one| u32::from(classes[class as usize] == one))
        };
        Ok(Task {
            name,
            values: training.rows().values().to_vec(),
            labels: training.labels().iter().map(label).collect(),
            test_start: None,
        })
    };
    let (mut ripley, test) =
        (read("Ripley", "ripley_train.csv", None)?, read("", "ripley_test.csv", None)?);
    ripley.test_start = Some(ripley.labels.len());
    ripley.values.extend(test.values);
    ripley.labels.extend(test.labels);
    Ok(vec![
        read("Iris 1", "iris.csv", Some("setosa"))?,
        read("Iris 2", "iris.csv", Some("virginica"))?,
        read("svmguide3", "svmguide3.csv", None)?,
        read("Flare", "flare_solar.csv", None)?,
        ripley,
        read("Liver", "liver.csv", None)?,
    ])
}

impl Task {
    /// Ten folds for each shuffle, or else the task's own test set.
    pub(super) fn folds(&self, shuffles: u64) -> Result<Vec<Fold<'_>>> {
        let all = Training::new(
            Rows::new(&self.values, self.values.len() / self.labels.len())?,
            &self.labels,
        )?;
        if let Some(start) = self.test_start {
            let [known, unseen] = [0..start, start..self.labels.len()]
                .map(|rows| all.subset(&rows.collect::<Vec<_>>()));
            return Ok(vec![Fold { known, unseen }]);
        }
        let rounds = (0..shuffles).map(|seed| Folds { count: 10, seed }.split(&all));
        Ok(rounds.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }
}

/// In percent.
pub(super) fn accuracy<C: Classifier>(folds: &[Fold], params: &C::Params) -> Result<f64> {
    accuracy_of(folds, |fold| {
        Ok(C::train(&fold.known.training()?, params)?.predict_all(fold.unseen.rows())?)
    })
}

fn accuracy_of(
    folds: &[Fold],
    answer: impl Fn(&Fold) -> Result<Vec<u32>> + Sync + Send,
) -> Result<f64> {
    let answers: Vec<Vec<u32>> = folds.par_iter().map(answer).collect::<Result<_>>()?;
    let mut confusion = Confusion::default();
    folds
        .iter()
        .zip(answers)
        .for_each(|(fold, answers)| confusion.record(fold.unseen.labels(), &answers));
    Ok(100.0 * confusion.accuracy())
}

pub(super) fn run(tasks: &[Task], shuffles: Option<u64>, report: &mut Report) -> Result<()> {
    let mut cells = Vec::new();
    for task in tasks {
        eprintln!("scoring {}", task.name);
        let shuffles = shuffles.unwrap_or(if task.labels.len() > 1000 { 1 } else { 5 });
        cells.push(score_task(task, &task.folds(shuffles)?)?);
    }
    let percent = |value: f64| format!("{value:.1}");
    let table = |show: &dyn Fn(&Cell) -> Option<String>, beside_paper: bool| {
        let mut rows = vec![
            [""].into_iter()
                .chain(tasks.iter().map(|task| task.name))
                .map(String::from)
                .collect::<Vec<_>>(),
        ];
        for (method, first) in cells[0].iter().enumerate() {
            let ours = cells.iter().map(|cells| show(&cells[method]));
            rows.extend(
                [Some(first.method.to_owned())].into_iter().chain(ours).collect::<Option<Vec<_>>>(),
            );
            if let Some((name, theirs)) =
                PAPER.iter().find(|paper| beside_paper && paper.0 == first.method)
            {
                rows.push(
                    [format!("{name}, in the paper")]
                        .into_iter()
                        .chain(theirs.map(percent))
                        .collect(),
                );
            }
        }
        rows
    };
    report.table(
        "Table 1, nested cross-validation: accuracy, %",
        "Every setting is tuned inside the training rows, so these are honest estimates. Ten folds; Ripley uses its own \
         test set. \"As written\" pairs in row order and takes Eq. 3 and Eq. 7 as printed.",
        &table(&|cell| Some(percent(cell.nested)), false),
    );
    report.table(
        "Table 1, the paper's protocol: accuracy, %",
        "The settings, sigma among them, are picked by the very score that is reported, which flatters it. Even so, some of \
         the paper's figures are not reached. Its tree is a pruned C4.5; ours is grown in full.",
        &table(&|cell| Some(percent(cell.papers_protocol.unwrap_or(cell.nested))), true),
    );
    report.table(
        "Table 1, seconds",
        "Tuning, training and testing on all folds of the nested run.",
        &table(&|cell| Some(format!("{:.2}", cell.seconds)), false),
    );
    for Cell { task, method, nested, .. } in cells.iter().flatten() {
        report.accuracies.insert(format!("table1/{task}/{method}"), *nested);
    }
    Ok(report.record("table1", cells.iter().flatten().collect::<Vec<_>>())?)
}

fn score_task(task: &Task, folds: &[Fold]) -> Result<Vec<Cell>> {
    let scorer = Scorer { task, folds };
    let knn = |k| SCALINGS.map(|scaling| KnnParams { k: Some(k), scaling: Some(scaling), seed: 0 });
    let tvbc2 = |eq7_as_printed, method| {
        let base = Tvbc2Params { eq7_as_printed, ..Default::default() };
        let with = |sigma| {
            SCALINGS.map(|scaling| Tvbc2Params {
                sigma: Some(sigma),
                scaling: Some(scaling),
                ..base
            })
        };
        scorer.cell::<Tvbc2>(method, &base, [0.05, 0.15, 0.4, 1.0].map(with).as_flattened())
    };
    let tvbc1 = |base: Tvbc1Params, method| -> Result<Cell> {
        let scores: Vec<_> = folds
            .par_iter()
            .map(|fold| Tvbc1::sweep(&fold.known.training()?, &fold.unseen, &base))
            .collect::<Result<_, _>>()?;
        let best = (0..scores[0].len())
            .map(|candidate| scores.iter().map(|fold| fold[candidate].1).sum::<f64>())
            .fold(0.0, f64::max);
        let rows: usize = folds.iter().map(|fold| fold.unseen.labels().len()).sum();
        Ok(Cell {
            papers_protocol: Some(100.0 * best / rows as f64),
            ..scorer.cell::<Tvbc1>(method, &base, &[])?
        })
    };
    Ok(vec![
        scorer.cell::<Majority>("majority", &(), &[])?,
        scorer.by_default(Method::Tree)?,
        scorer.cell::<Knn>(
            "knn",
            &Default::default(),
            [1, 3, 5, 7, 15, 31].map(knn).as_flattened(),
        )?,
        tvbc1(Tvbc1Params::default(), "tvbc1")?,
        tvbc1(Tvbc1Params::as_written(), "tvbc1, as written")?,
        tvbc2(false, "tvbc2")?,
        tvbc2(true, "tvbc2, as written")?,
        scorer.by_default(Method::Forest)?,
        scorer.by_default(Method::TensorMetric)?,
    ])
}

struct Scorer<'a> {
    task: &'a Task,
    folds: &'a [Fold<'a>],
}

impl Scorer<'_> {
    /// As `vote train` runs the method.
    fn by_default(&self, method: Method) -> Result<Cell> {
        let start = Instant::now();
        let nested = accuracy_of(self.folds, |fold| {
            let model = Model::fit_with(&fold.known.training()?, &method.into())?;
            Ok(model.predict_all(fold.unseen.rows(), Progress::default())?.classes)
        })?;
        let seconds = start.elapsed().as_secs_f64();
        Ok(Cell {
            task: self.task.name,
            method: method.name(),
            nested,
            seconds,
            papers_protocol: None,
        })
    }

    /// `self_tuning` gives the nested score, and the best of `fixed` that of the paper's protocol.
    fn cell<C: Classifier>(
        &self,
        method: &'static str,
        self_tuning: &C::Params,
        fixed: &[C::Params],
    ) -> Result<Cell> {
        let start = Instant::now();
        let (nested, seconds) =
            (accuracy::<C>(self.folds, self_tuning)?, start.elapsed().as_secs_f64());
        let scores: Vec<f64> =
            fixed.iter().map(|params| accuracy::<C>(self.folds, params)).collect::<Result<_>>()?;
        Ok(Cell {
            task: self.task.name,
            method,
            nested,
            seconds,
            papers_protocol: scores.into_iter().reduce(f64::max),
        })
    }
}
