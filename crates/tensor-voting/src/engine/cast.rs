//! One pass of votes, from any points to any others.

use vote_core::{Progress, Rows};

use super::ball_voting;
use super::checks::{VotingError, check_sigma, check_size};
use super::general::VoterSet;
use super::tensors::Tensors;
use super::vectorised::{Centring, SiteTree};
use crate::vector::as_points;

/// One pass: the sum of the votes that `voters` cast at each of `receivers`. Voters are balls, unless
/// `tensors` gives each its own. Rows that are not finite neither vote nor receive.
pub fn cast_votes(
    voters: Rows,
    tensors: Option<&Tensors>,
    receivers: Rows,
    sigma: f64,
) -> Result<Tensors, VotingError> {
    cast_votes_with(voters, tensors, receivers, sigma, Progress::default())
}

/// [`cast_votes`], watched by `progress`.
pub fn cast_votes_with(
    voters: Rows,
    tensors: Option<&Tensors>,
    receivers: Rows,
    sigma: f64,
    progress: Progress,
) -> Result<Tensors, VotingError> {
    check_size(voters)?;
    check_size(receivers)?;
    check_sigma(sigma)?;
    let agree = |what, found, expected| match found == expected {
        true => Ok(()),
        false => Err(VotingError::Mismatch { what, found, expected }),
    };
    agree("coordinates of a receiver", receivers.width(), voters.width())?;
    if let Some(tensors) = tensors {
        agree("dimensions of a tensor", tensors.dimension(), voters.width())?;
        agree("tensors", tensors.len(), voters.len())?;
    }
    let voting = finite_rows(voters);
    if voters.width() > 3 {
        let values = voters.gather(voting.iter().map(|&row| row as usize));
        let tensors = tensors.map(|tensors| tensors.at(&voting));
        let stage = progress.stage("voting", receivers.len())?;
        let voters = VoterSet::new(as_points(&values, voters.width()));
        return Ok(voters.cast(tensors.as_ref(), receivers, sigma, &stage)?);
    }
    let receiving = finite_rows(receivers);
    let stage = progress.stage("voting", receiving.len())?;
    let centring = Centring { unit: sigma, ..Centring::around(voters, &voting) };
    let (from, to) =
        (SiteTree::new(voters, &voting, centring), SiteTree::new(receivers, &receiving, centring));
    let received = ball_voting::cast(&from, tensors, &to, sigma, &stage)?;
    Ok(Tensors::of_decomposed(&received, &to.places(receivers.len()), to.dimension))
}

fn finite_rows(rows: Rows) -> Vec<u32> {
    let is_finite = |&row: &u32| rows.row(row as usize).iter().all(|part| part.is_finite());
    (0..rows.len() as u32).filter(is_finite).collect()
}

#[cfg(test)]
mod tests {
    use vote_core::Stream;

    use super::*;

    #[test]
    fn the_vectorised_path_equals_the_general_one() {
        let mut stream = Stream::new(0, 0);
        for width in [2, 3] {
            // A wavy sheet, a few strays far off, and duplicates.
            let mut values: Vec<f64> =
                (0..600 * width).map(|_| stream.uniform(0.0, 10.0)).collect();
            values
                .chunks_mut(width)
                .take(500)
                .for_each(|point| point[1] = point[0].sin() + 0.01 * point[1]);
            values[..2 * width].fill(1e9);
            values.extend_from_within(..30 * width);
            let points = Rows::new(&values, width).unwrap();
            let general = VoterSet::new(points);
            let stage = Progress::default().stage("", 0).unwrap();
            let balls = general.cast(None, points, 0.7, &stage).unwrap();
            for voters in [None, Some(&balls)] {
                let fast = cast_votes(points, voters, points, 0.7).unwrap();
                for (fast, plain) in
                    fast.iter().zip(general.cast(voters, points, 0.7, &stage).unwrap().iter())
                {
                    let error = (fast.matrix() - plain.matrix()).norm();
                    assert!(
                        error <= 1e-4 * f64::from(plain.support()) + 1e-6,
                        "{fast:?} {plain:?}"
                    );
                }
            }
        }
    }
}
