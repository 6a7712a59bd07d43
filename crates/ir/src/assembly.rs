//! Inline assembly that only defines or uses values, as LLVM's tests and optimisation barriers do.

use std::ops::Range;

/// One statement of inline assembly.
#[derive(Clone, Debug)]
pub struct Assembly {
    /// The template as the IR spells it, without the quotes.
    pub template: String,
    /// The byte range of `template` in the file.
    pub span: Range<usize>,
    /// The statement is marked `sideeffect`, so it runs exactly as often as the IR says.
    pub has_side_effects: bool,
    /// The outputs and then the inputs, as `$0` and so on number them.
    pub operands: Vec<AssemblyOperand>,
}

/// What a statement does with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssemblyOperand {
    /// An output that no instruction writes, so it may be given any value.
    Defined,
    /// An output that is set to a constant.
    Constant(u128),
    /// An output that takes the value of the call's argument with this index.
    Copy(usize),
    /// An input in registers.
    Used {
        /// The constraint allows SGPRs, which hold one value for all lanes.
        is_scalar: bool,
    },
    /// An input that is a constant of the template, or is tied to an output.
    Ignored,
}

impl AssemblyOperand {
    pub(crate) fn is_output(self) -> bool {
        !matches!(self, Self::Used { .. } | Self::Ignored)
    }

    /// Whether the operand's registers must be found in the machine code.
    pub fn needs_registers(self) -> bool {
        matches!(self, Self::Defined | Self::Used { .. })
    }
}

impl Assembly {
    /// `None` if the statement does more than to define, use or move values.
    pub(crate) fn parse(
        template: &str,
        span: Range<usize>,
        constraints: &str,
        has_side_effects: bool,
    ) -> Option<Self> {
        let constraints = Vec::from_iter(
            constraints.split(',').filter(|text| !text.is_empty() && !text.starts_with('~')),
        );
        if constraints.iter().any(|text| text.contains(['*', '!'])) {
            return None;
        }
        let outputs = constraints.iter().take_while(|text| text.starts_with('=')).count();
        let mut operands = vec![AssemblyOperand::Defined; outputs];
        for (argument, text) in constraints[outputs..].iter().enumerate() {
            let class = text.trim_start_matches(['$', '{', '^']);
            let input = match text.parse::<usize>() {
                Ok(tied) => {
                    *operands[..outputs].get_mut(tied)? = AssemblyOperand::Copy(argument);
                    AssemblyOperand::Ignored
                }
                _ if class.starts_with(['v', 'V']) && !class.starts_with("vcc") => {
                    AssemblyOperand::Used { is_scalar: false }
                }
                _ if class.starts_with(['s', 'r']) || text.contains('{') => {
                    AssemblyOperand::Used { is_scalar: true }
                }
                _ => AssemblyOperand::Ignored,
            };
            operands.push(input);
        }
        let mut assembly = Self { template: template.into(), span, has_side_effects, operands };
        let code =
            assembly.lines().map(|line| line.split(';').next().unwrap_or("").trim().to_owned());
        let code = Vec::from_iter(code.filter(|line| {
            !line.is_empty() && !line.starts_with("v_nop") && !line.starts_with("s_nop")
        }));
        match (&code[..], outputs) {
            ([], _) => {}
            ([only], 1) => {
                assembly.operands[0] = moved(only, constraints[0])?;
                assembly.operands[1..].fill(AssemblyOperand::Ignored);
            }
            _ => return None,
        }
        Some(assembly)
    }

    /// The lines of the template.
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &str> {
        Vec::from_iter(self.template.split("\\0A").flat_map(str::lines)).into_iter()
    }

    /// Whether the statement defines or uses a value in registers.
    pub fn needs_registers(&self) -> bool {
        self.operands.iter().any(|operand| operand.needs_registers())
    }
}

/// What a move writes to the only output, whose constraint is `constraint`.
fn moved(line: &str, constraint: &str) -> Option<AssemblyOperand> {
    let (mnemonic, operands) = line.split_once(' ')?;
    let (destination, source) = operands.split_once(',')?;
    let (destination, source) = (destination.trim(), source.trim());
    let is_output =
        destination == "$0" || constraint.trim_matches(['=', '&', '{', '}']) == destination;
    if !is_output || !["s_mov_b32", "s_mov_b64", "v_mov_b32"].contains(&mnemonic) {
        return None;
    }
    let number = match source.strip_prefix("0x") {
        _ if source == "$1" => return Some(AssemblyOperand::Copy(0)),
        Some(digits) => i32::from_str_radix(digits, 16).ok()?,
        None => source.parse().ok()?,
    };
    Some(AssemblyOperand::Constant(i128::from(number) as u128))
}
