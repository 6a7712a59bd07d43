//! Dot products within a lane.

use quadwave_isa::VectorAlu;

use super::definition::{Definition, Value, define};
use super::integer::Narrow;
use crate::bits::field;
use crate::float::fp8::Float8;
use crate::float::{Bfloat, Half, dot};

/// `name` has no `v_` prefix.
pub(super) fn find(name: &str, alu: &VectorAlu) -> Option<Definition> {
    let clamp = alu.clamp;
    // The `iu` forms use `neg` to say that a source is signed.
    let chosen = [0, 1].map(|index| alu.sources[index].is_some_and(|source| source.negate));
    Some(match name {
        "dot2_f32_f16" | "dot2acc_f32_f16" | "dot2c_f32_f16" => define(dot::dot2_f16::<f32>),
        "dot2_f32_bf16" | "dot2acc_f32_bf16" => define(dot::dot2_bf16::<f32>),
        "dot2_f16_f16" => define(dot::dot2_f16::<Half>),
        "dot2_bf16_bf16" => define(dot::dot2_bf16::<Bfloat>),
        "dot2_i32_i16" => pairs::<i16, i32>(clamp),
        "dot2_u32_u16" => pairs::<u16, u32>(clamp),
        "dot4_i32_i8" | "dot4c_i32_i8" => fields::<i32, 8>([true; 2], clamp),
        "dot8_i32_i4" => fields::<i32, 4>([true; 2], clamp),
        "dot4_i32_iu8" => fields::<i32, 8>(chosen, clamp),
        "dot8_i32_iu4" => fields::<i32, 4>(chosen, clamp),
        "dot4_u32_u8" => fields::<u32, 8>([false; 2], clamp),
        "dot8_u32_u4" => fields::<u32, 4>([false; 2], clamp),
        _ => {
            let (left, right) = name.strip_prefix("dot4_f32_")?.split_once('_')?;
            let formats = [Float8::named(left)?, Float8::named(right)?];
            define(move |a, b, c| dot::dot4(formats, a, b, c))
        }
    })
}

fn pairs<In: Narrow + Value, Out: Narrow + Value>(clamp: bool) -> Definition {
    define(move |a: [In; 2], b: [In; 2], c: Out| {
        Out::fit(a[0].into() * b[0].into() + a[1].into() * b[1].into() + c.into(), clamp)
    })
}

fn fields<Out: Narrow + Value, const WIDTH: u32>(signed: [bool; 2], clamp: bool) -> Definition {
    define(move |a: u32, b: u32, c: Out| {
        let product = |i| field(a, i, WIDTH, signed[0]) * field(b, i, WIDTH, signed[1]);
        Out::fit((0..32 / WIDTH).map(product).sum::<i64>() + c.into(), clamp)
    })
}
