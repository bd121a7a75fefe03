//! The adapters of this machine, best first.

use wgpu::{Backends, DeviceType, Instance, InstanceDescriptor, InstanceFlags};

use crate::Error;

pub struct Adapter {
    pub(crate) inner: wgpu::Adapter,
    pub name: String,
    /// Such as "discrete".
    pub kind: &'static str,
    /// Such as "vulkan".
    pub api: &'static str,
    pub is_software: bool,
    /// Whether its buffers take the host's memory.
    pub shares_host_memory: bool,
}

/// wgpu itself does not rank them.
const KINDS: [(DeviceType, &str); 5] = [
    (DeviceType::DiscreteGpu, "discrete"),
    (DeviceType::IntegratedGpu, "integrated"),
    (DeviceType::VirtualGpu, "virtual"),
    (DeviceType::Other, "other"),
    (DeviceType::Cpu, "software"),
];

pub fn adapters() -> Vec<Adapter> {
    let descriptor = InstanceDescriptor {
        flags: InstanceFlags::empty(),
        ..InstanceDescriptor::new_without_display_handle()
    };
    let found = pollster::block_on(Instance::new(descriptor).enumerate_adapters(Backends::PRIMARY));
    let of_kind = |(device_type, kind)| {
        found.iter().filter(move |adapter| adapter.get_info().device_type == device_type).map(
            move |adapter| {
                let info = adapter.get_info();
                let is_software = device_type == DeviceType::Cpu;
                Adapter {
                    inner: adapter.clone(),
                    name: info.name,
                    kind,
                    api: info.backend.to_str(),
                    is_software,
                    shares_host_memory: is_software || device_type == DeviceType::IntegratedGpu,
                }
            },
        )
    };
    KINDS.into_iter().flat_map(of_kind).collect()
}

impl Adapter {
    /// `wanted` is a place in [`adapters`], from 0, or part of a name in any case.
    pub fn choose(wanted: Option<&str>) -> Result<Self, Error> {
        let mut all = adapters();
        if all.is_empty() {
            return Err(Error::NoAdapter);
        }
        let wanted = wanted.unwrap_or("0");
        let by_place = wanted.parse().ok().filter(|&place| place < all.len());
        // One digit is a place even when it is wrong, but "4090" is part of a name.
        let is_name = wanted.len() > 1;
        let by_name = || {
            all.iter()
                .position(|adapter| is_name && adapter.name.to_lowercase().contains(&wanted.to_lowercase()))
        };
        match by_place.or_else(by_name) {
            Some(place) => Ok(all.swap_remove(place)),
            None => {
                let names: Vec<_> = all
                    .iter()
                    .enumerate()
                    .map(|(place, adapter)| format!("{place}: {}", adapter.name))
                    .collect();
                Err(Error::NoSuchAdapter { wanted: wanted.to_owned(), available: names.join(", ") })
            }
        }
    }
}
