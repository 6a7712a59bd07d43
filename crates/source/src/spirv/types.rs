//! A module's types and integer constants.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use ::spirv::{Decoration, Dim, ImageFormat, Op, StorageClass};

use super::module::{Annotations, Instruction, Module};

/// Types that nest deeper count as unknown.
const MOST_DEPTH: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Number {
    Float,
    Signed,
    Unsigned,
    Bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scalar {
    pub number: Number,
    pub bytes: u32,
}

impl Scalar {
    /// Whether the type has this value. Floats have every value, after rounding.
    pub(crate) fn holds(self, value: f64) -> bool {
        // Past 2^53, a value may have been rounded on its way here.
        let bits = (8 * self.bytes).min(53) as i32;
        let range = match self.number {
            Number::Float => return true,
            Number::Signed => -(2f64.powi(bits - 1))..2f64.powi(bits - 1),
            Number::Unsigned => 0.0..2f64.powi(bits),
            Number::Bool => 0.0..2.0,
        };
        value.fract() == 0.0 && range.contains(&value)
    }

    /// The low bytes are the value's.
    pub(crate) fn encode(self, value: f64) -> u64 {
        match (self.number, self.bytes) {
            (Number::Float, 2) => half::f16::from_f64(value).to_bits().into(),
            (Number::Float, 4) => (value as f32).to_bits().into(),
            (Number::Float, _) => value.to_bits(),
            _ => value as i64 as u64,
        }
    }

    pub(crate) fn decode(self, bits: u64) -> f64 {
        let unused = 64 - 8 * self.bytes;
        match (self.number, self.bytes) {
            (Number::Float, 2) => half::f16::from_bits(bits as u16).into(),
            (Number::Float, 4) => f32::from_bits(bits as u32).into(),
            (Number::Float, _) => f64::from_bits(bits),
            (Number::Signed, _) => ((bits << unused) as i64 >> unused) as f64,
            _ => bits as f64,
        }
    }
}

/// As GLSL spells it.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.number {
            Number::Float => "float",
            Number::Signed => "int",
            Number::Unsigned => "uint",
            Number::Bool => "bool",
        };
        if self.bytes == 4 { f.write_str(name) } else { write!(f, "{name}{}_t", 8 * self.bytes) }
    }
}

/// A scalar, a vector or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub scalar: Scalar,
    pub rows: u32,
    pub columns: u32,
}

impl Shape {
    pub(crate) fn count(self) -> usize {
        (self.rows * self.columns) as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ImageType {
    pub number: Number,
    pub dim: Dim,
    pub is_shadow: bool,
    pub is_array: bool,
    pub is_multisampled: bool,
    pub is_storage: bool,
    pub has_sampler: bool,
    pub format: ImageFormat,
}

#[derive(Debug)]
pub(crate) struct Member {
    pub name: String,
    pub kind: Arc<Type>,
    pub offset: u32,
    pub matrix_stride: u32,
    pub is_row_major: bool,
}

#[derive(Debug)]
pub(crate) enum Type {
    Numeric(Shape),
    /// With no length, a runtime array.
    Array {
        element: Arc<Type>,
        length: Option<u32>,
        stride: u32,
    },
    Struct {
        id: u32,
        members: Vec<Member>,
        scalars: u64,
    },
    /// The ID of a pointer type. Its pointee may be declared later.
    Pointer(u32),
    Image(ImageType),
    Sampler,
    Unknown,
}

impl Type {
    /// How many scalars it has, with one element for a runtime array, and at least 1.
    pub(crate) fn scalars(&self) -> u64 {
        match self {
            Self::Numeric(shape) => shape.count() as u64,
            Self::Array { element, length, .. } => {
                element.scalars().saturating_mul(length.unwrap_or(1).max(1).into())
            }
            Self::Struct { scalars, .. } => (*scalars).max(1),
            _ => 1,
        }
    }

    pub(crate) fn has_pointers(&self) -> bool {
        match self {
            Self::Array { element, .. } => element.has_pointers(),
            Self::Struct { members, .. } => members.iter().any(|member| member.kind.has_pointers()),
            _ => matches!(self, Self::Pointer(_)),
        }
    }

    /// The image that it is, or is an array of.
    pub(crate) fn image(&self) -> Option<ImageType> {
        match self {
            Self::Array { element, .. } => element.image(),
            Self::Image(image) => Some(*image),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(crate) struct Types {
    /// Each type, with how deeply it nests.
    types: HashMap<u32, (Arc<Type>, u32)>,
    /// The storage class and pointee of each pointer type.
    pointers: HashMap<u32, (u32, u32)>,
    /// The bits of each scalar constant. A specialisation constant has its default.
    pub constants: HashMap<u32, u64>,
}

impl Types {
    pub(crate) fn of(module: &Module, annotations: &Annotations) -> Self {
        let mut all = Self::default();
        for instruction in &module.instructions {
            let (op, id) = (instruction.op(), instruction.operand(0));
            if op.is_type() || op == Op::TypeForwardPointer {
                let is_nested = matches!(op, Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray);
                let inner = instruction.operands_from(1).iter().filter(|_| is_nested);
                let depth =
                    inner.filter_map(|id| Some(all.types.get(id)?.1 + 1)).max().unwrap_or(0);
                let kind = all.read_type(instruction, annotations).filter(|_| depth <= MOST_DEPTH);
                all.types.insert(id, (Arc::new(kind.unwrap_or(Type::Unknown)), depth));
            } else if let Some(bits) = all.read_constant(instruction) {
                all.constants.insert(instruction.operand(1), bits);
            }
            if op == Op::TypePointer {
                all.pointers.insert(id, (instruction.operand(1), instruction.operand(2)));
            }
        }
        all
    }

    pub(crate) fn is_type(&self, id: u32) -> bool {
        self.types.contains_key(&id)
    }

    pub(crate) fn get(&self, id: u32) -> Arc<Type> {
        self.types.get(&id).map_or_else(|| Arc::new(Type::Unknown), |(kind, _)| kind.clone())
    }

    /// The storage class of a pointer type, and the ID of its pointee.
    pub(crate) fn pointer(&self, id: u32) -> Option<(StorageClass, u32)> {
        let &(class, pointee) = self.pointers.get(&id)?;
        Some((StorageClass::from_u32(class)?, pointee))
    }

    pub(crate) fn shape(&self, id: u32) -> Option<Shape> {
        if let Type::Numeric(shape) = *self.get(id) { Some(shape) } else { None }
    }

    fn read_type(&self, instruction: &Instruction, annotations: &Annotations) -> Option<Type> {
        let [id, first, second] = [0, 1, 2].map(|index| instruction.operand(index));
        let scalar = |number, bits: u32| {
            let shape = Shape { scalar: Scalar { number, bytes: bits / 8 }, rows: 1, columns: 1 };
            matches!(bits, 8 | 16 | 32 | 64).then_some(Type::Numeric(shape))
        };
        let array = |length| {
            let stride = annotations.get(id, None, Decoration::ArrayStride).unwrap_or(0);
            Type::Array { element: self.get(first), length, stride }
        };
        let side = Some(second).filter(|side| (2..=4).contains(side));
        Some(match instruction.op() {
            Op::TypeBool => scalar(Number::Bool, 32)?,
            Op::TypeInt => {
                scalar(if second == 0 { Number::Unsigned } else { Number::Signed }, first)?
            }
            // A third operand names an encoding other than IEEE's.
            Op::TypeFloat if instruction.operands.len() == 2 => scalar(Number::Float, first)?,
            Op::TypeVector => Type::Numeric(Shape { rows: side?, ..self.shape(first)? }),
            Op::TypeMatrix => Type::Numeric(Shape { columns: side?, ..self.shape(first)? }),
            Op::TypeArray => array(Some(*self.constants.get(&second)? as u32)),
            Op::TypeRuntimeArray => array(None),
            Op::TypeStruct => self.read_struct(instruction, annotations),
            Op::TypePointer | Op::TypeForwardPointer => Type::Pointer(id),
            Op::TypeImage => Type::Image(ImageType {
                number: self.shape(first).filter(|shape| shape.scalar.bytes <= 4)?.scalar.number,
                dim: Dim::from_u32(second)?,
                is_shadow: instruction.operand(3) == 1,
                is_array: instruction.operand(4) == 1,
                is_multisampled: instruction.operand(5) == 1,
                is_storage: instruction.operand(6) == 2,
                has_sampler: false,
                format: ImageFormat::from_u32(instruction.operand(7))?,
            }),
            Op::TypeSampledImage => match *self.get(first) {
                Type::Image(image) => Type::Image(ImageType { has_sampler: true, ..image }),
                _ => return None,
            },
            Op::TypeSampler => Type::Sampler,
            _ => return None,
        })
    }

    fn read_struct(&self, instruction: &Instruction, annotations: &Annotations) -> Type {
        let id = instruction.operand(0);
        let member = |(&kind, index)| {
            let decoration = |which| annotations.get(id, Some(index), which);
            Member {
                name: annotations.name(id, Some(index)).unwrap_or_else(|| format!("member{index}")),
                kind: self.get(kind),
                offset: decoration(Decoration::Offset).unwrap_or(0),
                matrix_stride: decoration(Decoration::MatrixStride).unwrap_or(0),
                is_row_major: decoration(Decoration::RowMajor).is_some(),
            }
        };
        let members = Vec::from_iter(instruction.operands_from(1).iter().zip(0..).map(member));
        let scalars =
            members.iter().map(|member| member.kind.scalars()).fold(0, u64::saturating_add);
        Type::Struct { id, members, scalars }
    }

    fn read_constant(&self, instruction: &Instruction) -> Option<u64> {
        match instruction.op() {
            Op::Constant | Op::SpecConstant => {
                Some(u64::from(instruction.operand(3)) << 32 | u64::from(instruction.operand(2)))
            }
            Op::ConstantTrue | Op::SpecConstantTrue => Some(1),
            Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull => Some(0),
            Op::SpecConstantOp => self.evaluate(instruction).map(u64::from),
            _ => None,
        }
    }

    /// The integer operations that the length of an array may be computed with.
    fn evaluate(&self, instruction: &Instruction) -> Option<u32> {
        let value = |index| Some(*self.constants.get(&instruction.operand(index))? as u32);
        let (left, right) = (value(3)?, value(4)?);
        Some(match Op::from_u32(instruction.operand(2))? {
            Op::IAdd => left.wrapping_add(right),
            Op::ISub => left.wrapping_sub(right),
            Op::IMul => left.wrapping_mul(right),
            Op::UDiv | Op::SDiv => left.checked_div(right)?,
            Op::ShiftLeftLogical => left.checked_shl(right)?,
            Op::ShiftRightLogical | Op::ShiftRightArithmetic => left.checked_shr(right)?,
            _ => return None,
        })
    }
}
