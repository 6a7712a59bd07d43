//! Lets a public type wrap an inner crate's type, so that one can be lent as the other.
//!
//! Re-exporting the inner type instead would make all of its methods and fields public.

use std::ops::Deref;

use bytemuck::TransparentWrapper;
use serde::Serialize;

/// The one field of a public wrapper. It is private, so the wrapper's casts are no public API.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TransparentWrapper)]
#[repr(transparent)]
pub(crate) struct Internal<T>(pub T);

impl<T> Deref for Internal<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// An inner value as its public wrapper.
pub(crate) fn wrap<T, W: TransparentWrapper<Internal<T>>>(inner: T) -> W {
    W::wrap(Internal(inner))
}

/// The same, for a reference.
pub(crate) fn wrap_ref<T, W: TransparentWrapper<Internal<T>>>(inner: &T) -> &W {
    W::wrap_ref(Internal::wrap_ref(inner))
}

/// The same, for a slice.
pub(crate) fn wrap_slice<T, W: TransparentWrapper<Internal<T>>>(inner: &[T]) -> &[W] {
    W::wrap_slice(Internal::wrap_slice(inner))
}
