//! Functions and kernels, which exercise arithmetic in all widths, vectors, calls, the stack, LDS,
//! barriers and register allocation.
//!
//! Each step takes the newest unused value, so a program is a few long chains that the compiler's
//! combines can work on. Inputs are made when a step needs one.

mod float;
mod integer;
mod memory;
mod state;
mod steps;
mod types;
mod vector;
mod weights;

use fastrand::Rng;

use self::state::{Generator, Inputs, weighted};
use self::types::{Element, I32};
use crate::builder::{Builder, ShaderIr};
use crate::dialect::Dialect;

/// The first LLVM that compiles arithmetic on `bfloat`.
const BFLOAT_SINCE: u32 = 18;
/// The bytes of the output for each result of a kernel: the widest vector in the largest workgroup.
const RESULT_BYTES: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Entry {
    Function,
    Kernel,
}

pub(crate) fn program(key: [u64; 4], entry: Entry, name: &str, dialect: Dialect) -> ShaderIr {
    let mut random =
        Rng::with_seed(key.iter().fold(0, |seed, part| Rng::with_seed(seed ^ part).u64(..)));
    let element = |_| match weighted(&mut random, &weights::ELEMENTS) {
        Element::Bfloat if dialect.llvm < BFLOAT_SINCE => Element::Half,
        element => element,
    };
    let elements = (0..weights::PALETTE).map(element).collect();
    let counts = (1..weights::PALETTE).map(|_| weighted(&mut random, &weights::COUNTS)).collect();
    let mut generator = Generator {
        uniform_percent: weighted(&mut random, &weights::UNIFORM_PERCENT),
        convention: if entry == Entry::Function && random.u8(..3) == 0 {
            "amdgpu_gfx "
        } else {
            ""
        },
        random,
        dialect,
        name: name.to_owned(),
        code: Builder::default(),
        inputs: Inputs::Parameters { inreg_words: weights::INREG_WORDS },
        palette: (elements, counts),
        parameters: Vec::new(),
        values: Vec::new(),
        depth: 0,
        callees: Vec::new(),
        private: None,
        held: Vec::new(),
    };
    generator.allocate_private();
    match entry {
        Entry::Function => function(generator),
        Entry::Kernel => kernel(generator),
    }
}

/// A function that returns its results, in a structure if there are several.
fn function(mut generator: Generator) -> ShaderIr {
    generator.steps(weights::OUTER_STEPS);
    let (result, value) = match &generator.results()[..] {
        [only] => (only.of.to_string(), only.text.clone()),
        results => {
            let types = Vec::from_iter(results.iter().map(|value| value.of.to_string()));
            let whole = format!("{{ {} }}", types.join(", "));
            let insert = |so_far, (field, value)| {
                generator.code.value(format!("insertvalue {whole} {so_far}, {value}, {field}"))
            };
            let value = results.iter().enumerate().fold("zeroinitializer".to_owned(), insert);
            (whole, value)
        }
    };
    generator.code.effect(format!("ret {result} {value}"));
    let head = format!("define {}{result}", generator.convention);
    generator.finish(&head, &[], "")
}

/// A kernel of one workgroup, whose work-items each store their results.
fn kernel(mut generator: Generator) -> ShaderIr {
    let group_size = weighted(&mut generator.random, &weights::GROUP_SIZES);
    let item = generator.intrinsic(I32, "amdgcn.workitem.id.x", &[]);
    generator.inputs = Inputs::Kernel { item: item.clone(), group_size };
    generator.steps(weights::OUTER_STEPS);
    for (number, value) in generator.results().iter().enumerate() {
        let (alignment, code) = (generator.alignment(value.of), &mut generator.code);
        let start = code.value(format!(
            "getelementptr i8, ptr addrspace(1) %out, i32 {}",
            number * RESULT_BYTES
        ));
        let own =
            code.value(format!("getelementptr {}, ptr addrspace(1) {start}, {item}", value.of));
        code.effect(format!("store {value}, ptr addrspace(1) {own}{alignment}"));
    }
    generator.code.declare(format!("!{group_size} = !{{i32 {group_size}, i32 1, i32 1}}"));
    generator.code.effect("ret void".into());
    let pointers =
        ["ptr addrspace(1) noalias align 32 %out", "ptr addrspace(1) noalias align 32 %in"];
    let trailer = format!(
        r#" "amdgpu-flat-work-group-size"="{group_size},{group_size}" "amdgpu-max-num-workgroups"="1,1,1" !reqd_work_group_size !{group_size}"#
    );
    generator.finish("define amdgpu_kernel void", &pointers, &trailer)
}
