//! Internal to [bineval](https://docs.rs/bineval): this interface changes without notice.
//!
//! The WGSL of the GPU backend, and the layouts and constants that the host shares with it.

#![forbid(unsafe_code)]

pub const THREADS: u32 = 256;
/// In a stage that counts, each thread takes this many quads of rows.
pub const QUADS_PER_THREAD: u32 = 8;
/// The second word of a hash table's key has a cell in this many bits, and the scale of a weight above them.
pub const CELL_BITS: u32 = 24;
/// Set in the cursor of a table that is to be copied as it is.
pub const COPY_WHOLE: u32 = 1 << 31;
const SCALE_EXPONENTS: u32 = 12;

/// The sums of weights at this scale count in units of 2 to this power.
pub fn exponent_of_unit(scale: u32) -> i32 {
    (scale * SCALE_EXPONENTS).cast_signed() - 1075
}

/// The fields of `Batch` that come before its labels.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct BatchHeader {
    pub quads: u32,
    pub scores_at: u32,
    pub weights_at: u32,
    pub slices_at: u32,
}

/// Each is described in the file of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    CountGrid,
    CountHashed,
    PackHashed,
    CountSides,
    CountKeys,
    ListLeftovers,
    PackTables,
    Read,
}

macro_rules! joined {
    ($($file:literal),*) => { concat!($(include_str!(concat!("../", $file, ".wgsl"))),*) };
}

impl Stage {
    pub fn source(self, uses_subgroups: bool) -> String {
        let count = joined!("rows", "weights", "count");
        let reserve =
            if uses_subgroups { joined!("reserve_by_subgroup") } else { joined!("reserve_by_workgroup") };
        let (shared, own) = match self {
            Self::CountGrid => (count, joined!("double", "bins", "count_grid")),
            Self::CountHashed => (count, joined!("double", "bins", "count_hashed")),
            Self::CountSides => (count, joined!("keys", "count_sides")),
            Self::CountKeys => (count, joined!("keys", "count_keys")),
            Self::Read => (count, joined!("read")),
            Self::PackHashed => (reserve, joined!("pack_hashed")),
            Self::ListLeftovers => (reserve, joined!("rows", "keys", "list_leftovers")),
            Self::PackTables => (reserve, joined!("pack_tables")),
        };
        [joined!("common"), shared, own].concat()
    }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use naga::valid::{Capabilities, ValidationFlags, Validator};
    use naga::{Expression, Literal, Module, TypeInner};

    use super::Stage::*;
    use super::*;

    fn parse(stage: Stage, uses_subgroups: bool) -> Module {
        let source = stage.source(uses_subgroups);
        naga::front::wgsl::parse_str(&source)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)))
    }

    #[test]
    fn every_stage_is_valid_with_subgroups_and_without_any_optional_capability() {
        for stage in
            [CountGrid, CountHashed, PackHashed, CountSides, CountKeys, ListLeftovers, PackTables, Read]
        {
            for capabilities in [Capabilities::empty(), Capabilities::SUBGROUP] {
                let module = parse(stage, !capabilities.is_empty());
                Validator::new(ValidationFlags::all(), capabilities).validate(&module).unwrap();
            }
        }
    }

    #[test]
    fn the_batch_header_has_the_same_layout_in_both_languages() {
        let module = parse(Read, false);
        let (_, batch) = module.types.iter().find(|(_, kind)| kind.name.as_deref() == Some("Batch")).unwrap();
        let TypeInner::Struct { members, .. } = &batch.inner else { panic!("Batch is not a struct") };
        let offsets: Vec<_> =
            members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
        let expected = [
            ("quads", offset_of!(BatchHeader, quads)),
            ("scores_at", offset_of!(BatchHeader, scores_at)),
            ("weights_at", offset_of!(BatchHeader, weights_at)),
            ("slices_at", offset_of!(BatchHeader, slices_at)),
            ("labels", size_of::<BatchHeader>()),
        ];
        assert_eq!(offsets, expected);
    }

    #[test]
    fn constants_are_the_same_in_both_languages() {
        for (stage, name, expected) in [
            (Read, "THREADS", THREADS),
            (Read, "QUADS_PER_THREAD", QUADS_PER_THREAD),
            (CountHashed, "CELL_BITS", CELL_BITS),
            (CountHashed, "SCALE_EXPONENTS", SCALE_EXPONENTS),
            (PackTables, "COPY_WHOLE", COPY_WHOLE),
        ] {
            let module = parse(stage, false);
            let (_, constant) =
                module.constants.iter().find(|(_, constant)| constant.name.as_deref() == Some(name)).unwrap();
            assert_eq!(
                module.global_expressions[constant.init],
                Expression::Literal(Literal::U32(expected)),
                "{name}"
            );
        }
    }
}
