//! `cargo xtask projection`. Saved indexes keep their own projection, so a new one breaks none.

use nalgebra::{DMatrix, DVector};
use vote_core::Stream;
use vote_features::{DESCRIPTOR_LEN, Descriptor, Sift};
use vote_recognize::IndexParams;

use crate::datasets;

/// The length of a code.
const BITS: usize = 128;

pub(crate) fn run() -> anyhow::Result<()> {
    let sift = Sift::new(IndexParams::default().features)?;
    let gallery = datasets::gallery()?;
    let descriptors: Vec<_> =
        gallery.iter().flat_map(|(_, picture)| sift.extract(&picture.gray).descriptors).collect();
    let path = datasets::in_repository("crates/vote-recognize/src/projection.bin");
    std::fs::write(&path, bytemuck::cast_slice(&learn(&descriptors, 0)))?;
    println!("learned {} from {} descriptors", path.display(), descriptors.len());
    Ok(())
}

/// Projects onto the 64 principal axes of `descriptors`, under two random rotations. There is a row of
/// weights for each entry of a descriptor, and a last one of offsets.
fn learn(descriptors: &[Descriptor], seed: u64) -> Vec<[f32; BITS]> {
    const AXES: usize = BITS / 2;
    let column = |descriptor: &Descriptor| DVector::from_column_slice(descriptor).cast::<f64>();
    let count = descriptors.len().max(1) as f64;
    let mut mean = DVector::zeros(DESCRIPTOR_LEN);
    descriptors.iter().for_each(|descriptor| mean += column(descriptor) / count);
    let mut covariance = DMatrix::zeros(DESCRIPTOR_LEN, DESCRIPTOR_LEN);
    for offset in descriptors.iter().map(|descriptor| column(descriptor) - &mean) {
        covariance.ger(1.0 / count, &offset, &offset, 1.0);
    }
    let eigen = covariance.symmetric_eigen();
    let mut order: Vec<usize> = (0..DESCRIPTOR_LEN).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let axes = eigen.eigenvectors.select_columns(&order[..AXES]);

    let mut rows = vec![[0.0; BITS]; DESCRIPTOR_LEN + 1];
    for half in 0..2 {
        let mut stream = Stream::new(seed, half as u64);
        let planes = &axes * DMatrix::from_fn(AXES, AXES, |_, _| stream.normal()).qr().q();
        for (bit, plane) in (half * AXES..).zip(planes.column_iter()) {
            let weights = plane.iter().copied().chain([-plane.dot(&mean)]);
            rows.iter_mut().zip(weights).for_each(|(row, weight)| row[bit] = weight as f32);
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_plane_about_halves_the_descriptors() {
        let mut stream = Stream::new(0, 0);
        let descriptors: Vec<Descriptor> =
            (0..200).map(|_| std::array::from_fn(|_| stream.uniform(0.0, 0.15) as f32)).collect();
        let rows = learn(&descriptors, 0);
        for bit in 0..BITS {
            let is_above = |descriptor: &&Descriptor| {
                let entries = descriptor.iter().chain(&[1.0]);
                entries.zip(&rows).map(|(entry, row)| entry * row[bit]).sum::<f32>() > 0.0
            };
            assert!((75..125).contains(&descriptors.iter().filter(is_above).count()));
        }
    }
}
