//! Decoding inverts encoding.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quadwave_isa::encoding::Family;
use quadwave_isa::{
    Chip, GFX1100, Location, Registers, Target, assemble, decode, disassemble, opcodes,
};

fn target(chip: &'static Chip) -> Target {
    Target::new(chip, chip.default_wave_size())
}

#[test]
fn every_opcode_decodes_to_itself() {
    for &chip in Chip::ALL {
        for entry in opcodes(chip).filter(|entry| entry.family != Family::VopdY) {
            let decoded = decode(&entry.example(), target(chip));
            assert_eq!(decoded.map(|instruction| instruction.opcode), Ok(entry.opcode), "{chip}");
        }
    }
}

#[test]
fn a_scalar_load_may_leave_out_its_offset() {
    for &chip in Chip::ALL {
        let bytes = |text: &str| assemble(text, target(chip), &|_| None).unwrap().bytes;
        let modifier = if chip.has_cache_scopes { "scope:SCOPE_SE" } else { "glc" };
        for end in ["", modifier] {
            let load = |offset| bytes(&format!("s_load_dword s2, s[0:1]{offset} {end}"));
            assert_eq!(load(""), load(", 0"), "{chip}");
        }
    }
}

#[test]
fn only_a_scalar_load_may_run_from_the_sgprs_into_vcc() {
    let target = target(&GFX1100);
    let bytes = |words: [u32; 2]| words.map(u32::to_le_bytes).concat();
    let load = bytes([0xf430_170c, 0xf800_00c0]);
    assert_eq!(
        disassemble(&load, target).unwrap().0,
        "s_buffer_load_b512 s[92:107], s[24:27], 0xc0"
    );
    let written = decode(&load, target).unwrap().writes(target);
    assert_eq!(written, [Location::Scalar(Registers { first: 92, count: 16 })]);
    // s[96:111] would run on into the trap temporaries.
    assert!(decode(&bytes([0xf430_180c, 0xf800_00c0]), target).is_err());
    // The descriptor of `s_buffer_load_b32 s0, s[104:107], 0x0`.
    assert!(decode(&bytes([0xf420_0034, 0xf800_0000]), target).is_err());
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
    fn assembled_text_prints_as_itself(chip in prop::sample::select(Chip::ALL), opcode: prop::sample::Index, flips: [prop::sample::Index; 3]) {
        let target = target(chip);
        let mut bytes = opcode.get(&Vec::from_iter(opcodes(chip))).example();
        for bit in flips.map(|flip| flip.index(8 * bytes.len())) {
            bytes[bit / 8] ^= 1 << (bit % 8);
        }
        bytes.extend(0x3c01_u32.to_le_bytes());
        // The assembler refuses some of what decodes, such as too many scalar sources.
        let text = disassemble(&bytes, target).map(|(text, _)| text).ok();
        let code = text.as_ref().and_then(|text| assemble(text, target, &|_| None).ok());
        prop_assume!(code.is_some());
        let code = code.unwrap().bytes;
        let (printed, size) = disassemble(&code, target).unwrap();
        prop_assert_eq!(size, code.len());
        prop_assert_eq!(assemble(&printed, target, &|_| None).map(|code| code.bytes), Ok(code), "{:?}", text);
    }
}
