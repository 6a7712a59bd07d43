//! Why a descriptor, a surface or an image operation is refused.

use quadwave_memory::Fault;

use crate::format::texel::Format;

/// A descriptor or surface that cannot be encoded, is inconsistent, or uses a feature that is not
/// simulated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the variants")]
pub enum DescriptorError {
    #[error("the {field} is too large for a descriptor of this generation")]
    TooLarge { field: &'static str },
    #[error("{0}")]
    Invalid(&'static str),
    #[error("a descriptor of this kind cannot have the format {0}")]
    Format(Format),
    #[error("the descriptor's format, number {0}, is not supported")]
    UnknownFormat(u32),
    #[error("swizzle mode {mode} is not supported for {shape} surfaces of {bytes}-byte texels")]
    SwizzleMode { mode: u8, shape: &'static str, bytes: usize },
    #[error("{0} are not supported")]
    Unsupported(&'static str),
}

/// Why an access to an image or a surface has no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImageError {
    /// The texels lie in memory that cannot be accessed.
    #[error(transparent)]
    Fault(#[from] Fault),
    /// The description of the image or its sampler was refused.
    #[error(transparent)]
    Descriptor(#[from] DescriptorError),
}

/// Refuses the first feature that is in use. Each is given as whether it is used, and its name in
/// the plural.
pub(crate) fn refuse(features: &[(bool, &'static str)]) -> Result<(), DescriptorError> {
    match features.iter().find(|(is_used, _)| *is_used) {
        Some((_, name)) => Err(DescriptorError::Unsupported(name)),
        None => Ok(()),
    }
}

/// Reports the first rule that is broken. Each is given as whether it holds, and its wording.
pub(crate) fn require(rules: &[(bool, &'static str)]) -> Result<(), DescriptorError> {
    match rules.iter().find(|(holds, _)| !holds) {
        Some((_, rule)) => Err(DescriptorError::Invalid(rule)),
        None => Ok(()),
    }
}
