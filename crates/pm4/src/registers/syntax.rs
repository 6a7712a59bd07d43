//! The macro in which the register table is written.
//!
//! ```text
//! SECTION {
//!     REGISTER [address] => Treatment;
//!     ARRAY [address] * count [stride] = value after CLEAR_STATE {
//!         FIELD [high:low] => Treatment;
//!         _ [31:0] => Treatment;
//!     }
//! }
//! ```
//!
//! Brackets hold one column for all chips, or three for gfx10.3, gfx11 and gfx12, with `_` where a
//! chip has none. The field `_` stands for the bits that no earlier field holds.
//!
//! Only a `Decoded` field becomes a constant, such as `DB_Z_INFO::FORMAT`. If the decoder does not
//! use one, the compiler reports dead code, so the table cannot claim more than the decoder does.

/// Defines a `&[Row]` for each section, and a constant for each decoded field.
macro_rules! registers {
    ($($(#[$doc:meta])* $section:ident {$(
        $register:ident $address:tt $(* $count:literal $stride:tt)? $(= $cleared:literal)?
        $(=> $whole:ident $(($whole_text:expr))?;)?
        $({ $($field:tt $bits:tt => $treatment:ident $(($text:expr))?;)+ })?
    )+})+) => {$(
        $(#[$doc])*
        pub(crate) const $section: &[$crate::registers::layout::Row] = &[$(
            $crate::registers::layout::Row {
                register: &$register::REGISTER,
                fields: &[
                    $((
                        registers!(@field $register "" [31:0]),
                        $crate::registers::layout::Treatment::$whole $(($whole_text))?,
                    ))?
                    $($((
                        registers!(@field $register registers!(@name $field), $bits),
                        $crate::registers::layout::Treatment::$treatment $(($text))?,
                    )),+)?
                ],
            }
        ),+];
        $(
            #[allow(non_snake_case, reason = "these are AMD's names")]
            pub(crate) mod $register {
                pub(super) const REGISTER: $crate::registers::layout::Register =
                    $crate::registers::layout::Register {
                        name: stringify!($register),
                        address: registers!(@columns $address),
                        count: registers!(@first $($count)? 1),
                        stride: registers!(@stride $($stride)? [0]),
                        cleared: registers!(@first $($cleared)? 0),
                    };
                $($(registers!(@constant $treatment $register $field $bits);)+)?
            }
            $(registers!(@whole $whole $register);)?
        )+
    )+};

    (@constant Decoded $register:ident $field:ident $bits:tt) => {
        pub(crate) const $field: $crate::registers::layout::Field =
            registers!(@field_of &REGISTER, stringify!($field), $bits);
    };
    (@constant $($other:tt)+) => {};
    (@whole Decoded $register:ident) => {
        pub(crate) const $register: $crate::registers::layout::Field =
            registers!(@field $register "" [31:0]);
    };
    (@whole $($other:tt)+) => {};

    (@field $register:ident "" $bits:tt) => { registers!(@field $register "", $bits) };
    (@field $register:ident $name:expr, $bits:tt) => {
        registers!(@field_of &$register::REGISTER, $name, $bits)
    };
    (@field_of $register:expr, $name:expr, [$($high:tt $(: $low:tt)?),+]) => {
        $crate::registers::layout::Field {
            register: $register,
            element: 0,
            name: $name,
            mask: $crate::registers::layout::Columns(&[$(registers!(@mask $high $($low)?)),+]),
        }
    };
    (@name _) => { "" };
    (@name $field:ident) => { stringify!($field) };
    (@mask _) => { None };
    (@mask $bit:literal) => { Some(1 << $bit) };
    (@mask $high:literal $low:literal) => { Some(u32::MAX >> (31 - $high) & u32::MAX << $low) };

    (@columns [$($column:tt),+]) => {
        $crate::registers::layout::Columns(&[$(registers!(@column $column)),+])
    };
    (@column _) => { None };
    (@column $value:literal) => { Some($value) };
    (@first $value:literal $($default:literal)?) => { $value };
    (@stride $columns:tt $($default:tt)?) => { registers!(@columns $columns) };
}
