//! The scalar properties of the vertices, and the place of PCL's camera.

use super::types::{self, TYPES};
use crate::cloud::field::{Field, Records};
use crate::cloud::parsed::{Extras, Parsed};
use crate::cloud::scalar::Scalar;
use crate::cloud::units::Units;
use crate::table::TableProblem;

const CUT_SHORT: &str = "the file is cut short";

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Ascii,
    LittleEndian,
    BigEndian,
}

struct Element {
    name: String,
    count: usize,
    properties: Vec<Property>,
}

struct Property {
    name: String,
    scalar: Scalar,
    /// The type of its length, if it is a list.
    length: Option<Scalar>,
}

/// Some programs put spaces after the first word.
pub(in crate::cloud) fn is_ply(bytes: &[u8]) -> bool {
    let after = bytes.strip_prefix(b"ply").unwrap_or_default();
    matches!(after.iter().find(|byte| !b" \t".contains(byte)), Some(b'\n' | b'\r'))
}

pub(in crate::cloud) fn parse(bytes: Vec<u8>) -> Parsed {
    read(bytes).map_err(|cause| TableProblem::format("PLY", cause))
}

fn read(mut bytes: Vec<u8>) -> Result<(Vec<Field>, Extras), String> {
    let units = Units::in_comment(&bytes);
    let mut body = &bytes[..];
    let (encoding, elements) = header(&mut body)?;
    let position = |name: &str| elements.iter().position(|element| element.name == name);
    let own = position("vertex").ok_or("it has no vertices")?;
    for element in &elements[..own] {
        element.unpack(&mut body, encoding)?;
    }
    let vertices = &elements[own];
    let length = vertices.length();
    let start = bytes.len() - body.len();
    let is_in_place = encoding == Encoding::LittleEndian
        && vertices.scalars().count() == vertices.properties.len();
    let unpacked = if is_in_place {
        let cut =
            || format!("vertex {} of {}: {CUT_SHORT}", body.len() / length + 1, vertices.count);
        body = body.get(length.saturating_mul(vertices.count)..).ok_or_else(cut)?;
        None
    } else {
        Some(vertices.unpack(&mut body, encoding)?)
    };
    let pose = elements
        .get(own + 1..=position("camera").unwrap_or(0))
        .and_then(|rest| camera(rest, body, encoding));
    let records = match unpacked {
        Some(unpacked) => Records::filling(unpacked, length),
        None => {
            bytes.truncate(start + length * vertices.count);
            bytes.shrink_to_fit();
            Records::within(bytes.into(), start, length, vertices.count)
                .ok_or("its vertices have no properties")?
        }
    };
    Ok((records.fields(vertices.scalars()), Extras { pose, units, ..Extras::default() }))
}

/// The place in the last of `elements`. PCL writes zeros where it does not know.
fn camera(elements: &[Element], mut body: &[u8], encoding: Encoding) -> Option<[f64; 7]> {
    let (camera, before) = elements.split_last()?;
    before.iter().try_for_each(|element| element.unpack(&mut body, encoding).map(drop)).ok()?;
    let records = Records::filling(camera.unpack(&mut body, encoding).ok()?, camera.length());
    let fields = records.fields(camera.scalars());
    let value = |name: &str| {
        let packed = fields.iter().find(|field| field.name == name)?.packed.as_ref()?;
        (records.count == 1).then(|| packed.get(0).real()).filter(|value| value.is_finite())
    };
    let place = [value("view_px")?, value("view_py")?, value("view_pz")?];
    (place != [0.0; 3]).then_some([place[0], place[1], place[2], 1.0, 0.0, 0.0, 0.0])
}

/// Takes the next line off `bytes`. Comments and names may be in any code page.
fn next_line<'a>(bytes: &mut &'a [u8]) -> Option<std::borrow::Cow<'a, str>> {
    let line = bytes.split_inclusive(|&byte| byte == b'\n').next()?;
    *bytes = &bytes[line.len()..];
    Some(str::from_utf8(line).map_or_else(|_| encoding_rs::WINDOWS_1252.decode(line).0, Into::into))
}

fn header(bytes: &mut &[u8]) -> Result<(Encoding, Vec<Element>), String> {
    let mut encoding = None;
    let mut elements: Vec<Element> = Vec::new();
    for number in 1.. {
        let line = next_line(bytes).ok_or("its header has no end")?;
        let bad = |why: &str| format!("line {number} of its header {why}");
        let scalar = |word: &str| {
            let known = TYPES.iter().find(|(_, names)| names.contains(&word));
            known.map(|&(scalar, _)| scalar).ok_or_else(|| bad("has an unknown type"))
        };
        let words: Vec<&str> = line.split_whitespace().collect();
        let mut add = |name: &[&str], scalar, length| {
            let element = elements.last_mut().ok_or_else(|| bad("has a property of no element"))?;
            element.properties.push(Property { name: name.join(" "), scalar, length });
            Ok::<(), String>(())
        };
        match words[..] {
            ["end_header"] => break,
            [] | ["ply"] | ["comment" | "obj_info", ..] => {}
            ["format", "ascii", _] => encoding = Some(Encoding::Ascii),
            ["format", "binary_little_endian", _] => encoding = Some(Encoding::LittleEndian),
            ["format", "binary_big_endian", _] => encoding = Some(Encoding::BigEndian),
            ["property", "list", length, item, ..] => {
                add(&words[4..], scalar(item)?, Some(scalar(length)?))?
            }
            ["property", own, _, ..] => add(&words[2..], scalar(own)?, None)?,
            ["element", name, count] => {
                let count = count.parse().map_err(|_| bad("has no count"))?;
                elements.push(Element { name: name.to_owned(), count, properties: Vec::new() });
            }
            _ => return Err(bad("is not PLY")),
        }
    }
    Ok((encoding.ok_or("its header names no format")?, elements))
}

impl Element {
    fn scalars(&self) -> impl Iterator<Item = (&str, Scalar)> {
        let scalars = self.properties.iter().filter(|property| property.length.is_none());
        scalars.map(|property| (property.name.as_str(), property.scalar))
    }

    fn length(&self) -> usize {
        self.scalars().map(|(_, scalar)| scalar.size()).sum()
    }

    /// Takes the element off `body`, and returns its scalars as little-endian records.
    fn unpack(&self, body: &mut &[u8], encoding: Encoding) -> Result<Vec<u8>, String> {
        let mut records = Vec::new();
        for number in (1..=self.count).take_while(|_| !self.properties.is_empty()) {
            let read = match encoding {
                Encoding::Ascii => self.read_line(body, &mut records),
                _ => self.read_record(&mut records, |scalar, out| {
                    let bytes = body.split_off(..scalar.size()).ok_or(CUT_SHORT)?;
                    match encoding {
                        Encoding::BigEndian => out.extend(bytes.iter().rev()),
                        _ => out.extend(bytes),
                    }
                    Ok(())
                }),
            };
            read.map_err(|cause| format!("{} {number} of {}: {cause}", self.name, self.count))?;
        }
        Ok(records)
    }

    fn read_line(&self, body: &mut &[u8], out: &mut Vec<u8>) -> Result<(), String> {
        let line = std::iter::from_fn(|| next_line(body))
            .find(|line| !line.trim().is_empty())
            .ok_or(CUT_SHORT)?;
        let mut words = line.split_ascii_whitespace();
        self.read_record(out, |scalar, out| {
            let word = words.next().ok_or("it has fewer values than the header says")?;
            scalar
                .parse_onto(word, out)
                .ok_or_else(|| format!("\"{word}\" is no {}", types::name(scalar)))
        })
    }

    /// `next` adds the next value to its second argument.
    fn read_record(
        &self,
        out: &mut Vec<u8>,
        mut next: impl FnMut(Scalar, &mut Vec<u8>) -> Result<(), String>,
    ) -> Result<(), String> {
        for property in &self.properties {
            let end = out.len();
            next(property.length.unwrap_or(property.scalar), out)?;
            if let Some(length) = property.length {
                (0..length.read(&out[end..]).real() as u64)
                    .try_for_each(|_| next(property.scalar, out))?;
                out.truncate(end);
            }
        }
        Ok(())
    }
}
