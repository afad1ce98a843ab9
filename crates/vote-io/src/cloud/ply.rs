//! PLY: the scalar properties of its vertices.

use std::io::BufRead;

use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{Encoding, Property, PropertyAccess, PropertyAccessResult, PropertyType};

use super::Columns;
use crate::table::TableProblem;

/// One element's scalars, in order.
struct Scalars(Vec<f64>);

impl PropertyAccess for Scalars {
    fn new() -> Self {
        Self(Vec::new())
    }

    fn set_property(&mut self, _: &str, property: Property) -> PropertyAccessResult {
        self.0.push(match property {
            Property::Char(value) => value.into(),
            Property::UChar(value) => value.into(),
            Property::Short(value) => value.into(),
            Property::UShort(value) => value.into(),
            Property::Int(value) => value.into(),
            Property::UInt(value) => value.into(),
            Property::Float(value) => value.into(),
            Property::Double(value) => value,
            _ => return PropertyAccessResult::Ignored,
        });
        PropertyAccessResult::Set
    }
}

pub(super) fn parse(bytes: &[u8]) -> Result<Columns, TableProblem> {
    let (parser, mut reader) = (Parser::<Scalars>::new(), Reader::new(bytes));
    let header = parser
        .read_header(&mut reader)
        .map_err(|error| TableProblem::format("PLY", summary(&error)))?;
    let (mut body, mut line) = (reader.into_inner(), String::new());
    for (kind, element) in
        header.elements.iter().filter(|(_, element)| !element.properties.is_empty())
    {
        let scalars = element
            .properties
            .values()
            .filter(|property| matches!(property.data_type, PropertyType::Scalar(_)));
        let mut columns: Columns =
            scalars.map(|property| (property.name.clone(), Vec::new())).collect();
        for number in 1..=element.count {
            let bad = |cause: &dyn std::fmt::Display| {
                TableProblem::format(
                    "PLY",
                    format!("{kind} {number} of {}: {}", element.count, summary(cause)),
                )
            };
            if body.is_empty() {
                return Err(bad(&"the file is cut short"));
            }
            let read = match header.encoding {
                Encoding::BinaryLittleEndian => {
                    parser.read_little_endian_element(&mut body, element)
                }
                Encoding::BinaryBigEndian => parser.read_big_endian_element(&mut body, element),
                Encoding::Ascii => {
                    line.clear();
                    while line.trim().is_empty()
                        && body.read_line(&mut line).map_err(|error| bad(&error))? > 0
                    {
                    }
                    parser.read_ascii_element(line.trim(), element)
                }
            };
            let Scalars(values) = read.map_err(|error| bad(&error))?;
            columns.iter_mut().zip(values).for_each(|((_, column), value)| column.push(value));
        }
        if kind == "vertex" {
            return Ok(columns);
        }
    }
    Err(TableProblem::format("PLY", "it has no vertices"))
}

/// The parser follows the first line of a message with a dump of its state.
fn summary(error: &dyn std::fmt::Display) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}
