//! Pixel shaders, which exercise the execution masks, as a `proptest` strategy.
//!
//! A [`Shader`] is structured code over a few variables, so any statement can be removed and the
//! rest stays valid. Values that the rules for helper lanes may leave undefined flow only into
//! outputs, never into a branch condition or an address.

mod flow;
mod lanes;
mod lower;
mod memory;
mod strategy;
mod tree;
mod weights;

pub use self::strategy::shaders;
pub use self::tree::Shader;
