//! A scenario's sampler as the hardware's.

use quadwave_device::Sampler;

use crate::model;

pub(super) fn sampler(stated: &model::Sampler) -> Sampler {
    let default = Sampler::default();
    let filter = |own: Option<_>| own.or(stated.filter).map_or(default.mag_filter, Into::into);
    let address = |own: Option<_>| own.or(stated.address).map_or(default.address[0], Into::into);
    Sampler {
        address: [stated.address_u, stated.address_v, stated.address_w].map(address),
        mag_filter: filter(stated.mag_filter),
        min_filter: filter(stated.min_filter),
        mip_filter: stated.mip_filter.map(Into::into).or(default.mip_filter),
        compare: stated.compare.map_or(default.compare, Into::into),
        border: stated.border.map_or(default.border, Into::into),
        lod_bias: stated.lod_bias,
        min_lod: stated.min_lod,
        max_lod: stated.max_lod.unwrap_or(default.max_lod),
        unnormalized: stated.unnormalized,
        ..default
    }
}
