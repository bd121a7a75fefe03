//! One stage of the shaders, compiled for each width of score when that is first met.

use std::sync::OnceLock;

use bineval_shaders::ROWS_PER_WORKGROUP;
use wgpu::{BindGroupEntry, Buffer, ComputePass, ComputePipeline};

use crate::Device;
use crate::slot::Slot;

pub(crate) struct Kernel {
    source: &'static str,
    pipelines: [OnceLock<ComputePipeline>; 2],
}

impl Kernel {
    pub(crate) fn new(source: &'static str) -> Self {
        Self { source, pipelines: Default::default() }
    }

    /// `buffers` are the counters, then the stage's own bindings.
    pub(crate) fn dispatch(&self, device: &Device, pass: &mut ComputePass, slot: &Slot, buffers: &[&Buffer]) {
        let pipeline =
            self.pipelines[usize::from(slot.is_wide)].get_or_init(|| self.compile(device, slot.is_wide));
        let resources =
            slot.bindings().into_iter().chain(buffers.iter().map(|buffer| buffer.as_entire_binding()));
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| BindGroupEntry { binding, resource }).collect();
        let layout = pipeline.get_bind_group_layout(0);
        let group = device.inner.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries,
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(slot.header.rows.div_ceil(ROWS_PER_WORKGROUP), 1, 1);
    }

    fn compile(&self, device: &Device, is_wide: bool) -> ComputePipeline {
        let source = wgpu::ShaderSource::Wgsl(self.source.into());
        device.inner.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device.inner.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[("WIDE", is_wide.into())],
                zero_initialize_workgroup_memory: true,
            },
            cache: None,
        })
    }
}
