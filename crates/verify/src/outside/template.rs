//! Matches the comments that `llc` prints for inline assembly with the statements of the IR.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use quadwave_ir::{Assembly, Module};

/// The comment of a statement that names its operands.
pub(super) struct Template {
    /// Identifies the comment's words, apart from its registers.
    pub key: u64,
    /// For each register in the comment, the operand that it is, if any.
    pub operands: Vec<Option<usize>>,
}

impl Template {
    /// `None` if no comment names every operand that needs registers.
    pub(super) fn of(assembly: &Assembly) -> Option<Self> {
        let (key, fields) = split(assembly.lines().rfind(|line| line.contains('$'))?)?;
        let operands =
            Vec::from_iter(fields.iter().map(|field| field.strip_prefix('$')?.parse().ok()));
        let mut needed =
            assembly.operands.iter().enumerate().filter(|(_, operand)| operand.needs_registers());
        needed.all(|(number, _)| operands.contains(&Some(number))).then_some(Self { key, operands })
    }
}

/// The key of a line that is a comment, and its registers or operands.
pub(super) fn split(line: &str) -> Option<(u64, Vec<&str>)> {
    let is_field = |word: &str| {
        let number = word.strip_prefix(['$', 's', 'v']).map(|rest| rest.trim_start_matches('['));
        number.is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
            || ["m0", "vcc", "exec", "scc", "src_", "flat_scratch", "ttmp"]
                .iter()
                .any(|name| word.starts_with(name))
    };
    let (mut hasher, mut fields) = (DefaultHasher::new(), Vec::new());
    for word in
        line.trim().strip_prefix(';')?.split([' ', '\t', ',']).filter(|word| !word.is_empty())
    {
        if is_field(word) { "$" } else { word }.hash(&mut hasher);
        fields.extend(is_field(word).then_some(word));
    }
    Some((hasher.finish(), fields))
}

/// `text` with a numbered comment added to each statement of assembly that needs registers, so that
/// each can be told from the others and names all its operands. `None` if there is no such statement.
pub(crate) fn numbered(text: &str, module: &Module) -> Option<String> {
    let sites = module.functions.iter().flat_map(|function| module.assembly_sites(function));
    let statements = BTreeMap::from_iter(sites.map(|site| (site.assembly.span.end, site.assembly)));
    let (mut marked, mut copied) = (String::new(), 0);
    for (number, (&end, assembly)) in statements.iter().enumerate() {
        let operands =
            assembly.operands.iter().enumerate().filter(|(_, operand)| operand.needs_registers());
        let operands = String::from_iter(operands.map(|(operand, _)| format!(" ${operand}")));
        marked += &format!("{}\\0A; statement {number}:{operands}", &text[copied..end]);
        copied = end;
    }
    (!statements.is_empty()).then(|| marked + &text[copied..])
}
