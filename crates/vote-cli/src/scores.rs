//! The scores that `test` and `cv` print.

use std::cmp::Reverse;
use std::io;

use serde_json::{Map, Value, json};
use vote_jobs::classify::{ClassScores, Errors, Scores};

use crate::console::Console;

/// The most classes that are all shown in the terminal.
const SHOWN: usize = 30;
/// The most classes whose matrix is written in full in JSON.
const IN_MATRIX: usize = 1000;

pub(crate) struct Report<'a> {
    pub(crate) scores: &'a Scores,
    pub(crate) classes: &'a [String],
}

impl Report<'_> {
    /// Of the [`summary`](Self::summary).
    pub(crate) const HEADINGS: [&'static str; 4] = ["accuracy", "balanced", "AUC", "log loss"];

    pub(crate) fn summary(&self) -> [String; 4] {
        let confusion = &self.scores.confusion;
        let balanced = percent(Some(confusion.balanced_accuracy()));
        [
            percent(Some(confusion.accuracy())),
            balanced,
            area(self.scores.auc()),
            area(Some(self.scores.log_loss)),
        ]
    }

    /// The fields of `about`, then the scores.
    pub(crate) fn json(&self, mut about: Value) -> Value {
        let confusion = &self.scores.confusion;
        let by_class = |score: fn(&ClassScores) -> Value| {
            self.classes
                .iter()
                .cloned()
                .zip(self.scores.classes.iter().map(score))
                .collect::<Map<_, _>>()
        };
        let pair = |(truth, answer, rows)| json!({"label": self.name(truth), "prediction": self.name(answer), "rows": rows});
        about["rows"] = self.scores.rows().into();
        about["accuracy"] = confusion.accuracy().into();
        about["balanced_accuracy"] = confusion.balanced_accuracy().into();
        about["auc"] = self.scores.auc().into();
        about["log_loss"] = self.scores.log_loss.into();
        about["classes"] = self.classes.into();
        about["precision"] = by_class(|class| class.precision.into()).into();
        about["recall"] = by_class(|class| class.recall.into()).into();
        about["class_auc"] = by_class(|class| class.auc.into()).into();
        about["confusion"] = (self.classes.len() <= IN_MATRIX).then(|| self.matrix()).into();
        about["pairs"] = confusion.entries().map(pair).collect();
        about
    }

    /// Each class's scores and the confusion matrix; of many classes, the worst of each.
    pub(crate) fn print_details(&self, console: &Console) -> io::Result<()> {
        let are_many = self.classes.len() > SHOWN;
        let mut classes: Vec<_> = self.classes.iter().zip(&self.scores.classes).collect();
        let mut first = "class".to_owned();
        if are_many {
            let recall = |class: &ClassScores| class.recall.unwrap_or(f64::INFINITY);
            classes.sort_by(|a, b| recall(a.1).total_cmp(&recall(b.1)));
            first = format!("the {SHOWN} worst of {} classes", classes.len());
        }
        let rows = classes.into_iter().take(SHOWN).map(|(name, class)| {
            let ClassScores { rows, precision, recall, auc, .. } = *class;
            vec![name.clone(), rows.to_string(), percent(precision), percent(recall), area(auc)]
        });
        print_under(console, &[&first, "rows", "precision", "recall", "AUC"], rows)?;
        if are_many { self.print_mistakes(console) } else { self.print_matrix(console) }
    }

    fn print_matrix(&self, console: &Console) -> io::Result<()> {
        let names = self.classes.iter().map(String::as_str);
        let headings: Vec<&str> = ["true / predicted"].into_iter().chain(names).collect();
        let rows = self.classes.iter().zip(self.matrix()).map(|(name, counts)| {
            [name.clone()].into_iter().chain(counts.iter().map(usize::to_string)).collect()
        });
        print_under(console, &headings, rows)
    }

    fn print_mistakes(&self, console: &Console) -> io::Result<()> {
        let mut mistakes: Vec<_> =
            self.scores.confusion.entries().filter(|(truth, answer, _)| truth != answer).collect();
        mistakes.sort_by_key(|&(.., rows)| Reverse(rows));
        let rows = mistakes.into_iter().take(SHOWN).map(|(truth, answer, rows)| {
            vec![self.name(truth).into(), self.name(answer).into(), rows.to_string()]
        });
        print_under(console, &["most often mistaken", "for", "rows"], rows)
    }

    /// A row for each true class, and a column for each answer.
    fn matrix(&self) -> Vec<Vec<usize>> {
        let mut matrix = vec![vec![0; self.classes.len()]; self.classes.len()];
        for (truth, answer, rows) in self.scores.confusion.entries() {
            matrix[truth as usize][answer as usize] = rows;
        }
        matrix
    }

    fn name(&self, class: u32) -> &str {
        &self.classes[class as usize]
    }
}

/// A row for each of the `methods` that regressed.
pub(crate) fn print_errors(console: &Console, methods: &[(&str, Errors)]) -> io::Result<()> {
    let rounded = |error: f64| format!("{error:.3e}").parse().unwrap_or(error).to_string();
    let rows = methods.iter().map(|(method, Errors { rows, r2, rmse, mae, .. })| {
        vec![method.to_string(), rows.to_string(), area(*r2), rounded(*rmse), rounded(*mae)]
    });
    let headings = ["method", "rows", "R2", "RMSE", "MAE"].map(String::from).to_vec();
    console.table([headings].into_iter().chain(rows))
}

/// The fields of `about`, then the `errors`.
pub(crate) fn errors_json(mut about: Value, errors: &Errors) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut about, json!(errors)) {
        fields.extend(more);
    }
    about
}

pub(crate) fn print_under(
    console: &Console,
    headings: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
) -> io::Result<()> {
    console.line("")?;
    console.table([headings.iter().map(|&name| name.to_owned()).collect()].into_iter().chain(rows))
}

pub(crate) fn percent(share: Option<f64>) -> String {
    share.map_or("-".to_owned(), |share| format!("{:.1}%", 100.0 * share))
}

fn area(auc: Option<f64>) -> String {
    auc.map_or("-".to_owned(), |auc| format!("{auc:.3}"))
}
