//! Harris corners, each at the scale where the Laplacian peaks (Harris-Laplace).

use super::params::SiftParams;
use super::point::Extremum;
use super::scale_space::{LAYERS, Octave, pixel_size, sigma_at};
use super::shades::RANGE;
use crate::blur::blur;
use crate::plane::FloatImage;

const BORDER: usize = 5;
/// Harris's weight against edges.
const K: f32 = 0.05;

/// `products` and `sums` are scratch planes.
pub(super) fn find(
    octave: &Octave,
    params: &SiftParams,
    products: &mut FloatImage,
    sums: &mut [FloatImage; 3],
) -> Vec<Extremum> {
    let mut corners = Vec::new();
    for layer in 1..=LAYERS {
        // Gradients come from the plane below, and are averaged at this one's scale.
        let (plane, sigma) = (octave.planes[layer - 1], sigma_at(layer as f32));
        let (width, height) = (plane.width, plane.height);
        products.reshape(width, height);
        let stride = products.stride;
        for (sum, [a, b]) in sums.iter_mut().zip([[0, 0], [0, 1], [1, 1]]) {
            products.fill_bands(|top, rows| {
                for (y, row) in (top..).zip(rows.chunks_mut(stride)) {
                    let [above, here, below] =
                        [y.max(1) - 1, y, (y + 1).min(height - 1)].map(|y| plane.row(y));
                    for (x, out) in row[..width].iter_mut().enumerate() {
                        let gradient = [
                            here[(x + 1).min(width - 1)] - here[x.max(1) - 1],
                            below[x] - above[x],
                        ]
                        .map(|step| f32::from(step) / RANGE);
                        *out = gradient[a] * gradient[b];
                    }
                }
            });
            blur(products, sigma, sum);
        }
        products.fill_bands(|top, rows| {
            for (y, row) in (top..).zip(rows.chunks_mut(stride)) {
                for (((out, xx), xy), yy) in
                    row.iter_mut().zip(sums[0].row(y)).zip(sums[1].row(y)).zip(sums[2].row(y))
                {
                    *out = xx * yy - xy * xy - K * (xx + yy) * (xx + yy);
                }
            }
        });

        let floor = (params.contrast / sigma).powi(4);
        for y in BORDER..height - BORDER {
            let rows = [y - 1, y, y + 1].map(|y| products.row(y));
            for (x, &response) in rows[1][..width - BORDER].iter().enumerate().skip(BORDER) {
                let laplacian = |layer: usize| {
                    (octave.planes[layer + 1].row(y)[x] - octave.planes[layer].row(y)[x]).abs()
                };
                let peaks_in_place = || {
                    rows.iter().all(|row| row[x - 1..=x + 1].iter().all(|&other| other <= response))
                };
                let peaks_in_scale =
                    || laplacian(layer) >= laplacian(layer - 1).max(laplacian(layer + 1));
                if response > floor && peaks_in_place() && peaks_in_scale() {
                    let size = sigma * pixel_size(octave.number);
                    let strength = response.powf(0.25) * sigma * size.powf(params.scale_bias);
                    corners.push(Extremum {
                        x: x as f32,
                        y: y as f32,
                        sigma,
                        strength,
                        octave: octave.number as u8,
                        layer: layer as u8,
                    });
                }
            }
        }
    }
    corners
}
