//! A minimal reader of NIR, as Mesa 22 and later releases print it.

use std::collections::BTreeSet;

use crate::assembly::line::Line;

/// One shader's header and instructions.
pub(super) struct Nir<'a> {
    lines: &'a [Line<'a>],
    definitions: Vec<Definition<'a>>,
}

/// A line such as `con 32 %4 = @load_scalar_arg_amd (base=1)`.
#[derive(Clone, Copy)]
pub(super) struct Definition<'a> {
    /// `%4`, or `ssa_4` in Mesa 22.
    pub value: &'a str,
    pub operation: &'a str,
    pub operands: &'a str,
}

impl<'a> Definition<'a> {
    fn of(line: &Line<'a>) -> Option<Self> {
        let (left, right) = line.code.split_once(" = ")?;
        let right = right.trim_start_matches("intrinsic ").trim_start_matches('@');
        let (operation, operands) = right.split_once(' ').unwrap_or((right, ""));
        Some(Self { value: left.rsplit([' ', '\t']).next()?, operation, operands })
    }

    /// The value of a constant index such as `base`.
    pub(super) fn index(&self, name: &str) -> Option<&'a str> {
        self.operands.split_once(name)?.1.strip_prefix('=')?.split([',', ')']).next()
    }
}

/// The words of a line of IR. A value keeps its swizzle, as in `%4.xy`.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"%_.".contains(letter))
}

impl<'a> Nir<'a> {
    pub(super) fn new(lines: &'a [Line<'a>]) -> Self {
        Self { lines, definitions: lines.iter().filter_map(Definition::of).collect() }
    }

    pub(super) fn is_absent(&self) -> bool {
        self.lines.is_empty()
    }

    /// A field of the header. Mesa 22 writes `-` for `_`.
    pub(super) fn field(&self, name: &str) -> Option<&'a str> {
        let header = self.lines.iter().take_while(|line| !line.code.starts_with("impl "));
        let mut fields = header.filter_map(|line| line.code.split_once(": "));
        fields.find(|field| field.0.replace('-', "_") == name).map(|field| field.1)
    }

    pub(super) fn definitions(&self) -> impl Iterator<Item = Definition<'a>> {
        self.definitions.iter().copied()
    }

    pub(super) fn has(&self, operation: &str) -> bool {
        self.definitions().any(|definition| definition.operation == operation)
    }

    /// Which components of this operation's results are read.
    pub(super) fn components_read(&self, operation: &str) -> [bool; 4] {
        let of_operation =
            self.definitions().filter(|definition| definition.operation == operation);
        let values: BTreeSet<_> = of_operation.map(|definition| definition.value).collect();
        let mut read = [false; 4];
        for line in self.lines.iter().filter(|_| !values.is_empty()) {
            let operands =
                Definition::of(line).filter(|definition| words(definition.value).count() == 1);
            for word in words(operands.map_or(line.code, |definition| definition.operands)) {
                let (value, swizzle) = word.split_once('.').unwrap_or((word, "xyzw"));
                for (read, component) in read.iter_mut().zip("xyzw".chars()) {
                    *read |= values.contains(value) && swizzle.contains(component);
                }
            }
        }
        read
    }
}
