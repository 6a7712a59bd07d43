//! Surfaces and images as drivers lay them out and describe them.

mod descriptors;
mod layouts;
mod sampling;
