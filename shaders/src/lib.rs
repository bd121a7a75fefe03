//! Internal to [bineval](https://docs.rs/bineval): this interface changes without notice.
//!
//! The WGSL of the GPU backend, and the layouts that the host shares with it.

#![forbid(unsafe_code)]

pub const BINS: &str =
    concat!(include_str!("../count.wgsl"), include_str!("../double.wgsl"), include_str!("../bins.wgsl"));
pub const SEGMENTS: &str =
    concat!(include_str!("../count.wgsl"), include_str!("../double.wgsl"), include_str!("../segments.wgsl"));
pub const PAGES: &str = concat!(include_str!("../count.wgsl"), include_str!("../pages.wgsl"));
pub const READ: &str = concat!(include_str!("../count.wgsl"), include_str!("../read.wgsl"));

pub const ROWS_PER_WORKGROUP: u32 = 256 * 16 * 4;

/// The fields of `Batch` that come before its labels.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct BatchHeader {
    pub rows: u32,
    pub resident_pages: u32,
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use naga::valid::{Capabilities, ValidationFlags, Validator};
    use naga::{Expression, Literal, Module, TypeInner};

    use super::*;

    fn parse(source: &str) -> Module {
        naga::front::wgsl::parse_str(source)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)))
    }

    #[test]
    fn every_stage_is_valid_without_optional_capabilities() {
        for source in [BINS, SEGMENTS, PAGES, READ] {
            Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&parse(source)).unwrap();
        }
    }

    #[test]
    fn the_batch_header_has_the_same_layout_in_both_languages() {
        let module = parse(READ);
        let (_, batch) = module.types.iter().find(|(_, kind)| kind.name.as_deref() == Some("Batch")).unwrap();
        let TypeInner::Struct { members, .. } = &batch.inner else { panic!("Batch is not a struct") };
        let offsets: Vec<_> =
            members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
        let expected = [
            ("rows", offset_of!(BatchHeader, rows)),
            ("resident_pages", offset_of!(BatchHeader, resident_pages)),
            ("labels", size_of::<BatchHeader>()),
        ];
        assert_eq!(offsets, expected);
    }

    #[test]
    fn a_workgroup_takes_the_rows_that_the_host_expects() {
        let module = parse(READ);
        let constant = |name| {
            let (_, constant) =
                module.constants.iter().find(|(_, constant)| constant.name.as_deref() == Some(name)).unwrap();
            let Expression::Literal(Literal::U32(value)) = module.global_expressions[constant.init] else {
                panic!("{name}")
            };
            value
        };
        assert_eq!(4 * constant("THREADS") * constant("QUADS_PER_THREAD"), ROWS_PER_WORKGROUP);
    }
}
