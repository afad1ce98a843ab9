//! From a picture, a table or a cloud to tokens.

use std::path::Path;

use anyhow::{Result, bail};
use rayon::prelude::*;
use tensor_voting::surface_normals;
use vote_core::Picture;
use vote_core::hough::{Token, Tokens};
use vote_features::{EdgeParams, edges};
use vote_io::cloud::Cloud;
use vote_io::picture;
use vote_io::table::Table;

use super::Args;

pub(super) struct Input<const N: usize> {
    pub(super) tokens: Tokens<N>,
    pub(super) picture: Option<Picture>,
}

impl<const N: usize> Input<N> {
    pub(super) fn read(path: &Path, args: &Args, stroke: f32) -> Result<Self> {
        if !picture::is_picture(path) {
            let cloud = Cloud::read(path, &args.columns, &args.reading.options())?;
            return Ok(Self {
                tokens: Tokens { list: points(&cloud)?, pixel: None },
                picture: None,
            });
        }
        if N != 2 {
            bail!("{}: planes and spheres are found in clouds, not in pictures", path.display());
        }
        let picture = picture::read(path)?;
        let Tokens { list, pixel } =
            edges(&picture.gray, &EdgeParams { stroke, ..EdgeParams::default() })?;
        let list = list.into_iter().map(|edge| Token {
            at: fixed(&edge.at),
            normal: edge.normal.map(|n| fixed(&n)),
            weight: edge.weight,
        });
        Ok(Self { tokens: Tokens { list: list.collect(), pixel }, picture: Some(picture) })
    }
}

fn fixed<const N: usize>(values: &[f64]) -> [f64; N] {
    std::array::from_fn(|axis| values[axis])
}

fn points<const N: usize>(cloud: &Cloud) -> Result<Vec<Token<N>>> {
    let (table, points) = (cloud.table(), cloud.points());
    if points.width() != N {
        let (name, axes) = (table.path().display(), cloud.axes().collect::<Vec<_>>().join(", "));
        bail!(
            "{name}: these shapes need {N} coordinates, but the points have {axes}; name them (--columns)"
        );
    }
    let is_axis = |name: &str| cloud.axes().any(|axis| axis == name);
    let column = |name: &str| table.column(name).ok().filter(|_| !is_axis(name));
    let weights = column("weight")
        .map(|column| table.numbers(column).map(|weights| (column, weights)))
        .transpose()?;
    if let Some((column, weights)) = &weights
        && let Some(row) = weights.iter().position(|weight| weight.is_nan() || *weight < 0.0)
    {
        return Err(table.bad_cell(row, *column, "is no weight; it must be 0 or more").into());
    }
    let normals = match ["nx", "ny", "nz"][..N].iter().map(|name| column(name)).collect() {
        Some(columns) => given_normals(table, columns)?,
        // Points too few or too alike to vote are left bare.
        None if N == 3 => surface_normals(points).unwrap_or_default(),
        None => Vec::new(),
    };
    let token = |row: usize| Token {
        at: fixed(points.row(row)),
        normal: normals.as_chunks().0.get(row).and_then(|normal| unit(normal.map(f64::from))),
        weight: weights.as_ref().map_or(1.0, |(_, weights)| weights[row]),
    };
    Ok((0..points.len()).into_par_iter().map(token).collect())
}

/// Row after row.
fn given_normals(table: &Table, columns: Vec<usize>) -> Result<Vec<f32>> {
    let parts =
        columns.into_iter().map(|column| table.numbers(column)).collect::<Result<Vec<_>, _>>()?;
    Ok((0..table.rows()).flat_map(|row| parts.iter().map(move |part| part[row] as f32)).collect())
}

fn unit<const N: usize>(vector: [f64; N]) -> Option<[f64; N]> {
    let length = vector.iter().map(|part| part * part).sum::<f64>().sqrt();
    length.is_normal().then(|| vector.map(|part| part / length))
}
