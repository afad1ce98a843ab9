//! The libraries' errors in the program's terms: by its options, not by their fields.

use vote_jobs::recognize::{GalleryError, IndexError};
use vote_jobs::shapes::InputError;
use vote_jobs::table::{TableError, TableProblem};
use vote_jobs::{Error, ParamError};

/// Each setting that a user can get wrong, and the option that sets it.
const OPTIONS: [(&str, &str); 21] = [
    ("angle", "--angle"),
    ("features", "--features"),
    ("k", "--k"),
    ("max", "--max"),
    ("max_features", "--max"),
    ("memory", "--memory"),
    ("min_leaf", "--min-leaf"),
    ("min_pool", "--min-pool"),
    ("min_score", "--min-score"),
    ("oriented_passes", "--passes"),
    ("scale", "--scale"),
    ("sigma", "--sigma"),
    ("the greatest angle, in degrees,", "the end of --angle"),
    ("the greatest radius", "the end of --radius"),
    ("the interval's share", "--interval"),
    ("the least angle, in degrees,", "the start of --angle"),
    ("the least radius", "the start of --radius"),
    ("the number of folds", "--folds"),
    ("tolerance", "--tolerance"),
    ("trees", "--trees"),
    ("within", "--within"),
];

/// `error` with its causes, and the option that would mend it.
pub(crate) fn explain(error: &anyhow::Error) -> String {
    let message = format!("{error:#}");
    let of_job = error.downcast_ref::<Error>().map(Error::cause);
    match (of_job, error.downcast_ref(), error.downcast_ref()) {
        (Some(Error::Param(setting)), ..) | (_, Some(setting), _) => with_option(message, setting),
        (Some(Error::Table(table)), ..) | (.., Some(table)) => message + about_table(table),
        (Some(other), ..) => message + about_job(other),
        _ => message,
    }
}

fn with_option(message: String, setting: &ParamError) -> String {
    match OPTIONS.into_iter().find(|&(name, _)| name == setting.name) {
        Some((_, name)) => message
            .replace(&setting.to_string(), &ParamError { name, ..setting.clone() }.to_string()),
        None => message,
    }
}

fn about_table(error: &TableError) -> &'static str {
    match error.problem {
        TableProblem::NotText => " (--encoding utf-16le)",
        TableProblem::Encoding { .. } => " (--encoding windows-1252)",
        TableProblem::AmbiguousComma { .. } | TableProblem::Respelled { is_date: false, .. } => {
            " (--decimal)"
        }
        TableProblem::AmbiguousDate { .. } | TableProblem::Respelled { .. } => {
            " (--dates day-first or month-first)"
        }
        TableProblem::Label { .. } => " (--label)",
        TableProblem::NoAxes => " (--columns)",
        _ => "",
    }
}

fn about_job(error: &Error) -> &'static str {
    match error {
        Error::Input(InputError::Coordinates { .. } | InputError::AngleInSpace) => " (--columns)",
        Error::OnlyClassifies { .. } => ", or --categorical LABEL",
        Error::Gallery(GalleryError::SharedId { .. }) => " (--meta)",
        Error::Index(IndexError::IdTaken { .. }) => {
            "; `index add --to ID` adds another view of it, and --replace replaces all its pictures"
        }
        Error::Index(IndexError::IdAbsent { .. }) => {
            ", so nothing was changed; `vote index list` shows the ids"
        }
        _ => "",
    }
}
