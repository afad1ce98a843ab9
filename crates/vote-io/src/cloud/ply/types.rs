use crate::cloud::scalar::Scalar;

/// Each type's names. The format has none of 64-bit integers, but some programs write them.
pub(super) const TYPES: [(Scalar, [&str; 2]); 10] = [
    (Scalar::U8, ["uchar", "uint8"]),
    (Scalar::I8, ["char", "int8"]),
    (Scalar::U16, ["ushort", "uint16"]),
    (Scalar::I16, ["short", "int16"]),
    (Scalar::U32, ["uint", "uint32"]),
    (Scalar::I32, ["int", "int32"]),
    (Scalar::U64, ["uint64", "ulong"]),
    (Scalar::I64, ["int64", "long"]),
    (Scalar::F32, ["float", "float32"]),
    (Scalar::F64, ["double", "float64"]),
];

pub(super) fn name(scalar: Scalar) -> &'static str {
    TYPES.iter().find(|&&(own, _)| own == scalar).expect("every type is listed").1[0]
}
