//! NumPy's `.npy`: a vector or a matrix of plain numbers, in either order.

use npyz::{DType, NpyFile, Order, TypeChar};

use super::limits::check_cells;
use super::{Cells, Table, TableProblem};

pub(super) fn parse(bytes: &[u8]) -> Result<Table, TableProblem> {
    let bad = |cause: &dyn ToString| TableProblem::format("a NumPy array", cause.to_string());
    // The header's length is believed before it is read.
    if let [_, _, _, _, _, _, 2..=255, _, a, b, c, d, ..] = *bytes
        && u32::from_le_bytes([a, b, c, d]) as usize > bytes.len()
    {
        return Err(bad(&"it is cut short"));
    }
    let file = NpyFile::new(bytes).map_err(|_| bad(&"its header is damaged"))?;
    let (rows, width) = match *file.shape() {
        [rows] => (rows as usize, 1),
        [rows, width] => (rows as usize, width as usize),
        _ => return Err(bad(&"it must have one or two dimensions")),
    };
    check_cells(rows, width, bytes.len())?;
    if rows * width > bytes.len() {
        return Err(bad(&"it is cut short"));
    }
    let DType::Plain(kind) = file.dtype() else {
        return Err(bad(&"it holds records, not plain numbers"));
    };
    let shape = [rows, width];
    let columns = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, 8) => columns::<f64>(file, shape, Cells::Numbers),
        (TypeChar::Float, 4) => columns::<f32>(file, shape, widened),
        (TypeChar::Int, 8) => columns::<i64>(file, shape, whole),
        (TypeChar::Int, 4) => columns::<i32>(file, shape, widened),
        (TypeChar::Int, 2) => columns::<i16>(file, shape, widened),
        (TypeChar::Int, 1) => columns::<i8>(file, shape, widened),
        (TypeChar::Uint, 8) => columns::<u64>(file, shape, whole),
        (TypeChar::Uint, 4) => columns::<u32>(file, shape, widened),
        (TypeChar::Uint, 2) => columns::<u16>(file, shape, widened),
        (TypeChar::Uint, 1) => columns::<u8>(file, shape, widened),
        (TypeChar::Bool, 1) => columns::<bool>(file, shape, widened),
        (TypeChar::Float, _) => {
            return Err(bad(&"its floats are not of 32 or 64 bits; convert it with astype(float)"));
        }
        _ => return Err(bad(&"it holds something other than plain numbers; save it as CSV")),
    };
    let columns = columns.map_err(|_| bad(&"it is cut short or damaged"))?;
    Ok(Table::of(columns.into_iter().map(|cells| (String::new(), cells)), false))
}

fn columns<T: npyz::Deserialize>(
    file: NpyFile<&[u8]>,
    [rows, width]: [usize; 2],
    cells: fn(Vec<T>) -> Cells,
) -> std::io::Result<Vec<Cells>> {
    let by_rows = file.order() == Order::C;
    let mut columns: Vec<Vec<T>> = (0..width).map(|_| Vec::with_capacity(rows)).collect();
    for (at, value) in file.data::<T>().map_err(std::io::Error::other)?.enumerate() {
        columns[if by_rows { at % width } else { at / rows }].push(value?);
    }
    Ok(columns.into_iter().map(cells).collect())
}

fn widened<T: Into<f64>>(values: Vec<T>) -> Cells {
    Cells::Numbers(values.into_iter().map(Into::into).collect())
}

fn whole<T: Into<i128> + Copy>(values: Vec<T>) -> Cells {
    Cells::whole(values.iter().map(|&value| Some(value.into())))
}
