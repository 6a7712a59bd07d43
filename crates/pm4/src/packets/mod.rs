//! What each family of packets does.

pub(crate) mod counters;
pub(crate) mod launch;
pub(crate) mod occlusion;
pub(crate) mod predicate;
pub(crate) mod set;
pub(crate) mod streamout;
pub(crate) mod transfer;
pub(crate) mod wait;
