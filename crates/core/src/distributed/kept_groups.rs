//! The AUCs of GAUC's groups, on their way to the reducer of their cluster.

use xxhash_rust::xxh3::xxh3_64;

use super::{GroupCuts, Kind, Outbox, UNSTABLE_BITS, unreadable};
use crate::{Error, KeptGroup, Weighted};

pub fn send_group(group: &KeptGroup, cuts: &GroupCuts, outbox: &mut Outbox) -> Result<(), Error> {
    let reducer = cuts.reducer_of_group(group.tag.number() as usize, group.extra);
    outbox.append(Kind::KeptGroups, reducer, |message| {
        message.extend_from_slice(bytemuck::bytes_of(group));
        Ok(())
    })
}

pub fn read_groups(message: &[u8]) -> Result<&[KeptGroup], Error> {
    bytemuck::try_cast_slice(message).map_err(unreadable)
}

/// The checksums of any parts add up to that of their whole.
pub fn checksum_of_groups(groups: &[KeptGroup]) -> u64 {
    let hash = |group: &KeptGroup| {
        let Weighted { key, weight } = group.form;
        let form =
            Weighted { key: key >> UNSTABLE_BITS, weight: f64::from_bits(weight.to_bits() >> UNSTABLE_BITS) };
        xxh3_64(bytemuck::bytes_of(&KeptGroup { form, ..*group }))
    };
    groups.iter().map(hash).fold(0, u64::wrapping_add)
}
