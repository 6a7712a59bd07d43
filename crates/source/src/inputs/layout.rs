//! Where each scalar, vector, matrix and pointer of a block lies.

use std::fmt::Write;

use quadwave_report::Error;

use crate::spirv::types::{Member, Shape, Type};

/// A part of a block that has no members or elements.
pub(super) struct Leaf<'a> {
    /// As GLSL spells it, without the block: `lights[2].color`.
    pub path: &'a str,
    /// The same without indices: `lights[].color`.
    pub general_path: &'a str,
    pub kind: &'a Type,
    pub offset: u64,
    /// The innermost member that holds it, which says how a matrix is laid out.
    pub member: &'a Member,
}

impl Leaf<'_> {
    /// Whether a name is that of this leaf, or of something that holds it.
    pub(super) fn is_within(&self, name: &str) -> bool {
        let rest = self.path.strip_prefix(name);
        rest.is_some_and(|rest| name.is_empty() || rest.is_empty() || rest.starts_with(['.', '[']))
    }
}

/// The offset of each scalar of a shape within a member, column by column.
pub(super) fn offsets(member: &Member, shape: Shape) -> impl Iterator<Item = u64> + use<> {
    let (scalar, vector) = (shape.scalar.bytes.into(), u64::from(member.matrix_stride));
    let (row_step, column_step) = match shape.columns > 1 && member.is_row_major {
        true => (vector, scalar),
        false => (scalar, vector),
    };
    let rows = u64::from(shape.rows);
    (0..shape.count() as u64).map(move |at| at % rows * row_step + at / rows * column_step)
}

/// Calls `each` for the leaves of a block's member, in order.
pub(super) fn visit(
    member: &Member,
    runtime_length: u64,
    each: &mut dyn FnMut(Leaf) -> Result<(), Error>,
) -> Result<(), Error> {
    let (path, general_path) = (member.name.clone(), member.name.clone());
    Walk { path, general_path, runtime_length, each }.visit(
        member,
        &member.kind,
        member.offset.into(),
    )
}

struct Walk<'a> {
    path: String,
    general_path: String,
    runtime_length: u64,
    each: &'a mut dyn FnMut(Leaf) -> Result<(), Error>,
}

impl Walk<'_> {
    fn visit(&mut self, member: &Member, kind: &Type, offset: u64) -> Result<(), Error> {
        let lengths = (self.path.len(), self.general_path.len());
        match kind {
            Type::Array { element, length, stride } => {
                (0..length.map_or(self.runtime_length, u64::from)).try_for_each(|index| {
                    self.truncate(lengths);
                    let _ = write!(self.path, "[{index}]");
                    self.general_path += "[]";
                    self.visit(member, element, offset + index * u64::from(*stride))
                })
            }
            Type::Struct { members, .. } => members.iter().try_for_each(|member| {
                self.truncate(lengths);
                self.path.extend([".", &member.name]);
                self.general_path.extend([".", &member.name]);
                self.visit(member, &member.kind, offset + u64::from(member.offset))
            }),
            _ => {
                let (path, general_path) = (&self.path, &self.general_path);
                (self.each)(Leaf { path, general_path, kind, offset, member })
            }
        }
    }

    fn truncate(&mut self, lengths: (usize, usize)) {
        self.path.truncate(lengths.0);
        self.general_path.truncate(lengths.1);
    }
}

/// The offset just past a member.
pub(super) fn end_of(member: &Member, runtime_length: u64) -> u64 {
    size_of(member, &member.kind, runtime_length).saturating_add(member.offset.into())
}

fn size_of(member: &Member, kind: &Type, runtime_length: u64) -> u64 {
    match *kind {
        Type::Numeric(shape) => {
            offsets(member, shape).max().unwrap_or(0) + u64::from(shape.scalar.bytes)
        }
        Type::Array { ref element, length, stride } => {
            let each = size_of(member, element, runtime_length).max(stride.into());
            each.saturating_mul(length.map_or(runtime_length, u64::from))
        }
        Type::Struct { ref members, .. } => {
            members.iter().map(|member| end_of(member, runtime_length)).max().unwrap_or(0)
        }
        _ => 8,
    }
}
