//! Which pixels of a figure stand out from its ground. The rest may show whatever is behind it.

use vote_core::Picture;

use crate::silhouette::usual_border;

/// A pixel stands out by this share of what the object's usual pixel does.
const STANDS_OUT: f32 = 0.5;

/// For each pixel of `picture`, which has its colour at full size: over 1 if it stands out.
pub(super) fn ink(picture: &Picture) -> Vec<f32> {
    let mut unlike = vec![0.0; picture.gray.pixels().len()];
    if let Some(alpha) = &picture.alpha {
        unlike.iter_mut().zip(alpha.pixels()).for_each(|(unlike, &alpha)| *unlike = alpha.into());
    } else {
        for plane in [&picture.gray].into_iter().chain(picture.chroma.iter().flatten()) {
            let ground = usual_border(plane);
            unlike
                .iter_mut()
                .zip(plane.pixels())
                .for_each(|(unlike, own)| *unlike += f32::from(own.abs_diff(ground)));
        }
    }
    let usual = unlike.iter().map(|by| by * by).sum::<f32>() / unlike.iter().sum::<f32>().max(1.0);
    unlike.into_iter().map(|by| by / (STANDS_OUT * usual).max(1.0)).collect()
}
