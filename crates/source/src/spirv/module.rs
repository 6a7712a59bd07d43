//! A module as a list of instructions. Those that are not known pass through unread.

use std::collections::HashMap;

use ::spirv::{Decoration, MAGIC_NUMBER, Op};

/// SPIR-V's own limit on the bound of IDs.
const MOST_IDS: u32 = 4_194_303;

#[derive(Clone)]
pub(crate) struct Instruction {
    opcode: u16,
    pub operands: Vec<u32>,
}

impl Instruction {
    pub(crate) fn new(op: Op, operands: impl Into<Vec<u32>>) -> Self {
        Self { opcode: op as u16, operands: operands.into() }
    }

    /// An opcode that is newer than our tables reads as `Nop`.
    pub(crate) fn op(&self) -> Op {
        Op::from_u32(self.opcode.into()).unwrap_or(Op::Nop)
    }

    /// An operand that a damaged module lacks reads as 0, which is no ID.
    pub(crate) fn operand(&self, index: usize) -> u32 {
        self.operands.get(index).copied().unwrap_or(0)
    }

    pub(crate) fn operands_from(&self, index: usize) -> &[u32] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// The string that begins at an operand.
    pub(crate) fn string(&self, index: usize) -> String {
        let bytes = self.operands_from(index).iter().flat_map(|word| word.to_le_bytes());
        String::from_utf8_lossy(&Vec::from_iter(bytes.take_while(|&byte| byte != 0))).into_owned()
    }
}

#[derive(Clone)]
pub(crate) struct Module {
    version: u32,
    generator: u32,
    /// Every ID is below this.
    bound: u32,
    pub instructions: Vec<Instruction>,
}

impl Module {
    /// A module of SPIR-V 1.3, the first with 16-bit varyings.
    pub(crate) fn new(bound: u32, instructions: Vec<Instruction>) -> Self {
        Self { version: 0x1_0300, generator: 0, bound, instructions }
    }

    /// Reads a module of either byte order.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, String> {
        let read = match bytes.first_chunk() {
            Some(&magic) if u32::from_le_bytes(magic) == MAGIC_NUMBER => u32::from_le_bytes,
            Some(&magic) if u32::from_be_bytes(magic) == MAGIC_NUMBER => u32::from_be_bytes,
            _ => return Err("this is not SPIR-V: it lacks the magic number".into()),
        };
        let (words, rest) = bytes.as_chunks();
        let words = Vec::from_iter(words.iter().map(|&word| read(word)));
        let damaged =
            |word: usize| format!("the SPIR-V is damaged or cut off at byte {}", 4 * word);
        let (&[_, version, generator, bound @ ..=MOST_IDS, _, ..], []) = (&words[..], rest) else {
            return Err(damaged(if rest.is_empty() { 3 } else { words.len() }));
        };
        let (mut instructions, mut next) = (Vec::new(), 5);
        while let Some(&first) = words.get(next) {
            let end = next + (first >> 16) as usize;
            let operands = words.get(next + 1..end).ok_or_else(|| damaged(next))?;
            instructions.push(Instruction { opcode: first as u16, operands: operands.into() });
            next = end;
        }
        let module = Self { version, generator, bound, instructions };
        let [starts, ends] = [Op::Function, Op::FunctionEnd].map(|op| module.all(op).count());
        if starts == 0 || starts != ends { Err(damaged(next)) } else { Ok(module) }
    }

    pub(crate) fn to_words(&self) -> Vec<u32> {
        let mut words = vec![MAGIC_NUMBER, self.version, self.generator, self.bound, 0];
        for Instruction { opcode, operands } in &self.instructions {
            words.push((operands.len() as u32 + 1) << 16 | u32::from(*opcode));
            words.extend(operands);
        }
        words
    }

    pub(crate) fn new_id(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    pub(crate) fn all(&self, op: Op) -> impl Iterator<Item = &Instruction> {
        self.instructions.iter().filter(move |instruction| instruction.op() == op)
    }

    /// The instructions from the first function on.
    pub(crate) fn code(&self) -> impl Iterator<Item = &Instruction> {
        self.instructions.iter().skip_while(|instruction| instruction.op() != Op::Function)
    }
}

/// An ID, or a member of the struct with that ID.
type Target = (u32, Option<u32>);

/// A module's names and decorations.
#[derive(Default)]
pub(crate) struct Annotations {
    names: HashMap<Target, String>,
    decorations: HashMap<(Target, u32), u32>,
}

impl Annotations {
    pub(crate) fn of(module: &Module) -> Self {
        let mut all = Self::default();
        for instruction in &module.instructions {
            let op = instruction.op();
            let is_member = matches!(op, Op::MemberName | Op::MemberDecorate);
            let target = (instruction.operand(0), is_member.then(|| instruction.operand(1)));
            let rest = 1 + usize::from(is_member);
            match op {
                Op::Name | Op::MemberName => {
                    drop(all.names.insert(target, instruction.string(rest)))
                }
                Op::Decorate | Op::MemberDecorate => {
                    let key = (target, instruction.operand(rest));
                    all.decorations.insert(key, instruction.operand(rest + 1));
                }
                _ => {}
            }
        }
        all
    }

    /// The name in the source, unless it is stripped or empty.
    pub(crate) fn name(&self, id: u32, member: Option<u32>) -> Option<String> {
        let name = self.names.get(&(id, member)).filter(|name| !name.is_empty())?;
        Some(crate::glsl::own_name(name))
    }

    /// The first operand of a decoration, or 0 if it has none.
    pub(crate) fn get(&self, id: u32, member: Option<u32>, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&((id, member), decoration as u32)).copied()
    }
}
