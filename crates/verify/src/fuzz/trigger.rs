//! What a fault needs in order to show: the operations of its reduced program, and the mode of the
//! compiler.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use quadwave_ir::{Module, Operation, Type};
use quadwave_loader::Build;
use quadwave_report::Error;

/// Operations that nearly every program has, and that so say little about a fault.
#[rustfmt::skip]
const COMMON: &[&str] = &[
    "ret", "phi", "getelementptr", "insertvalue", "extractvalue", "alloca", "exp", "mbcnt.lo",
    "mbcnt.hi", "workitem.id.x", "load-global", "store-global-of-kernel",
];
/// Operations that are as common if they work on 32 bits or on flags.
#[rustfmt::skip]
const PLAIN: &[&str] = &[
    "add", "sub", "mul", "and", "or", "xor", "shl", "icmp", "select", "zext", "trunc", "bitcast",
];
/// Operations that move data, and that are left for last when a fault is named.
#[rustfmt::skip]
const MOVES: &[&str] = &[
    "select", "icmp", "fcmp", "zext", "sext", "trunc", "bitcast", "insertelement", "extractelement",
    "br", "fence", "vector",
];

/// The flags of `llc` that select another pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mode {
    pub uses_global_isel: bool,
    pub is_unoptimised: bool,
}

impl Mode {
    pub(super) fn of(flags: &[String]) -> Self {
        let has =
            |names: &[&str]| flags.iter().any(|flag| names.contains(&flag.trim_start_matches('-')));
        Self {
            uses_global_isel: has(&["global-isel", "global-isel=1", "global-isel=true"]),
            is_unoptimised: has(&["O0"]),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Trigger {
    /// Each operation, such as `wqm.demote` or `ctlz-i8`, and whether it is notable.
    operations: BTreeSet<(String, bool)>,
    pub mode: Mode,
}

impl Trigger {
    pub(super) fn of(text: &str, flags: &[String]) -> Self {
        let (module, mut operations) = (Module::parse(text), BTreeSet::new());
        for function in &module.functions {
            for operation in function.operations() {
                let name = describe(&operation, function.convention.ends_with("kernel"));
                let is_notable = !COMMON.contains(&&name[..]) && !PLAIN.contains(&&name[..]);
                let is_vector = |own: &&Type| matches!(own, Type::Vector(..));
                if is_notable && !operation.is_amdgcn && operation.types.iter().any(is_vector) {
                    operations.insert(("vector".to_owned(), true));
                }
                operations.insert((name, is_notable));
            }
        }
        Self { operations, mode: Mode::of(flags) }
    }

    /// That of a reduced program, with the flags of its first RUN line.
    pub(super) fn of_file(file: &Path) -> Result<Self, Error> {
        let text = quadwave_loader::read_ir(file, &Default::default())?;
        let builds = Build::all_of(&text, &Default::default()).0;
        Some(Self::of(&text, builds.first().map_or(&[], Build::flags)))
            .filter(|trigger| !trigger.operations.is_empty())
            .ok_or_else(|| Error::in_file(file, "this defines no function of LLVM IR"))
    }

    /// The notable operations or, if there is none, all. The rarer ones come first.
    pub(super) fn needs(&self) -> Vec<&str> {
        let has_notable = self.operations.iter().any(|operation| operation.1);
        let needed = self.operations.iter().filter(|operation| operation.1 == has_notable);
        let mut needed = Vec::from_iter(needed.map(|operation| &operation.0[..]));
        needed.sort_by_key(|name| {
            let stem = name.split('-').next().unwrap_or_default();
            (MOVES.contains(&stem), PLAIN.contains(&stem))
        });
        needed
    }

    /// Whether `program` has all that this fault needs.
    pub(super) fn is_in(&self, program: &Self) -> bool {
        let has = |name: &str| program.operations.iter().any(|operation| operation.0 == name);
        self.mode.uses_global_isel <= program.mode.uses_global_isel
            && self.mode.is_unoptimised <= program.mode.is_unoptimised
            && self.needs().into_iter().all(has)
    }
}

impl fmt::Display for Trigger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut needs = self.needs();
        needs.extend(self.mode.uses_global_isel.then_some("GlobalISel"));
        needs.extend(self.mode.is_unoptimised.then_some("-O0"));
        f.write_str(&needs.join(", "))
    }
}

/// An operation's name, with its address space or with its types other than `i1` and `i32`.
fn describe(Operation { name, is_amdgcn, types }: &Operation, is_in_kernel: bool) -> String {
    if *is_amdgcn || COMMON.contains(name) || *name == "call" {
        return (*name).to_owned();
    }
    let space = types
        .iter()
        .find_map(|own| if let Type::Pointer(space) = own { Some(*space) } else { None });
    let suffix = |own: &&Type| match own.element() {
        Type::Int(1 | 32) => None,
        Type::Int(bits) => Some(format!("-i{bits}")),
        Type::Float(format) => Some(format!("-{format:?}").to_lowercase()),
        _ => None,
    };
    match space {
        Some(1) if is_in_kernel && *name == "store" => "store-global-of-kernel".to_owned(),
        Some(1) => format!("{name}-global"),
        Some(3) => format!("{name}-lds"),
        Some(5) => format!("{name}-private"),
        Some(_) => (*name).to_owned(),
        None => BTreeSet::from_iter(types.iter().filter_map(suffix))
            .iter()
            .fold((*name).to_owned(), |name, own| name + own),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trigger(body: &str, flags: &[&str]) -> Trigger {
        let text = format!("define void @f(i8 %a, <2 x i8> %v, i32 %x) {{\n{body}\nret void\n}}");
        Trigger::of(&text, &Vec::from_iter(flags.iter().map(ToString::to_string)))
    }

    #[test]
    fn a_fault_needs_its_notable_operations_their_types_and_its_mode() {
        let fault = trigger("%b = udiv i8 %a, 3\n%y = add i32 %x, 1", &["-O0"]);
        assert_eq!(fault.to_string(), "udiv-i8, -O0");
        assert!(fault.is_in(&trigger("%b = udiv <2 x i8> %v, %v\n%c = mul i8 %a, %a", &["-O0"])));
        assert!(!fault.is_in(&trigger("%b = udiv i8 %a, 3", &["-O2"])));
        assert!(!fault.is_in(&trigger("%b = udiv i32 %x, 3", &["-O0"])));
    }
}
