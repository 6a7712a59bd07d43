//! Decoding inverts encoding.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quadwave_isa::encoding::Family;
use quadwave_isa::{Generation, Target, assemble, decode, disassemble, opcodes};

fn target(generation: Generation) -> Target {
    Target { generation, wave_size: generation.default_wave_size() }
}

#[test]
fn every_opcode_decodes_to_itself() {
    for generation in Generation::ALL {
        for entry in opcodes(generation).filter(|entry| entry.family != Family::VopdY) {
            let decoded = decode(&entry.example(), target(generation));
            assert_eq!(decoded.map(|it| it.opcode), Ok(entry.opcode), "{generation}");
        }
    }
}

#[test]
fn a_scalar_load_may_leave_out_its_offset() {
    for generation in Generation::ALL {
        let bytes = |text: &str| assemble(text, target(generation), &|_| None).unwrap().bytes;
        let modifier = if generation == Generation::Gfx12 { "scope:SCOPE_SE" } else { "glc" };
        for end in ["", modifier] {
            let load = |offset| bytes(&format!("s_load_dword s2, s[0:1]{offset} {end}"));
            assert_eq!(load(""), load(", 0"), "{generation}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        max_global_rejects: 20_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn assembled_text_prints_as_itself(generation in 0..4usize, opcode: prop::sample::Index, flips: [prop::sample::Index; 3]) {
        let target = target(Generation::ALL[generation]);
        let mut bytes = opcode.get(&Vec::from_iter(opcodes(target.generation))).example();
        for bit in flips.map(|flip| flip.index(8 * bytes.len())) {
            bytes[bit / 8] ^= 1 << (bit % 8);
        }
        bytes.extend(0x3c01_u32.to_le_bytes());
        // The assembler refuses some of what decodes, such as too many scalar sources.
        let text = disassemble(&bytes, target).map(|it| it.0).ok();
        let code = text.as_ref().and_then(|text| assemble(text, target, &|_| None).ok());
        prop_assume!(code.is_some());
        let code = code.unwrap().bytes;
        let (printed, size) = disassemble(&code, target).unwrap();
        prop_assert_eq!(size, code.len());
        prop_assert_eq!(assemble(&printed, target, &|_| None).map(|it| it.bytes), Ok(code), "{:?}", text);
    }
}
