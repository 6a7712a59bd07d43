//! Adds to the text of a listing what it needs to run alone.

use std::collections::BTreeMap;

use quadwave_ir::{AssemblyOperand, Function, Module, Outside};
use quadwave_isa::Chip;
use quadwave_loader::Listing;

use super::labels::{self, Mark};
use super::template::{self, Template};

/// A larger outside variable is left undefined.
const MAX_VARIABLE_BYTES: u64 = 1 << 16;

/// For each register in a comment, the operand that it is and what is done with it.
type Roles = Vec<Option<(usize, AssemblyOperand)>>;

/// `listing`, whose text is `text`, with stand-ins added, and its new text. `None` if it needs none,
/// or cannot take them.
pub(crate) fn amended(module: &Module, listing: &Listing, text: &str) -> Option<(Listing, String)> {
    let (statements, added) =
        (statements(module), functions(module, listing) + &variables(module, listing));
    let lines = Vec::from_iter(text.lines());
    // A shader that returns at once needs an instruction to be entered at.
    let is_empty_shader = |number: usize| {
        let rest = lines[number..].iter().map(|line| line.trim());
        let mut comments = rest.take_while(|line| line.starts_with(';'));
        lines[number].starts_with("; %bb.0:")
            && comments.any(|line| line == "; return to shader part epilog")
    };
    if statements.is_empty() && added.is_empty() && !(0..lines.len()).any(is_empty_shader) {
        return None;
    }
    let (mut amended, mut is_inside) = (String::new(), false);
    for (number, &line) in lines.iter().enumerate() {
        is_inside = line.contains("#ASMSTART") || is_inside && !line.contains("#ASMEND");
        amended.extend([line, if is_empty_shader(number) { "\n\ts_nop 0\n" } else { "\n" }]);
        if let Some((key, fields)) = template::split(line).filter(|_| is_inside)
            && let Some(roles) = statements.get(&key)
        {
            let code = roles.as_ref().and_then(|roles| instructions(key, number, roles, &fields));
            let mark = if code.is_some() { Mark::Found } else { Mark::Unread };
            amended +=
                &format!("{}{number}:\n{}", labels::prefix(mark, key), code.unwrap_or_default());
        }
    }
    amended += &added;
    Some((listing.with_text(&amended).ok()?, amended))
}

/// The roles in each comment, by key. `None` if statements that print alike disagree on them.
fn statements(module: &Module) -> BTreeMap<u64, Option<Roles>> {
    let mut all = BTreeMap::new();
    for site in module.functions.iter().flat_map(|function| module.assembly_sites(function)) {
        let Some(Template { key, operands }) = Template::of(site.assembly) else { continue };
        let role = |number: Option<usize>| Some((number?, *site.assembly.operands.get(number?)?));
        let roles = Some(Vec::from_iter(operands.into_iter().map(role)));
        let known = all.entry(key).or_insert(roles.clone());
        known.take_if(|known| Some(&*known) != roles.as_ref());
    }
    all
}

/// Moves that read each input's registers, and then write each output's. `line` makes their labels
/// unique.
fn instructions(key: u64, line: usize, roles: &Roles, fields: &[&str]) -> Option<String> {
    let operands = BTreeMap::from_iter(
        roles
            .iter()
            .zip(fields)
            .filter_map(|(role, field)| role.map(|(number, role)| (number, (role, field)))),
    );
    let (mut reads, mut writes) = (String::new(), String::new());
    for (number, (role, field)) in
        operands.into_iter().filter(|(_, (role, _))| role.needs_registers())
    {
        for (word, (mnemonic, register)) in registers(field)?.into_iter().enumerate() {
            if role == AssemblyOperand::Defined {
                let value = labels::defined_word(key, number, word);
                let value = if register.contains('.') { value & 0xffff } else { value };
                writes += &format!("\t{mnemonic} {register}, {value:#x}\n");
            } else {
                let label = labels::prefix(Mark::Use, key);
                reads += &format!(
                    "{label}{line}.{number}.{word}:\n\t{mnemonic} {register}, {register}\n"
                );
            }
        }
    }
    Some(reads + &writes)
}

/// Each register of an operand such as `v[2:3]`, with the move that suits it.
fn registers(field: &str) -> Option<Vec<(&'static str, String)>> {
    const SCALAR: &str = "s_mov_b32";
    match field {
        "m0" | "vcc_lo" | "vcc_hi" => return Some(vec![(SCALAR, field.into())]),
        "vcc" => return Some(vec![(SCALAR, "vcc_lo".into()), (SCALAR, "vcc_hi".into())]),
        _ if field.ends_with(".l") || field.ends_with(".h") => {
            return Some(vec![("v_mov_b16", field.into())]);
        }
        _ => {}
    }
    let (file, range) = field.split_at_checked(1)?;
    let range = range.trim_matches(['[', ']']);
    let (first, last) = range.split_once(':').unwrap_or((range, range));
    let mnemonic = if file == "v" { "v_mov_b32" } else { SCALAR };
    Some(
        (first.parse::<u8>().ok()?..=last.parse().ok()?)
            .map(|number| (mnemonic, format!("{file}{number}")))
            .collect(),
    )
}

/// The outside functions that the code refers to, and those for calls through pointers.
fn functions(module: &Module, listing: &Listing) -> String {
    let declared = module
        .outside_functions()
        .iter()
        .filter(|function| listing.lacks(&function.name) && is_plain(&function.name));
    let mut text =
        String::from_iter(declared.map(|callee| {
            function(&callee.name, Some(callee), callee.is_chained(), listing.chip())
        }));
    if module.has_indirect_calls() {
        text.extend(
            labels::UNKNOWN
                .into_iter()
                .zip([false, true])
                .map(|(name, is_chained)| function(name, None, is_chained, listing.chip())),
        );
    }
    if text.is_empty() {
        text
    } else {
        format!("\t.text\n\t.p2align 2\n{}:\n{text}", labels::FUNCTIONS)
    }
}

/// A function that overwrites registers that its caller must save, and returns. A chained one ends
/// the wave.
fn function(name: &str, declared: Option<&Function>, is_chained: bool, chip: &Chip) -> String {
    let waits: &[&str] = match chip.has_extended_wait_counts {
        true => &[
            "s_wait_loadcnt_dscnt 0",
            "s_wait_expcnt 0",
            "s_wait_samplecnt 0",
            "s_wait_bvhcnt 0",
            "s_wait_kmcnt 0",
        ],
        false => &["s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)"],
    };
    let mut lines = Vec::from_iter(waits.iter().map(|&wait| wait.to_owned()));
    if !is_chained {
        lines.extend(
            (0..labels::RESULT_WORDS).map(|vgpr| {
                format!("v_mov_b32 v{vgpr}, {:#x}", labels::result_word(declared, vgpr))
            }),
        );
    }
    if declared.is_some_and(|function| function.convention.is_empty()) {
        lines.extend((4..30).map(|sgpr| format!("s_mov_b32 s{sgpr}, {:#x}", Outside::word(sgpr))));
    }
    if !is_chained {
        // The lowest of the other registers that neither convention preserves.
        let vgprs = (32..40).chain(48..56).map(|vgpr| format!("v_mov_b32 v{vgpr}"));
        let sgprs = (40..48).chain(56..64).map(|sgpr| format!("s{sgpr}"));
        let sgprs = sgprs.chain(["vcc_lo", "vcc_hi", "m0"].map(String::from));
        let moves = vgprs.chain(sgprs.map(|name| format!("s_mov_b32 {name}")));
        lines.extend(moves.zip(32..).map(|(line, at)| format!("{line}, {:#x}", Outside::word(at))));
        lines.extend(chip.has_extended_wait_counts.then(|| "s_wait_alu 0xfffe".into()));
    }
    lines.push(if is_chained { "s_endpgm" } else { "s_setpc_b64 s[30:31]" }.into());
    format!(
        "\t.type {name},@function\n{name}:\n\t{}\n.L{name}.end:\n\t.size {name}, .L{name}.end-{name}\n",
        lines.join("\n\t")
    )
}

fn variables(module: &Module, listing: &Listing) -> String {
    let needed = module.outside_variables().filter(|&(name, size)| {
        listing.lacks(name) && is_plain(name) && size <= MAX_VARIABLE_BYTES
    });
    let text = String::from_iter(needed.map(|(name, size)| {
        let words = (0..size as u32)
            .step_by(4)
            .map(|offset| format!("\t.long {:#x}\n", Outside::word(offset)));
        format!("\t.p2align 8\n{name}:\n{}", String::from_iter(words))
    }));
    if text.is_empty() { text } else { format!("\t.data\n{}:\n{text}", labels::VARIABLES) }
}

/// Whether a symbol can be written without quotes.
fn is_plain(name: &str) -> bool {
    !name.starts_with(|first: char| first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.$".contains(letter))
}
