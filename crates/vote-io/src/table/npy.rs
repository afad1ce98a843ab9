//! NumPy's `.npy`: a vector or a matrix of plain numbers, in either order.

use npyz::{DType, NpyFile, Order, TypeChar};

use super::{Cells, Table, TableProblem, check_cells};

pub(super) fn parse(bytes: &[u8]) -> Result<Table, TableProblem> {
    let bad = |cause: &dyn ToString| TableProblem::format("a NumPy array", cause.to_string());
    // The header's length is believed before it is read.
    if let [_, _, _, _, _, _, 2..=255, _, a, b, c, d, ..] = *bytes
        && u32::from_le_bytes([a, b, c, d]) as usize > bytes.len()
    {
        return Err(bad(&"it is cut short"));
    }
    let file = NpyFile::new(bytes).map_err(|error| bad(&error))?;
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
    let columns = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, 8) => columns(file, [rows, width], |value: f64| value),
        (TypeChar::Float, 4) => columns(file, [rows, width], |value: f32| value.into()),
        (TypeChar::Int, 8) => columns(file, [rows, width], |value: i64| value as f64),
        (TypeChar::Int, 4) => columns(file, [rows, width], |value: i32| value.into()),
        (TypeChar::Int, 2) => columns(file, [rows, width], |value: i16| value.into()),
        (TypeChar::Int, 1) => columns(file, [rows, width], |value: i8| value.into()),
        (TypeChar::Uint, 8) => columns(file, [rows, width], |value: u64| value as f64),
        (TypeChar::Uint, 4) => columns(file, [rows, width], |value: u32| value.into()),
        (TypeChar::Uint, 2) => columns(file, [rows, width], |value: u16| value.into()),
        (TypeChar::Uint, 1) => columns(file, [rows, width], |value: u8| value.into()),
        (TypeChar::Bool, 1) => columns(file, [rows, width], |value: bool| value.into()),
        _ => return Err(bad(&format!("its type is {kind}; convert it with astype(float)"))),
    };
    let columns = columns.map_err(|error| bad(&error))?;
    Ok(Table::of(columns.into_iter().map(|values| (String::new(), Cells::Numbers(values))), false))
}

fn columns<T: npyz::Deserialize>(
    file: NpyFile<&[u8]>,
    [rows, width]: [usize; 2],
    widen: fn(T) -> f64,
) -> std::io::Result<Vec<Vec<f64>>> {
    let by_rows = file.order() == Order::C;
    let mut columns: Vec<Vec<f64>> = (0..width).map(|_| Vec::with_capacity(rows)).collect();
    for (at, value) in file.data::<T>().map_err(std::io::Error::other)?.enumerate() {
        columns[if by_rows { at % width } else { at / rows }].push(widen(value?));
    }
    Ok(columns)
}
