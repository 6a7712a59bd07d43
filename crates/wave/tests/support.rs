//! Operations whose operands span more than two VGPRs take their own path to becoming steps.

use quadwave_isa::{AluKind, Chip, Class, Target, decode, opcodes};
use quadwave_wave::{Support, support};

#[test]
fn every_sum_of_differences_and_matrix_product_is_supported() {
    for &chip in Chip::ALL {
        let target = Target::new(chip, chip.default_wave_size());
        for entry in opcodes(chip) {
            let info = entry.opcode.op().info();
            let is_sum = info.alu_kind() == Some(AluKind::SumOfDifferences);
            if is_sum || matches!(info.class, Class::Matrix(_)) {
                let support = support(&decode(&entry.example(), target).unwrap(), target);
                assert!(!matches!(support, Support::Unsupported(_)), "{chip} {}", entry.opcode);
            }
        }
    }
}
