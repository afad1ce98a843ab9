//! Extra dimensions: the bytes after a point's standard attributes, and the record that describes them.

use las::{Header, Vlr};

use crate::cloud::field::{Coding, Field, Records};
use crate::cloud::scalar::Number;
use crate::cloud::scalar::Scalar::{self, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};

/// In the order of their codes, from 1. The next ten are pairs, and the ten after them triples.
const TYPES: [Scalar; 10] = [U8, I8, U16, I16, U32, I32, U64, I64, F32, F64];
const NAME: std::ops::Range<usize> = 4..36;

/// The description of one dimension.
#[derive(Debug, Clone)]
pub(super) struct Descriptor([u8; 192]);

impl Descriptor {
    pub(super) fn new(name: &str, scalar: Scalar) -> Self {
        let mut descriptor = Self([0; 192]);
        descriptor.0[2] =
            1 + TYPES.iter().position(|&own| own == scalar).expect("every type is listed") as u8;
        descriptor.rename(name);
        descriptor
    }

    /// Those of `header` that fit its extra bytes, and one for each byte that is left.
    pub(super) fn all(header: &Header) -> Vec<Self> {
        let total = usize::from(header.point_format().extra_bytes);
        let listed =
            header.all_vlrs().filter(|vlr| is_list(vlr)).flat_map(|vlr| vlr.data.as_chunks().0);
        let (mut all, mut used) = (Vec::new(), 0);
        for descriptor in listed.map(|&bytes| Self(bytes)) {
            match descriptor.shape().map(|(scalar, count)| used + scalar.size() * count) {
                Some(end) if end <= total => used = end,
                _ => break,
            }
            all.push(descriptor);
        }
        all.extend((used..total).map(|byte| Self::new(&format!("extra_byte_{byte}"), U8)));
        all
    }

    /// The record that lists `descriptors`.
    pub(super) fn list(descriptors: &[Self]) -> Vlr {
        Vlr {
            user_id: "LASF_Spec".to_owned(),
            record_id: 4,
            description: "Extra Bytes".to_owned(),
            data: descriptors.iter().flat_map(|descriptor| descriptor.0).collect(),
        }
    }

    pub(super) fn name(&self) -> String {
        let name = self.0[NAME].split(|&byte| byte == 0).next().unwrap_or_default();
        String::from_utf8_lossy(name).into_owned()
    }

    pub(super) fn rename(&mut self, name: &str) {
        let name = &name.as_bytes()[..name.floor_char_boundary(NAME.len())];
        self.0[NAME].fill(0);
        self.0[NAME][..name.len()].copy_from_slice(name);
    }

    /// Its columns, from `offset`, which moves past them.
    pub(super) fn fields(&self, records: &Records, offset: &mut usize) -> Vec<Field> {
        const SCALES: (u8, usize) = (1 << 3, 112);
        const OFFSETS: (u8, usize) = (1 << 4, 136);
        let (scalar, count) = self.shape().unwrap_or((U8, 0));
        let field = |part: usize| {
            let given = |(bit, at): (u8, usize)| {
                (self.0[2] != 0 && self.0[3] & bit != 0)
                    .then(|| F64.read(&self.0[at + 8 * part..]).real())
            };
            let coding = match (given(SCALES).unwrap_or(1.0), given(OFFSETS).unwrap_or(0.0)) {
                (1.0, 0.0) => Coding::Plain,
                (scale, offset) => Coding::Scaled { scale, offset },
            };
            let name = if count == 1 { self.name() } else { format!("{}_{part}", self.name()) };
            *offset += scalar.size();
            let mut field = records.field(name, *offset - scalar.size(), scalar, coding);
            if let Some((packed, mark)) = field.packed.as_mut().zip(self.no_data(scalar, part)) {
                packed.set_missing(mark);
            }
            field
        };
        (0..count).map(field).collect()
    }

    /// The stored number that stands for no value. It is given in the widest type of its kind.
    fn no_data(&self, scalar: Scalar, part: usize) -> Option<Number> {
        const BIT: u8 = 1;
        const START: usize = 40;
        let is_given = self.0[2] != 0 && self.0[3] & BIT != 0;
        let bytes = is_given.then(|| &self.0[START + 8 * part..])?;
        Some(match scalar {
            F32 => Number::Real((F64.read(bytes).real() as f32).into()),
            F64 => F64.read(bytes),
            U8 | U16 | U32 | U64 => U64.read(bytes),
            I8 | I16 | I32 | I64 => I64.read(bytes),
        })
    }

    /// The type of its values, and their number.
    fn shape(&self) -> Option<(Scalar, usize)> {
        match usize::from(self.0[2]) {
            0 => Some((U8, self.0[3].into())),
            code @ 1..=30 => Some((TYPES[(code - 1) % 10], code.div_ceil(10))),
            _ => None,
        }
    }
}

pub(super) fn is_list(vlr: &Vlr) -> bool {
    vlr.user_id == "LASF_Spec" && vlr.record_id == 4
}
