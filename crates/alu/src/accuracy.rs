//! How closely each operation follows the hardware.

/// How closely an operation's result follows the hardware's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accuracy {
    /// The same bits.
    Exact,
    /// Within the stated bound.
    Approximate(&'static str),
}

/// The accuracy of an operation that has a meaning here.
pub fn accuracy(operation: &str) -> Accuracy {
    let name = operation.strip_prefix("v_s_").or(operation.strip_prefix("v_")).unwrap_or_default();
    let Some((function, types)) = name.split_once('_') else { return Accuracy::Exact };
    let sums_products = ["dot", "wmma", "swmmac"].iter().any(|sum| function.starts_with(sum));
    Accuracy::Approximate(match (function, types) {
        ("rcp" | "rsq" | "sqrt", "f64") => "2^29 ULP",
        ("rcp" | "rsq" | "sqrt" | "exp" | "log", _) => "1 ULP",
        ("sin" | "cos", _) => "7 ULP",
        _ if sums_products && types.starts_with(['f', 'b']) => "one rounding per term of the sum",
        _ => return Accuracy::Exact,
    })
}
