//! How closely each operation follows the hardware.

use quadwave_isa::{AluKind, Class, DataType, Op, Transcendental};

/// How closely an operation's result follows the hardware's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accuracy {
    /// The same bits.
    Exact,
    /// Within the stated bound.
    Approximate(&'static str),
}

/// The accuracy of an operation that this crate defines.
pub fn accuracy(op: Op) -> Accuracy {
    use Transcendental::*;
    let info = op.info();
    let family = info.alu_kind();
    let sums_products = family == Some(AluKind::Dot) || matches!(info.class, Class::Matrix(_));
    if let Some(AluKind::Transcendental(function)) = family {
        Accuracy::Approximate(match function {
            Rcp | Rsq | Sqrt if info.has_type(DataType::F64) => "2^29 ULP",
            Rcp | Rsq | Sqrt | Exp | Log => "1 ULP",
            Sin | Cos => "7 ULP",
        })
    } else if sums_products && info.result_type().is_some_and(DataType::is_float) {
        Accuracy::Approximate("one rounding per term of the sum")
    } else {
        Accuracy::Exact
    }
}
