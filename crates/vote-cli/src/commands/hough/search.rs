//! The search of one input, and the files that it writes.

use std::path::{Path, PathBuf};

use vote_jobs::Progress;
use vote_jobs::batch::Failure;
use vote_jobs::shapes::{self, HoughParams, Input, Subject};

use super::drawing;
use super::kinds::Shown;
use super::labelled::Output;
use super::report::Report;

pub(super) struct Search<'a> {
    pub(super) path: &'a Path,
    pub(super) subject: Subject,
    pub(super) output: Option<&'a Output<'a>>,
    /// Where the shapes and the votes are drawn.
    pub(super) drawings: Option<&'a (PathBuf, PathBuf)>,
    pub(super) progress: Progress<'a>,
}

impl Search<'_> {
    pub(super) fn find<S: Shown<N>, const N: usize>(
        self,
        params: &HoughParams<S::Limits>,
    ) -> Result<Report, Failure<anyhow::Error>> {
        let Self { path, subject, output, drawings, progress } = self;
        let (input, labelled) = match (subject, output) {
            (Subject::Cloud(cloud), Some(output)) => {
                output.check(&cloud)?;
                (Input::<S, N>::of_cloud(&cloud), Some((cloud, output)))
            }
            (subject, _) => (Input::of(subject, path), None),
        };
        let input = input.map_err(Failure::Input)?;
        let answer = match drawings {
            Some(_) => input
                .find_showing_votes(params, progress)
                .map(|(found, votes)| (found, Some(votes))),
            None => input.find(params, progress).map(|found| (found, None)),
        };
        let (found, votes) = answer.map_err(|error| Failure::Input(error.at(path)))?;
        if let Some((mut cloud, output)) = labelled {
            shapes::annotate(&mut cloud, &found);
            output.write(&cloud)?;
        }
        if let Some(((shapes_path, votes_path), votes)) = drawings.zip(votes) {
            drawing::shapes(&input, &found)?.save(shapes_path)?;
            let y_up = S::VOTES_FOR_PLACES && input.picture().is_none();
            drawing::accumulator(&votes, y_up).save(votes_path)?;
        }
        Ok(Report {
            columns: S::COLUMNS,
            shapes: found.iter().map(|found| shapes::describe(found, input.tokens())).collect(),
            height_scale: input.height_scale(),
        })
    }
}
